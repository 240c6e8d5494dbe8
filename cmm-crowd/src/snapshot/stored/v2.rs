//! Version 2. Its record has all that the host can tell of a crowd, and nothing of the model or of the map's cells.

use serde::{Deserialize, Serialize};

use super::values::{AgentId, Flights, Goal, Group, Options, Point, Position, Vector};

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub walls: Walls,
    pub record: Record,
    pub working: Working,
}

/// The map, by what any builder makes of its level.
#[derive(Serialize, Deserialize)]
pub struct Walls {
    /// Corners are so many steps from the origin.
    pub origin: Point,
    pub step: f64,
    pub corners: Vec<[i32; 2]>,
    pub length: f64,
}

/// What the release that wrote it needs to go on to the same bytes. Any other leaves it unread.
#[derive(Serialize, Deserialize)]
pub struct Working {
    pub revision: u32,
    /// It holds the numbers of cells, so it is for one bake.
    pub map_checksum: u32,
    pub state: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub options: Options,
    pub profile_count: u64,
    pub clock: f64,
    /// The state of a PCG 64 MCG.
    pub random: u128,
    /// Whether each is open.
    pub doors: Vec<bool>,
    /// One for each slot, vacant or not.
    pub generations: Vec<u32>,
    /// The last is used first.
    pub vacant: Vec<u32>,
    pub agents: Vec<Agent>,
    pub groups: Vec<Squad>,
    pub next_group: u32,
    pub flights: Flights,
}

#[derive(Serialize, Deserialize)]
pub struct Agent {
    pub slot: u32,
    /// Random bits of its own.
    pub key: u32,
    pub position: Position,
    pub velocity: Vector,
    pub radius: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub priority: f32,
    pub boldness: f32,
    pub lane: f32,
    pub variation: f32,
    pub profile: Option<u16>,
    pub goal: Goal,
    /// The index of its present stage, and how many it has finished.
    pub stage: u32,
    pub trips: u32,
    /// Where the stage ends, and the index of that target.
    pub destination: Option<(Position, u32)>,
    pub activity: Activity,
}

#[derive(Serialize, Deserialize)]
pub enum Activity {
    /// Or driven. Agents who have arrived at one place share a mark.
    Standing {
        mark: u16,
    },
    Walking {
        is_stuck: bool,
    },
    WithoutRoute,
    BesideLeader,
    AtLink {
        link: u32,
        far_end: Position,
        across_at: f64,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Squad {
    pub id: u32,
    pub group: Group,
    pub members: Vec<Member>,
    /// As for an agent.
    pub stage: u32,
    pub trips: u32,
    pub destination: Option<(Position, u32)>,
    /// The far end of a link at which it is to gather again.
    pub beyond_link: Option<Position>,
    /// It has no goal, or no route.
    pub is_resting: bool,
    /// Where a formation at rest stands, and the way that it faces.
    pub post: Option<(Position, Vector)>,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    pub id: AgentId,
    pub role: u32,
    /// What it had before it joined.
    pub own_boldness: f32,
    pub heading: Vector,
    pub progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    WithGroup,
    FinishingAlone,
    Arrived,
}
