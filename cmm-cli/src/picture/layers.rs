//! How a level, an axis, a corridor and a crowd look.

use anyhow::Result;
use cmm_map::{ChokePoint, CorridorMap, Island};
use cmm_query::{Corridor, InfluenceMap, Path};
use cmm_study::HeatMap;
use glam::{DVec2, DVec3};

use super::{Colour, Picture, Storey};

pub const SOLID: Colour = [52, 58, 70, 255];
pub const GROUND: Colour = [247, 245, 239, 255];
const CORRIDOR: Colour = [205, 226, 244, 255];
const BORDER: Colour = [96, 150, 200, 255];
pub const BACKBONE: Colour = [110, 118, 132, 255];
const SHORTEST: Colour = [214, 48, 49, 255];
const SMOOTH: Colour = [13, 71, 161, 255];
const ONCOMING: Colour = [230, 126, 34, 110];
const VARIED: Colour = [0, 137, 108, 110];
/// From no clearance to the most.
const CLEARANCES: [[u8; 3]; 5] = [[222, 45, 60], [240, 150, 30], [70, 175, 90], [20, 140, 200], [80, 50, 170]];
/// For heading along +x, +y, −x and −y.
pub const HEADINGS: [[u8; 3]; 4] = [[225, 60, 50], [235, 160, 0], [20, 110, 210], [20, 160, 110]];

pub fn blend(weighted: impl IntoIterator<Item = ([u8; 3], f64)>) -> Colour {
    let mixed: DVec3 = weighted.into_iter().map(|(colour, weight)| DVec3::from(colour.map(f64::from)) * weight).sum();
    [mixed.x as u8, mixed.y as u8, mixed.z as u8, 255]
}

impl Picture {
    pub fn of_level(map: &CorridorMap, view: [DVec2; 2], longer_side: u32) -> Result<Self> {
        Self::of_storey(map, view, longer_side, Storey::of(map, None)?)
    }

    pub fn of_storey(map: &CorridorMap, view: [DVec2; 2], longer_side: u32, storey: Storey) -> Result<Self> {
        let mut picture = Self::new(view, map.y_down(), longer_side, SOLID, storey)?;
        if !map.layers().is_empty() {
            picture.add_floors(map);
            return Ok(picture);
        }
        let outline = map.outline();
        let rings =
            || outline.polygons.iter().flat_map(|polygon| [&polygon.exterior].into_iter().chain(&polygon.holes));
        picture.fill(rings().map(|ring| ring.iter().copied()), GROUND);
        // The outline keeps a wall in sight when it is thinner than a pixel.
        picture.stroke(rings().map(|ring| ring.iter().chain(ring.first()).copied()), 0.5, SOLID);
        picture.stroke(outline.thin_walls.iter().copied(), 1.2, SOLID);
        Ok(picture)
    }

    pub fn add_axis(&mut self, map: &CorridorMap) {
        const SHADES: usize = 32;
        let most = map.summary().max_clearance;
        // The root spreads the narrow passages, which matter most, over more of the colours.
        let shade_of = |clearance: f64| ((clearance / most).sqrt() * (SHADES - 1) as f64).round() as usize;
        let mut by_shade = vec![Vec::new(); SHADES];
        for line in map.axis_lines() {
            for pair in line.windows(2) {
                let [a, b] = [pair[0], pair[1]].map(|at| at.point.extend(at.clearance));
                if !self.storey.shows_axis(map, a.midpoint(b).truncate(), a.z.midpoint(b.z)) {
                    continue;
                }
                let pieces = (shade_of(a.z).abs_diff(shade_of(b.z)) + 1)
                    .min((a.distance(b) * self.scale.x / 3.0 + 1.0) as usize);
                let at = |piece: usize| a.lerp(b, piece as f64 / pieces as f64);
                for (from, to) in (0..pieces).map(|piece| (at(piece), at(piece + 1))) {
                    by_shade[shade_of(from.midpoint(to).z).min(SHADES - 1)].push([from.truncate(), to.truncate()]);
                }
            }
        }
        for (shade, lines) in by_shade.into_iter().enumerate() {
            let place = shade as f64 / (SHADES - 1) as f64 * (CLEARANCES.len() - 1) as f64;
            let weights = (0..).map(|stop| (1.0 - (place - f64::from(stop)).abs()).max(0.0));
            self.stroke(lines, 1.3, blend(CLEARANCES.into_iter().zip(weights)));
        }
    }

    /// Each varied path comes with whether it goes the other way.
    pub fn add_corridor(&mut self, corridor: &Corridor, smooth: &Path, varied: impl Iterator<Item = (Path, bool)>) {
        let backbone = corridor.backbone();
        let (left, right) = (backbone.iter().map(|at| at.left), backbone.iter().map(|at| at.right));
        backbone.iter().for_each(|at| self.disc(at.point, at.clearance, 0.0, CORRIDOR));
        // The border of a corridor with a link or a floor would run through the walls between its parts.
        if smooth.links().is_empty() && smooth.heights().is_empty() {
            self.fill([left.clone().chain(right.clone().rev())], CORRIDOR);
            self.stroke([left.collect::<Vec<_>>(), right.collect()], 1.2, BORDER);
        }

        varied.for_each(|(path, is_oncoming)| self.add_path(&path, 1.2, if is_oncoming { ONCOMING } else { VARIED }));
        self.add_path(&corridor.backbone_path(), 1.2, BACKBONE);
        self.add_path(&corridor.shortest_path(), 2.5, SHORTEST);
        self.add_path(smooth, 2.5, SMOOTH);
        if let [start, .., goal] = *corridor.shortest_path().points() {
            self.disc(start, corridor.radius(), 6.0, SMOOTH);
            self.disc(goal, corridor.radius(), 6.0, SHORTEST);
        }
    }

    fn add_path(&mut self, path: &Path, width: f32, colour: Colour) {
        self.stroke([path.points().iter().copied()], width, colour);
    }

    pub fn add_alternatives(&mut self, paths: &[Path]) {
        paths.iter().for_each(|path| self.add_path(path, 2.0, [150, 70, 190, 200]));
    }

    /// Tagged areas, doors (green if open) and links.
    pub fn add_features(&mut self, map: &CorridorMap) {
        for area in map.areas() {
            let [red, green, blue] = HEADINGS[area.tag.bytes().map(usize::from).sum::<usize>() % HEADINGS.len()];
            self.fill(area.rings.iter().map(|ring| ring.iter().copied()), [red, green, blue, 60]);
        }
        map.doors()
            .iter()
            .for_each(|door| self.stroke([door.ends], 4.0, if door.is_open { [20, 160, 110, 255] } else { SHORTEST }));
        self.stroke(map.links().iter().map(|link| link.ends), 2.0, [150, 70, 190, 255]);
    }

    /// Returns the density that has the darkest colour.
    pub fn add_heat(&mut self, map: &CorridorMap, heat: &HeatMap) -> f64 {
        const SHADES: usize = 24;
        const HEAT: [[u8; 3]; 4] = [[250, 240, 205], [250, 190, 80], [220, 70, 50], [90, 15, 70]];
        let squares = Vec::from_iter(heat.squares_on(|layer| self.storey.shows_layer(layer)));
        let most = squares.iter().map(|square| square.1).fold(0.0, f64::max);
        let mut by_shade = vec![Vec::new(); SHADES];
        for ([min, max], density) in squares {
            by_shade[(density / most * (SHADES - 1) as f64) as usize].push([
                min,
                min.with_x(max.x),
                max,
                min.with_y(max.y),
            ]);
        }
        for (shade, squares) in by_shade.into_iter().enumerate() {
            let place = shade as f64 / (SHADES - 1) as f64 * (HEAT.len() - 1) as f64;
            self.fill(
                squares,
                blend(HEAT.into_iter().zip((0..).map(|stop| (1.0 - (place - f64::from(stop)).abs()).max(0.0)))),
            );
        }
        self.add_walls_again(map);
        most
    }

    /// Over squares that reach into them.
    pub(super) fn add_walls_again(&mut self, map: &CorridorMap) {
        if !map.layers().is_empty() {
            return self.storey.outlines(map).into_iter().for_each(|outline| self.stroke(outline.walls, 1.2, SOLID));
        }
        let (outline, [min, max]) = (map.outline(), map.bounds());
        let (min, max) = (min - (max - min).max_element(), max + (max - min).max_element());
        let rings = outline.polygons.iter().flat_map(|polygon| [&polygon.exterior].into_iter().chain(&polygon.holes));
        self.fill(rings.cloned().chain([vec![min, min.with_x(max.x), max, min.with_y(max.y)]]), SOLID);
        self.stroke(outline.thin_walls.iter().copied(), 1.2, SOLID);
    }

    /// Green allures and red repels.
    pub fn add_influence(&mut self, map: &CorridorMap, influence: &InfluenceMap) {
        let ([min, max], [least, most]) = (map.bounds(), influence.range());
        let side = influence.spacing().max((max - min).max_element() / 300.0);
        let counts = ((max - min) / side).ceil().as_uvec2();
        for index in 0..counts.element_product() {
            let centre = min + (DVec2::new((index % counts.x).into(), (index / counts.x).into()) + 0.5) * side;
            let share = map.locate(centre).map_or(0.0, |_| influence.value(centre) / most.max(-least));
            if share.abs() > 0.01 {
                let [red, green, blue] = if share > 0.0 { [20, 160, 110] } else { [214, 48, 49] };
                let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
                    .map(|corner| centre + DVec2::from(corner) * side);
                self.fill([corners], [red, green, blue, (share.abs() * 180.0) as u8]);
            }
        }
    }

    /// Tints where the disc can be, and marks the smaller islands, the gaps, and the points by
    /// whether they are connected.
    pub fn add_check(
        &mut self,
        map: &CorridorMap,
        radius: f64,
        islands: &[Island],
        gaps: &[ChokePoint],
        points: impl Iterator<Item = (DVec2, bool)>,
    ) {
        const ISLAND: Colour = [150, 70, 190, 255];
        const GAP: Colour = [240, 150, 30, 255];
        const HALO: Colour = [240, 150, 30, 90];
        const CONNECTED: Colour = [20, 160, 110, 255];
        let mesh = cmm_build::nav_mesh(map, radius);
        self.fill(mesh.triangles.iter().map(|corners| corners.map(|index| mesh.vertices[index as usize])), CORRIDOR);
        islands.iter().skip(1).for_each(|island| self.disc(*island.point, 0.0, 4.0, ISLAND));
        gaps.iter().for_each(|gap| self.disc(*gap.point, gap.clearance, 14.0, HALO));
        self.stroke(gaps.iter().map(|gap| gap.sides), 3.0, GAP);
        points
            .for_each(|(at, is_connected)| self.disc(at, radius, 8.0, if is_connected { CONNECTED } else { SHORTEST }));
    }
}
