//! Paths, casts and points.

use cmm_map::{CorridorMap, Position};
use cmm_query::{Query, Route, Scope, Variation};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::map::{NavMap, Rules};
use crate::{Result, flattened, numbers, of_query, place};

#[wasm_bindgen]
pub struct Planner {
    planner: cmm_query::Planner,
    /// Of the next paths.
    query: Query,
    variation: Option<Variation>,
}

impl Planner {
    pub(crate) fn new(map: &CorridorMap) -> Self {
        Self { planner: cmm_query::Planner::new(map), query: Query::default(), variation: None }
    }

    fn at(&self, point: [f64; 3]) -> Position {
        place(self.planner.map(), point)
    }

    fn ends(&self, points: &[f64]) -> [Position; 2] {
        [0, 3].map(|first| self.at([points[first], points[first + 1], points[first + 2]]))
    }
}

#[wasm_bindgen]
impl Planner {
    pub fn set_map(&mut self, map: &NavMap) {
        self.planner.set_map(&map.0);
    }

    pub fn rules(&self) -> Rules {
        Rules::new(self.planner.map())
    }

    /// Sets how the next path is planned. `smooth` has its own seed, or a negative one for no variation.
    pub fn configure(
        &mut self,
        rules: Option<Rules>,
        snap: f64,
        is_partial: bool,
        is_optimal: bool,
        smooth: Option<f64>,
    ) {
        let query = rules.map(|rules| rules.query).unwrap_or_default().snap(snap);
        let query = query.route(if is_optimal { Route::Optimal } else { Route::Fast });
        self.query = if is_partial { query.partial() } else { query };
        self.variation = smooth.map(|seed| if seed < 0.0 { Variation::NONE } else { Variation::perlin(seed as u64) });
    }

    #[expect(clippy::too_many_arguments, reason = "numbers cross from JavaScript with no allocation")]
    pub fn path(&mut self, x0: f64, y0: f64, z0: f64, x1: f64, y1: f64, z1: f64, radius: f64) -> Result<Vec<f32>> {
        let ([from, to], query) = (self.ends(&[x0, y0, z0, x1, y1, z1]), self.query.clone().radius(radius));
        let path = match &self.variation {
            Some(variation) => self.planner.smooth_path(from, to, query, variation),
            None => self.planner.path(from, to, query),
        };
        Ok(flattened(path.map_err(of_query)?.positions()))
    }

    pub fn nearest(&self, x: f64, y: f64, z: f64, radius: f64) -> Result<Option<Vec<f64>>> {
        let found = self.planner.nearest_valid(self.at([x, y, z]), radius, f64::MAX).map_err(of_query)?;
        Ok(found.map(|place| numbers(self.planner.map().position_of(&place)).into()))
    }

    /// The point, the normal and the distance.
    pub fn cast(&self, ends: &[f64], radius: f64) -> Result<Option<Vec<f64>>> {
        let [from, to] = self.ends(ends);
        let hit = self.planner.cast(from, to, radius).map_err(of_query)?;
        if let (None, Some(wanted)) = (&hit, to.height()) {
            let end = self.planner.slide(from, to, radius).map_err(of_query)?;
            let rise = wanted - end.height().unwrap_or(wanted);
            if rise.abs() > CorridorMap::HEIGHT_TOLERANCE {
                return Ok(Some([&numbers(end)[..], &[0.0, -rise.signum(), 0.0, from.distance(*end)]].concat()));
            }
        }
        Ok(hit.map(|hit| [&numbers(hit.point)[..], &numbers(hit.normal.into()), &[hit.distance]].concat()))
    }

    pub fn slide(&self, ends: &[f64], radius: f64) -> Result<Vec<f64>> {
        let [from, to] = self.ends(ends);
        Ok(numbers(self.planner.slide(from, to, radius).map_err(of_query)?).into())
    }

    /// `around` is empty, or a centre and a distance.
    pub fn random_point(&self, radius: f64, seed: f64, around: &[f64]) -> Result<Option<Vec<f64>>> {
        let scope = match *around {
            [x, y, z, distance] => {
                Scope::ANYWHERE.within(self.at([x, y, z]), distance).reachable_from(self.at([x, y, z]))
            }
            _ => Scope::ANYWHERE,
        };
        Ok(self.planner.random_point(radius, scope, seed as u64).map_err(of_query)?.map(|place| numbers(place).into()))
    }
}
