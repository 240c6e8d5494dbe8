//! What a level says beside its walls.

use std::collections::HashSet;

use glam::DVec2;

use crate::floors::FloorPlan;
use crate::location::Position;
use crate::map::CorridorMap;
use crate::projection::Projection;

/// The bake passes these from the level to the map as they are.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The level's y axis points down, as in an image.
    pub y_down: bool,
    pub projection: Option<Projection>,
    pub areas: Vec<TaggedArea>,
    pub links: Vec<OffMapLink>,
    pub doors: Vec<Door>,
    pub heights: Vec<ObstacleHeight>,
    pub floors: Option<FloorPlan>,
    /// Those that an editor has given out, in use or not. They keep their numbers through edits.
    pub known_names: Names,
}

/// The tags and the names of doors, in the order of their numbers.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub tags: Vec<String>,
    pub doors: Vec<String>,
}

fn distinct<'a>(known: &'a [String], used: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    known.iter().map(String::as_str).chain(used).filter(move |&name| seen.insert(name))
}

/// Where an area, a door or an edit is on a map with floors. A flat map ignores it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Floor {
    /// On all of them.
    #[default]
    Every,
    /// On the layers that come within a metre of this height there.
    At(f64),
    /// On the layers of this name.
    Named(String),
}

impl Floor {
    #[doc(hidden)]
    pub const REACH: f64 = 1.0;
}

/// Ground of one kind, such as road or mud, whose cost each query can set. Where areas overlap,
/// the later one counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaggedArea {
    /// The kind.
    pub tag: String,
    /// The area is what an odd number of these enclose.
    pub rings: Vec<Vec<DVec2>>,
    /// Where it is, on a map with floors.
    pub floor: Floor,
}

impl TaggedArea {
    /// The area inside a ring.
    pub fn new(tag: impl Into<String>, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self { tag: tag.into(), rings: Vec::new(), floor: Floor::Every }.hole(ring)
    }

    /// Puts it on one floor.
    #[must_use]
    pub fn on(self, floor: Floor) -> Self {
        Self { floor, ..self }
    }

    /// Leaves out the area inside a ring.
    #[must_use]
    pub fn hole(mut self, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.rings.push(ring.into_iter().map(Into::into).collect());
        self
    }
}

/// How high the obstacles within an area stand, for flocks that fly. Where such areas overlap, the
/// highest counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObstacleHeight {
    /// In metres above the ground.
    pub height: f64,
    /// The area is what an odd number of these enclose.
    pub rings: Vec<Vec<DVec2>>,
}

impl ObstacleHeight {
    /// The height of what stands inside a ring.
    pub fn new(height: f64, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self { height, rings: vec![ring.into_iter().map(Into::into).collect()] }
    }
}

/// A way between two points that is not walked: a jump, a ladder, a teleport.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OffMapLink {
    /// The kind. A query can give it a cost, or exclude it.
    pub tag: String,
    /// Where it starts and ends.
    pub ends: [DVec2; 2],
    /// It cannot be taken from its end to its start.
    pub is_one_way: bool,
    /// The length of walk that it is worth.
    pub cost: f64,
    /// The heights of its ends, on a map with floors.
    pub heights: Option<[f64; 2]>,
}

impl OffMapLink {
    /// A link that goes both ways, and costs its length.
    pub fn new(tag: impl Into<String>, from: impl Into<Position>, to: impl Into<Position>) -> Self {
        let [from, to]: [Position; 2] = [from.into(), to.into()];
        let heights = from.height().zip(to.height()).map(<[f64; 2]>::from);
        let rise = heights.map_or(0.0, |[from, to]| to - from);
        Self {
            tag: tag.into(),
            ends: [*from, *to],
            is_one_way: false,
            cost: (*to - *from).extend(rise).length(),
            heights,
        }
    }

    /// Its ends, with their heights.
    pub fn positions(&self) -> [Position; 2] {
        [0, 1].map(|end| Position::new(self.ends[end], self.heights.map(|heights| heights[end])))
    }

    /// Lets it be taken only from its start.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    /// Sets the length of walk that it is worth.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Self { cost, ..self }
    }
}

/// A line from wall to wall that cannot be crossed while it is closed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Door {
    /// Doors of one name open and close together.
    pub name: String,
    /// The line.
    pub ends: [DVec2; 2],
    /// How it stands unless a query says otherwise.
    pub is_open: bool,
    /// Where it is, on a map with floors.
    pub floor: Floor,
}

impl Door {
    /// A door that is open. It is on the floor of its ends, if they have heights.
    pub fn new(name: impl Into<String>, from: impl Into<Position>, to: impl Into<Position>) -> Self {
        let [from, to]: [Position; 2] = [from.into(), to.into()];
        let floor = from.height().zip(to.height()).map_or(Floor::Every, |(from, to)| Floor::At(from.midpoint(to)));
        Self { name: name.into(), ends: [*from, *to], is_open: true, floor }
    }

    /// Puts it on one floor.
    #[must_use]
    pub fn on(self, floor: Floor) -> Self {
        Self { floor, ..self }
    }

    /// Makes it start closed.
    #[must_use]
    pub fn closed(self) -> Self {
        Self { is_open: false, ..self }
    }
}

/// A name of one map, looked up once.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId {
    pub map: u64,
    /// Among the distinct names of its kind.
    pub index: u32,
}

/// A kind of area or link on one map, and on those that are edited from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(#[doc(hidden)] pub NameId);

/// The doors of one name on one map, and on those that are edited from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DoorId(#[doc(hidden)] pub NameId);

impl Annotations {
    /// The areas' tags, and then the links'.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.areas.iter().map(|area| area.tag.as_str()).chain(self.links.iter().map(|link| link.tag.as_str()))
    }

    /// Each once, in the order of their numbers.
    pub fn tag_names(&self) -> impl Iterator<Item = &str> {
        distinct(&self.known_names.tags, self.tags())
    }

    pub fn door_names(&self) -> impl Iterator<Item = &str> {
        distinct(&self.known_names.doors, self.doors.iter().map(|door| door.name.as_str()))
    }

    /// Those of the areas, and then those of the doors, each with its tag or name.
    pub fn floors_of_features(&self) -> impl Iterator<Item = (&str, &Floor)> {
        let areas = self.areas.iter().map(|area| (area.tag.as_str(), &area.floor));
        areas.chain(self.doors.iter().map(|door| (door.name.as_str(), &door.floor)))
    }

    fn check_floors(&self) -> Result<(), String> {
        let Some(plan) = &self.floors else { return Ok(()) };
        let names = HashSet::<&str>::from_iter(plan.layers.iter().map(|layer| layer.name.as_str()));
        self.floors_of_features().try_for_each(|(feature, floor)| match floor {
            Floor::At(height) if !height.is_finite() => Err(format!("the height of {feature:?} is not a number")),
            Floor::Named(name) if !names.contains(name.as_str()) => {
                Err(format!("{feature:?} is on the floor {name:?}, but no layer has that name"))
            }
            _ => Ok(()),
        })
    }

    pub fn check(&self) -> Result<(), String> {
        self.check_floors()?;
        let in_range = |points: &[DVec2]| points.iter().all(|at| at.is_finite() && at.abs().max_element() <= 1e9);
        let areas = self.areas.iter().map(|area| ("area", &area.tag, area.rings.iter().all(|ring| in_range(ring))));
        let doors = self.doors.iter().map(|door| ("door", &door.name, in_range(&door.ends)));
        let links = self.links.iter().map(|link| {
            ("link", &link.tag, in_range(&link.ends) && in_range(&[link.heights.unwrap_or_default().into()]))
        });
        if let Some((kind, name, _)) = areas.chain(doors).chain(links).find(|entry| !entry.2) {
            return Err(format!("the {kind} {name:?} has a coordinate that is not a number within ±1e9"));
        }
        if !self
            .heights
            .iter()
            .all(|block| (0.0..=1e6).contains(&block.height) && block.rings.iter().all(|ring| in_range(ring)))
        {
            return Err("an obstacle's height must be from 0 to 1e6, and its coordinates within ±1e9".into());
        }
        match self.links.iter().find(|link| !(0.0..=1e12).contains(&link.cost)) {
            Some(link) => Err(format!("the link {:?} costs {}, but a cost is from 0 to 1e12", link.tag, link.cost)),
            None => Ok(()),
        }
    }
}

impl CorridorMap {
    /// The level's tagged areas.
    pub fn areas(&self) -> &[TaggedArea] {
        &self.annotations().areas
    }

    /// The level's off-map links.
    pub fn links(&self) -> &[OffMapLink] {
        &self.annotations().links
    }

    /// The level's doors.
    pub fn doors(&self) -> &[Door] {
        &self.annotations().doors
    }

    /// The heights that the level gives its obstacles.
    pub fn heights(&self) -> &[ObstacleHeight] {
        &self.annotations().heights
    }

    /// Looks up the tag of some area or link.
    pub fn tag(&self, name: &str) -> Option<Tag> {
        let index = self.annotations().tag_names().position(|tag| tag == name)?;
        Some(Tag(NameId { map: self.identity(), index: index as u32 }))
    }

    /// Looks up a door.
    pub fn door(&self, name: &str) -> Option<DoorId> {
        let index = self.annotations().door_names().position(|door| door == name)?;
        Some(DoorId(NameId { map: self.identity(), index: index as u32 }))
    }
}
