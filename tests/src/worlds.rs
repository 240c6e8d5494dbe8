//! 3D scenes of the kinds that games have, with what is known to hold in each. z is the height.

use std::f64::consts::TAU;

use cmm_build::Scene;
use glam::{DAffine3, DQuat, DVec2, DVec3};
use rand::Rng;

use crate::seeds::Random;

/// Triangles, and what a character of radius 0.25 can do among them.
#[derive(Clone, Default)]
pub struct World {
    /// Anticlockwise as seen from outside.
    pub triangles: Vec<[DVec3; 3]>,
    /// Two places that are connected, and a length in plan that no way between them is under.
    pub trips: Vec<([DVec3; 2], f64)>,
    /// Two places that are not.
    pub apart: Vec<[DVec3; 2]>,
    /// Places inside solids.
    pub inside: Vec<DVec3>,
}

fn heading(angle: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(angle);
    DVec2::new(cosine, sine)
}

fn point(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

fn footprint([x0, y0, x1, y1]: [f64; 4]) -> [DVec2; 4] {
    [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(DVec2::from)
}

impl World {
    /// With the usual settings.
    pub fn scene(&self) -> Scene {
        let mut scene = Scene::new();
        scene.add_triangles(self.triangles.iter().copied());
        scene
    }

    /// Adds a convex face.
    pub fn face(&mut self, corners: &[DVec3]) {
        self.triangles.extend(corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
    }

    /// Adds a level rectangle that looks up.
    pub fn floor(&mut self, corners: [f64; 4], height: f64) {
        self.face(&footprint(corners).map(|at| at.extend(height)));
    }

    /// Adds a closed box.
    pub fn block(&mut self, corners: [f64; 4], heights: [f64; 2]) {
        self.prism(&footprint(corners), heights, true);
    }

    /// Adds a solid over a convex, anticlockwise ring.
    pub fn prism(&mut self, ring: &[DVec2], [bottom, top]: [f64; 2], has_bottom: bool) {
        self.face(&Vec::from_iter(ring.iter().map(|at| at.extend(top))));
        if has_bottom {
            self.face(&Vec::from_iter(ring.iter().rev().map(|at| at.extend(bottom))));
        }
        for (a, b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            self.face(&[a.extend(bottom), b.extend(bottom), b.extend(top), a.extend(top)]);
        }
    }

    fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec3> {
        let ends = self.trips.iter_mut().map(|trip| &mut trip.0).chain(&mut self.apart);
        self.triangles.iter_mut().flatten().chain(ends.flatten()).chain(&mut self.inside)
    }

    /// Turned about the upright axis, shifted, and rounded as an exporter would.
    pub fn placed_at_random(mut self, random: &mut Random) -> Self {
        let (turn, reach) = (heading(random.random_range(0.0..TAU)), [1.0, 30.0, 900.0][random.random_range(0..3)]);
        let (shift, rounding) =
            (DVec3::from([(); 3].map(|()| random.random_range(-reach..reach))), random.random_range(0..4));
        for at in self.points_mut() {
            let placed = turn.rotate(at.truncate()).extend(at.z) + shift;
            *at = [placed, placed.as_vec3().as_dvec3(), (placed * 1e4).round() / 1e4, (placed * 1e6).round() / 1e6]
                [rounding];
        }
        self
    }
}

/// Rolling ground of so many squares a side, with a building for each 900 m².
pub fn terrain(squares: u32, cell: f64, random: &mut Random) -> World {
    let waves = [90.0, 37.0, 13.0]
        .map(|length| (heading(random.random_range(0.0..TAU)) * TAU / length, random.random_range(0.0..TAU)));
    let steepness = random.random_range(0.05..0.3);
    let on_ground = |at: DVec2| {
        at.extend(waves.iter().map(|(wave, phase)| libm::sin(wave.dot(at) + phase) * steepness / wave.length()).sum())
    };
    let (mut world, side) = (World::default(), f64::from(squares) * cell);
    let corner = |column: u32, row: u32| on_ground(DVec2::new(column.into(), row.into()) * cell);
    for (column, row) in (0..squares).flat_map(|row| (0..squares).map(move |column| (column, row))) {
        world.face(&[
            corner(column, row),
            corner(column + 1, row),
            corner(column + 1, row + 1),
            corner(column, row + 1),
        ]);
    }
    let plots = (side / 30.0) as u32;
    for (column, row) in (0..plots).flat_map(|row| (0..plots).map(move |column| (column, row))) {
        let (middle, turn) =
            (on_ground(DVec2::new(column.into(), row.into()) * 30.0 + 15.0), heading(random.random_range(0.0..TAU)));
        let [width, depth] = [(); 2].map(|()| random.random_range(2.0..8.0));
        let ring = footprint([-width, -depth, width, depth]).map(|at| middle.truncate() + turn.rotate(at));
        world.prism(&ring, [middle.z - 11.0, middle.z + 14.0], random.random());
        world.inside.push(middle);
    }
    let ends = [corner(1, 1), corner(squares - 1, squares - 1)];
    world.trips.push((ends, ends[0].truncate().distance(ends[1].truncate())));
    world
}

/// A straight flight up to a platform: of blocks, of slabs with noses, of bare treads with gaps, or a ramp.
pub fn stairs(random: &mut Random) -> World {
    let (mut world, ground) = (World::default(), [15.0, 60.0, 400.0][random.random_range(0..3)]);
    let (rise, run, width) =
        (random.random_range(0.12..0.3), random.random_range(0.3..0.45), random.random_range(0.8..3.0));
    let (count, style) = (random.random_range(6..25), random.random_range(0..4));
    let (top, end) = (rise * f64::from(count), run * f64::from(count));
    world.floor([-ground, -ground, ground + 5.0, ground], 0.0);
    for (x, z) in (0..count).map(|step| (run * f64::from(step), rise * f64::from(step + 1))) {
        match style {
            0 => world.block([x, 0.0, x + run, width], [0.0, z]),
            1 => world.block([x - 0.03, 0.0, x + run + 0.02, width], [z - 0.05, z]),
            2 => world.floor([x, 0.0, x + run - 0.04, width], z),
            _ => world.face(&[
                point(x, 0.0, z - rise),
                point(x + run, 0.0, z),
                point(x + run, width, z),
                point(x, width, z - rise),
            ]),
        }
    }
    world.block([end, -2.0, end + 4.0, width + 2.0], [0.0, top]);
    world.trips.push(([point(end + 6.0, 0.5, 0.0), point(end + 2.0, 0.5, top)], 2.0 * end + 4.0));
    world.inside.push(point(end + 2.0, 0.5, -1.0));
    world
}

/// Treads or a ramp round a newel or a well, over a floor.
pub fn spiral(random: &mut Random) -> World {
    let (mut world, turns, steps) = (World::default(), random.random_range(1..7), random.random_range(14..25));
    let (rise, is_ramp) = (random.random_range(2.6..3.4) / f64::from(steps), random.random_bool(0.3));
    let inner = if is_ramp { random.random_range(0.9..3.0) } else { random.random_range(0.1..1.0) };
    let (outer, sense) = (inner + random.random_range(1.2..2.5), if random.random() { 1.0 } else { -1.0 });
    let rim = |step: f64, radius: f64| heading(sense * TAU * step / f64::from(steps)) * radius;
    let (overlap, thickness) = ([0.0, 0.15][random.random_range(0..2)], [0.04, rise][random.random_range(0..2)]);
    world.floor([-8.0, -8.0, 8.0, 8.0], 0.0);
    for step in (0..turns * steps).map(f64::from) {
        let next = step + if is_ramp { 1.0 } else { 1.0 + overlap };
        let mut ring = [(step, inner), (step, outer), (next, outer), (next, inner)];
        if sense < 0.0 {
            ring.reverse();
        }
        if is_ramp {
            world.face(&ring.map(|(step, radius)| rim(step, radius).extend(step * rise)));
        } else {
            world.prism(
                &ring.map(|(step, radius)| rim(step, radius)),
                [(step + 1.0) * rise - thickness, (step + 1.0) * rise],
                true,
            );
        }
    }
    let last = f64::from(turns * steps);
    if random.random() {
        let mut newel = Vec::from_iter((0..steps).map(|step| rim(step.into(), inner * 1.02)));
        newel.sort_by(|a, b| libm::atan2(a.y, a.x).total_cmp(&libm::atan2(b.y, b.x)));
        world.prism(&newel, [0.0, last * rise + 2.0], false);
    }
    let top = rim(last - 2.5, inner.midpoint(outer)).extend((last - 2.0) * rise);
    world.trips.push(([point(7.0, -7.0, 0.0), top], (f64::from(turns) - 0.5) * 0.95 * TAU * (inner + 0.25)));
    world
}

/// Three banks over a low floor. Planks or bevelled tiles lead to the second, and nothing to the third.
pub fn bridge(random: &mut Random) -> World {
    let (mut world, depth) = (World::default(), random.random_range(0.7..4.0));
    let (length, gap, count) =
        (random.random_range(0.15..0.9), random.random_range(0.0..0.15), random.random_range(3..15));
    let (far, are_tiles) = (gap + (length + gap) * f64::from(count), random.random_bool(0.5));
    world.floor([-9.0, -9.0, 40.0, 9.0], -depth);
    for x in [-4.0, far, far + 4.35] {
        world.block([x, -3.0, x + 4.0, 3.0], [-depth, 0.0]);
    }
    for x in (0..count).map(|plank| gap + (length + gap) * f64::from(plank)) {
        let z = random.random_range(-0.02..0.02);
        if !are_tiles {
            world.block([x, -1.0 + 2.0 * z, x + length, 1.0 - z], [z - 0.05, z]);
            continue;
        }
        for y in (-1..=1).map(|row| f64::from(row) * (0.6 + gap) - 0.3) {
            let top = footprint([x, y, x + length, y + 0.6]).map(|at| at.extend(0.0));
            let foot = footprint([x - gap / 2.0, y - gap / 2.0, x + length + gap / 2.0, y + 0.6 + gap / 2.0])
                .map(|at| at.extend(-0.2));
            world.face(&top);
            (0..4).for_each(|side| world.face(&[foot[side], foot[(side + 1) % 4], top[(side + 1) % 4], top[side]]));
        }
    }
    world.trips.push(([point(-2.0, 0.0, 0.0), point(far + 2.0, 0.0, 0.0)], far + 4.0));
    world
        .apart
        .extend([point(far + 6.0, 0.0, 0.0), point(-7.0, 0.0, -depth)].map(|other| [point(-2.0, 0.0, 0.0), other]));
    world
}

/// Storeys with a flight between each two, a wall with a door, and furniture.
pub fn tower(storeys: u32, random: &mut Random) -> World {
    let (mut world, height) = (World::default(), random.random_range(2.7..3.6));
    for z in (0..storeys).map(|storey| f64::from(storey) * height) {
        // The well of the stairs is between x = 3 and 8, and under y = 1.5.
        for slab in [[0.0, 0.0, 3.0, 12.0], [3.0, 1.5, 8.0, 12.0], [8.0, 0.0, 14.0, 12.0]] {
            world.block(slab, [z - 0.25, z]);
        }
        for (x, step) in (0..16).map(|step| (3.0 + 5.0 * f64::from(step) / 16.0, f64::from(step + 1) / 16.0)) {
            world.block([x, 0.0, x + 5.0 / 16.0, 1.5], [z + step * height - 0.3, z + step * height]);
        }
        let door = random.random_range(1.0..12.0);
        for [from, to] in [[0.0, door], [door + 0.9, 14.0]] {
            world.block([from, 4.0, to, 4.15], [z, z + height - 0.25]);
        }
        world.block([door, 4.0, door + 0.9, 4.15], [z + 2.0, z + height - 0.25]);
        for _ in 0..6 {
            let (middle, turn) = (
                DVec2::new(random.random_range(3.0..11.0), random.random_range(7.0..10.0)),
                heading(random.random_range(0.0..TAU)),
            );
            let top = z + random.random_range(0.1..2.0);
            world.prism(
                &footprint([-0.8, -0.4, 0.8, 0.4]).map(|at| middle + turn.rotate(at)),
                [z.max(top - 0.5), top],
                true,
            );
        }
    }
    let floors = f64::from(storeys - 1);
    world.trips.push(([point(0.8, 11.0, 0.0), point(13.2, 11.0, floors * height)], 10.0 * floors));
    world
}

/// Boxes that are thrown on a floor at any angle, and through each other. Nothing is known of it.
pub fn rubble(count: u32, random: &mut Random) -> World {
    let mut world = World::default();
    world.floor([-8.0, -8.0, 8.0, 8.0], 0.0);
    let on_lattice = random.random_bool(0.3);
    for _ in 0..count {
        let mut draw = |range: std::ops::Range<f64>| {
            if on_lattice { (random.random_range(range) * 4.0).ceil() / 4.0 } else { random.random_range(range) }
        };
        let (size, place) = (
            point(draw(0.05..2.5), draw(0.05..2.5), draw(0.05..1.0)),
            point(draw(-6.0..6.0), draw(-6.0..6.0), draw(-0.5..3.0)),
        );
        let axis = point(draw(-1.0..1.0), draw(-1.0..1.0), draw(-3.0..3.0)).normalize_or(DVec3::Z);
        let half_turn = heading(if on_lattice { 0.0 } else { random.random_range(0.0..0.8) });
        let transform =
            DAffine3::from_rotation_translation(DQuat::from_vec4((axis * half_turn.y).extend(half_turn.x)), place);
        let mut own = World::default();
        own.block([-size.x, -size.y, size.x, size.y], [-size.z, 0.0]);
        world.triangles.extend(own.triangles.iter().map(|corners| corners.map(|at| transform.transform_point3(at))));
    }
    world
}
