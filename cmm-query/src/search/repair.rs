//! Brings a table of tangents up to date with an edit.
//!
//! A tangent comes or goes only if a wall does within the band that it sweeps. That band is convex, so
//! both of its corners can be seen from the change.

use std::sync::OnceLock;

use cmm_map::internal::lengthen;

use glam::DVec2;

use super::tangents::{Tangent, Tangents, add_between, find, in_order, is_tangent_clear, turn_of};
use crate::atlas::{Aftermath, Atlas, Look, NONE, Scene, is_blocked_by};
use crate::pulley::Pulley;

/// With more corners in sight than this, a look from each is quicker than trying them in pairs.
const MOST_PAIRED: usize = 1000;

/// Why a corner's tangents need attention.
enum Reason<'a> {
    Sees(&'a Scene),
    Gains(Tangent),
}

impl Tangents {
    pub fn repair(&mut self, atlas: &Atlas, aftermath: &Aftermath, look: &mut Look) {
        lengthen(&mut self.by_corner, atlas.corners.list.len(), OnceLock::new());
        let (girth, mut reasons) = (self.girth, Vec::with_capacity(256));
        let corners_where = |or_tree: bool| {
            let alterations = aftermath.alterations.iter();
            let alterations = alterations.filter(|it| it.clearance < girth.needed || (or_tree && it.has_new_tree));
            let mut corners = Vec::from_iter(alterations.map(|alteration| alteration.corner));
            corners.sort_unstable();
            corners.dedup();
            corners
        };
        let (altered, reshaped) = (corners_where(true), corners_where(false));
        let is_altered = |corner: u32| altered.binary_search(&corner).is_ok();
        for &corner in &altered {
            let lines = find(atlas, girth, corner, look);
            reasons.extend(lines.iter().map(|line| (line.to.corner, Reason::Gains(line.reversed(atlas, corner)))));
            self.replace(atlas, corner, lines.into());
        }
        for scene in &aftermath.scenes {
            let is_grazed_from_there = |index: u32| {
                let corner = &atlas.corners.list[index as usize];
                let (apart, reach) = (scene.disc.centre - corner.point, scene.disc.radius + 4.0 * girth.bend);
                corner.normal.perp_dot(apart).abs() + 2.0 * reach >= corner.least_cosine * apart.length()
            };
            let corners = scene.corners.iter().copied().filter(|&corner| !is_altered(corner));
            let corners = Vec::from_iter(corners.filter(|&corner| is_grazed_from_there(corner)));
            if corners.len() > MOST_PAIRED && !scene.gone_walls.is_empty() {
                corners.into_iter().for_each(|corner| self.replace(atlas, corner, OnceLock::new()));
            } else {
                self.find_opened(atlas, scene, &corners, &mut reasons);
                reasons.extend(corners.into_iter().map(|corner| (corner, Reason::Sees(scene))));
            }
        }

        reasons.retain(|entry| !is_altered(entry.0));
        reasons.sort_by_key(|entry| entry.0);
        let mut lines = Vec::new();
        for own in reasons.chunk_by(|a, b| a.0 == b.0) {
            if self.copy_known(atlas, own[0].0, &mut lines) && self.amend(atlas, own, is_altered, &mut lines) {
                self.replace(atlas, own[0].0, in_order(lines.clone()).into());
            }
        }

        let prepared_at = self.preparation.map_or(0, |preparation| preparation.1);
        self.landmarks.take_if(|_| aftermath.opens_from <= prepared_at);
        if let Some(landmarks) = &mut self.landmarks {
            let live = reshaped.into_iter().filter(|&corner| atlas.corners.list[corner as usize].is_live());
            let lists = live.filter_map(|corner| Some((corner, &**self.by_corner[corner as usize].get()?)));
            landmarks.bracket(atlas, girth.needed, &Vec::from_iter(lists));
        }
    }

    /// Lists the tangents between some corners that only a scene's old walls were in the way of.
    fn find_opened(&self, atlas: &Atlas, scene: &Scene, corners: &[u32], reasons: &mut Vec<(u32, Reason)>) {
        if scene.gone_walls.is_empty() {
            return;
        }
        let (girth, disc, mut lines) = (self.girth, scene.disc.grown(2.0 * self.girth.bend), Vec::new());
        let corners = Vec::from_iter(corners.iter().map(|&index| (index, atlas.corners.list[index as usize].point)));
        for (place, &(own, from)) in corners.iter().enumerate() {
            let is_opened = |line| {
                is_blocked_by(line, girth.solid, scene.gone_walls.iter())
                    && (atlas.map.floors().is_some() || !is_blocked_by(line, girth.solid, scene.new_walls.iter()))
            };
            for &(other, _) in corners[..place].iter().filter(|other| disc.meets([from, other.1])) {
                add_between(atlas, girth, [own, other], is_opened, &mut lines);
            }
            for line in lines.drain(..) {
                reasons
                    .extend([(own, Reason::Gains(line)), (line.to.corner, Reason::Gains(line.reversed(atlas, own)))]);
            }
        }
    }

    /// Applies one corner's reasons to its tangents, and says whether that has changed them.
    fn amend(
        &self,
        atlas: &Atlas,
        reasons: &[(u32, Reason)],
        is_altered: impl Fn(u32) -> bool,
        lines: &mut Vec<Tangent>,
    ) -> bool {
        let (count, girth) = (lines.len(), self.girth);
        let pulley = |corner: u32, node| Pulley {
            centre: atlas.corners.list[corner as usize].point,
            radius: girth.bend * turn_of(node),
        };
        let is_blocked = |line: &Tangent, scene: &Scene| {
            let [from, to] = [pulley(reasons[0].0, line.from), pulley(line.to.corner, line.to.node)];
            let ends = || from.tangent_to(to).map(|(heading, _)| [from.touch(heading), to.touch(heading)]);
            // The new walls may be on another floor.
            let is_on_floor = |[start, end]: [DVec2; 2]| {
                let [own, other] =
                    [reasons[0].0, line.to.corner].map(|corner| atlas.corners.list[corner as usize].half);
                atlas.map.floors().is_none() || !is_tangent_clear(atlas, girth, [(start, own), (end, other)])
            };
            scene.disc.grown(2.0 * girth.bend).meets([from.centre, to.centre])
                && ends()
                    .is_none_or(|ends| is_blocked_by(ends, girth.solid, scene.new_walls.iter()) && is_on_floor(ends))
        };
        lines.retain(|line| !is_altered(line.to.corner));
        for (_, reason) in reasons {
            if let Reason::Sees(scene) = reason {
                lines.retain(|line| scene.new_walls.is_empty() || !is_blocked(line, scene));
            }
        }
        let kept = lines.len();
        for (_, reason) in reasons {
            // Two scenes may open the same line.
            if let Reason::Gains(new) = reason
                && lines.iter().all(|line| (line.from, line.to.node) != (new.from, new.to.node))
            {
                lines.push(*new);
            }
        }
        kept < count.max(lines.len())
    }

    /// Fills `lines` with a corner's tangents, and says whether they have been found yet.
    fn copy_known(&self, atlas: &Atlas, corner: u32, lines: &mut Vec<Tangent>) -> bool {
        lines.clear();
        if let Some(known) = self.by_corner[corner as usize].get() {
            lines.extend_from_slice(known);
            return true;
        }
        let mut nodes = atlas.corners.arcs(corner, self.girth.needed).flat_map(|arc| [2 * arc, 2 * arc + 1]);
        nodes.all(|node| {
            self.packed_from(node)
                .map(|packed| lines.extend(packed.iter().take_while(|line| line.from == node)))
                .is_some()
        })
    }

    fn replace(&mut self, atlas: &Atlas, corner: u32, lines: OnceLock<Box<[Tangent]>>) {
        self.by_corner[corner as usize] = lines;
        if atlas.corners.list[corner as usize].is_live() {
            let arcs = atlas.corners.arcs(corner, self.girth.needed).map(|arc| 2 * arc as usize);
            arcs.for_each(|node| self.starts.iter_mut().skip(node).take(2).for_each(|start| *start = NONE));
        }
    }
}

#[cfg(test)]
mod tests {
    use cmm_build::{Editor, Role};
    use glam::DVec2;

    use super::*;
    use crate::search::tangents::Touch;
    use crate::variation::scramble;

    /// What does not depend on how corners and arcs are numbered.
    fn described(atlas: &Atlas, table: &Tangents) -> Vec<[i64; 7]> {
        let (mut all, mut lines, list) = (Vec::new(), Vec::new(), &atlas.corners.list);
        for (own, index) in list.iter().zip(0..).filter(|entry| entry.0.is_live()) {
            if !table.copy_known(atlas, index, &mut lines) {
                lines = find(atlas, table.girth, index, &mut Look::default()).into();
            }
            for line in &lines {
                let other = &list[line.to.corner as usize];
                let arc = |touch: Touch| {
                    atlas.corners.arc(touch.corner, touch.angle * turn_of(touch.node) as f32, table.girth.needed)
                };
                assert!([line.start(index), line.to].into_iter().all(|touch| arc(touch) == touch.node / 2));
                assert_eq!(line.tree, other.tree);
                let [a, b] = [own, other].map(|corner| (corner.point * 1e4).round().as_i64vec2());
                all.push([
                    a.x,
                    a.y,
                    b.x,
                    b.y,
                    i64::from(line.from & 1),
                    i64::from(line.to.node & 1),
                    i64::from(line.tree == NONE),
                ]);
            }
        }
        all.sort_unstable();
        all
    }

    #[test]
    fn repaired_tangents_are_those_found_anew() {
        let seeds = std::env::var("CMM_SEEDS").map_or(3, |count| count.parse().unwrap());
        for seed in 0..seeds {
            let map = cmm_build::bake(&cmm_levels::generate::city(200.0, seed).unwrap().level()).unwrap();
            let (mut editor, mut atlas, mut shapes) = (Editor::new(&map).unwrap(), Atlas::new(&map), Vec::new());
            let mut tables = [0.0, 0.5, 1.4].map(|radius| Tangents::prepared(&atlas, radius));
            let mut count = seed << 32;
            let mut point = || {
                DVec2::from([(); 2].map(|()| {
                    (scramble({
                        count += 1;
                        count
                    }) % 1000) as f64
                        / 1000.0
                }))
            };
            for round in 0..40 {
                let (centre, size) = (point() * 200.0, [5.0, 9.0, 40.0][round % 3]);
                let role = if round % 7 == 6 { Role::Walkable } else { Role::Obstacle };
                shapes.push(editor.insert(role, [(); 3].map(|()| centre + (point() - 0.5) * size)));
                match round % 4 {
                    1 => editor.translate(shapes[shapes.len() / 2], point() * 3.0).unwrap(),
                    3 => editor.remove(shapes.remove(0)).unwrap(),
                    _ => {}
                }
                let map = editor.commit().unwrap();
                let edits = map.patches_since(&atlas.map).unwrap();
                let repair = atlas.repair(map, edits);
                let (aftermath, fresh) = (atlas.aftermath(repair, edits), Atlas::new(map));
                for table in &mut tables {
                    table.repair(&atlas, &aftermath, &mut Look::default());
                    let expected = described(&fresh, &Tangents::lazy(&fresh, table.girth));
                    assert!(described(&atlas, table) == expected, "seed {seed}, round {round}");
                }
            }
        }
    }
}
