//! Reads a scenario, and checks all of it before anything runs.

pub mod edits;
pub mod file;
pub mod groups;
mod level;
mod population;
mod source;
pub mod values;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmm_crowd::internal::{seal, unseal};
use cmm_crowd::{Crowd, CrowdOptions};
use cmm_levels::internal::{decode, quote, read_limited};
use cmm_map::{CorridorMap, DoorId};
use glam::DVec2;
use serde_spanned::Spanned;
use toml_edit::{DocumentMut, Item, Value};

use crate::error::StudyError;
pub use population::{Ending, Population, Start};
pub use source::Source;
use values::{Region, Shape};

const MAGIC: &[u8; 8] = b"\x89CMB\r\n\x1a\n";
const VERSION: u32 = 1;
const LONGEST: f64 = 1e7;

/// A level with its people, doors and measurements. A clone is cheap.
#[derive(Clone)]
pub struct Scenario(pub(crate) Arc<Plan>);

pub struct Plan {
    pub source: Source,
    pub map: CorridorMap,
    pub options: CrowdOptions,
    pub dt: f64,
    pub steps: u64,
    pub measures_quality: bool,
    pub populations: Vec<Population>,
    pub edits: Vec<edits::Edit>,
    pub flights: Vec<groups::FlightPlan>,
    /// In order of time.
    pub door_changes: Vec<(f64, DoorId, bool)>,
    pub lines: Vec<(String, [DVec2; 2], Option<f64>)>,
    pub zones: Vec<(String, Region, Range<f64>)>,
    /// What the map was made from.
    level_key: String,
    /// Of that and of the files, so it is the same for every builder. None if the map came ready.
    pub level_checksum: Option<u32>,
    files: Vec<PathBuf>,
}

impl Source {
    /// `baked` is given what the level is made from, and may have its map and its checksum at hand.
    fn plan(self, baked: impl FnOnce(&str) -> Option<(CorridorMap, Option<u32>)>) -> Result<Scenario, StudyError> {
        let file = self.parse()?;
        if let Some(version) = file.version.as_ref().filter(|version| *version.get_ref() != VERSION) {
            return Err(self.at(version, format!("this release reads scenarios of version {VERSION}")));
        }
        let doors = file.door.iter().map(|door| (door.name.get_ref(), door.line.as_ref().map(Spanned::get_ref)));
        let texts = [&file.level, &file.wkt].map(|text| text.as_ref().map(Spanned::get_ref));
        let level_key = format!("{:?}", (texts, file.scale.as_ref().map(Spanned::get_ref), Vec::from_iter(doors)));
        let mut files = Vec::new();
        let (map, level_checksum) = match baked(&level_key) {
            Some(at_hand) => at_hand,
            None => (self.map(&file, &mut files)?, level::checksum(&level_key, &files)),
        };

        let mut options = CrowdOptions::default();
        options.along_slope = file.along_slope;
        (options.seed, options.model, options.rerouting) = (file.seed, file.model, file.rerouting.unwrap_or(true));
        options.neighbour_range =
            self.number("neighbour_range", &file.neighbour_range, 0.1..=1000.0, options.neighbour_range)?;
        options.attraction = self.number("attraction", &file.attraction, 0.0..=10.0, options.attraction)?;
        options.variation = self.number("variation", &file.variation, 0.0..=1.0, options.variation)?;
        if let Some(parameters) = &file.parameters {
            options.parameters = *parameters.get_ref();
            Crowd::new(&map, options.clone()).map_err(|error| self.at(parameters, error))?;
        }
        if let Some(selection) = &file.neighbours {
            options.selection = Some(*selection.get_ref());
            Crowd::new(&map, options.clone()).map_err(|error| self.at(selection, error))?;
        }
        let dt = self.number("dt", &file.dt, 1e-4..=60.0, 0.1)?;
        let steps = (self.within("seconds", &file.seconds, 0.0..=LONGEST)? / dt).round() as u64;

        let names: Vec<_> =
            file.line.iter().map(|line| &line.name).chain(file.zone.iter().map(|zone| &zone.name)).collect();
        if let Some((_, name)) = names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
            return Err(self.at(name, format!("two measurements are named {}", quote(name.get_ref()))));
        }
        let zone = |zone: &file::Zone| match self.shape(&file, &zone.area)? {
            Shape::Area(ring) => Ok((zone.name.get_ref().clone(), ring, self.period(&zone.from, &zone.until)?)),
            Shape::Point(_) => Err(self.at(&zone.area, "a zone needs an area, and this is a point")),
        };
        Ok(Scenario(Arc::new(Plan {
            populations: (0..file.population.len())
                .map(|index| Population::new(&self, &file, index, &map))
                .collect::<Result<_, _>>()?,
            flights: file
                .flight
                .iter()
                .map(|entry| groups::FlightPlan::new(&self, &file, entry, &map))
                .collect::<Result<_, _>>()?,
            edits: edits::schedule(&self, &file)?,
            door_changes: self.door_changes(&file, &map)?,
            lines: file
                .line
                .iter()
                .map(|line| Ok((line.name.get_ref().clone(), self.line(&line.line)?, line.z)))
                .collect::<Result<_, _>>()?,
            zones: file.zone.iter().map(zone).collect::<Result<_, _>>()?,
            measures_quality: file.quality,
            source: self,
            map,
            options,
            dt,
            steps,
            level_key,
            level_checksum,
            files,
        })))
    }
}

impl Scenario {
    /// Reads a scenario file, and bakes its level.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, StudyError> {
        let mut source = Source { text: String::new(), path: Some(path.as_ref().to_owned()) };
        source.text = decode(&read_limited(path.as_ref()).map_err(|error| source.error(None, error))?).into();
        source.plan(|_| None)
    }

    /// Reads the text of a scenario. A level that it names is looked for from the current folder.
    pub fn parse(text: &str) -> Result<Self, StudyError> {
        Source { text: decode(text.as_bytes()).into(), path: None }.plan(|_| None)
    }

    /// Reads the text of a scenario for a map that is already baked. It need not name a level.
    pub fn on_map(map: &CorridorMap, text: &str) -> Result<Self, StudyError> {
        Source { text: decode(text.as_bytes()).into(), path: None }.plan(|_| Some((map.clone(), None)))
    }

    /// The scenario and its map together, for a machine that has none of its files.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Source { text, path } = &self.0.source;
        seal(MAGIC, VERSION, &(text, path.as_ref().map(|path| path.to_string_lossy()), self.0.map.to_bytes()))
    }

    /// The scenario that [`to_bytes`](Self::to_bytes) was called on.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StudyError> {
        let (text, path, map): (String, Option<String>, Vec<u8>) = unseal(MAGIC, VERSION, bytes)
            .and_then(|(_, payload)| cmm_crowd::internal::decode(payload))
            .map_err(StudyError::new)?;
        let map = CorridorMap::from_bytes(&map).map_err(StudyError::new)?;
        Source { text, path: path.map(PathBuf::from) }.plan(|_| Some((map, None)))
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
        Source { text: document.to_string(), path: source.path.clone() }
            .plan(|key| (key == self.0.level_key).then(|| (self.0.map.clone(), self.0.level_checksum)))
    }

    /// The baked level.
    pub fn map(&self) -> &CorridorMap {
        &self.0.map
    }

    /// The files that were read for its level when it was loaded.
    #[doc(hidden)]
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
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
