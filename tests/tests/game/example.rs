//! The example's match, without a window.

use rts::{FRAMES_PER_SECOND, Film, Game, MATCH_FRAMES};

use super::*;

fn assert_on_allowed_ground(game: &Game) {
    for army in &game.armies {
        for id in army.units() {
            let (unit, navigation) = (game.crowd.agent(id).unwrap(), game.crowd.navigation(id).unwrap());
            let clearance = game.crowd.map().locate(unit.position).unwrap().clearance();
            assert!(clearance > 0.98 * unit.radius, "{unit:?}");
            let DVec2 { x, y } = unit.position;
            assert!(if army.team == 0 { x < 155.0 } else { x > 45.0 }, "in the enemy's base: {unit:?}");
            let is_in_the_river =
                (x - 100.0).abs() < 4.0 && !(20.0..=38.0).contains(&y) && !(82.0..=100.0).contains(&y);
            assert!(!is_in_the_river || navigation.profile == Some(army.swimming), "{unit:?}");
        }
    }
}

#[test]
fn a_match_keeps_its_rules_and_goes_on_the_same_when_it_is_loaded() {
    for_numbered_seeds(2, |seed, random| {
        let (mut game, mut loaded) = (Game::new(seed).unwrap(), None::<Game>);
        let (saved_at, mut awaited) = (random.random_range(MATCH_FRAMES / 2..MATCH_FRAMES * 3 / 4), Vec::new());
        while game.frame < MATCH_FRAMES || !awaited.is_empty() {
            assert!(game.frame < 3 * MATCH_FRAMES, "{awaited:?}");
            if game.frame == saved_at {
                loaded = Some(game.reloaded().unwrap());
            }
            // The last orders have just been given.
            if game.frame == 51 * FRAMES_PER_SECOND {
                for army in &game.armies {
                    awaited.extend(army.formations.iter().copied().map(Event::GroupArrived));
                    awaited.extend(army.raiders.iter().copied().map(Event::Arrived));
                }
            }
            game.play_frame().unwrap();
            awaited.retain(|event| !game.crowd.events().contains(event));
            if let Some(loaded) = loaded.as_mut().filter(|_| game.frame <= MATCH_FRAMES) {
                loaded.play_frame().unwrap();
                assert_eq!(loaded.crowd.state_hash(), game.crowd.state_hash(), "frame {}", game.frame);
            }
            if game.frame.is_multiple_of(10) {
                assert_on_allowed_ground(&game);
            }
        }
        assert_eq!(game.crowd.len(), 500);
    });
}

#[test]
fn the_film_shows_both_armies() {
    let (game, mut film) = (Game::new(1).unwrap(), Film::new(Vec::new()).unwrap());
    film.add(&game).unwrap();
    let bytes = film.finish().unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    let palette = decoder.global_palette().unwrap().to_vec();
    let picture = decoder.read_next_frame().unwrap().unwrap();
    let [blue, red] = game.armies.each_ref().map(|army| {
        let [x, y] = (place(&game.crowd, army.hero) * 5.0).to_array().map(|pixels| pixels as usize);
        &palette[3 * usize::from(picture.buffer[(599 - y) * 1000 + x])..][..3]
    });
    assert!(blue[2] > 2 * blue[0] && red[0] > 2 * red[2], "{blue:?} {red:?}");
}
