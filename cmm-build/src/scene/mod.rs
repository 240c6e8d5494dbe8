//! From the triangles of a 3D scene to a level with floors. It works on the triangles themselves, so nothing is coarsened.
//!
//! The stages: which faces are ground, bridges over small gaps, the fragments that have headroom, the portals between
//! those, islands, layers, and their outlines.

mod bridges;
mod carve;
mod drawing;
mod enclosure;
mod facing;
mod islands;
mod layering;
mod notes;
mod outline;
mod partings;
mod portals;
mod soup;
mod topology;
mod walker;

use cmm_map::OffMapLink;
use glam::{DVec3, Vec3Swizzles};

use crate::error::BuildError;
use crate::level::Level;
use drawing::Ground;
use islands::{Fate, Islands};
pub use notes::{SceneNote, SceneNoteKind};
use portals::Portals;
use soup::{Block, Face, Kind, Soup};
use topology::Topology;
use walker::{SLACK, Walker};

/// The triangles of a 3D scene, and what can be walked on. Lengths are in metres.
///
/// ```
/// use cmm_build::{Scene, bake};
///
/// let mut scene = Scene::new();
/// scene.add_triangles([[[0.0, 0.0, 0.0], [10.0, 0.0, 2.0], [0.0, 10.0, 0.0]]]);
/// let map = bake(&scene.level()?)?;
/// let place = map.locate([5.0, 1.0]).unwrap();
/// assert_eq!(map.position_of(&place).height(), Some(1.0));
/// # Ok::<(), cmm_build::BuildError>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Scene {
    /// The steepest ground, from 0 to under 90 degrees. The default is 45.
    pub slope: f64,
    /// The highest step, from 0 to 100. The default is 0.4.
    pub step: f64,
    /// The lowest ceiling, from 0 to 100. The default is 1.8.
    pub headroom: f64,
    /// The widest gap that a foot steps across, from 0 to 10. The default is 0.2.
    pub gap: f64,
    /// The triangles and the seeds have y up, and not z. Their x and z are then the map's x and y.
    pub y_up: bool,
    /// It is a ready-made navigation mesh: every triangle is ground, and none is in the way.
    pub is_nav_mesh: bool,
    /// If there are any, only the ground that can be reached from one of them is kept.
    pub seeds: Vec<DVec3>,
    faces: Vec<Face>,
    tags: Vec<String>,
    links: Vec<OffMapLink>,
}

impl Default for Scene {
    fn default() -> Self {
        let (seeds, faces, tags, links) = Default::default();
        Self {
            slope: 45.0,
            step: 0.4,
            headroom: 1.8,
            gap: 0.2,
            y_up: false,
            is_nav_mesh: false,
            seeds,
            faces,
            tags,
            links,
        }
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("triangles", &self.faces.len()).finish_non_exhaustive()
    }
}

impl Scene {
    /// The most triangles that a scene may have.
    pub const MAX_TRIANGLES: usize = 20_000_000;

    /// An empty scene with z up.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds triangles whose corners run anticlockwise as seen from outside.
    pub fn add_triangles<P: Into<DVec3>>(&mut self, triangles: impl IntoIterator<Item = [P; 3]>) {
        self.add_faces(None, triangles);
    }

    /// Adds triangles whose ground is a [tagged area](cmm_map::TaggedArea).
    pub fn add_area<P: Into<DVec3>>(&mut self, tag: &str, triangles: impl IntoIterator<Item = [P; 3]>) {
        let index = self.tags.iter().position(|known| known == tag).unwrap_or(self.tags.len());
        self.tags.extend((index == self.tags.len()).then(|| tag.to_owned()));
        self.add_faces(Some(index as u16), triangles);
    }

    /// Adds a link, in the map's axes. Seeds keep the ground that it leads to.
    pub fn add_link(&mut self, link: OffMapLink) {
        self.links.push(link);
    }

    /// Finds the walkable surface.
    pub fn level(self) -> Result<Level, BuildError> {
        self.survey(false).map(|(level, _)| level)
    }

    /// Like [`level`](Self::level), and also says what was left out, and what parts the ground.
    pub fn level_with_notes(self) -> Result<(Level, Vec<SceneNote>), BuildError> {
        self.survey(true)
    }

    fn add_faces<P: Into<DVec3>>(&mut self, tag: Option<u16>, triangles: impl IntoIterator<Item = [P; 3]>) {
        self.faces.extend(triangles.into_iter().map(|corners| Face {
            corners: corners.map(Into::into),
            kind: Kind::Solid,
            tag,
        }));
    }

    fn check(&self) -> Result<Walker, BuildError> {
        /// In degrees. Rounded corners tilt a ramp by less.
        const TILT: f64 = 0.25;
        let settings = [
            ("slope", self.slope, 89.999),
            ("step", self.step, 100.0),
            ("headroom", self.headroom, 100.0),
            ("gap", self.gap, 10.0),
        ];
        if let Some((name, value, most)) = settings.into_iter().find(|&(_, value, most)| !(0.0..=most).contains(&value))
        {
            return Err(BuildError::BadFeature(format!("the {name} is {value}, but must be from 0 to {most}")));
        } else if self.faces.len() > Self::MAX_TRIANGLES || self.tags.len() > usize::from(u16::MAX) {
            return Err(BuildError::TooComplex(format!(
                "the limits are {} triangles and {} tags",
                Self::MAX_TRIANGLES,
                u16::MAX
            )));
        }
        let is_bad = |at: &&DVec3| !(at.is_finite() && at.abs().max_element() <= Level::MAX_COORDINATE);
        if let Some((number, at)) =
            (1..).zip(&self.faces).find_map(|(number, face)| Some((number, face.corners.iter().find(is_bad)?)))
        {
            let most = Level::MAX_COORDINATE;
            return Err(BuildError::BadFeature(format!(
                "triangle {number} has the corner {at}, which is not within ±{most:e}"
            )));
        }
        let (step, degrees) = (self.step + SLACK, if self.is_nav_mesh { 90.0 } else { self.slope + TILT });
        let headroom = if self.is_nav_mesh { step } else { (self.headroom - SLACK).max(step) };
        Ok(Walker { slope: libm::tan(degrees.min(89.9).to_radians()), step, headroom, gap: self.gap })
    }

    fn survey(mut self, takes_notes: bool) -> Result<(Level, Vec<SceneNote>), BuildError> {
        let (walker, y_up) = (self.check()?, self.y_up);
        let upright = |at: DVec3| if y_up { at.xzy() } else { at };
        // Near the origin, rounding is far below every tolerance.
        let middle = Block::around(self.faces.iter().flat_map(|face| face.corners).map(upright));
        let origin = (middle.min.midpoint(middle.max) / 1024.0).round() * 1024.0;
        for face in &mut self.faces {
            let [a, b, c] = face.corners.map(|at| upright(at) - origin);
            // Swapping two axes mirrors it, so two corners are swapped too.
            face.corners = if y_up { [a, c, b] } else { [a, b, c] };
        }
        self.faces.retain(|face| face.normal() != DVec3::ZERO);

        let is_lying = |face: &Face| facing::lies_within(face, walker.slope.max(facing::STEEPEST));
        let (mut topology, mut soup) = (Topology::new(&self.faces, is_lying), Soup::new(self.faces));
        if self.is_nav_mesh {
            facing::take_all(&mut soup, &mut topology, &walker);
        } else {
            facing::find_ground(&mut soup, &mut topology, &walker);
        }
        let neighbours = topology.neighbours(&soup.faces);
        soup.extend(bridges::bridges(&soup.faces, &neighbours, &walker));
        let carved = carve::carve(&soup, &walker);
        let portals = Portals::new(&soup, &neighbours, &carved.fragments, &walker);

        let mut islands = Islands::new(&carved.fragments, &portals);
        if !self.is_nav_mesh {
            islands.drop_small(&portals);
            islands.drop_enclosed(&soup, &walker);
        }
        let mut notes = Vec::new();
        if takes_notes && islands.list.iter().filter(|island| island.fate == Fate::Kept).count() > 1 {
            notes
                .extend(notes::of_partings(SceneNoteKind::Steep, partings::steep(&soup, &topology, &islands, &walker)));
            notes.extend(notes::of_partings(SceneNoteKind::Low, partings::low(&soup, &carved.low, &islands, &walker)));
        }
        if !self.seeds.is_empty() {
            let seeds = Vec::from_iter(self.seeds.iter().map(|&seed| upright(seed) - origin));
            let ways = Vec::from_iter(self.links.iter().flat_map(ways_of).map(|ends| ends.map(|end| end - origin)));
            let off_ground = |seed: usize| {
                BuildError::BadFeature(format!("the seed {} is not on walkable ground", self.seeds[seed]))
            };
            islands.keep_seeded(&seeds, &ways).map_err(off_ground)?;
        }
        notes.extend(notes::of_islands(&islands));
        notes.iter_mut().for_each(|note| note.at = upright(note.at + origin));

        let layers = layering::layers(&islands, &portals, &walker);
        if layers.is_empty() {
            return Err(BuildError::NoWalkableArea);
        }
        let ground = Ground { soup: &soup, fragments: &carved.fragments, portals: &portals, walker: &walker, origin };
        let mut level = ground.level(&layers, &self.tags)?;
        (level.y_up, level.annotations.y_down, level.annotations.links) = (y_up, y_up, self.links);
        Ok((level, notes))
    }
}

/// From where to where it can be taken.
fn ways_of(link: &OffMapLink) -> impl Iterator<Item = [DVec3; 2]> {
    let [from, to] = link.positions().map(|end| end.extend(end.height().unwrap_or_default()));
    [[from, to], [to, from]].into_iter().take(if link.is_one_way { 1 } else { 2 })
}

impl Level {
    /// A level with floors from triangles that can all be walked on, such as a navigation mesh. z is the height. They are
    /// connected where they touch or overlap, within 2 mm, and may face either way. [`Scene`] has more settings.
    pub fn from_mesh(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Self {
        let mut scene = Scene { is_nav_mesh: true, step: SLACK, gap: 2.0 * SLACK, ..Scene::new() };
        scene.add_triangles(triangles);
        scene.level().unwrap_or_else(|error| Self { fault: Some(error), ..Self::new() })
    }
}
