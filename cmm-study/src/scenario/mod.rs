//! Reads a scenario, and checks all of it before anything runs.

pub mod edits;
pub mod file;
pub mod groups;
mod population;
pub mod values;

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmm_crowd::{Crowd, CrowdOptions};
use cmm_levels::internal::{decode, quote, read_limited};
use cmm_levels::{Format, ReadOptions};
use cmm_map::{CorridorMap, Door, DoorId};
use glam::DVec2;
use serde_spanned::Spanned;
use toml_edit::{DocumentMut, Item, Value};

use crate::error::{StudyError, suggestion};
use file::{File, Given};
pub use population::{Ending, Population, Start};
use values::{Place, Region, Shape};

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
}

/// The text of a scenario, which turns places in it into lines.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    path: Option<PathBuf>,
}

impl Source {
    pub fn error(&self, span: Option<Range<usize>>, cause: impl Display) -> StudyError {
        let file = self.path.as_ref().map(|path| format!("{}: ", path.display()));
        let line = span.map(|span| {
            format!("line {}: ", self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1)
        });
        StudyError::new(format!("{}{}{cause}", file.unwrap_or_default(), line.unwrap_or_default()))
    }

    pub fn at<T>(&self, value: &Spanned<T>, cause: impl Display) -> StudyError {
        self.error(Some(value.span()), cause)
    }

    pub fn within(&self, name: &str, value: &Spanned<f64>, range: RangeInclusive<f64>) -> Result<f64, StudyError> {
        let cause = || format!("`{name}` must be from {} to {}, not {}", range.start(), range.end(), value.get_ref());
        Some(*value.get_ref()).filter(|value| range.contains(value)).ok_or_else(|| self.at(value, cause()))
    }

    pub fn number(
        &self,
        name: &str,
        value: &Given<f64>,
        range: RangeInclusive<f64>,
        usual: f64,
    ) -> Result<f64, StudyError> {
        value.as_ref().map_or(Ok(usual), |value| self.within(name, value, range))
    }

    pub fn period(&self, from: &Given<f64>, until: &Given<f64>) -> Result<Range<f64>, StudyError> {
        let start = self.number("from", from, 0.0..=LONGEST, 0.0)?;
        Ok(start..self.number("until", until, start..=LONGEST, f64::INFINITY)?)
    }

    pub fn shape(&self, file: &File, place: &Spanned<Place>) -> Result<Shape, StudyError> {
        let place = match place.get_ref() {
            Place::Named(name) => file.places.get(name).ok_or_else(|| {
                self.at(
                    place,
                    format!(
                        "there is no place {}; {}",
                        quote(name),
                        suggestion(name, file.places.keys().map(String::as_str))
                    ),
                )
            })?,
            _ => place,
        };
        place.get_ref().shape().map_err(|cause| self.at(place, cause))
    }

    fn line(&self, line: &Spanned<[[f64; 2]; 2]>) -> Result<[DVec2; 2], StudyError> {
        let ends = line.get_ref().map(DVec2::from);
        Some(ends)
            .filter(|[a, b]| a.distance(*b).is_normal())
            .ok_or_else(|| self.at(line, "a line needs two different, finite ends"))
    }

    fn parse(&self) -> Result<File, StudyError> {
        toml_edit::de::from_str(&self.text).map_err(|error| {
            // Serde lists the words that it knows, each in backticks, after the one that it does not.
            let mut words = error.message().split('`').skip(1).step_by(2);
            let kind = ["field", "variant"]
                .into_iter()
                .position(|kind| error.message().starts_with(&format!("unknown {kind}")));
            match kind.zip(words.next()) {
                Some((kind, word)) => self.error(
                    error.span(),
                    format!("unknown {} {}; {}", ["key", "value"][kind], quote(word), suggestion(word, words)),
                ),
                None => self.error(error.span().filter(|span| span.end > 0), error.message().trim()),
            }
        })
    }

    fn map(&self, file: &File) -> Result<CorridorMap, StudyError> {
        let mut options = ReadOptions::default();
        options.scale = file.scale.as_ref().map(|scale| self.within("scale", scale, 1e-9..=1e9)).transpose()?;
        let (given, imported) = match (&file.level, &file.wkt) {
            (Some(name), None) => {
                let path = self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(name.get_ref());
                if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cmm")) {
                    let added = file
                        .door
                        .iter()
                        .find_map(|door| door.line.as_ref().map(Spanned::span))
                        .or(file.scale.as_ref().map(Spanned::span));
                    return match added {
                        Some(span) => Err(self
                            .error(Some(span), "a baked map takes no new door and no scale; name its level instead")),
                        None => CorridorMap::load(path).map_err(|error| self.at(name, error)),
                    };
                }
                (name, cmm_levels::read_level_with(path, &options))
            }
            (None, Some(text)) => {
                options.format = Some(Format::Wkt);
                (text, cmm_levels::parse_level_with(text.get_ref().as_bytes(), &options))
            }
            _ => return Err(self.error(None, "a scenario needs either `level`, a file, or `wkt`, the level itself")),
        };
        let mut level = imported.map_err(|error| self.at(given, error))?.level;
        for door in &file.door {
            if let Some(line) = &door.line {
                let [from, to] = self.line(line)?;
                level.add_door(Door::new(door.name.get_ref(), from, to));
            }
        }
        cmm_build::bake(&level).map_err(|error| self.at(given, error))
    }

    fn door_changes(&self, file: &File, map: &CorridorMap) -> Result<Vec<(f64, DoorId, bool)>, StudyError> {
        let mut changes = Vec::new();
        for door in &file.door {
            let (name, known) = (door.name.get_ref(), map.doors().iter().map(|door| door.name.as_str()));
            let unknown = || {
                self.at(
                    &door.name,
                    format!(
                        "the level has no door {}, and no `line` makes one; {}",
                        quote(name),
                        suggestion(name, known)
                    ),
                )
            };
            let id = map.door(name).ok_or_else(unknown)?;
            changes.extend(door.open.map(|is_open| (0.0, id, is_open)));
            for (time, is_open) in
                door.opens.iter().map(|time| (time, true)).chain(door.closes.iter().map(|time| (time, false)))
            {
                changes.push((
                    self.within(if is_open { "opens" } else { "closes" }, time, 0.0..=LONGEST)?,
                    id,
                    is_open,
                ));
            }
        }
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(changes)
    }

    fn plan(self, earlier: Option<&Plan>) -> Result<Scenario, StudyError> {
        let file = self.parse()?;
        if let Some(version) = file.version.as_ref().filter(|version| *version.get_ref() != VERSION) {
            return Err(self.at(version, format!("this release reads scenarios of version {VERSION}")));
        }
        let doors = file.door.iter().map(|door| (door.name.get_ref(), door.line.as_ref().map(Spanned::get_ref)));
        let texts = [&file.level, &file.wkt].map(|text| text.as_ref().map(Spanned::get_ref));
        let level_key = format!("{:?}", (texts, file.scale.as_ref().map(Spanned::get_ref), Vec::from_iter(doors)));
        let map = earlier
            .filter(|plan| plan.level_key == level_key)
            .map_or_else(|| self.map(&file), |plan| Ok(plan.map.clone()))?;

        let mut options = CrowdOptions::default();
        (options.seed, options.model, options.rerouting) = (file.seed, file.model, file.rerouting.unwrap_or(true));
        options.neighbour_range =
            self.number("neighbour_range", &file.neighbour_range, 0.1..=1000.0, options.neighbour_range)?;
        options.attraction = self.number("attraction", &file.attraction, 0.0..=10.0, options.attraction)?;
        options.variation = self.number("variation", &file.variation, 0.0..=1.0, options.variation)?;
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
        })))
    }
}

impl Scenario {
    /// Reads a scenario file, and bakes its level.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, StudyError> {
        let mut source = Source { text: String::new(), path: Some(path.as_ref().to_owned()) };
        source.text = decode(&read_limited(path.as_ref()).map_err(|error| source.error(None, error))?).into();
        source.plan(None)
    }

    /// Reads the text of a scenario. A level that it names is looked for from the current folder.
    pub fn parse(text: &str) -> Result<Self, StudyError> {
        Source { text: decode(text.as_bytes()).into(), path: None }.plan(None)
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
        set(document.as_item_mut(), &path, &value)
            .ok_or_else(|| source.error(None, format!("there is nothing at {} to set", quote(key))))?;
        Source { text: document.to_string(), path: source.path.clone() }.plan(Some(&self.0))
    }

    /// The baked level.
    pub fn map(&self) -> &CorridorMap {
        &self.0.map
    }

    /// Whether any of its people walk in groups.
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
