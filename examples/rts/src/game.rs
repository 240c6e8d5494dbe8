//! A match, frame by frame.

use anyhow::Result;
use cmm_build::Editor;
use cmm_crowd::{Crowd, CrowdOptions};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::army::Army;
use crate::field;
use crate::works::Works;

/// The rate of the game's fixed update.
pub const FRAMES_PER_SECOND: u32 = 60;
/// Two minutes.
pub const MATCH_FRAMES: u32 = 120 * FRAMES_PER_SECOND;

/// The whole state of a match.
pub struct Game {
    /// The field.
    pub editor: Editor,
    /// The units.
    pub crowd: Crowd,
    /// The western, and the eastern.
    pub armies: [Army; 2],
    /// How many frames have been played.
    pub frame: u32,
    works: Works,
    random: Pcg64Mcg,
}

impl Game {
    /// The seed chooses the field and the players' clicks.
    pub fn new(seed: u64) -> Result<Self> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut editor = Editor::new(&field::bake(&mut random)?)?;
        let mut options = CrowdOptions::default();
        (options.seed, options.threads) = (seed, 1);
        let mut crowd = Crowd::new(editor.map(), options)?;
        crowd.set_link_capacity(editor.tag("rope"), Some(1))?;
        let armies = [Army::muster(0, &mut editor, &mut crowd)?, Army::muster(1, &mut editor, &mut crowd)?];
        Ok(Self { editor, crowd, armies, frame: 0, works: Works::default(), random })
    }

    /// The players and the builders each act once a second, at a moment of their own, until the match is over.
    pub fn play_frame(&mut self) -> Result<()> {
        let Self { editor, crowd, armies: [west, east], works, random, .. } = self;
        let (second, dt) = (self.frame / FRAMES_PER_SECOND, 1.0 / f64::from(FRAMES_PER_SECOND));
        match self.frame % FRAMES_PER_SECOND {
            _ if self.frame >= MATCH_FRAMES => {}
            0 => west.command(second, east, crowd, random)?,
            20 => east.command(second, west, crowd, random)?,
            40 if works.change(second, editor, random)? => _ = crowd.set_map(editor.commit()?)?,
            _ => {}
        }
        crowd.step(dt)?;
        west.move_hero(crowd, dt)?;
        east.move_hero(crowd, dt)?;
        self.frame += 1;
        Ok(())
    }

    /// The same game, saved and loaded. A real one would store its own handles and counters beside the bytes.
    pub fn reloaded(&self) -> Result<Self> {
        let (editor, crowd) = cmm_game::load(&cmm_game::save(&self.editor, &self.crowd)?, 1)?;
        Ok(Self {
            editor,
            crowd,
            armies: self.armies.clone(),
            frame: self.frame,
            works: self.works.clone(),
            random: self.random.clone(),
        })
    }
}
