//! Runs the scene in a folder with landmass, on Recast's polygons.

#[path = "../../src/trial.rs"]
mod trial;

use std::path::PathBuf;
use std::sync::Arc;

use landmass::{
    Agent, AgentId, Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, Transform, Vec3, XYZ,
};
use trial::{Engine, Mesh, Point, Scene};

struct Landmass {
    world: Archipelago<XYZ>,
    agents: Vec<AgentId>,
    dt: f32,
}

impl Engine for Landmass {
    fn step(&mut self) {
        self.world.update(self.dt);
        for &id in &self.agents {
            let agent = self.world.get_agent_mut(id).expect("none is removed");
            agent.velocity = *agent.get_desired_velocity();
            agent.position += agent.velocity * self.dt;
        }
    }

    fn positions(&self) -> Vec<Point> {
        self.agents
            .iter()
            .filter_map(|&id| self.world.get_agent(id))
            .map(|agent| agent.position.truncate().into())
            .collect()
    }
}

fn main() {
    let folder = PathBuf::from(std::env::args().nth(1).expect("the scene's folder is given"));
    let (scene, mesh): (Scene, Mesh) =
        (trial::read(&folder.join("scene.json")), trial::read(&folder.join("mesh.json")));
    let lifted = |[x, y]: Point| Vec3::new(x, y, 0.0);
    let mut options = ArchipelagoOptions::<XYZ>::from_agent_radius(scene.radius);
    // It leaves an agent standing for good once that is further from the mesh than this.
    (options.neighbourhood, options.point_sample_distance.horizontal_distance) = (scene.range, 0.5);
    let mut world = Archipelago::new(options);
    let mesh = NavigationMesh {
        vertices: mesh.vertices.into_iter().map(lifted).collect(),
        polygon_type_indices: vec![0; mesh.polygons.len()],
        polygons: mesh.polygons,
        height_mesh: None,
    };
    world
        .add_island(Island::new(Transform::default(), Arc::new(mesh.validate().expect("Recast's polygons are sound"))));
    world.update(scene.dt);
    let before = trial::resident_bytes();
    let agents = Vec::from_iter(scene.walkers.iter().map(|walker| {
        let mut agent =
            Agent::create(lifted(walker.route[0]), Vec3::ZERO, scene.radius, walker.speed, 1.3 * walker.speed);
        agent.current_target = Some(lifted(walker.goal));
        world.add_agent(agent)
    }));
    trial::run(&folder, "landmass", &mut Landmass { world, agents, dt: scene.dt }, scene.steps, before);
}
