//! What the host gave the crowd, as every version stores it.

use serde::{Deserialize, Serialize};

pub type Point = [f64; 2];
pub type Vector = [f32; 2];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub point: Point,
    pub height: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AgentId {
    pub slot: u32,
    pub generation: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Options {
    pub seed: u64,
    pub model: Model,
    pub variation: f64,
    pub neighbour_range: f64,
    pub selection: Option<(Metric, u64)>,
    pub attraction: f64,
    pub rerouting: bool,
    pub manual_links: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Model {
    Anticipation,
    SocialForce,
    Orca,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Metric {
    Distance,
    TimeToCollision,
    SweptSegment,
    RelativeVelocity,
    Clusters,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub stages: Vec<Stage>,
    pub repeats: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Reach(Vec<Target>),
    Roam,
    Wander,
    Follow(AgentId),
    Drive(Point),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Point(Position),
    Area {
        ring: Vec<Point>,
        height: Option<f64>,
    },
    /// This and the next are in version 3 and later.
    Near(Position),
    Path(Vec<Position>),
}

#[derive(Serialize, Deserialize)]
pub struct Group {
    pub kind: Kind,
    pub goal: Goal,
    pub boldness: f64,
    pub facing: Option<Point>,
    pub urges: Urges,
}

#[derive(Serialize, Deserialize)]
pub enum Kind {
    Coherent { width: f64, area: f64 },
    Social { ties: Option<Vec<Vec<f64>>> },
    Led,
    Formation(Formation),
    Flock,
}

#[derive(Serialize, Deserialize)]
pub struct Formation {
    pub shape: Shape,
    pub spacing: f64,
    pub assignment: Assignment,
    pub is_rigid: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Shape {
    Line,
    Column,
    Wedge,
    Circle,
    Square,
    Friends,
    Listed(Vec<FormationSlot>),
    Attached(Vec<Vector>),
}

#[derive(Serialize, Deserialize)]
pub struct FormationSlot {
    pub offset: Vector,
    pub facing: Vector,
    pub role: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Assignment {
    Greedy,
    ByCost,
    Spatial,
    Optimal,
}

#[derive(Serialize, Deserialize)]
pub struct Urges {
    /// With their weights.
    pub list: Vec<(Urge, f64)>,
    pub combination: Combination,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Urge {
    Separation(f64),
    Alignment(f64),
    Cohesion(f64),
    Flee(AgentId, f64),
    FleeGroup(u32, f64),
    Influence(u16),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Combination {
    Blend,
    Pipeline,
}

#[derive(Serialize, Deserialize)]
pub struct Flights {
    pub list: Vec<Flight>,
    pub next_id: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Flight {
    pub id: u32,
    pub count: u64,
    pub start: Option<[Point; 2]>,
    pub radius: f64,
    pub speed: f64,
    pub ceiling: f64,
    pub obstacle_height: f64,
    pub urges: Urges,
    pub flyers: Vec<Flyer>,
}

#[derive(Serialize, Deserialize)]
pub struct Flyer {
    pub position: [f64; 3],
    pub velocity: [f64; 3],
}
