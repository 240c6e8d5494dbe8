//! Where the slots of a formation are, with x forwards and y to the left.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::assignment::Assignment;
use crate::api::error::{CrowdError, in_range};

const MOST_SLOTS: usize = 256;
/// The search for free attachment sites is cubic.
const MOST_ATTACHED: usize = 64;

/// A place in a formation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct FormationSlot {
    pub(crate) offset: Vec2,
    pub(crate) facing: Vec2,
    pub(crate) role: u32,
}

impl FormationSlot {
    /// So many metres forwards, and to the left with the y axis up.
    pub fn at(offset: impl Into<DVec2>) -> Self {
        Self::plain(offset.into().as_vec2())
    }

    fn plain(offset: Vec2) -> Self {
        Self { offset, facing: Vec2::X, role: 0 }
    }

    /// The way that its holder faces, in the same frame. The default is forwards.
    pub fn facing(self, direction: impl Into<DVec2>) -> Self {
        Self { facing: direction.into().normalize().as_vec2(), ..self }
    }

    /// It goes to a member with this [role](crate::Crowd::set_role), if there is one. The default is 0.
    pub fn role(self, role: u32) -> Self {
        Self { role, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Line,
    Column,
    Wedge,
    Circle,
    Square,
    Friends,
    Listed(Vec<FormationSlot>),
    Attached(Vec<Vec2>),
}

/// How friends walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Pattern {
    #[default]
    Abreast,
    V,
    River,
}

/// The slots of a formation, and how members get and hold them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Formation {
    pub(crate) shape: Shape,
    pub(crate) spacing: f64,
    pub(crate) assignment: Assignment,
    pub(crate) is_rigid: bool,
}

impl Formation {
    fn of(shape: Shape) -> Self {
        Self { shape, spacing: 1.0, assignment: Assignment::default(), is_rigid: false }
    }

    /// Side by side.
    pub fn line() -> Self {
        Self::of(Shape::Line)
    }

    /// One behind the other.
    pub fn column() -> Self {
        Self::of(Shape::Column)
    }

    /// Rows of one, three, five and so on.
    pub fn wedge() -> Self {
        Self::of(Shape::Wedge)
    }

    /// A ring that faces outwards.
    pub fn circle() -> Self {
        Self::of(Shape::Circle)
    }

    /// A filled box, as deep as it is wide.
    pub fn square() -> Self {
        Self::of(Shape::Square)
    }

    /// Up to four friends, who choose by the room ahead to walk abreast, in a V or in a file, as
    /// Karamouzas and Overmars describe.
    pub fn friends() -> Self {
        Self::of(Shape::Friends).spacing(0.85)
    }

    /// Your own slots. A group with fewer members uses the first ones.
    pub fn of_slots(slots: impl IntoIterator<Item = FormationSlot>) -> Self {
        Self::of(Shape::Listed(slots.into_iter().collect()))
    }

    /// Balch and Hybinette's attachment sites, for up to 64 members. Each member has these offsets
    /// round it, and each takes the nearest free site of another.
    pub fn attached(sites: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self::of(Shape::Attached(sites.into_iter().map(|site| site.into().as_vec2()).collect()))
    }

    /// The metres between the slots of a built-in shape, and at least three radii. The default is 1.
    pub fn spacing(self, spacing: f64) -> Self {
        Self { spacing, ..self }
    }

    /// Sets how members get their slots.
    pub fn assignment(self, assignment: Assignment) -> Self {
        Self { assignment, ..self }
    }

    /// Members who are at their slots move exactly with them, and others must get out of their way.
    /// By default each walks towards where its slot will be, and avoids others as usual.
    pub fn rigid(self) -> Self {
        Self { is_rigid: true, ..self }
    }

    /// The most members that it takes, if it is sound.
    pub(crate) fn capacity(&self) -> Result<usize, CrowdError> {
        in_range("spacing", self.spacing, 0.01..=1000.0)?;
        let is_near = |offset: Vec2| offset.length() <= 1000.0;
        match &self.shape {
            Shape::Friends => Ok(4),
            Shape::Listed(slots) if slots.iter().all(|slot| is_near(slot.offset) && slot.facing.is_finite()) => {
                Ok(slots.len().min(MOST_SLOTS))
            }
            Shape::Listed(_) => Err(CrowdError::BadGroup("a slot must be within 1,000 m, and face in some direction")),
            Shape::Attached(sites)
                if (1..=16).contains(&sites.len())
                    && sites.iter().all(|&site| is_near(site) && site.length() >= 0.01) =>
            {
                Ok(MOST_ATTACHED)
            }
            Shape::Attached(_) => {
                Err(CrowdError::BadGroup("it needs 1 to 16 attachment sites, from 0.01 to 1,000 m away"))
            }
            _ => Ok(MOST_SLOTS),
        }
    }

    /// A slot for each of the members, who stand at `places`.
    pub(crate) fn slots(&self, places: &[Vec2], spacing: f32, pattern: Pattern) -> Vec<FormationSlot> {
        let count = places.len();
        let across = |index: usize, count: usize| (count - 1) as f32 / 2.0 - index as f32;
        let rows = |length_of: &dyn Fn(usize) -> usize| {
            let mut offsets = Vec::new();
            for row in 0.. {
                let length = length_of(row).min(count - offsets.len());
                if length == 0 {
                    break;
                }
                offsets.extend((0..length).map(|index| Vec2::new(-(row as f32), across(index, length)) * spacing));
            }
            offsets
        };
        let offsets = match (&self.shape, pattern) {
            (Shape::Listed(slots), _) => return slots.iter().copied().take(count).collect(),
            (Shape::Circle, _) if count > 1 => return ring(count, spacing),
            (Shape::Attached(sites), _) => attach(sites, places),
            (Shape::Line | Shape::Circle, _) | (Shape::Friends, Pattern::Abreast) => rows(&|_| count),
            (Shape::Column, _) | (Shape::Friends, Pattern::River) => rows(&|_| 1),
            (Shape::Wedge, _) => rows(&|row| 2 * row + 1),
            (Shape::Square, _) => rows(&|_| (count - 1).isqrt() + 1),
            // The middle walks behind, so that all can still see each other. Two can only stagger.
            (Shape::Friends, Pattern::V) => Vec::from_iter((0..count).map(|index| {
                let side = across(index, count);
                Vec2::new(if count == 2 { side } else { side.abs() } * 0.7, side * 0.7) * spacing
            })),
        };
        let middle = offsets.iter().sum::<Vec2>() / count as f32;
        offsets.into_iter().map(|offset| FormationSlot::plain(offset - middle)).collect()
    }
}

fn ring(count: usize, spacing: f32) -> Vec<FormationSlot> {
    let step = std::f32::consts::TAU / count as f32;
    let radius = spacing / (2.0 * libm::sinf(step / 2.0));
    let outwards = (0..count).map(|index| libm::sincosf(step * index as f32)).map(|(sin, cos)| Vec2::new(cos, sin));
    outwards.map(|facing| FormationSlot { offset: facing * radius, facing, role: 0 }).collect()
}

/// Grows from the first member. Whoever is nearest to a free site takes it, and offers its own.
fn attach(sites: &[Vec2], places: &[Vec2]) -> Vec<Vec2> {
    let apart = 0.7 * sites.iter().map(|site| site.length()).fold(f32::MAX, f32::min);
    let (mut taken, mut waiting, mut free) = (vec![places[0]], places[1..].to_vec(), Vec::new());
    loop {
        let newest = taken[taken.len() - 1];
        free.extend(sites.iter().map(|&site| newest + site));
        free.retain(|site| taken.iter().all(|other| other.distance(*site) >= apart));
        let pairs = free
            .iter()
            .flat_map(|&site| waiting.iter().enumerate().map(move |(who, at)| (at.distance(site), who, site)));
        let Some((_, who, site)) = pairs.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        waiting.swap_remove(who);
        taken.push(site);
    }
    taken.extend(waiting);
    taken
}
