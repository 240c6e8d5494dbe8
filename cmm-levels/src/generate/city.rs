//! A city: the blocks are the Voronoi cells of a bent lattice, less the streets between them.

use geo::{Area, Polygon, Simplify};
use glam::DVec2;
use noise::{NoiseFn, Perlin};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::shapes::{carve, clip, direction, polygon, regular, strip};

const BLOCK_SPACING: f64 = 50.0;
/// The road round the edge of the city.
const RING_ROAD: f64 = 6.0;
const AVENUE: f64 = 16.0;
/// An avenue follows every so many lines of the lattice.
const AVENUE_EVERY: i32 = 4;
const PLAZA_CHANCE: f64 = 0.08;
/// In square metres. Anything smaller that is left of a block is cleared away.
const SMALLEST_BUILDING: f64 = 30.0;

struct BlockSeed {
    point: DVec2,
    lattice: [i32; 2],
    /// Its share of the width of the streets round it.
    verge: f64,
}

impl HasPosition for BlockSeed {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.point.to_array().into()
    }
}

pub fn obstacles(size: f64, seed: u64) -> Vec<Polygon> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let seeds: DelaunayTriangulation<BlockSeed> =
        Triangulation::bulk_load(block_seeds(size, &mut random)).expect("the seeds are finite");
    let (near, far) = (RING_ROAD, size - RING_ROAD);
    let mut obstacles = Vec::new();
    for vertex in seeds.vertices() {
        let own = vertex.data();
        let mut block = [[near, near], [far, near], [far, far], [near, far]].map(DVec2::from).to_vec();
        for neighbour in vertex.out_edges().map(|edge| edge.to()) {
            let other = neighbour.data();
            let district = |seed: &BlockSeed| seed.lattice.map(|line| line.div_euclid(AVENUE_EVERY));
            let street = if district(own) == district(other) { own.verge + other.verge } else { AVENUE };
            let outward = (other.point - own.point).normalize();
            block = clip(&block, own.point.midpoint(other.point) - outward * (street / 2.0), outward);
        }
        let area = polygon(block.iter().copied()).unsigned_area();
        if area > 900.0 && random.random_bool(PLAZA_CHANCE) {
            obstacles.extend(plaza(&block, &mut random));
        } else if area > SMALLEST_BUILDING {
            obstacles.extend(buildings(&block, &mut random));
        }
    }
    obstacles
}

fn block_seeds(size: f64, random: &mut Pcg64Mcg) -> Vec<BlockSeed> {
    let bend = Perlin::new(random.random());
    let lines = -2..(size / BLOCK_SPACING) as i32 + 3;
    let lattice = lines.clone().flat_map(|y| lines.clone().map(move |x| [x, y]));
    let seed = |lattice: [i32; 2]| {
        let [x, y] = lattice.map(|line| f64::from(line) + 0.5);
        let warp = DVec2::new(bend.get([x / 5.0, y / 5.0]), bend.get([x / 5.0 + 40.3, y / 5.0 + 17.7]));
        let jitter = DVec2::new(random.random_range(-0.17..0.17), random.random_range(-0.17..0.17));
        BlockSeed {
            point: (DVec2::new(x, y) + warp * 0.7 + jitter) * BLOCK_SPACING,
            lattice,
            verge: random.random_range(2.5..5.0),
        }
    };
    lattice.map(seed).collect()
}

fn centre_of(block: &[DVec2]) -> DVec2 {
    let centre = geo::Centroid::centroid(&polygon(block.iter().copied()));
    centre.map_or(block[0], |centre| centre.x_y().into())
}

/// A fountain, with kiosks round it.
fn plaza(block: &[DVec2], random: &mut Pcg64Mcg) -> Vec<Polygon> {
    let centre = centre_of(block);
    let (kiosks, turn) = (random.random_range(0..=5), random.random_range(0.0..6.0));
    let fountain = regular(centre, random.random_range(2.0..4.0), 12);
    let kiosk = |k: u32| {
        let outward = direction(turn + std::f64::consts::TAU * f64::from(k) / f64::from(kiosks));
        strip(centre + outward * 10.0, centre + outward * 12.0, 3.5)
    };
    (0..kiosks).map(kiosk).chain([fountain]).collect()
}

/// The block, less its recesses, and perhaps an alley or a dead end.
fn buildings(block: &[DVec2], random: &mut Pcg64Mcg) -> Vec<Polygon> {
    let mut cuts = Vec::new();
    let sides = block.iter().zip(block.iter().cycle().skip(1));
    let fronts: Vec<(DVec2, DVec2)> = sides.map(|(&a, &b)| (a, b)).filter(|(a, b)| a.distance(*b) > 16.0).collect();
    let entrance = |(a, b): (DVec2, DVec2), share: f64| (a.lerp(b, share), (b - a).normalize().perp());
    for &front in &fronts {
        if random.random_bool(0.6) {
            let (at, inward) = entrance(front, if random.random() { 0.22 } else { 0.78 });
            cuts.push(strip(at - inward, at + inward * random.random_range(1.0..3.0), random.random_range(2.5..5.0)));
        }
    }
    if !fronts.is_empty() {
        let front = fronts[random.random_range(0..fronts.len() as u32) as usize];
        let (at, inward) = entrance(front, random.random_range(0.45..0.55));
        let middle = at + inward * (centre_of(block) - at).dot(inward);
        let aside = inward.perp() * if random.random() { 1.0 } else { -1.0 };
        let width = random.random_range(1.6..3.5);
        let through = 2.0 * BLOCK_SPACING;
        match random.random_range(0..10) {
            0..=2 => cuts.push(strip(at - inward, at + inward * through, width)),
            3..=4 => cuts.extend([
                strip(at - inward, at + inward * through, width),
                strip(middle, middle + aside * through, width),
            ]),
            5..=6 => cuts.extend([
                strip(at - inward, middle + inward * width, width),
                strip(middle, middle + aside * 9.0, width),
            ]),
            7..=8 => cuts
                .extend([strip(at - inward, middle, width), strip(middle - inward * 4.0, middle + inward * 5.0, 11.0)]),
            _ => {}
        }
    }
    let pieces = carve(polygon(block.iter().copied()), &cuts).into_iter();
    pieces.filter(|piece| piece.unsigned_area() > SMALLEST_BUILDING).map(|piece| piece.simplify(0.05)).collect()
}
