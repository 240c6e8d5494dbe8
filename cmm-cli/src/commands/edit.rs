//! `cmm edit`

use std::path::PathBuf;

use anyhow::{Context, Result};
use cmm_build::{Editor, Role};
use cmm_map::CorridorMap;
use glam::DVec2;

use super::info::Info;
use crate::arguments::number_list;
use crate::coordinates::Lonlat;
use crate::destinations::Destinations;
use crate::output::{note, print, print_json};
use crate::picture::Storey;

#[derive(Clone)]
struct Ring(Vec<DVec2>);

fn ring(text: &str) -> Result<Ring, String> {
    let numbers = number_list(text)?;
    match numbers.as_chunks() {
        (&[[x0, y0], [x1, y1]], []) => Ok(Ring([[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(DVec2::from).into())),
        (points @ [_, _, _, ..], []) => Ok(Ring(points.iter().copied().map(DVec2::from).collect())),
        _ => Err("expected two corners of a box, or three or more points, as X,Y,X,Y".into()),
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The changed map; it may be the same file
    #[arg(short, long, value_name = "OUT.cmm")]
    output: PathBuf,
    /// A new obstacle: two corners of a box, or a ring; may be repeated
    #[arg(long, value_name = "X,Y,X,Y…", value_parser = ring, allow_hyphen_values = true, required_unless_present = "ground")]
    obstacle: Vec<Ring>,
    /// New walkable ground, given in the same way; may be repeated
    #[arg(long, value_name = "X,Y,X,Y…", value_parser = ring, allow_hyphen_values = true)]
    ground: Vec<Ring>,
    /// The floor that they are on: a layer's name, or a height [default: an obstacle is on all]
    #[arg(long, value_name = "NAME|HEIGHT", allow_hyphen_values = true)]
    floor: Option<String>,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        Destinations::check([&self.output])?;
        let (map, name) = (CorridorMap::load(&self.map)?, || self.map.display().to_string());
        let (mut editor, coordinates) = (Editor::new(&map).with_context(name)?, self.lonlat.of(&map)?);
        let floor = Storey::floor(&map, self.floor.as_deref())?;
        for (role, rings) in [(Role::Obstacle, &self.obstacle), (Role::Walkable, &self.ground)] {
            for Ring(points) in rings {
                editor.insert_on(
                    floor.clone(),
                    role,
                    points.iter().map(|&at| coordinates.read_in_plan(at)).collect::<Result<Vec<_>>>()?,
                );
            }
        }
        let area_before = map.summary().walkable_area;
        let map = editor.commit().with_context(name)?;
        if map.summary().walkable_area == area_before {
            note(format_args!(
                "{}: the edit changes no ground; check its points{}",
                name(),
                if self.floor.is_some() { " and --floor" } else { "" }
            ));
        }
        map.save(&self.output)?;
        if self.json { print_json(&Info::of(map, coordinates)) } else { print(Info::of(map, coordinates)) }
    }
}
