//! Reads a scenario, and checks all of it before anything runs.

pub mod demand;
pub mod edits;
mod facilities;
pub mod file;
pub mod groups;
mod journey;
mod level;
pub mod measures;
mod places;
mod population;
mod reading;
mod source;
pub(crate) mod spreadsheet;
pub mod timetable;
mod values;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmm_crowd::internal::{seal, unseal};
use cmm_crowd::{Crowd, CrowdOptions};
use cmm_levels::internal::{decode, quote, read_limited};
use cmm_map::CorridorMap;
use glam::DVec2;
use toml_edit::{DocumentMut, Item, Value};

use crate::error::StudyError;
use crate::journeys::facilities::Facilities;
use crate::journeys::journey::Stage;
use crate::shape::Shape;
use file::File;
pub use journey::Ending;
use level::Baked;
use places::Places;
pub use population::{Population, Start};
pub use source::Source;

const MAGIC: &[u8; 8] = b"\x89CMB\r\n\x1a\n";
/// Of the text.
const VERSION: u32 = 1;
/// Of the bytes. Version 2 adds the tables of demand.
const BYTES_VERSION: u32 = 2;
const LONGEST: f64 = 1e7;

/// A level with its people, doors and measurements. A clone is cheap.
#[derive(Clone)]
pub struct Scenario(pub(crate) Arc<Plan>);

pub struct Plan {
    pub source: Source,
    pub title: Option<String>,
    pub level: Baked,
    pub options: CrowdOptions,
    pub dt: f64,
    pub steps: u64,
    pub measures_quality: bool,
    pub populations: Vec<Population>,
    pub facilities: Facilities,
    pub signals: Vec<String>,
    pub edits: Vec<edits::Edit>,
    pub flights: Vec<groups::FlightPlan>,
    pub timetable: Vec<timetable::Change>,
    pub lines: Vec<measures::Line>,
    pub zones: Vec<measures::Zone>,
    periods: Vec<(String, Range<f64>)>,
    /// What the map was made from.
    level_key: String,
    files: Vec<PathBuf>,
    notes: Vec<String>,
}

impl Source {
    fn crowd_options(&self, file: &File, map: &CorridorMap) -> Result<CrowdOptions, StudyError> {
        let mut options = CrowdOptions::default();
        options.along_slope = file.along_slope;
        options.manual_links = !(file.lift.is_empty() && file.escalator.is_empty());
        (options.seed, options.model, options.rerouting) = (file.seed, file.model, file.rerouting.unwrap_or(true));
        options.neighbour_range =
            self.number("neighbour_range", &file.neighbour_range, 0.1..=1000.0, options.neighbour_range)?;
        options.attraction = self.number("attraction", &file.attraction, 0.0..=10.0, options.attraction)?;
        options.variation = self.number("variation", &file.variation, 0.0..=1.0, options.variation)?;
        if let Some(parameters) = &file.parameters {
            options.parameters = *parameters.get_ref();
            Crowd::new(map, options.clone()).map_err(|error| self.at(parameters, error))?;
        }
        if let Some(selection) = &file.neighbours {
            options.selection = Some(*selection.get_ref());
            Crowd::new(map, options.clone()).map_err(|error| self.at(selection, error))?;
        }
        Ok(options)
    }

    /// Reads the tables of demand that it does not hold yet, and returns the paths of all.
    fn read_tables(&mut self, file: &File) -> Result<Vec<PathBuf>, StudyError> {
        let mut paths = Vec::new();
        for name in file.population.iter().filter_map(|population| population.get_ref().demand.as_ref()) {
            let path = self.path_of(name.get_ref());
            if !self.tables.contains_key(name.get_ref()) {
                let bytes =
                    read_limited(&path).map_err(|error| self.at(name, format!("{}: {error}", path.display())))?;
                self.tables.insert(name.get_ref().clone(), (decode(&bytes).into_owned() + "\n").into());
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// `baked` is given what the level is made from, and may have it at hand.
    fn plan(mut self, baked: impl FnOnce(&str) -> Option<Baked>) -> Result<Scenario, StudyError> {
        let file = self.parse()?;
        if let Some(version) = file.version.as_ref().filter(|version| *version.get_ref() != VERSION) {
            return Err(self.at(version, format!("this release reads scenarios of version {VERSION}")));
        }
        let (tables, level_key) = (self.read_tables(&file)?, self.level_key(&file)?);
        let level = baked(&level_key).map_or_else(|| self.bake(&file, &level_key), Ok)?;
        self.projection = level.map.projection().copied().filter(|_| level::is_lonlat(&file));
        if let Some(lonlat) = file.lonlat.as_ref().filter(|lonlat| *lonlat.get_ref() && self.projection.is_none()) {
            return Err(self.at(lonlat, "`lonlat` needs a geographic level"));
        }
        let timetable = timetable::of(&self, &file, &level.map)?;
        let mut places = Places::new(&self, &file, &level.map);
        let mut facilities = places.facilities()?;
        let populations = (0..file.population.len()).map(|index| Population::new(&mut places, &facilities, index));
        let populations: Vec<_> = populations.collect::<Result<_, _>>()?;
        places.add_other_exits()?;
        let Places { exits, mut notes, .. } = places;
        facilities.exits = exits;

        let has_meters = !(facilities.gates.is_empty() && facilities.door_flows.is_empty());
        let dt = self.number("dt", &file.dt, 1e-4..=if has_meters { 1.0 } else { 60.0 }, 0.1)?;
        let seconds = self.within("seconds", &file.seconds, 0.0..=LONGEST)?;
        for population in &populations {
            if let Start::Demand(demand) = &population.start
                && let Some(last) = demand.departures.last().filter(|last| last.0 > seconds)
            {
                let cause = format!("the last trip starts at {:.0} s, after the run has ended", last.0);
                notes.push(self.error(Some(population.span.clone()), cause).to_string());
            }
        }
        let names = file.line.iter().map(|line| &line.name).chain(file.zone.iter().map(|zone| &zone.name));
        self.distinct("measurements", names)?;
        let flights = file.flight.iter().map(|entry| groups::FlightPlan::new(&self, &file, entry, &level.map));
        Ok(Scenario(Arc::new(Plan {
            title: file.title.clone(),
            options: self.crowd_options(&file, &level.map)?,
            steps: (seconds / dt).round() as u64,
            flights: flights.collect::<Result<_, _>>()?,
            edits: edits::schedule(&self, &file)?,
            signals: file.signal.iter().map(|signal| signal.name.get_ref().clone()).collect(),
            lines: file.line.iter().map(|line| measures::line(&self, line)).collect::<Result<_, _>>()?,
            zones: file.zone.iter().map(|zone| measures::zone(&self, &file, zone)).collect::<Result<_, _>>()?,
            periods: measures::periods(&self, &file)?,
            measures_quality: file.quality,
            files: [level.files.clone(), tables].concat(),
            source: self,
            level,
            dt,
            populations,
            facilities,
            timetable,
            level_key,
            notes,
        })))
    }
}

impl Scenario {
    /// Reads a scenario file, and bakes its level.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, StudyError> {
        let mut source = Source::new(String::new(), Some(path.as_ref().to_owned()));
        source.text = decode(&read_limited(path.as_ref()).map_err(|error| source.error(None, error))?).into();
        source.plan(|_| None)
    }

    /// Reads the text of a scenario. A level that it names is looked for from the current folder.
    pub fn parse(text: &str) -> Result<Self, StudyError> {
        Source::new(decode(text.as_bytes()).into(), None).plan(|_| None)
    }

    /// Reads the text of a scenario for a map that is already baked. It need not name a level. Nothing is added to the
    /// map, so it must have the scenario's doors, and the links of its lifts and escalators.
    pub fn on_map(map: &CorridorMap, text: &str) -> Result<Self, StudyError> {
        Source::new(decode(text.as_bytes()).into(), None).plan(|_| Some(map.clone().into()))
    }

    /// The scenario and its map together, for a machine that has none of its files.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Source { text, path, tables, .. } = &self.0.source;
        let first = (text, path.as_ref().map(|path| path.to_string_lossy()), self.map().to_bytes());
        let tables = BTreeMap::from_iter(tables.iter().map(|(name, text)| (name, &**text)));
        // A worker with an older release can still read one that has no table.
        if tables.is_empty() { seal(MAGIC, 1, &first) } else { seal(MAGIC, BYTES_VERSION, &(first, tables)) }
    }

    /// The scenario that [`to_bytes`](Self::to_bytes) was called on.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StudyError> {
        type Contents = ((String, Option<String>, Vec<u8>), BTreeMap<String, String>);
        let contents = unseal(MAGIC, BYTES_VERSION, bytes).and_then(|(version, payload)| match version {
            1 => Ok((cmm_crowd::internal::decode(payload)?, BTreeMap::new())),
            _ => cmm_crowd::internal::decode(payload),
        });
        let ((text, path, map), tables): Contents = contents.map_err(StudyError::new)?;
        let map = CorridorMap::from_bytes(&map).map_err(StudyError::new)?;
        let tables = tables.into_iter().map(|(name, text)| (name, text.into())).collect();
        Source { tables, ..Source::new(text, path.map(PathBuf::from)) }.plan(|_| Some(map.into()))
    }

    /// The same with one value set. `key` is a path such as `seed` or `population.0.count`, in which
    /// an entry of a list may go by its `name`, and `*` stands for all. `value` is TOML, or a bare word.
    pub fn with(&self, key: &str, value: &str) -> Result<Self, StudyError> {
        let source = &self.0.source;
        let mut document: DocumentMut = source.text.parse().map_err(StudyError::new)?;
        let (path, value) = (
            Vec::from_iter(key.split('.').map(str::trim)),
            value.trim().parse().unwrap_or_else(|_| Value::from(value.trim())),
        );
        if path[0] == "parameters" {
            document.entry("parameters").or_insert(Item::Value(Value::InlineTable(Default::default())));
        }
        set(document.as_item_mut(), &path, &value)
            .ok_or_else(|| source.error(None, format!("there is nothing at {} to set", quote(key))))?;
        Source { text: document.to_string(), ..source.clone() }
            .plan(|key| (key == self.0.level_key).then(|| self.0.level.clone()))
    }

    /// The baked level.
    pub fn map(&self) -> &CorridorMap {
        &self.0.level.map
    }

    /// What its author should know, such as a place that was moved out of a building. Each names its line.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Its exits, gates, counters, lifts and escalators.
    pub fn facilities(&self) -> &Facilities {
        &self.0.facilities
    }

    /// The files that were read for its level and its demand.
    #[doc(hidden)]
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    /// Its TOML, with the values that have been set.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.0.source.text
    }

    #[doc(hidden)]
    pub fn title(&self) -> Option<&str> {
        self.0.title.as_deref()
    }

    /// If its places are longitude and latitude.
    #[doc(hidden)]
    pub fn projection(&self) -> Option<cmm_map::Projection> {
        self.0.source.projection
    }

    /// How its level was read.
    #[doc(hidden)]
    pub fn level_notes(&self) -> &[String] {
        &self.0.level.notes
    }

    /// Those for which a report draws maps.
    #[doc(hidden)]
    pub fn periods(&self) -> &[(String, Range<f64>)] {
        &self.0.periods
    }

    /// The name, the ends and the height of each measuring line.
    #[doc(hidden)]
    pub fn lines(&self) -> impl Iterator<Item = (&str, [DVec2; 2], Option<f64>)> {
        self.0.lines.iter().map(|line| (line.name.as_str(), line.ends, line.height))
    }

    /// The areas in which people start, and the places at which they wait.
    #[doc(hidden)]
    pub fn areas(&self) -> [Vec<Shape>; 2] {
        let starts = self.0.populations.iter().flat_map(|population| match &population.start {
            Start::Area(region, _) => vec![region],
            Start::Demand(demand) => demand.origins.iter().map(|origin| &origin.region).collect(),
            _ => Vec::new(),
        });
        let stages = self.0.populations.iter().flat_map(|population| &population.route.journey.stages);
        let waits = stages.filter_map(|stage| if let Stage::Wait(place, _) = stage { place.clone() } else { None });
        [starts.cloned().map(Shape::Area).collect(), waits.collect()]
    }

    /// Whether anything flies in it.
    #[doc(hidden)]
    pub fn has_flights(&self) -> bool {
        !self.0.flights.is_empty()
    }

    /// The seed of all its random choices.
    pub fn seed(&self) -> u64 {
        self.0.options.seed
    }

    /// Whether any of its people walk in groups.
    #[doc(hidden)]
    pub fn has_groups(&self) -> bool {
        self.0.populations.iter().any(|population| population.grouping.is_some())
    }

    /// The time step, in seconds.
    pub fn dt(&self) -> f64 {
        self.0.dt
    }

    /// The most steps that it runs for. It ends sooner once everyone has left.
    pub fn steps(&self) -> u64 {
        self.0.steps
    }
}

fn set(item: &mut Item, path: &[&str], value: &Value) -> Option<()> {
    let Some((&step, rest)) = path.split_first() else {
        *item = Item::Value(value.clone());
        return Some(());
    };
    if item.is_table_like() {
        return set(item.get_mut(step)?, rest, value);
    }
    let count = item.as_array_of_tables().map(|tables| tables.len()).or(item.as_array().map(|values| values.len()))?;
    let is_meant = |&index: &usize| {
        step == "*" || step.parse() == Ok(index) || item[index].get("name").and_then(Item::as_str) == Some(step)
    };
    let meant: Vec<usize> = (0..count).filter(is_meant).collect();
    meant.first()?;
    meant.into_iter().try_for_each(|index| set(item.get_mut(index)?, rest, value))
}
