//! The levels, and where the agents start.

use cmm_build::{Level, Role};
use cmm_map::{CorridorMap, DVec2};

pub struct Setting {
    pub map: CorridorMap,
    pub agents: usize,
    /// Each agent's start and goal. Without them, agents start anywhere and roam.
    pub trips: Option<Vec<[DVec2; 2]>>,
    /// Steps that are not timed, and then those that are.
    pub steps: [usize; 2],
}

fn rectangle(min: DVec2, max: DVec2) -> [[f64; 2]; 4] {
    [min, min.with_x(max.x), max, min.with_y(max.y)].map(Into::into)
}

fn of_rectangles(corners: &[[f64; 4]]) -> CorridorMap {
    let mut level = Level::new();
    corners
        .iter()
        .for_each(|&[x0, y0, x1, y1]| level.add_ring(Role::Walkable, rectangle([x0, y0].into(), [x1, y1].into())));
    cmm_build::bake(&level).expect("the level bakes")
}

/// The square in the middle of a level that has a side.
fn cropped(level: &Level, side: f64) -> Level {
    let ([min, max], mut level) = (level.bounds().expect("it has points"), level.clone());
    let rings =
        [rectangle(min - 1.0, max + 1.0), rectangle(min.midpoint(max) - side / 2.0, min.midpoint(max) + side / 2.0)];
    level.add_rings(Role::Obstacle, cmm_build::FillRule::EvenOdd, rings);
    level
}

/// Tunes the side of a level until its walkable area is within 2% of `area`, or else is the nearest tried.
fn sized(area: f64, level_of: impl Fn(f64) -> Level) -> CorridorMap {
    let (mut side, mut best) = ((area / 0.45).sqrt(), None::<(f64, CorridorMap)>);
    for _ in 0..8 {
        let map = cmm_build::bake(&level_of(side)).expect("the level bakes");
        let ratio = area / map.summary().walkable_area;
        best = best.filter(|best| best.0 < (ratio - 1.0).abs()).or(Some(((ratio - 1.0).abs(), map)));
        if (ratio - 1.0).abs() < 0.02 {
            break;
        }
        side *= ratio.sqrt();
    }
    best.expect("it has tried").1
}

impl Setting {
    pub fn new(kind: &str, agents: usize, density: f64) -> Self {
        let (area, numbers) = (agents as f64 / density, (0..agents).map(|index| index as f64));
        let roaming = |map| Self { map, agents, trips: None, steps: [20, if agents > 20_000 { 40 } else { 80 }] };
        match kind {
            "city" => roaming(sized(area, |side| {
                cmm_levels::generate::city(side.max(50.0), 0).expect("the size is allowed").level()
            })),
            "helsinki" => {
                let (_, level) = cmm_benches::levels(&["helsinki"]).pop().expect("CMM_CORPUS is set");
                roaming(sized(area, |side| cropped(&level, side)))
            }
            "circle" => {
                let radius = agents as f64 * 0.6 / std::f64::consts::TAU;
                let starts =
                    numbers.map(|index| DVec2::from_angle(index / agents as f64 * std::f64::consts::TAU) * radius);
                let map = of_rectangles(&[[-radius - 5.0, -radius - 5.0, radius + 5.0, radius + 5.0]]);
                Self { map, agents, trips: Some(starts.map(|start| [start, -start]).collect()), steps: [0, 3000] }
            }
            "bottleneck" => {
                let rows = (agents as f64).sqrt().ceil();
                let side = rows * 0.8 + 2.0;
                let starts = numbers.map(|index| DVec2::new((index / rows).floor(), index % rows) * 0.8 + 1.0);
                let passage = [side, side / 2.0 - 2.0, side + 2.0, side / 2.0 + 2.0];
                let map = of_rectangles(&[
                    [0.0, 0.0, side, side],
                    passage,
                    [side + 2.0, -side / 2.0, 3.0 * side + 12.0, 1.5 * side],
                ]);
                // Those in front go furthest, so that none who has arrived stands in the way.
                let goal = |start: DVec2| start * 2.0 + DVec2::new(side + 12.0, -side / 2.0);
                Self { map, agents, trips: Some(starts.map(|start| [start, goal(start)]).collect()), steps: [0, 2000] }
            }
            other => panic!("there is no scene {other}"),
        }
    }
}
