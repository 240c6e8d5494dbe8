//! Lower bounds on a distance, from the true distances of every arc to a few far points.
//!
//! They stay the distances on the map that they were measured on, and hold for as long as no way is open that was closed then.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::Location;
use cmm_map::internal::lengthen;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::tangents::{Tangent, Tangents, Touch, from_point, turn_of};
use crate::atlas::{Atlas, Girth, Look, Twigs};

const COUNT: usize = 15;

/// The distances from the landmarks to one point of an arc, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Row {
    distances: [f32; COUNT],
    /// Of that point, on the arc's even node. Not a number if the distances were not measured.
    angle: f32,
}

const UNMEASURED: Row = Row { distances: [0.0; COUNT], angle: f32::NAN };

#[derive(Clone)]
pub struct Landmarks {
    rows: Vec<Row>,
    /// For the arcs that edits have made or opened, the least and the most that the distances can be.
    brackets: FxHashMap<u32, [Row; 2]>,
    bend: f32,
}

/// For each landmark, the least and the greatest distance that the goal may count as having.
#[derive(Clone, Copy)]
pub struct Bearings([[f32; COUNT]; 2]);

impl Bearings {
    pub const NONE: Self = Self([[f32::INFINITY; COUNT], [f32::NEG_INFINITY; COUNT]]);
}

/// Unlike `f32::max`, this is one instruction.
#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// A point of an arc, and the clear lines by which a taut path can arrive there.
struct Probe {
    touch: Touch,
    place: Location,
    region: u32,
    arrivals: Vec<(Touch, f64)>,
}

impl Landmarks {
    pub fn new(atlas: &Atlas, tangents: &Tangents, by_corner: &[Box<[Tangent]>]) -> Self {
        let corners = (0..atlas.corners.list.len() as u32).into_par_iter();
        let mut probes: Vec<Probe> = corners
            .map_init(Look::default, |look, corner| {
                probes_of(atlas, tangents.girth, corner, &by_corner[corner as usize], look)
            })
            .flatten_iter()
            .collect();
        probes.sort_by_key(|probe| probe.region);
        let mut rows = Vec::new();
        lengthen(&mut rows, atlas.corners.arc_count(), UNMEASURED);
        let mut field = Field::new(rows.len(), &probes);
        // Each region gets landmarks of its own, each as far as can be from those before it.
        for region in probes.chunk_by(|a, b| a.region == b.region) {
            let mut nearest = field.distances(atlas, tangents, &region[0], region);
            for landmark in 0..COUNT.min(region.len()) {
                let furthest =
                    nearest.iter().zip(region).max_by(|a, b| a.0.total_cmp(b.0)).map_or(&region[0], |entry| entry.1);
                let distances = field.distances(atlas, tangents, furthest, region);
                for ((probe, nearest), distance) in region.iter().zip(&mut nearest).zip(distances) {
                    *nearest = if landmark == 0 { distance } else { distance.min(*nearest) };
                    let row = &mut rows[probe.touch.node as usize / 2];
                    (row.distances[landmark], row.angle) = (distance as f32, probe.touch.angle);
                }
            }
        }
        Self { rows, brackets: FxHashMap::default(), bend: tangents.girth.bend as f32 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows)
    }

    /// Takes the corners whose arcs an edit has changed, with their tangents. A distance differs along
    /// a tangent by no more than its length, so each end brackets the other.
    pub fn bracket(&mut self, atlas: &Atlas, needed: f64, corners: &[(u32, &[Tangent])]) {
        let open = |touch: Touch| {
            let angle = touch.angle * turn_of(touch.node) as f32;
            [f32::NEG_INFINITY, f32::INFINITY].map(|distance| Row { distances: [distance; COUNT], angle })
        };
        lengthen(&mut self.rows, atlas.corners.arc_count(), UNMEASURED);
        for &(corner, lines) in corners {
            for arc in atlas.corners.arcs(corner, needed) {
                self.rows[arc as usize] = UNMEASURED;
                self.brackets.remove(&arc);
            }
            self.brackets.extend(middles(corner, lines).into_iter().map(|touch| (touch.node / 2, open(touch))));
        }
        // The second round carries the bounds from new corner to new corner.
        for &(corner, lines) in [corners; 2].into_iter().flatten() {
            for (line, [from, to]) in lines
                .iter()
                .flat_map(|line| [(line, [line.to, line.start(corner)]), (line, [line.start(corner), line.to])])
            {
                if self.rows[to.node as usize / 2].angle.is_nan() {
                    let mut bracket = self.brackets.get(&(to.node / 2)).copied().unwrap_or(open(to));
                    let (own, slack) = self.row(from);
                    let reach = line.length + slack + self.slack(&bracket[0], to);
                    for landmark in (0..COUNT).filter(|_| !reach.is_nan()) {
                        let [least, most] = bracket.each_mut().map(|row| &mut row.distances[landmark]);
                        (*least, *most) = (least.max(own[0][landmark] - reach), most.min(own[1][landmark] + reach));
                    }
                    self.brackets.insert(to.node / 2, bracket);
                }
            }
        }
    }

    /// The length of arc between a touch and the point of its row.
    #[inline]
    fn slack(&self, row: &Row, touch: Touch) -> f32 {
        self.bend * (touch.angle * turn_of(touch.node) as f32 - row.angle).abs()
    }

    /// The least and the most distances of a touch's arc, and its slack.
    #[inline]
    fn row(&self, touch: Touch) -> ([&[f32; COUNT]; 2], f32) {
        let row = &self.rows[touch.node as usize / 2];
        let bracket = row.angle.is_nan().then(|| self.brackets.get(&(touch.node / 2))).flatten();
        let rows = bracket.map_or([row; 2], <[Row; 2]>::each_ref);
        (rows.map(|row| &row.distances), self.slack(rows[0], touch))
    }

    /// Allows for the goal's being reached from a touch by a line of this length.
    #[inline]
    pub fn add_exit(&self, Bearings([least, most]): &mut Bearings, touch: Touch, length: f64) {
        let ([low, high], slack) = self.row(touch);
        let reach = length as f32 - slack;
        if !reach.is_nan() {
            for landmark in 0..COUNT {
                least[landmark] = -greater(-least[landmark], -low[landmark] - reach);
                most[landmark] = greater(most[landmark], high[landmark] - reach);
            }
        }
    }

    /// The goal is at least this far from a touch, if this is a number.
    #[inline]
    pub fn bound(&self, Bearings([least, most]): &Bearings, touch: Touch) -> f32 {
        let ([low, high], slack) = self.row(touch);
        let mut bounds = [0.0; COUNT + 1];
        for landmark in 0..COUNT {
            bounds[landmark] = greater(least[landmark] - high[landmark], low[landmark] - most[landmark]);
        }
        let quarter: [f32; 4] =
            std::array::from_fn(|k| greater(greater(bounds[k], bounds[k + 4]), greater(bounds[k + 8], bounds[k + 12])));
        greater(greater(quarter[0], quarter[1]), greater(quarter[2], quarter[3])) - slack
    }
}

/// The middle of the touches of each of a corner's arcs, on its even node.
fn middles(corner: u32, lines: &[Tangent]) -> Vec<Touch> {
    let touches = lines.iter().map(|line| line.start(corner));
    let mut touches = Vec::from_iter(touches.map(|touch| if touch.node & 1 == 0 { touch } else { touch.reversed() }));
    touches.sort_by(|a, b| a.node.cmp(&b.node).then(a.angle.total_cmp(&b.angle)));
    let middle = |own: &[Touch]| Touch { angle: own[0].angle.midpoint(own[own.len() - 1].angle), ..own[0] };
    touches.chunk_by(|a, b| a.node == b.node).map(middle).collect()
}

/// One probe on each of a corner's arcs that has a tangent.
fn probes_of(atlas: &Atlas, girth: Girth, index: u32, lines: &[Tangent], look: &mut Look) -> Vec<Probe> {
    let (map, corner) = (&atlas.map, &atlas.corners.list[index as usize]);
    let probe = |touch: Touch| {
        let place = map.locate_near(corner.half, touch.point(corner, girth))?;
        let region = map.regions().region(map.axis().cell(place.half()).wider_node(), girth.solid);
        atlas.look(place.point(), place.half(), Twigs::All, look, |_| true);
        let mut arrivals = Vec::new();
        from_point(atlas, girth, place.point(), look, |other, length| {
            let end = other.point(&atlas.corners.list[other.corner as usize], girth);
            if other.corner != index
                && atlas.is_clear(
                    [(place.point(), place.half()), (end, atlas.corners.list[other.corner as usize].half)],
                    girth.solid * 0.999,
                )
            {
                arrivals.push((other, length));
            }
        });
        Some(Probe { touch, place, region, arrivals })
    };
    middles(index, lines).into_iter().filter_map(probe).collect()
}

/// The shortest ways from one probe.
struct Field {
    /// For each node, the length to its angle 0, and the angle at which that way arrives.
    potentials: Vec<(f64, f32)>,
    /// For each node, the angle of its arc's probe, and the length to there. A way that arrives
    /// further round may have the least potential, and yet not be the shortest to the probe.
    probes: Vec<(f32, f64)>,
    reached: Vec<u32>,
}

impl Field {
    fn new(arc_count: usize, probes: &[Probe]) -> Self {
        let mut at_nodes = vec![(0.0, f64::INFINITY); 2 * arc_count];
        for touch in probes.iter().flat_map(|probe| [probe.touch, probe.touch.reversed()]) {
            at_nodes[touch.node as usize].0 = touch.angle;
        }
        Self { potentials: vec![(f64::INFINITY, 0.0); 2 * arc_count], probes: at_nodes, reached: Vec::new() }
    }

    fn distances(&mut self, atlas: &Atlas, tangents: &Tangents, source: &Probe, targets: &[Probe]) -> Vec<f64> {
        let bend = tangents.girth.bend;
        for node in self.reached.drain(..) {
            (self.potentials[node as usize].0, self.probes[node as usize].1) = (f64::INFINITY, f64::INFINITY);
        }
        let (mut open, mut look) = (BinaryHeap::new(), Look::default());
        let reach = |this: &mut Self, open: &mut BinaryHeap<_>, touch: Touch, length: f64| {
            let (angle, to_probe) = &mut this.probes[touch.node as usize];
            *to_probe = to_probe.min(length + bend * f64::from((*angle - touch.angle).abs()));
            let potential = length - bend * f64::from(touch.angle);
            if potential < this.potentials[touch.node as usize].0 - 1e-7 * length {
                this.potentials[touch.node as usize] = (potential, touch.angle);
                this.reached.push(touch.node);
                open.push(Reverse((length.to_bits(), touch.node, touch.corner, potential.to_bits())));
            }
        };
        for &(touch, length) in source.arrivals.iter().chain(&[(source.touch, 0.0), (source.touch.reversed(), 0.0)]) {
            reach(self, &mut open, touch, length);
        }
        while let Some(Reverse((_, node, corner, bits))) = open.pop() {
            let (potential, angle) = self.potentials[node as usize];
            let onward = tangents.after(atlas, Touch { corner, node, angle }, &mut look);
            for line in onward.filter(|_| potential.to_bits() == bits) {
                reach(
                    self,
                    &mut open,
                    line.to,
                    potential + bend * f64::from(line.departure.max(angle)) + f64::from(line.length),
                );
            }
        }

        let to = |touch: Touch| {
            let (potential, angle) = self.potentials[touch.node as usize];
            potential + bend * f64::from(angle + (touch.angle - angle).abs())
        };
        let distance = |target: &Probe| {
            let ends = [target.place.point(), source.place.point()];
            let round = target.arrivals.iter().map(|&(touch, length)| to(touch.reversed()) + length);
            let round = round.chain([0, 1].map(|side| self.probes[target.touch.node as usize ^ side].1));
            let round = round.fold(f64::INFINITY, f64::min);
            let is_direct = || {
                atlas.is_clear([(ends[0], target.place.half()), (ends[1], source.place.half())], tangents.girth.solid)
            };
            if round.is_infinite() || is_direct() { ends[0].distance(ends[1]) } else { round }
        };
        targets.par_iter().with_min_len(512).map(distance).collect()
    }
}
