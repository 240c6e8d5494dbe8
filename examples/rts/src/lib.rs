//! A small strategy game that plays itself. Two armies of 250 leave their walled bases, cross a river and fight, while
//! buildings go up and mud spreads.

mod army;
mod field;
mod film;
mod game;
mod orders;
mod works;

pub use army::Army;
pub use film::Film;
pub use game::{FRAMES_PER_SECOND, Game, MATCH_FRAMES};
