//! From layers to one set of walls.

mod continuity;
mod headroom;
mod joins;
mod layer;

use cmm_map::Layer;
use cmm_map::internal::{FloorPlan, Surface};
use rayon::prelude::*;

use crate::error::BuildError;
use crate::exact::real;
use crate::level::{Level, Role};
use crate::walkable::{Walkable, choose_grid, clean_layers};
pub use continuity::check_continuity;
pub use joins::{Heights, rise_between};
pub use layer::LevelLayer;

/// Finding which layers lie over which takes time in the square of their number.
const MOST_LAYERS: usize = 20_000;

/// In metres. In a scene, nothing that is smaller is an obstacle.
pub const SPECK: f64 = 3e-3;

const MOST_ROUNDS: u32 = 6;
/// In steps.
const POST: [[i32; 2]; 4] = [[37, 11], [-11, 37], [-37, -11], [11, -37]];

pub fn stack(level: &Level) -> Result<(Walkable, FloorPlan), BuildError> {
    let bad = |cause: String| Err(BuildError::BadFeature(cause));
    if !level.points.is_empty() {
        return bad("in a level with layers, every area and wall must belong to one of them".into());
    } else if level.headroom > 0.0 && level.layers.len() > MOST_LAYERS {
        return Err(BuildError::TooComplex(format!(
            "it has {} layers, and the limit is {MOST_LAYERS}",
            level.layers.len()
        )));
    } else if !(level.step >= 0.0 && level.headroom >= 0.0) {
        return bad("the step and the headroom must be 0 or more".into());
    }
    for layer in &level.layers {
        if !layer.pace.iter().all(|pace| (0.01..=10.0).contains(pace)) {
            return bad(format!("the pace of the layer {:?} must be from 0.01 to 10", layer.name));
        } else if !layer.surface.iter().flatten().all(|at| at.z.abs() <= Level::MAX_COORDINATE) {
            return bad(format!("the layer {:?} has a height that is not a number within ±1e9", layer.name));
        }
    }
    let grid = choose_grid(&Vec::from_iter(level.layers.iter().map(|layer| &layer.plan)))?;
    let surfaces: Vec<_> = level.layers.par_iter().map(|layer| Surface::new(layer.surface.clone())).collect();
    let mut plans = Vec::from_iter(level.layers.iter().map(|layer| layer.plan.clone()));
    if level.headroom > 0.0 {
        plans.par_iter_mut().enumerate().for_each(|(index, plan)| {
            headroom::close_low_parts(plan, &surfaces, index, level.headroom, 10.0 * grid.step())
        });
    }
    let heights = Heights { surfaces: &surfaces, grid, step: level.step, has_seams: level.has_seams };
    let join_up = |plans: &[Level]| {
        let (mut borders, repairs) = clean_layers(plans, grid, level.has_seams)?;
        if borders.iter().all(Vec::is_empty) {
            return Err(BuildError::AllCovered);
        }
        if !level.has_seams {
            joins::cut_at_meetings(&mut borders, &heights);
        }
        Ok((joins::pair_edges(&borders, &heights), borders, repairs))
    };
    let (mut seams, mut borders, mut repairs) = join_up(&plans)?;
    // A scene's layers each fill their own specks, but not those that lie between two of them.
    let specks = if level.has_seams { seams.specks(SPECK * grid.steps_per_unit()) } else { Vec::new() };
    if !specks.is_empty() {
        for speck in specks {
            let ring = || speck.iter().chain(speck.first()).map(|wall| grid.corner(wall.0).to_array());
            plans[speck[0].1 as usize].add_ring(Role::Walkable, ring());
            speck.iter().for_each(|wall| plans[wall.1 as usize].add_seam(ring()));
        }
        (seams, borders, repairs) = join_up(&plans)?;
    }
    // A corner of more than a full turn would pass for a narrow one. Round a post, the turn is shared among several.
    // A post may cut its layer beside another pole, so each round has larger ones.
    for size in (1..=MOST_ROUNDS).map(f64::from) {
        let poles = seams.poles();
        if poles.is_empty() {
            break;
        }
        for (pole, layer) in poles {
            plans[layer as usize].add_ring(
                Role::Obstacle,
                POST.map(|offset| grid.to_level(real(pole) + real(offset) * size).to_array()),
            );
        }
        (seams, borders, repairs) = join_up(&plans)?;
    }
    let (walls, wall_layers, joins) = seams.connect();
    let layers = level.layers.iter().zip(borders).zip(surfaces).map(|((layer, rings), surface)| {
        let rings = rings.into_iter().map(|ring| ring.into_iter().map(|corner| grid.corner(corner.at)).collect());
        Layer::new(layer.name.clone(), layer.pace, rings.collect(), surface)
    });
    // Nobody has drawn the outlines of a scene, so what rounding does to them is no news.
    repairs.retain(|_| !level.has_seams);
    Ok((
        Walkable { grid, walls, repairs },
        FloorPlan { layers: layers.collect(), wall_layers, joins, y_up: level.y_up },
    ))
}
