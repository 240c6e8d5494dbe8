//! The walls of an edited map, each of which keeps its number for as long as it stands.

use std::borrow::Cow;

use cmm_map::CorridorMap;
use cmm_map::internal::{BoxTree, Grid, GridPoint, Join, NONE, Patch, Pool, Sheets, Site, Wall, lengthen};
use rustc_hash::FxHashMap;

use crate::axis::wall_index::{Line, WallIndex};
use crate::exact::real;

/// The ends of a wall, and its layer.
type Side = ([GridPoint; 2], u32);

const GONE: u32 = NONE;

#[derive(Clone)]
pub struct LiveWalls {
    grid: Grid,
    corners: Vec<GridPoint>,
    lines: Vec<Line>,
    numbers: Pool,
    usual_length: f64,
    sheets: Option<Sheets>,
}

/// How one set of rings differs from another.
#[derive(Default)]
pub struct Rebuilding {
    /// With their ends.
    pub gone: Vec<(u32, [GridPoint; 2])>,
    pub added: Vec<u32>,
    /// Walls that stay, but follow another wall than before. Sorted.
    pub turned: Vec<u32>,
    /// Walls that stay, but lead to another.
    relinked: Vec<u32>,
    /// What the map must be told of the walls and the joins.
    pub patch: Patch,
}

impl LiveWalls {
    pub fn of(map: &CorridorMap) -> Self {
        let walls = map.walls();
        let (corners, mut lines) = (Vec::from_iter(walls.iter().map(|wall| wall.start)), Vec::new());
        lengthen(&mut lines, walls.len(), Line { next: GONE, ..Line::default() });
        for (wall, previous) in walls.iter().zip(0..).filter(|entry| entry.0.is_live()) {
            lines[wall.next as usize] = Line::new(&corners, [previous, wall.next, walls[wall.next as usize].next]);
        }
        let numbers = Pool::of(walls.iter().map(|wall| wall.is_live()));
        let standing = walls.iter().filter(|wall| wall.is_live()).count();
        let usual_length = lines.iter().map(|line| line.length).sum::<f64>() / standing as f64;
        Self {
            grid: map.grid(),
            corners,
            lines,
            numbers,
            usual_length,
            sheets: map.floors().map(|floors| floors.sheets.clone()),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        (0..self.lines.len() as u32).filter(|&wall| self.stands(wall))
    }

    pub fn stands(&self, wall: u32) -> bool {
        self.line(wall).next != GONE
    }

    pub fn line(&self, wall: u32) -> &Line {
        &self.lines[wall as usize]
    }

    pub fn ends(&self, wall: u32) -> [GridPoint; 2] {
        [wall, self.line(wall).next].map(|corner| self.corners[corner as usize])
    }

    pub fn layer(&self, wall: u32) -> u32 {
        self.sheets.as_ref().map_or(0, |sheets| sheets.layer_of_wall(wall as usize))
    }

    /// Whether a site is no longer what it was.
    pub fn has_changed(&self, site: Site, rebuilding: &Rebuilding) -> bool {
        let wall = site.index() as u32;
        !self.stands(wall) || (site.is_corner() && rebuilding.turned.binary_search(&wall).is_ok())
    }

    /// An index in which a search finds only the walls that are `near`.
    pub fn index(&self, near: &[u32]) -> WallIndex<'_> {
        let tree = BoxTree::over(near.to_vec(), |wall| self.ends(wall).map(real));
        let (grid, usual_length, sheets) = (self.grid, self.usual_length, self.sheets.as_ref().map(Cow::Borrowed));
        WallIndex {
            grid,
            corners: &self.corners,
            lines: (&self.lines).into(),
            tree,
            usual_length,
            sheets,
            layer_trees: Vec::new(),
        }
    }

    /// Puts rings in the place of some walls, which must be whole rings. Gives their walls' numbers.
    pub fn replace(
        &mut self,
        old: &[u32],
        rings: impl Iterator<Item = impl Iterator<Item = Side>>,
        joins: Vec<(u32, Vec<Join>)>,
    ) -> (Vec<u32>, Rebuilding) {
        let old = Vec::from_iter(old.iter().map(|&wall| (wall, (self.ends(wall), self.layer(wall)))));
        let mut by_ends = FxHashMap::from_iter(old.iter().map(|&(wall, side)| (side, wall)));
        let (mut rebuilding, mut walls) = (Rebuilding::default(), Vec::new());
        rings.for_each(|ring| self.place(ring, &mut by_ends, &mut walls, &mut rebuilding));
        let gone = old.into_iter().filter(|(_, side)| by_ends.contains_key(side));
        rebuilding.gone.extend(gone.map(|(wall, (ends, _))| (wall, ends)));
        // Only now, so that no number stands for both an old wall and a new one.
        for &(wall, _) in &rebuilding.gone {
            self.lines[wall as usize].next = GONE;
            self.numbers.release_one(wall);
        }
        rebuilding.turned.sort_unstable();

        let wall_at = |wall: u32| Wall { start: self.corners[wall as usize], next: self.lines[wall as usize].next };
        let standing = [&rebuilding.added, &rebuilding.turned, &rebuilding.relinked].into_iter().flatten();
        let gone = rebuilding.gone.iter().map(|&(wall, _)| (wall, Wall::GONE));
        (rebuilding.patch.walls, rebuilding.patch.joins) =
            (gone.chain(standing.map(|&wall| (wall, wall_at(wall)))).collect(), joins);
        self.sheets.iter_mut().for_each(|sheets| sheets.patch(&rebuilding.patch, wall_at));
        (walls.into_iter().map(|entry| entry.0).collect(), rebuilding)
    }

    /// Adds the number and the layer of each of its walls to `walls`.
    fn place(
        &mut self,
        ring: impl Iterator<Item = Side>,
        by_ends: &mut FxHashMap<Side, u32>,
        walls: &mut Vec<(u32, u32)>,
        rebuilding: &mut Rebuilding,
    ) {
        let first = walls.len();
        for side @ ([start, _], layer) in ring {
            let wall = by_ends.remove(&side).unwrap_or_else(|| self.numbers.take(1));
            if wall as usize == self.lines.len() {
                self.corners.push(start);
                self.lines.push(Line { next: GONE, ..Line::default() });
            }
            self.corners[wall as usize] = start;
            walls.push((wall, layer));
        }
        let own = &walls[first..];
        for (place, &(wall, layer)) in own.iter().enumerate() {
            let [previous, next] = [place + own.len() - 1, place + 1].map(|place| own[place % own.len()].0);
            let line = &mut self.lines[wall as usize];
            match *line {
                Line { next: GONE, .. } => rebuilding.added.push(wall),
                _ if line.previous != previous => rebuilding.turned.push(wall),
                _ if line.next != next => rebuilding.relinked.push(wall),
                _ => continue,
            }
            *line = Line::new(&self.corners, [previous, wall, next]);
            rebuilding.patch.wall_layers.extend(self.sheets.is_some().then_some((wall, layer)));
        }
    }
}
