//! The flags that say how to read a level.

use cmm_levels::{Condition, Format, Preset, ReadOptions, Role, Up};
use glam::DVec3;

use crate::arguments::numbers;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Polygons {
    Walkable,
    Obstacles,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    Y,
    Z,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rules {
    Pedestrian,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading (none is needed)")]
pub struct Reading {
    /// The format, as an extension such as wkt [default: from the content or the name]
    #[arg(long, value_name = "EXT", value_parser = |text: &str| Format::from_extension(text).ok_or("not a level's extension"))]
    format: Option<Format>,
    /// What polygons are when the file does not say
    #[arg(long)]
    polygons: Option<Polygons>,
    /// A layer that holds walls; may be repeated
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
    /// A layer that holds walkable ground; may be repeated
    #[arg(long, value_name = "NAME")]
    walkable_layer: Vec<String>,
    /// Keep features with KEY or KEY=VALUE, or drop those with !KEY or KEY!=VALUE; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    filter: Vec<Condition>,
    /// In a street map, let water, railways, fences and motorways block too, and tag roads and parks
    #[arg(long)]
    preset: Option<Rules>,
    /// The size of one of the file's units: 0.01 turns centimetres into metres
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// The ground round obstacles that have no boundary [default: 5% of their extent]
    #[arg(long, value_name = "WIDTH", allow_negative_numbers = true)]
    margin: Option<f64>,
    /// The coordinates are longitude and latitude
    #[arg(long, conflicts_with = "planar")]
    lonlat: bool,
    /// The coordinates are not longitude and latitude
    #[arg(long)]
    planar: bool,
    /// Straighten the staircases of a grid or image, moving no wall further than this
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    smooth: Option<f64>,
    /// A pixel is free if its darkness, from 0 to 1, is below this [default: 0.196]
    #[arg(long, value_name = "DARKNESS")]
    threshold: Option<f64>,
    /// A level to read from an LDtk project; may be repeated
    #[arg(long, value_name = "NAME")]
    level: Vec<String>,
    /// The axis that points up in a 3D scene [default: y]
    #[arg(long, ignore_case = true)]
    up: Option<Axis>,
    /// The steepest walkable slope of a 3D scene [default: 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    slope: Option<f64>,
    /// The highest step [default: 0.4 in a 3D scene, 0.3 between floors]
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true)]
    step: Option<f64>,
    /// The least free height over walkable ground [default: 1.8]
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true)]
    headroom: Option<f64>,
    /// The 3D scene is a navigation mesh, to be taken as it is
    #[arg(long)]
    navmesh: bool,
    /// The widest gap in a 3D scene that a foot steps across [default: 0.2]
    #[arg(long, value_name = "WIDTH", allow_negative_numbers = true)]
    gap: Option<f64>,
    /// Keep only the ground of a 3D scene that can be reached from here; may be repeated
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point_in_space)]
    seed_point: Vec<DVec3>,
}

fn point_in_space(text: &str) -> Result<DVec3, &'static str> {
    let point = numbers(text).ok().map(DVec3::from).filter(|point| point.is_finite());
    point.ok_or("not three numbers with commas between them")
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.format = self.format;
        options.polygons = self.polygons.map(|polygons| match polygons {
            Polygons::Walkable => Role::Walkable,
            Polygons::Obstacles => Role::Obstacle,
        });
        (options.wall_layers, options.walkable_layers) = (self.layer.clone(), self.walkable_layer.clone());
        (options.filter, options.levels) = (self.filter.clone(), self.level.clone());
        (options.scale, options.margin) = (self.scale, self.margin);
        (options.smooth, options.threshold) = (self.smooth, self.threshold);
        options.up = self.up.map(|axis| [Up::Y, Up::Z][axis as usize]);
        (options.slope, options.step, options.headroom, options.nav_mesh) =
            (self.slope, self.step, self.headroom, self.navmesh);
        (options.gap, options.seeds) = (self.gap, self.seed_point.clone());
        options.preset = self.preset.map(|Rules::Pedestrian| Preset::Pedestrian);
        options.lonlat = (self.lonlat || self.planar).then_some(self.lonlat);
        options
    }
}
