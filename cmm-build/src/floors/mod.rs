//! From layers to one set of walls. Each layer is cleaned by itself, on one grid for all.

mod headroom;
mod joins;
mod layer;
mod mesh;

use cmm_map::Layer;
use cmm_map::internal::{FloorPlan, Surface};
use rayon::prelude::*;

use crate::error::BuildError;
use crate::exact::real;
use crate::level::{Level, Role};
use crate::walkable::{Walkable, choose_grid, clean};
pub use layer::LevelLayer;

/// Finding which layers lie over which takes time in the square of their number.
const MOST_LAYERS: usize = 20_000;

/// In steps.
const POST: [[i32; 2]; 4] = [[37, 11], [-11, 37], [-37, -11], [11, -37]];

pub fn stack(level: &Level) -> Result<(Walkable, FloorPlan), BuildError> {
    let bad = |cause: String| Err(BuildError::BadFeature(cause));
    if !level.points.is_empty() {
        return bad("in a level with layers, every area and wall must belong to one of them".into());
    } else if level.layers.len() > MOST_LAYERS {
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
    let surfaces = Vec::from_iter(level.layers.iter().map(|layer| Surface::new(&layer.surface)));
    let mut plans = Vec::from_iter(level.layers.iter().map(|layer| layer.plan.clone()));
    if level.headroom > 0.0 {
        plans.par_iter_mut().enumerate().for_each(|(index, plan)| {
            headroom::close_low_parts(plan, &surfaces, index, level.headroom, 10.0 * grid.step())
        });
    }
    let are_level = |layers: [u32; 2], at| {
        let [one, other] = layers.map(|layer| surfaces[layer as usize].at(grid.to_level(real(at))).0);
        (one - other).abs() <= level.step
    };
    let join_up = |plans: &[Level]| {
        let cleaned = plans.par_iter().map(|plan| match clean(plan, grid) {
            Err(BuildError::NoWalkableArea | BuildError::AllCovered) => Ok(Default::default()),
            outcome => outcome,
        });
        let (mut borders, repairs): (Vec<_>, Vec<_>) = cleaned.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        if borders.iter().all(Vec::is_empty) {
            return Err(BuildError::AllCovered);
        }
        joins::cut_at_meetings(&mut borders, &are_level);
        Ok((joins::pair_edges(&borders, &are_level), borders, repairs))
    };
    let (mut seams, mut borders, mut repairs) = join_up(&plans)?;
    // A corner of more than a full turn would pass for a narrow one. Round a post, the turn is shared among several.
    let poles = seams.poles();
    if !poles.is_empty() {
        for (pole, layer) in poles {
            plans[layer as usize]
                .add_ring(Role::Obstacle, POST.map(|offset| grid.to_level(real(pole) + real(offset)).to_array()));
        }
        (seams, borders, repairs) = join_up(&plans)?;
    }
    let (walls, wall_layers, joins) = seams.connect();
    let layers = level.layers.iter().zip(borders).map(|(layer, rings)| {
        let rings = rings.into_iter().map(|ring| ring.into_iter().map(|at| grid.to_level(real(at))).collect());
        Layer::new(layer.name.clone(), layer.pace, rings.collect(), layer.surface.clone())
    });
    let mut repairs = repairs.concat();
    repairs.sort_by_key(|repair| repair.kind);
    Ok((
        Walkable { grid, walls, repairs },
        FloorPlan { layers: layers.collect(), wall_layers, joins, y_up: level.y_up },
    ))
}
