//! Brings a table of tangents up to date with an edit.
//!
//! A tangent comes or goes only if a wall does within the band that it sweeps. The line between its
//! corners then passes near the change, so both corners can be seen from there.

use std::sync::{Arc, OnceLock};

use cmm_map::internal::Edit;

use super::tangents::{Tangent, Tangents, add_between, find, in_order};
use crate::atlas::{Alteration, Atlas, Disc, Headings, Look, NONE, lengthen};

/// With more corners in sight than this, a look from each is quicker than trying them in pairs.
const MOST_PAIRED: usize = 1000;

/// A place where tangents may have changed, and the corners that they may belong to.
struct Scene {
    disc: Disc,
    corners: Vec<(u32, Headings)>,
}

impl Tangents {
    /// `atlas` has been repaired for the same edits.
    pub fn repair(&mut self, atlas: &Atlas, edits: &[Arc<Edit>], alterations: &[Alteration]) {
        lengthen(&mut self.by_corner, atlas.corners.list.len(), OnceLock::new());
        let (needed, margin) = (self.girth.needed, 2.0 * atlas.map.grid().snap_distance());
        let alterations = Vec::from_iter(alterations.iter().filter(|it| it.has_new_tree || it.clearance < needed));
        let discs = edits.iter().flat_map(|edit| &edit.change.boxes).flat_map(|&bounds| Disc::covering(bounds));
        let mut discs =
            Vec::from_iter(discs.map(|disc| Disc { radius: disc.radius + 2.0 * (self.girth.bend + margin), ..disc }));
        for alteration in &alterations {
            if discs.iter().all(|disc| disc.centre.distance(alteration.point) + margin > disc.radius) {
                discs.push(Disc { centre: alteration.point, radius: 2.0 * margin });
            }
        }
        let mut altered = Vec::from_iter(alterations.iter().map(|alteration| alteration.corner));
        altered.sort_unstable();
        altered.dedup();
        altered.iter().for_each(|&corner| self.replace(atlas, corner, OnceLock::new()));

        let scenes =
            Vec::from_iter(discs.into_iter().map(|disc| Scene { disc, corners: atlas.corners_seen_from(disc) }));
        let mut sightings = Vec::new();
        for (scene, index) in scenes.iter().zip(0..) {
            sightings.extend(scene.corners.iter().map(|&(corner, headings)| (corner, index, headings)));
        }
        sightings.sort_by_key(|sighting| sighting.0);
        let (mut lines, mut partners) = (Vec::new(), Vec::new());
        for own in sightings.chunk_by(|a, b| a.0 == b.0) {
            let own_scenes = own.iter().map(|sighting: &(u32, usize, Headings)| (&scenes[sighting.1], sighting.2));
            self.repair_corner(atlas, own[0].0, own_scenes, &altered, (&mut lines, &mut partners));
        }

        let prepared_at = self.preparation.map_or(0, |preparation| preparation.1);
        self.landmarks.take_if(|_| edits.iter().any(|edit| edit.change.opens_from <= prepared_at));
        if let Some(landmarks) = &mut self.landmarks {
            let is_reshaped = |&corner: &u32| alterations.iter().any(|it| it.corner == corner && it.clearance < needed);
            altered.retain(|corner| atlas.corners.list[*corner as usize].is_live() && is_reshaped(corner));
            let mut look = Look::default();
            let lists = altered.into_iter().map(|corner| {
                (corner, &**self.by_corner[corner as usize].get_or_init(|| find(atlas, self.girth, corner, &mut look)))
            });
            landmarks.bracket(atlas, needed, &Vec::from_iter(lists));
        }
    }

    fn repair_corner<'a>(
        &mut self,
        atlas: &Atlas,
        corner: u32,
        scenes: impl Iterator<Item = (&'a Scene, Headings)> + Clone,
        altered: &[u32],
        (lines, partners): (&mut Vec<Tangent>, &mut Vec<u32>),
    ) {
        if !self.copy_known(atlas, corner, lines) {
            return;
        } else if scenes.clone().any(|(scene, _)| scene.corners.len() > MOST_PAIRED) {
            return self.replace(atlas, corner, OnceLock::new());
        }
        let line_to = |other: u32| [corner, other].map(|corner| atlas.corners.list[corner as usize].point);
        let count = lines.len();
        lines.retain(|line| {
            let is_near = scenes.clone().any(|(scene, _)| scene.disc.meets(line_to(line.to.corner)));
            !is_near && altered.binary_search(&line.to.corner).is_err()
        });
        partners.clear();
        for (scene, headings) in scenes {
            let behind = headings.rotate_left(64);
            let opposite = scene.corners.iter().filter(|other| other.1 & behind != 0).map(|other| other.0);
            partners.extend(opposite.filter(|&other| scene.disc.meets(line_to(other))));
        }
        partners.sort_unstable();
        partners.dedup();
        let kept = lines.len();
        partners.iter().for_each(|&other| add_between(atlas, self.girth, [corner, other], lines));
        if kept < count.max(lines.len()) {
            self.replace(atlas, corner, in_order(lines.clone()).into());
        }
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
    use crate::search::tangents::{Touch, turn_of};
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
                let (alterations, fresh) = (atlas.repair(map, edits), Atlas::new(map));
                for table in &mut tables {
                    table.repair(&atlas, edits, &alterations);
                    let expected = described(&fresh, &Tangents::lazy(&fresh, table.girth));
                    assert!(described(&atlas, table) == expected, "seed {seed}, round {round}");
                }
            }
        }
    }
}
