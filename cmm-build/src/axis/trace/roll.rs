//! Rolls a disc along its course to the next node: where it meets a third site, or one of its two
//! sites ends.

use cmm_map::internal::{Bounds, Grid, Search, Site};
use glam::DVec2;

use super::course::Course;
use crate::axis::wall_index::{Bend, WallIndex};

/// In steps. It covers the rounding in the tests of boxes.
const MARGIN: f64 = 1.0;

const FURTHEST: f64 = Grid::MAX_STEPS as f64 * 2.0;

/// Where the disc stopped.
pub struct Stop {
    pub centre: DVec2,
    pub radius: f64,
    /// How many walls were tried.
    pub work: usize,
}

struct Roll<'a> {
    walls: &'a WallIndex<'a>,
    course: &'a Course,
    sites: [Site; 2],
    /// The ends of the two sites. The disc reaches these by a spoke, and never runs into them.
    own_points: [DVec2; 4],
    /// The walls that continue the sites across a spoke, and the sites' own.
    own_walls: [u32; 6],
    merge: f64,
    start: DVec2,
    start_feet: [DVec2; 2],
    earliest: f64,
    /// The first event so far, and the last moment that still counts as the same.
    first: f64,
    latest: f64,
    /// All that the disc sweeps until then lies in the disc there, or between the feet.
    centre: DVec2,
    reach: f64,
    between_feet: Bounds,
    events: &'a mut Vec<(f64, Site)>,
    work: usize,
}

/// Leaves in `met` the sites that the disc runs into at the stop. Events within `merge` steps of
/// each other are one. Nothing before `earliest` counts.
pub fn roll(
    walls: &WallIndex,
    course: &Course,
    sites: [Site; 2],
    merge: f64,
    earliest: f64,
    met: &mut Vec<(f64, Site)>,
) -> Option<Stop> {
    let [r, l] = sites.map(|site| own(walls, site));
    let start = course.centre(0.0);
    // Two sites that rounding has wrongly paired, such as a corner on a wall's own line, have no course.
    if !start.is_finite() {
        return None;
    }
    met.clear();
    let mut roll = Roll {
        walls,
        course,
        sites,
        own_points: [r.0[0], r.0[1], l.0[0], l.0[1]],
        own_walls: [r.1[0], r.1[1], r.1[2], l.1[0], l.1[1], l.1[2]],
        merge,
        start,
        start_feet: sites.map(|site| walls.nearest(site, start)),
        earliest,
        first: f64::INFINITY,
        latest: FURTHEST,
        centre: start,
        reach: f64::INFINITY,
        between_feet: Bounds::default(),
        events: met,
        work: 0,
    };
    // With no bound, the search could go through half of a large level before it met anything.
    let mut horizon = 2.0 * start.distance(roll.start_feet[0]) + walls.usual_length;
    loop {
        if sites[0] != sites[1] {
            roll.try_ends();
        }
        // A disc that does not move has no finite last moment, so the horizon alone must end this.
        let is_last = roll.latest <= horizon || horizon >= FURTHEST || horizon.is_nan();
        if !is_last {
            roll.stop_at(horizon, horizon);
        }
        walls.search_from(sites[0], (start, start.distance(roll.start_feet[0]) + MARGIN), &mut roll);
        if is_last || roll.latest < horizon {
            break;
        }
        (roll.first, roll.latest, horizon) = (f64::INFINITY, FURTHEST, horizon * 4.0);
        roll.reach = f64::INFINITY;
        roll.events.clear();
    }
    let Roll { first, latest, centre, reach, work, .. } = roll;
    met.retain(|&(t, _)| t <= latest);
    first.is_finite().then_some(Stop { centre, radius: reach - MARGIN, work })
}

#[inline]
fn own(walls: &WallIndex, site: Site) -> ([DVec2; 2], [u32; 3]) {
    let (line, index) = (walls.line(site), site.index() as u32);
    let next = &walls.lines[line.next as usize];
    if site.is_corner() {
        return ([line.start; 2], [line.previous, index, index]);
    }
    let unless_convex = |bend, wall| if bend == Bend::Convex { index } else { wall };
    ([line.start, next.start], [unless_convex(line.bend, line.previous), index, unless_convex(next.bend, line.next)])
}

impl Roll<'_> {
    #[inline]
    fn is_timely(&self, t: f64) -> bool {
        t > self.earliest && t <= self.latest
    }

    fn note(&mut self, t: f64, site: Site) {
        self.events.push((t, site));
        if t < self.first {
            self.first = t;
            self.stop_at(t, t + self.merge / self.course.speed(t));
        }
    }

    fn stop_at(&mut self, t: f64, latest: f64) {
        (self.centre, self.latest) = (self.course.centre(t), latest);
        let [right, left] = self.sites.map(|site| self.walls.nearest(site, self.centre));
        self.reach = right.distance(self.centre) + MARGIN;
        self.between_feet = Bounds::around([right, left, self.start_feet[0], self.start_feet[1]]).grown(MARGIN);
    }

    /// The right foot moves on along the walls, and the left foot back.
    fn try_ends(&mut self) {
        let [right, left] = self.sites;
        let (r, l) = (self.walls.line(right), self.walls.line(left));
        if !right.is_corner() && left == Site::wall(r.next as usize) {
            // Into a corner that is all but flat, the feet hardly move. The height tells when.
            return self.note(self.course.crosses(l.start, r.along.perp()), right);
        }
        let right_end = if right.is_corner() { r } else { &self.walls.lines[r.next as usize] };
        let left_wall = if left.is_corner() { &self.walls.lines[l.previous as usize] } else { l };
        for (site, corner, wall, way) in [(right, right_end.start, r, -1.0), (left, l.start, left_wall, 1.0)] {
            let t = self.course.crosses(corner, wall.along * way);
            let in_front = || !site.is_corner() || wall.along.perp_dot(self.course.centre(t) - corner) > 0.0;
            if self.is_timely(t) && in_front() {
                self.note(t, site);
            }
        }
    }
}

impl Search for Roll<'_> {
    #[inline]
    fn wants(&self, bounds: &Bounds) -> bool {
        (bounds.distance_squared(self.centre) < self.reach * self.reach) | bounds.meets(&self.between_feet)
    }

    #[inline]
    fn rank(&self, bounds: &Bounds) -> f64 {
        bounds.distance_squared(self.start)
    }

    #[inline]
    fn visit(&mut self, wall: u32) {
        self.work += 1;
        let line = &self.walls.lines[wall as usize];
        let t = self.course.meets_line(line);
        if self.is_timely(t) && !self.own_walls.contains(&wall) {
            let foot = (self.course.centre(t) - line.start).dot(line.along);
            if foot >= -self.merge
                && foot <= line.length + self.merge
                && self.walls.share_floor(self.sites[0], self.course.centre(t), Site::wall(wall as usize))
            {
                self.note(t, Site::wall(wall as usize));
            }
        }
        if line.bend != Bend::Jutting {
            return;
        }
        let t = self.course.meets_point(line.start);
        if self.is_timely(t) && !self.own_points.contains(&line.start) {
            let (spoke, before) = (self.course.centre(t) - line.start, &self.walls.lines[line.previous as usize]);
            if spoke.dot(line.along) <= self.merge
                && spoke.dot(before.along) >= -self.merge
                && self.walls.share_floor(self.sites[0], self.course.centre(t), Site::corner(wall as usize))
            {
                self.note(t, Site::corner(wall as usize));
            }
        }
    }
}
