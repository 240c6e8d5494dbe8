//! The shortest path that keeps a preferred clearance wherever there is room for it.

use glam::DVec2;

use super::{Path, Scratch, Walk};

/// The left and right end of what the centre may cross at `t`.
type GateAt<'a> = &'a dyn Fn(f64) -> ([DVec2; 2], f64);

pub fn append_roomy(walk: Walk, clearance: f64, scratch: &mut Scratch, path: &mut Path) {
    let wanted = walk.radius + clearance;
    if !walk.find_legs(scratch) {
        return walk.append_taut(path);
    }
    scratch.gates.clear();
    for leg in 0..scratch.halves.len() {
        let (cell, span) = (walk.cell(scratch.halves[leg]), scratch.span_of(leg));
        let gate_at = |t: f64| {
            let at = cell.sample(t);
            let offset = wanted.min(at.clearance);
            // A chord may cut into the preferred clearance a little, and never into the radius.
            let slack = ((offset - walk.radius) / 4.0).min(offset / 400.0).max(walk.sag());
            ([at.left, at.right].map(|foot| foot.move_towards(at.point, offset)), slack)
        };
        scratch.gates.push(gate_at(span[0]).0);
        let kink = cell.where_clearance_is(wanted).clamp(span[0], span[1].max(span[0]));
        [[span[0], kink], [kink, span[1]]].into_iter().for_each(|span| add_gates(&gate_at, span, &mut scratch.gates));
    }

    let map = &walk.basis.map;
    let clear_of_wall = |point: DVec2, leg: usize, t: f64| {
        let on_axis = walk.cell(scratch.halves[leg]).disc(t);
        let push = map
            .locate_near(scratch.halves[leg], point)
            .map_or(0.0, |here| wanted.min(on_axis.clearance) - here.clearance());
        point.move_towards(on_axis.point, push.max(0.0))
    };
    let start = clear_of_wall(walk.start(), 0, scratch.span[0]);
    let goal = clear_of_wall(walk.goal(), scratch.halves.len() - 1, scratch.span[1]);
    scratch.guide.clear();
    pull_taut(start, &scratch.gates, goal, map.tolerance(), &mut scratch.guide);

    // Leave a wall at a slant, and not straight out, where that is clear.
    let points = &mut scratch.guide;
    let count = points.len();
    let halves = [walk.bends[0].half, walk.bends[walk.bends.len() - 1].half];
    for (end, half, own, next) in [(walk.start(), halves[0], 0, 1), (walk.goal(), halves[1], count - 1, count - 2)] {
        let slanted = points[own].move_towards(points[next], 2.0 * end.distance(points[own]));
        if walk.basis.is_clear([(end, half), (slanted, half)], walk.radius.max(map.tolerance())) {
            points[own] = slanted;
        }
    }
    points.iter().for_each(|&point| path.push(point));
}

fn add_gates(gate_at: GateAt, [from, to]: [f64; 2], gates: &mut Vec<[DVec2; 2]>) {
    const FINEST: f64 = 1.0 / 4096.0;
    let [(a, slack_a), (middle, _), (b, slack_b)] = [from, from.midpoint(to), to].map(gate_at);
    let strays = |side: usize| {
        (b[side] - a[side]).normalize_or_zero().perp_dot(middle[side] - a[side]).abs() > slack_a.min(slack_b) / 2.0
    };
    if to - from > FINEST && (strays(0) || strays(1)) {
        add_gates(gate_at, [from, from.midpoint(to)], gates);
        add_gates(gate_at, [from.midpoint(to), to], gates);
    } else if to > from {
        gates.push(b);
    }
}

/// The funnel algorithm. It appends the start, each bend and the goal.
fn pull_taut(start: DVec2, gates: &[[DVec2; 2]], goal: DVec2, tolerance: f64, points: &mut Vec<DVec2>) {
    // A gate that the start is already past, or the goal not yet past, is not in the way.
    let ahead = |[left, right]: &[DVec2; 2], point: DVec2| {
        Some((right - left).try_normalize().filter(|_| left.distance(*right) > tolerance)?.perp_dot(point - *left))
    };
    let passed = gates.iter().take_while(|gate| ahead(gate, start).is_some_and(|by| by > -tolerance)).count();
    let unreached =
        gates[passed..].iter().rev().take_while(|gate| ahead(gate, goal).is_some_and(|by| by < tolerance)).count();
    let gates = &gates[passed..gates.len() - unreached];

    points.push(start);
    let (mut apex, mut edges, mut index) = (start, [(DVec2::ZERO, 0); 2], 0);
    while index <= gates.len() {
        let gate = gates.get(index).copied().unwrap_or([goal; 2]);
        index += 1;
        for (side, turn) in [(0, 1.0), (1, -1.0)] {
            let sight = gate[side] - apex;
            let (other, after_other) = edges[1 - side];
            if sight.length() <= tolerance {
                continue;
            }
            if other.perp_dot(sight) * turn < 0.0 && edges[side].0.perp_dot(sight) * turn <= 0.0 {
                (apex, edges, index) = (apex + other, [(DVec2::ZERO, 0); 2], after_other);
                points.push(apex);
                break;
            }
            if edges[side].0.perp_dot(sight) * turn <= 0.0 {
                edges[side] = (sight, index);
            }
        }
    }
    points.push(goal);
}
