//! DetourCrowd at its cheapest avoidance, with none of its optional path smoothing.

use std::collections::HashMap;
use std::path::Path;
use std::ptr::null_mut;

use cmm_benches::RADIUS;
use cmm_benches::trial::{self, Engine, Mesh, Point, Scene};
use cmm_map::{CorridorMap, DVec2};
use cmm_peers::detour::Detour;
use cmm_peers::recast::{self, Baked, Settings};
use recastnavigation_sys::*;

const OBSTACLE_AVOIDANCE: u8 = 2;

struct DetourCrowd {
    crowd: *mut dtCrowd,
    count: i32,
    dt: f32,
}

impl Engine for DetourCrowd {
    fn step(&mut self) {
        // SAFETY: the crowd and its mesh live until the process ends.
        unsafe { (*self.crowd).update(self.dt, null_mut()) }
    }

    fn positions(&self) -> Vec<Point> {
        // SAFETY: each index is that of an agent that was added.
        (0..self.count).map(|index| unsafe { (*(*self.crowd).getAgent(index)).npos }).map(|[x, _, y]| [x, y]).collect()
    }
}

fn bake(folder: &Path, tile: Option<i32>) -> Baked {
    let map = CorridorMap::load(folder.join("map.cmm")).expect("cmm has run");
    let settings = Settings { radius: RADIUS as f32, tile, watershed: true, erosion: 2 };
    recast::bake(&cmm_build::nav_mesh(&map, 0.0), map.bounds(), settings).expect("the level is small enough")
}

pub fn write_mesh(folder: &Path) {
    let (mut mesh, mut indices) = (Mesh { vertices: Vec::new(), polygons: Vec::new() }, HashMap::new());
    for polygon in bake(folder, None).polygons {
        let index_of = |corner: &Point| {
            *indices.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                mesh.vertices.push(*corner);
                mesh.vertices.len() - 1
            })
        };
        mesh.polygons.push(polygon.iter().rev().map(index_of).collect());
    }
    trial::write(&folder.join("mesh.json"), &mesh);
}

pub fn run(folder: &Path, scene: &Scene) {
    let (detour, count) = (Detour::new(bake(folder, Some(512))), scene.walkers.len() as i32);
    let nearest = |[x, y]: Point| detour.nearest(DVec2::new(x.into(), y.into()));
    let before = trial::resident_bytes();
    // SAFETY: the parameters are plain numbers, and each pointer is to a value that outlives its call.
    let crowd = unsafe {
        let crowd = &mut *dtAllocCrowd();
        assert!(crowd.init(count, scene.radius, detour.mesh));
        let cheapest = dtObstacleAvoidanceParams {
            velBias: 0.5,
            adaptiveDivs: 5,
            adaptiveRings: 2,
            adaptiveDepth: 1,
            ..*crowd.getObstacleAvoidanceParams(0)
        };
        crowd.setObstacleAvoidanceParams(0, &cheapest);
        for walker in &scene.walkers {
            let parameters = dtCrowdAgentParams {
                radius: scene.radius,
                height: 2.0,
                maxAcceleration: 8.0,
                maxSpeed: walker.speed,
                collisionQueryRange: scene.range,
                updateFlags: OBSTACLE_AVOIDANCE,
                ..std::mem::zeroed()
            };
            let (index, (polygon, goal)) = (
                crowd.addAgent([walker.route[0][0], 0.0, walker.route[0][1]].as_ptr(), &parameters),
                nearest(walker.goal),
            );
            crowd.requestMoveTarget(index, polygon, goal.as_ptr());
        }
        crowd
    };
    trial::run(folder, "detour", &mut DetourCrowd { crowd, count, dt: scene.dt }, scene.steps, before);
}
