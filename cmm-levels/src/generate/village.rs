//! A village: a house, a copse or a fenced field on each plot of a grid.

use geo::Polygon;
use glam::DVec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::shapes::{carve, direction, polygon, regular, strip};

/// The least side of a plot. The largest house fits it at any angle, with a lane to spare.
const PLOT: f64 = 20.0;
const WALL: f64 = 0.3;

/// A plot's own axes.
#[derive(Clone, Copy)]
struct Plot {
    centre: DVec2,
    facing: DVec2,
}

impl Plot {
    fn at(self, point: DVec2) -> DVec2 {
        self.centre + self.facing.rotate(point)
    }

    fn rectangle(self, min: DVec2, max: DVec2) -> Polygon {
        polygon([min, min.with_x(max.x), max, min.with_y(max.y)].map(|corner| self.at(corner)))
    }
}

pub fn obstacles(size: f64, seed: u64) -> Vec<Polygon> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let plots = (size / PLOT) as u32;
    let mut obstacles = Vec::new();
    for (row, column) in (0..plots).flat_map(|row| (0..plots).map(move |column| (row, column))) {
        let jitter = DVec2::new(random.random_range(-0.8..0.8), random.random_range(-0.8..0.8));
        let centre = (DVec2::new(f64::from(column), f64::from(row)) + 0.5) * (size / f64::from(plots)) + jitter;
        let quarter_turns = f64::from(random.random_range(0..4)) * std::f64::consts::FRAC_PI_2;
        let plot = Plot { centre, facing: direction(quarter_turns + random.random_range(-0.35..0.35)) };
        let is_green = plots >= 3 && [row, column] == [plots / 2; 2];
        match random.random_range(0..10) {
            _ if is_green => obstacles.push(regular(centre, 1.5, 10)),
            0 if plots > 1 => obstacles.extend(copse(plot, &mut random)),
            1 if plots > 1 => obstacles.extend(field(plot)),
            _ => obstacles.extend(house(plot, &mut random)),
        }
    }
    obstacles
}

/// The walls of a grid of rooms. Doors join each column of rooms, and the columns along the front.
fn house(plot: Plot, random: &mut Pcg64Mcg) -> Vec<Polygon> {
    let mut wall_lines = |rooms: u32| -> Vec<f64> {
        let mut lines = vec![0.0];
        (0..rooms).for_each(|room| lines.push(lines[room as usize] + random.random_range(3.4..4.6)));
        lines.iter().map(|line| line - lines[rooms as usize] / 2.0).collect()
    };
    let (mut xs, ys) = (wall_lines(3), wall_lines(2));
    xs.truncate(random.random_range(3..=4_u32) as usize);
    let (columns, rows) = (xs.len() - 1, ys.len() - 1);

    let mut cuts = Vec::new();
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let (min, max) = (DVec2::new(xs[column], ys[row]), DVec2::new(xs[column + 1], ys[row + 1]));
        cuts.push(plot.rectangle(min + WALL / 2.0, max - WALL / 2.0));
        let doors = [
            (min, min.with_x(max.x), row > 0 || column == columns / 2),
            (min, min.with_y(max.y), column > 0 && (row == 0 || random.random_bool(0.4))),
            (min.with_y(max.y), max, row == rows - 1 && column == 0 && random.random()),
        ];
        for (a, b, _) in doors.into_iter().filter(|door| door.2) {
            let (middle, across) = (a.lerp(b, random.random_range(0.3..0.7)), (b - a).normalize().perp() * WALL);
            cuts.push(strip(plot.at(middle - across), plot.at(middle + across), random.random_range(0.9..1.4)));
        }
    }
    carve(plot.rectangle(DVec2::new(xs[0], ys[0]) - WALL / 2.0, DVec2::new(xs[columns], ys[rows]) + WALL / 2.0), &cuts)
        .0
}

fn copse(plot: Plot, random: &mut Pcg64Mcg) -> Vec<Polygon> {
    let tree = |k: u32| {
        regular(
            plot.at(direction(f64::from(k) * 1.25) * random.random_range(3.0..7.0)),
            random.random_range(0.4..1.0),
            8,
        )
    };
    (0..5).map(tree).collect()
}

/// A fence with one gate.
fn field(plot: Plot) -> Vec<Polygon> {
    let half = DVec2::new(6.5, 5.0);
    let gate = plot.rectangle(DVec2::new(-1.2, -half.y - 1.0), DVec2::new(1.2, 0.0));
    carve(plot.rectangle(-half, half), &[plot.rectangle(0.12 - half, half - 0.12), gate]).0
}
