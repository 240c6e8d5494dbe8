//! One engine's run of one crowd scene. Each engine has a process of its own, so that its memory
//! can be told. benches/crowd/compare.py judges what they write.

use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// An engine gives up if its run would take longer than this many seconds.
const PATIENCE: f64 = 30.0;

/// A point in metres.
pub type Point = [f32; 2];

/// An agent of a scene.
#[derive(Serialize, Deserialize)]
pub struct Walker {
    /// Its preferred speed.
    pub speed: f32,
    /// Where it is going.
    pub goal: Point,
    /// The start of its shortest path, for engines that plan none. It stands at the first point.
    pub route: Vec<Point>,
}

/// A crowd as cmm has left it, for a peer to go on with.
#[derive(Serialize, Deserialize)]
pub struct Scene {
    /// The walkable polygons, each as its rings.
    pub polygons: Vec<Vec<Vec<Point>>>,
    /// The agents.
    pub walkers: Vec<Walker>,
    /// Steps that are not timed, and then those that are.
    pub steps: [usize; 2],
    /// Of every agent.
    pub radius: f32,
    /// Within which agents see each other.
    pub range: f32,
    /// The time step.
    pub dt: f32,
}

/// Convex polygons that cover where an agent's centre can be, anticlockwise.
#[derive(Serialize, Deserialize)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Point>,
    /// As indices of corners.
    pub polygons: Vec<Vec<usize>>,
}

/// Reads JSON.
pub fn read<T: serde::de::DeserializeOwned>(path: &Path) -> T {
    serde_json::from_slice(&std::fs::read(path).expect("the file is there")).expect("the file is well formed")
}

/// Writes JSON.
pub fn write(path: &Path, value: &impl Serialize) {
    std::fs::write(path, serde_json::to_vec(value).expect("it is plain data")).expect("the folder is there");
}

/// The memory that this process holds. Only Linux tells.
pub fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kibibytes.unwrap_or(f64::NAN) * 1024.0
}

/// A crowd engine with a scene in it.
pub trait Engine {
    /// What it is given for free before each step.
    fn prepare(&mut self) {}
    /// What is timed.
    fn step(&mut self);
    /// In the order of the scene's agents.
    fn positions(&self) -> Vec<Point>;
}

/// Writes NAME.json with the times and the memory, and NAME.f32 with the positions at each second.
/// `before` is the memory that the process held before it had any agent.
pub fn run(folder: &Path, name: &str, engine: &mut impl Engine, [warming, timing]: [usize; 2], before: f64) {
    let (mut times, mut frames, mut bytes) = (Vec::new(), Vec::new(), 0.0);
    for step in 0..=warming + timing {
        if step == warming || step == 1 {
            bytes = resident_bytes() - before;
        }
        if step >= warming && (step - warming) % 10 == 0 {
            frames.extend(engine.positions().as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        }
        engine.prepare();
        let start = Instant::now();
        engine.step();
        times.push(start.elapsed().as_secs_f64());
        // The first step may plan every route.
        if step == 5
            && times[1..].iter().sum::<f64>() / 5.0 * (warming + timing) as f64 > PATIENCE
            && !name.starts_with("cmm")
        {
            break;
        }
    }
    let timed = if frames.is_empty() || times.len() <= warming + timing { &times[1..] } else { &times[warming..] };
    write(&folder.join(format!("{name}.json")), &serde_json::json!({"seconds": timed, "bytes": bytes}));
    std::fs::write(folder.join(format!("{name}.f32")), frames).expect("the folder is there");
}
