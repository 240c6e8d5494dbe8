//! The walls of an edited map, each of which keeps its number for as long as it stands.

use cmm_map::CorridorMap;
use cmm_map::internal::{Grid, GridPoint, NONE, Pool, Site, Wall, lengthen};
use rustc_hash::FxHashMap;

use crate::axis::wall_index::{Line, WallIndex};
use crate::box_tree::BoxTree;
use crate::exact::real;

pub type Ring = Vec<GridPoint>;

const GONE: u32 = NONE;

pub fn walls_of(ring: &Ring) -> impl Iterator<Item = [GridPoint; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&start, &end)| [start, end])
}

#[derive(Clone)]
pub struct LiveWalls {
    grid: Grid,
    corners: Vec<GridPoint>,
    lines: Vec<Line>,
    numbers: Pool,
    usual_length: f64,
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
        Self { grid: map.grid(), corners, lines, numbers, usual_length }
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

    /// Whether a site is no longer what it was.
    pub fn has_changed(&self, site: Site, rebuilding: &Rebuilding) -> bool {
        let wall = site.index() as u32;
        !self.stands(wall) || (site.is_corner() && rebuilding.turned.binary_search(&wall).is_ok())
    }

    /// An index in which a search finds only the walls that are `near`.
    pub fn index(&self, near: &[u32]) -> WallIndex<'_> {
        let tree = BoxTree::over(near.to_vec(), |wall| self.ends(wall).map(real));
        let (grid, usual_length) = (self.grid, self.usual_length);
        WallIndex { grid, corners: &self.corners, lines: (&self.lines).into(), tree, usual_length, sheets: None }
    }

    /// Puts sets of rings in the place of some walls, which must be whole rings. Gives each set's walls.
    pub fn replace(&mut self, old: &[u32], sets: &[Vec<Ring>]) -> (Vec<Vec<u32>>, Rebuilding) {
        let old = Vec::from_iter(old.iter().map(|&wall| (wall, self.ends(wall))));
        let mut by_ends = FxHashMap::from_iter(old.iter().map(|&(wall, ends)| (ends, wall)));
        let mut rebuilding = Rebuilding::default();
        let mut place = |rings: &Vec<Ring>| {
            let mut walls = Vec::with_capacity(rings.iter().map(Vec::len).sum());
            rings.iter().for_each(|ring| self.place(ring, &mut by_ends, &mut walls, &mut rebuilding));
            walls
        };
        let walls = sets.iter().map(&mut place).collect();
        rebuilding.gone.extend(old.into_iter().filter(|(_, ends)| by_ends.contains_key(ends)));
        // Only now, so that no number stands for both an old wall and a new one.
        for &(wall, _) in &rebuilding.gone {
            self.lines[wall as usize].next = GONE;
            self.numbers.release_one(wall);
        }
        rebuilding.turned.sort_unstable();
        (walls, rebuilding)
    }

    fn place(
        &mut self,
        ring: &Ring,
        by_ends: &mut FxHashMap<[GridPoint; 2], u32>,
        walls: &mut Vec<u32>,
        rebuilding: &mut Rebuilding,
    ) {
        let first = walls.len();
        for [start, end] in walls_of(ring) {
            let wall = by_ends.remove(&[start, end]).unwrap_or_else(|| self.numbers.take(1));
            if wall as usize == self.lines.len() {
                self.corners.push(start);
                self.lines.push(Line { next: GONE, ..Line::default() });
            }
            self.corners[wall as usize] = start;
            walls.push(wall);
        }
        let own = &walls[first..];
        for (place, &wall) in own.iter().enumerate() {
            let [previous, next] = [place + own.len() - 1, place + 1].map(|place| own[place % own.len()]);
            let line = &mut self.lines[wall as usize];
            match *line {
                Line { next: GONE, .. } => rebuilding.added.push(wall),
                _ if line.previous != previous => rebuilding.turned.push(wall),
                _ if line.next != next => rebuilding.relinked.push(wall),
                _ => continue,
            }
            *line = Line::new(&self.corners, [previous, wall, next]);
        }
    }

    /// What the map must be told.
    pub fn records(&self, rebuilding: &Rebuilding) -> Vec<(u32, Wall)> {
        let standing = [&rebuilding.added, &rebuilding.turned, &rebuilding.relinked].into_iter().flatten();
        let record = |&wall: &u32| (wall, Wall { start: self.corners[wall as usize], next: self.line(wall).next });
        rebuilding.gone.iter().map(|&(wall, _)| (wall, Wall::GONE)).chain(standing.map(record)).collect()
    }
}
