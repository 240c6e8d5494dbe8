//! Each Rust snippet of the manual runs without an error, given the names that its page takes for granted.

// A snippet shows how to get a value, and need not use it.
#![allow(unused_variables, unused_mut)]

use std::error::Error;
use std::path::Path;

use cmm_build::{Door, Editor, Role};
use cmm_crowd::{Agent, CorridorMap, Crowd, CrowdOptions, Event, Group};
use cmm_query::{Planner, Query, Route, Variation};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const START: [f64; 2] = [1.0, 1.0];
const GOAL: [f64; 2] = [29.0, 19.0];

macro_rules! snippet {
    ($name:literal) => {
        concat!(env!("OUT_DIR"), "/", $name, ".rs")
    };
}

fn courtyard() -> Outcome<CorridorMap> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/courtyard.wkt");
    Ok(cmm_build::bake(&cmm_levels::read_level(path)?)?)
}

/// One test for both, because they read from the working folder.
#[test]
fn the_readme_and_the_guide_load_a_map_and_use_it() -> Outcome {
    std::env::set_current_dir(env!("CARGO_TARGET_TMPDIR"))?;
    std::fs::create_dir_all("maps")?;
    courtyard()?.save("courtyard.cmm")?;
    courtyard()?.save("maps/courtyard.cmm")?;
    include!(snippet!("readme-1"));
    include!(snippet!("guides-1"));
    Ok(())
}

#[test]
fn queries() -> Outcome {
    let (map, start, goal) = (courtyard()?, START, GOAL);
    include!(snippet!("queries-1"));
    Ok(())
}

#[test]
fn crowds() -> Outcome {
    let (map, start, goal) = (courtyard()?, START, GOAL);
    include!(snippet!("crowds-1"));
    Ok(())
}

#[test]
fn groups() -> Outcome {
    let (mut crowd, goal, other_goal) = (Crowd::new(&courtyard()?, CrowdOptions::default())?, GOAL, START);
    let members = [crowd.add(Agent::at([1.0, 1.0]))?, crowd.add(Agent::at([2.0, 1.0]))?];
    include!(snippet!("groups-1"));
    assert_eq!(crowd.groups().count(), 1);
    Ok(())
}

#[test]
fn edits() -> Outcome {
    let map = courtyard()?;
    let (mut planner, mut crowd) = (Planner::new(&map), Crowd::new(&map, CrowdOptions::default())?);
    include!(snippet!("edits-1"));
    assert!(crowd.map().locate([14.0, 2.5]).is_none());
    Ok(())
}

#[test]
fn games() -> Outcome {
    let mut editor = Editor::new(&courtyard()?)?;
    let (mud, water) = (editor.tag("mud"), editor.tag("water"));
    editor.insert_door(Door::new("gate", [15.0, 0.0], [15.0, 6.0]));
    let mut crowd = Crowd::new(editor.commit()?, CrowdOptions::default())?;
    let gate = crowd.map().door("gate").ok_or("no gate")?;
    let soldier = crowd.add(Agent::at(START))?;
    include!(snippet!("games-1"));
    include!(snippet!("games-2"));
    Ok(())
}
