//! The sections that hold areas, links, doors, heights and floors.

use glam::DVec2;

use super::point;
use crate::annotations::{Annotations, Door, Floor, ObstacleHeight, OffMapLink, TaggedArea};
use crate::floors::{FloorPlan, Join, Layer, Surface};

#[derive(Default)]
struct Encoder(Vec<u8>);

impl Encoder {
    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.0.extend((items.len() as u32).to_le_bytes());
        items.iter().for_each(|item| write(self, item));
    }

    fn name(&mut self, name: &str) {
        self.list(name.as_bytes(), |out, &byte| out.0.push(byte));
    }

    fn point(&mut self, point: &DVec2) {
        self.0.extend(point.to_array().map(f64::to_le_bytes).as_flattened());
    }

    fn line(&mut self, name: &str, ends: &[DVec2; 2], flag: bool) {
        self.name(name);
        ends.iter().for_each(|end| self.point(end));
        self.0.push(flag.into());
    }
}

/// There is no section if there is nothing to put in it.
pub fn encode(Annotations { areas, links, doors, .. }: &Annotations) -> Option<Vec<u8>> {
    let mut out = Encoder::default();
    out.list(areas, |out, area| {
        out.name(&area.tag);
        out.list(&area.rings, |out, ring| out.list(ring, Encoder::point));
    });
    out.list(links, |out, link| {
        out.line(&link.tag, &link.ends, link.is_one_way);
        out.0.extend(link.cost.to_le_bytes());
    });
    out.list(doors, |out, door| out.line(&door.name, &door.ends, door.is_open));
    (areas.len() + links.len() + doors.len() > 0).then_some(out.0)
}

struct Decoder<'a>(&'a [u8]);

impl Decoder<'_> {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    /// Grows with the items that are really there, whatever the count says.
    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..u32::from_le_bytes(self.bytes()?)).map(|_| read(self)).collect()
    }

    fn name(&mut self) -> Option<String> {
        String::from_utf8(self.list(|input| input.bytes().map(u8::from_le_bytes))?).ok()
    }

    fn number(&mut self) -> Option<f64> {
        self.bytes().map(f64::from_le_bytes)
    }

    fn index(&mut self) -> Option<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn point(&mut self) -> Option<DVec2> {
        Some(point(&self.bytes()?))
    }

    fn line(&mut self) -> Option<(String, [DVec2; 2], bool)> {
        Some((self.name()?, [self.point()?, self.point()?], self.bytes()? != [0]))
    }
}

pub fn decode(payload: &[u8], into: &mut Annotations) -> Option<()> {
    let mut input = Decoder(payload);
    into.areas = input.list(|input| {
        Some(TaggedArea {
            tag: input.name()?,
            rings: input.list(|input| input.list(Decoder::point))?,
            floor: Floor::Every,
        })
    })?;
    into.links = input.list(|input| {
        let (tag, ends, is_one_way) = input.line()?;
        Some(OffMapLink { tag, ends, is_one_way, cost: input.number()?, heights: None })
    })?;
    into.doors = input
        .list(|input| input.line().map(|(name, ends, is_open)| Door { name, ends, is_open, floor: Floor::Every }))?;
    input.0.is_empty().then_some(())
}

pub fn encode_heights(heights: &[ObstacleHeight]) -> Option<Vec<u8>> {
    let mut out = Encoder::default();
    out.list(heights, |out, block| {
        out.0.extend(block.height.to_le_bytes());
        out.list(&block.rings, |out, ring| out.list(ring, Encoder::point));
    });
    (!heights.is_empty()).then_some(out.0)
}

pub fn decode_heights(payload: &[u8]) -> Option<Vec<ObstacleHeight>> {
    let mut input = Decoder(payload);
    let heights = input.list(|input| {
        Some(ObstacleHeight { height: input.number()?, rings: input.list(|input| input.list(Decoder::point))? })
    });
    heights.filter(|_| input.0.is_empty())
}

pub fn encode_floors(Annotations { floors, links, .. }: &Annotations) -> Option<Vec<u8>> {
    let (mut out, plan) = (Encoder::default(), floors.as_ref()?);
    out.0.push(plan.y_up.into());
    out.list(&plan.layers, |out, layer| {
        out.name(&layer.name);
        out.point(&layer.pace.into());
        out.list(&layer.rings, |out, ring| out.list(ring, Encoder::point));
        out.list(layer.surface.triangles(), |out, corners| {
            out.0.extend(corners.iter().flat_map(|at| at.to_array()).flat_map(f64::to_le_bytes))
        });
    });
    out.list(&plan.wall_layers, |out, layer| out.0.extend(layer.to_le_bytes()));
    out.list(&plan.joins, |out, join| {
        out.0.extend([join.from, join.to].into_iter().flat_map(u32::to_le_bytes));
        out.0.extend(join.ends.as_flattened().iter().flat_map(|at| at.to_le_bytes()));
    });
    out.list(links, |out, link| out.list(link.heights.as_slice(), |out, &heights| out.point(&heights.into())));
    Some(out.0)
}

pub fn decode_floors(payload: &[u8], into: &mut Annotations) -> Option<()> {
    let mut input = Decoder(payload);
    let y_up = input.bytes()? != [0];
    let corner = |input: &mut Decoder| Some(input.point()?.extend(input.number()?));
    let layers = input.list(|input| {
        let (name, pace, rings) =
            (input.name()?, input.point()?.into(), input.list(|input| input.list(Decoder::point))?);
        Some(Layer {
            name,
            pace,
            rings,
            surface: Surface::new(input.list(|input| Some([corner(input)?, corner(input)?, corner(input)?]))?.into()),
        })
    })?;
    let wall_layers = input.list(Decoder::index)?;
    let end = |input: &mut Decoder| Some([input.index()?, input.index()?].map(u32::cast_signed));
    let joins = input
        .list(|input| Some(Join { from: input.index()?, to: input.index()?, ends: [end(input)?, end(input)?] }))?;
    for (link, heights) in into.links.iter_mut().zip(input.list(|input| input.list(Decoder::point))?) {
        link.heights = heights.first().map(|&heights| heights.into());
    }
    into.floors = Some(FloorPlan { layers, wall_layers, joins, y_up });
    input.0.is_empty().then_some(())
}

/// There is no section unless the map has floors, and an area or a door is on only some.
pub fn encode_placings(annotations: &Annotations) -> Option<Vec<u8>> {
    let mut out = Encoder::default();
    for (_, floor) in annotations.floors_of_features() {
        match floor {
            Floor::Every => out.0.push(0),
            Floor::At(height) => out.0.extend([1].into_iter().chain(height.to_le_bytes())),
            Floor::Named(name) => {
                out.0.push(2);
                out.name(name);
            }
        }
    }
    (annotations.floors.is_some() && out.0.iter().any(|&byte| byte != 0)).then_some(out.0)
}

pub fn decode_placings(payload: &[u8], into: &mut Annotations) -> Option<()> {
    let (mut input, areas) = (Decoder(payload), into.areas.iter_mut().map(|area| &mut area.floor));
    for floor in areas.chain(into.doors.iter_mut().map(|door| &mut door.floor)) {
        *floor = match input.bytes()? {
            [0] => Floor::Every,
            [1] => Floor::At(input.number()?),
            [2] => Floor::Named(input.name()?),
            _ => return None,
        };
    }
    input.0.is_empty().then_some(())
}
