//! The held agents that routes must go round: those who leave no room to pass between each other, or beside a wall.
//! Avoidance is enough for any other.

use std::sync::{Mutex, PoisonError};

use cmm_map::{CorridorMap, Floor, Position};
use cmm_query::Query;
use cmm_query::internal::{Bend, BoxTree, Obstructions};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::api::goal::nearest_on_edge;
use crate::store::columns::Columns;
use crate::store::control::{Control, Controls, Layers, layers_of};
use crate::store::roster::Roster;
use crate::store::storeys::are_level;

/// A search sees each as an octagon, whose corners are so many times further out than its sides.
const OCTAGON: f64 = 1.0824;
/// In the radii of one who would pass: a gap that avoidance is sure to find.
const EASY_GAP: f64 = 4.0;
/// So many kinds of walker keep their octagons.
const MOST_KINDS: usize = 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Post {
    pub slot: u32,
    pub centre: Position,
    pub radius: f64,
    layers: Layers,
    /// To the nearest wall or other post.
    least_gap: f64,
}

impl Post {
    fn bounds(&self) -> [DVec2; 2] {
        [*self.centre - self.radius, *self.centre + self.radius]
    }
}

/// One who would pass.
#[derive(Clone, Copy, PartialEq)]
pub struct Passer {
    pub radius: f64,
    pub mask: u32,
}

impl Passer {
    pub fn new(controls: &Controls, slot: u32, radius: f64) -> Self {
        Self { radius, mask: layers_of(controls, slot).mask }
    }

    fn minds(self, post: &Post) -> bool {
        self.mask & post.layers.own != 0 && post.least_gap < EASY_GAP * self.radius
    }
}

pub struct Blockade {
    /// In the order of their slots.
    pub posts: Vec<Post>,
    index: BoxTree,
    octagons: Mutex<Vec<(Passer, Obstructions)>>,
}

impl Default for Blockade {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl Blockade {
    pub fn of(posts: Vec<Post>) -> Self {
        let index = BoxTree::new(posts.iter().map(Post::bounds));
        Self { posts, index, octagons: Mutex::default() }
    }

    pub fn new(map: &CorridorMap, controls: &Controls, roster: &Roster, columns: &Columns) -> Self {
        let post_of = |(&slot, control): (&u32, &Control)| {
            let index = roster.index(slot).filter(|_| control.is_held)?;
            let (centre, radius) = (columns.position(map, index), f64::from(columns.bodies[index].radius));
            let least_gap = map.locate_near(columns.walls[index].half, *centre)?.clearance() - radius;
            Some(Post { slot, centre, radius, layers: control.layers, least_gap })
        };
        let mut blockade = Self::of(controls.iter().filter_map(post_of).collect());
        for own in 0..blockade.posts.len() {
            let Post { centre, radius, least_gap, .. } = blockade.posts[own];
            let gap_to = |other: &Post| other.centre.distance(*centre) - other.radius - radius;
            // In a wall of them the nearest is close, so the search starts small.
            let (mut gap, mut range) = (least_gap, radius);
            while range < 4.0 * gap {
                blockade.index.near([*centre - radius - range, *centre + radius + range], |other| {
                    gap = if other == own || !are_level(centre, blockade.posts[other].centre) {
                        gap
                    } else {
                        gap.min(gap_to(&blockade.posts[other]))
                    };
                });
                range *= 4.0;
            }
            blockade.posts[own].least_gap = gap;
        }
        blockade
    }

    pub fn is_empty(&self) -> bool {
        self.posts.is_empty()
    }

    /// Round each post that the other has not.
    pub fn boxes_not_in(&self, other: &Self) -> Vec<[DVec2; 2]> {
        let is_in_other = |post: &Post| {
            let found = other.posts.binary_search_by_key(&post.slot, |own| own.slot).map(|index| &other.posts[index]);
            found.is_ok_and(|own| (own.centre, own.radius) == (post.centre, post.radius) && own.layers == post.layers)
        };
        self.posts.iter().filter(|post| !is_in_other(post)).map(Post::bounds).collect()
    }

    /// The first that a passer runs into on a line.
    pub fn first_on(&self, [from, to]: [Position; 2], passer: Passer) -> Option<&Post> {
        let (line, mut first) = ([*from, *to], None::<(f64, usize)>);
        self.index.near([from.min(*to) - passer.radius, from.max(*to) + passer.radius], |index| {
            let post = &self.posts[index];
            let (nearest, is_level) =
                (nearest_on_edge(line, *post.centre), are_level(from, post.centre) || are_level(to, post.centre));
            let is_ahead = (*post.centre - *from).dot(*to - *from) >= 0.0;
            if passer.minds(post)
                && is_level
                && is_ahead
                && nearest.distance(*post.centre) < post.radius + passer.radius
            {
                let own = (nearest.distance(*from), index);
                first = Some(first.filter(|&first| first < own).unwrap_or(own));
            }
        });
        first.map(|(_, index)| &self.posts[index])
    }

    /// Whether a taut path runs into one, before the one that stands on its goal.
    pub fn stops(&self, map: &CorridorMap, bends: &[Bend], passer: Passer, goal: DVec2) -> bool {
        let first = bends.windows(2).filter(|pair| pair[1].link.is_none()).find_map(|pair| {
            let heading = pair[0].pulley.tangent_to(pair[1].pulley)?.0;
            self.first_on([pair[0], pair[1]].map(|bend| map.position_at(bend.half, bend.pulley.touch(heading))), passer)
        });
        first.is_some_and(|post| post.centre.distance(goal) > post.radius)
    }

    /// A point, moved out of their octagons on its own side.
    pub fn clear_of(&self, place: Position, passer: Passer) -> DVec2 {
        /// In a notch between two, each push moves it a little into the other.
        const PUSHES: u32 = 8;
        let mut point = *place;
        for _ in 0..PUSHES {
            let (reach, mut push) = (2.0 * passer.radius, DVec2::ZERO);
            self.index.near([point - reach, point + reach], |index| {
                let post = &self.posts[index];
                let (least, (way, distance)) =
                    (OCTAGON * (post.radius + passer.radius), (point - *post.centre).normalize_and_length());
                if passer.minds(post) && distance < least && are_level(place, post.centre) {
                    push += way * (1.1 * least - distance);
                }
            });
            point += push;
        }
        point
    }

    /// Makes a query go round them.
    pub fn obstruct(&self, query: Query, map: &CorridorMap, passer: Passer) -> Query {
        if self.is_empty() {
            return query;
        }
        let mut known = self.octagons.lock().unwrap_or_else(PoisonError::into_inner);
        let index = known.iter().position(|entry| entry.0 == passer).unwrap_or_else(|| {
            let rings = self
                .posts
                .iter()
                .filter(|post| passer.minds(post))
                .map(|post| (octagon(post, passer), post.centre.height().map_or(Floor::Every, Floor::At)));
            known.truncate(MOST_KINDS - 1);
            known.insert(0, (passer, Obstructions::new(map, &Vec::from_iter(rings))));
            0
        });
        query.obstructed_by(&known[index].1, map)
    }
}

fn octagon(post: &Post, passer: Passer) -> Vec<DVec2> {
    let corner = |index: u32| {
        let (sine, cosine) = libm::sincos(std::f64::consts::FRAC_PI_8 * f64::from(2 * index + 1));
        *post.centre + DVec2::new(cosine, sine) * OCTAGON * (post.radius + passer.radius)
    };
    (0..8).map(corner).collect()
}
