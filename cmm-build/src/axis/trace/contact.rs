//! Where a node's disc touches the walls.

use cmm_map::internal::Site;
use glam::DVec2;

use crate::axis::wall_index::{Bend, WallIndex};

/// One point of contact. At a corner it can belong to the corner and to a wall on either side.
#[derive(Clone, Copy, PartialEq)]
pub struct Contact {
    /// The wall, or else the corner, that it is on.
    place: Site,
    /// The sites that it belongs to, first and last along the walls.
    pub first: Site,
    pub last: Site,
}

impl Contact {
    /// A foot within `merge` steps of a corner is on it.
    pub fn new(walls: &WallIndex, site: Site, centre: DVec2, merge: f64) -> Self {
        let line = walls.line(site);
        let foot = (centre - line.start).dot(line.along);
        let corner = if site.is_corner() || (foot <= merge && line.bend != Bend::Convex) {
            site.index()
        } else if foot >= line.length - merge && walls.lines[line.next as usize].bend != Bend::Convex {
            line.next as usize
        } else {
            return Self { place: site, first: site, last: site };
        };
        let after = &walls.lines[corner];
        let (place, spoke) = (Site::corner(corner), centre - after.start);
        let wall_or_corner = |wall: usize, way: f64| {
            let along = walls.lines[wall].along;
            let on_wall =
                after.bend == Bend::Straight || (spoke.dot(along) * way <= merge && along.perp_dot(spoke) > 0.0);
            if on_wall { Site::wall(wall) } else { place }
        };
        Self { place, first: wall_or_corner(after.previous as usize, 1.0), last: wall_or_corner(corner, -1.0) }
    }
}

/// Lists the contacts counter-clockwise, from the right site to the left one by way of those `met`.
pub fn list(
    walls: &WallIndex,
    sites: [Site; 2],
    met: &[(f64, Site)],
    centre: DVec2,
    merge: f64,
    contacts: &mut Vec<Contact>,
) {
    let [right, left] = sites.map(|site| Contact::new(walls, site, centre, merge));
    let others = met.iter().filter(|(_, site)| !sites.contains(site));
    contacts.clear();
    contacts.push(right);
    contacts.extend(
        others.map(|&(_, site)| Contact::new(walls, site, centre, merge)).filter(|&it| it != right && it != left),
    );
    if contacts.len() > 2 {
        let from = walls.nearest(right.place, centre);
        let angle = |contact: &Contact| {
            let chord = walls.nearest(contact.place, centre) - from;
            let (ahead, inward) = ((from - centre).perp_dot(chord), (centre - from).dot(chord));
            -ahead / (ahead.abs() + inward.abs())
        };
        contacts[1..].sort_unstable_by(|a, b| angle(a).total_cmp(&angle(b)));
        contacts.dedup();
    }
    contacts.push(left);
}
