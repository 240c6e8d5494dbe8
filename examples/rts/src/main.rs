//! `cargo run --release -p rts -- film match.gif` draws a match, and `-- bench` times the frames of several.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use rts::{FRAMES_PER_SECOND, Film, Game, MATCH_FRAMES};

/// A match is played so many times, and each frame's time is its least.
const ROUNDS: usize = 5;

fn film(path: &str) -> Result<()> {
    let (mut game, mut film) = (Game::new(1)?, Film::new(Vec::new())?);
    while game.frame < MATCH_FRAMES {
        if game.frame.is_multiple_of(FRAMES_PER_SECOND / 2) {
            film.add(&game)?;
        }
        game.play_frame()?;
    }
    std::fs::write(path, film.finish()?).with_context(|| format!("{path} cannot be written"))
}

/// In milliseconds, with the orders and the edits.
fn frame_times(seed: u64) -> Result<Vec<f64>> {
    let (mut times, mut first_hash) = (vec![f64::MAX; MATCH_FRAMES as usize], None);
    for _ in 0..ROUNDS {
        let mut game = Game::new(seed)?;
        for least in &mut times {
            let start = Instant::now();
            game.play_frame()?;
            *least = least.min(start.elapsed().as_secs_f64() * 1e3);
        }
        let hash = game.crowd.state_hash();
        ensure!(*first_hash.get_or_insert(hash) == hash, "two plays of one match differ");
    }
    Ok(times)
}

fn bench() -> Result<()> {
    println!("| seed | median frame, ms | 99th percentile | worst | worst / median | frames over 4 times the median |");
    println!("|---|---|---|---|---|---|");
    for seed in 1..=3 {
        let mut times = frame_times(seed)?;
        times.sort_by(f64::total_cmp);
        let [median, rare, worst] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
        let slow = times.iter().filter(|&&time| time > 4.0 * median).count();
        println!(
            "| {seed} | {median:.3} | {rare:.3} | {worst:.3} | {:.1} | {slow} of {} |",
            worst / median,
            times.len()
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["film", path] => film(path),
        ["bench"] => bench(),
        _ => bail!("give `film OUT.gif` or `bench`"),
    }
}
