//! The faces of a scene, by where they lie. z is the height, and lengths are in metres.

use cmm_map::internal::{Bounds, BoxTree, Search, Volume};
use glam::{DVec2, DVec3};

/// A box in space.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub min: DVec3,
    pub max: DVec3,
}

impl Block {
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let nothing = Self { min: DVec3::MAX, max: DVec3::MIN };
        points.into_iter().fold(nothing, |block, at| block.union(Self { min: at, max: at }))
    }

    /// By one margin in plan, and by others down and up.
    #[inline]
    pub fn grown(self, across: f64, [down, up]: [f64; 2]) -> Self {
        Self { min: self.min - DVec3::new(across, across, down), max: self.max + DVec3::new(across, across, up) }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn plan(&self) -> Bounds {
        Bounds { min: self.min.truncate(), max: self.max.truncate() }
    }
}

impl Volume for Block {
    #[inline]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    fn middle(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }
}

/// A height that changes evenly over the plan.
#[derive(Clone, Copy, Default)]
pub struct Plane {
    pub slope: DVec2,
    pub height: f64,
}

impl Plane {
    #[inline]
    pub fn at(&self, point: DVec2) -> f64 {
        self.height + self.slope.dot(point)
    }

    #[inline]
    pub fn lift(&self, point: DVec2) -> DVec3 {
        point.extend(self.at(point))
    }

    /// How far it is above another.
    #[inline]
    pub fn over(&self, other: &Self) -> Self {
        Self { slope: self.slope - other.slope, height: self.height - other.height }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Ground,
    /// Ground that looked down, and whose corners have been turned round.
    Flipped,
    /// Ground that has been laid over a gap.
    Bridge,
    /// It can only be in the way.
    Solid,
}

/// Anticlockwise as seen from its front.
#[derive(Clone, Copy)]
pub struct Face {
    pub corners: [DVec3; 3],
    pub kind: Kind,
    /// The index of its area's tag.
    pub tag: Option<u16>,
}

impl Face {
    pub fn is_ground(&self) -> bool {
        self.kind != Kind::Solid
    }

    /// As long as twice its area.
    #[inline]
    pub fn normal(&self) -> DVec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }

    pub fn centre(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }

    #[inline]
    pub fn plan(&self) -> [DVec2; 3] {
        self.corners.map(DVec3::truncate)
    }

    #[inline]
    pub fn block(&self) -> Block {
        Block::around(self.corners)
    }

    /// It must not stand upright.
    #[inline]
    pub fn plane(&self) -> Plane {
        let normal = self.normal();
        let slope = -normal.truncate() / normal.z;
        Plane { slope, height: self.corners[0].z - slope.dot(self.corners[0].truncate()) }
    }

    /// Its least width, as seen from above.
    pub fn width(&self) -> f64 {
        let [a, b, c] = self.plan();
        self.normal().z.abs() / a.distance(b).max(b.distance(c)).max(c.distance(a))
    }
}

pub struct Soup {
    pub faces: Vec<Face>,
    /// One for each batch of faces.
    trees: Vec<BoxTree<Block>>,
}

struct Ray<'a, F> {
    faces: &'a [Face],
    from: DVec3,
    way: DVec3,
    inverse: DVec3,
    /// Hits count between these distances.
    span: [f64; 2],
    /// Hears of a hit, and says how far the ray is still to go.
    visit: F,
}

impl<F: FnMut(f64, &Face) -> f64> Search<Block> for Ray<'_, F> {
    fn wants(&self, block: &Block) -> bool {
        let [one, other] = [block.min - 1e-9, block.max + 1e-9].map(|corner| (corner - self.from) * self.inverse);
        one.min(other).max_element().max(self.span[0]) <= one.max(other).min_element().min(self.span[1])
    }

    fn rank(&self, block: &Block) -> f64 {
        block.middle().dot(self.way)
    }

    fn visit(&mut self, face: u32) {
        let face = &self.faces[face as usize];
        let [a, b, c] = face.corners.map(|corner| corner - self.from);
        let turns = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(self.way)));
        if turns.min_element() >= 0.0 || turns.max_element() <= 0.0 {
            let distance = face.normal().dot(a) / face.normal().dot(self.way);
            if distance > self.span[0] && distance <= self.span[1] {
                self.span[1] = self.span[1].min((self.visit)(distance, face));
            }
        }
    }
}

impl Soup {
    pub fn new(faces: Vec<Face>) -> Self {
        let mut soup = Self { faces, trees: Vec::new() };
        soup.index_from(0);
        soup
    }

    pub fn extend(&mut self, faces: Vec<Face>) {
        let first = self.faces.len();
        self.faces.extend(faces);
        self.index_from(first);
    }

    fn index_from(&mut self, first: usize) {
        let new = first as u32..self.faces.len() as u32;
        let tree = (!new.is_empty()).then(|| BoxTree::in_metres(new, |face| self.faces[face as usize].block()));
        self.trees.extend(tree);
    }

    pub fn block(&self) -> Block {
        self.trees.iter().map(BoxTree::bounds).reduce(Block::union).unwrap_or_default()
    }

    /// Visits each face whose box meets one.
    #[inline]
    pub fn near(&self, block: &Block, mut visit: impl FnMut(u32, &Face)) {
        for tree in &self.trees {
            let visit = |index: u32| {
                let face = &self.faces[index as usize];
                if face.block().meets(block) {
                    visit(index, face);
                }
            };
            tree.for_each(|other| other.meets(block), visit);
        }
    }

    /// Visits the faces that a ray meets between two distances, in no order. A visit says how far the ray is still to go.
    pub fn cast(&self, from: DVec3, way: DVec3, span: [f64; 2], visit: impl FnMut(f64, &Face) -> f64) {
        let inverse = way.recip().clamp(DVec3::splat(-1e100), DVec3::splat(1e100));
        let mut ray = Ray { faces: &self.faces, from, way, inverse, span, visit };
        self.trees.iter().for_each(|tree| tree.search(&mut ray));
    }

    /// The distance to the first face that counts.
    pub fn first_hit(&self, from: DVec3, way: DVec3, span: [f64; 2], counts: impl Fn(&Face) -> bool) -> Option<f64> {
        let mut first = None;
        self.cast(from, way, span, |distance, face| {
            first = counts(face).then_some(distance).or(first);
            first.unwrap_or(f64::INFINITY)
        });
        first
    }
}
