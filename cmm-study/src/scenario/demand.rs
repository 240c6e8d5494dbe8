//! A table of trips from origins to destinations, with times.

use std::collections::BTreeMap;

use cmm_levels::internal::quote;
use cmm_map::Position;
use csv::StringRecord;
use glam::DVec2;
use serde_spanned::Spanned;

use super::LONGEST;
use super::journey::Leg;
use super::places::Places;
use super::source::project;
use super::spreadsheet::{DAY, Sheet, number, time_of_day};
use super::values::Place;
use crate::error::{StudyError, suggestion};
use crate::reach::Reach;
use crate::shape::{Region, Shape};

const MOST_PEOPLE: f64 = 1e7;
/// The names that the column of counts may have.
const COUNT: [&str; 6] = ["count", "people", "persons", "trips", "demand", "n"];
/// In metres: how far from a point people appear, at the least, and leave.
const AROUND_A_POINT: f64 = 2.5;

pub struct Origin {
    pub name: String,
    pub region: Region,
}

#[derive(Clone, Copy)]
pub struct Trip {
    pub origin: u32,
    pub exit: u32,
}

pub struct Demand {
    pub origins: Vec<Origin>,
    pub trips: Vec<Trip>,
    /// For each person, in order: its time and its trip.
    pub departures: Vec<(f64, u32)>,
    /// All are at their origins from the start, and set off at their times.
    pub is_present: bool,
}

/// The columns that give one end of a trip.
struct EndColumns {
    role: &'static str,
    name: Option<usize>,
    coordinates: Option<[usize; 2]>,
    is_lonlat: bool,
    height: Option<usize>,
}

#[derive(Clone, Copy)]
enum Time {
    Seconds(f64),
    OfDay(f64),
    Dated(f64),
}

/// When the run starts.
#[derive(Clone, Copy)]
struct Clock {
    /// Of its date, if the table has dates.
    midnight: f64,
    of_day: f64,
}

struct Row {
    line: u64,
    /// The name and the shape of the origin, and of the destination.
    ends: [(String, Shape); 2],
    count: f64,
    times: [Time; 2],
}

fn cell(row: &StringRecord, column: Option<usize>) -> &str {
    // The reader takes a quote after a space for text.
    column.and_then(|column| row.get(column)).unwrap_or_default().trim_matches('"')
}

impl EndColumns {
    fn find(sheet: &Sheet, names: &[&'static str]) -> Result<Self, String> {
        let column = |endings: &[&str]| {
            let joined = names.iter().flat_map(|name| endings.iter().map(move |ending| format!("{name}_{ending}")));
            sheet.column(&Vec::from_iter(joined))
        };
        let lonlat = column(&["lon", "longitude", "lng"]).zip(column(&["lat", "latitude"]));
        let coordinates = lonlat.or(column(&["x"]).zip(column(&["y"]))).map(<[usize; 2]>::from);
        let (role, name) = (names[0], sheet.column(names).or(column(&["name"])));
        if name.is_none() && coordinates.is_none() {
            let found = sheet.names().iter().map(|name| quote(name)).take(12).collect::<Vec<_>>().join(", ");
            return Err(format!(
                "the header needs `{role}`, or `{role}_x` and `{role}_y`, or `{role}_lon` and `{role}_lat`; it has {found}"
            ));
        }
        Ok(Self { role, name, coordinates, is_lonlat: lonlat.is_some(), height: column(&["z"]) })
    }

    fn is_empty_in(&self, row: &StringRecord) -> bool {
        self.coordinates.into_iter().flatten().chain(self.name).all(|column| cell(row, Some(column)).is_empty())
    }
}

impl Places<'_> {
    fn end_of(&self, columns: &EndColumns, row: &StringRecord) -> Result<(String, Shape), String> {
        let (role, name) = (columns.role, cell(row, columns.name));
        let [x, y] = [0, 1].map(|axis| cell(row, columns.coordinates.map(|both| both[axis])));
        if x.is_empty() && y.is_empty() {
            let exits = self.file.exit.iter().map(|exit| exit.name.get_ref());
            let known = || self.file.places.keys().chain(exits.clone()).map(String::as_str);
            let found = known()
                .find(|&own| own == name)
                .or_else(|| known().find(|own| own.to_lowercase() == name.to_lowercase()));
            let hint = || match name.contains(char::REPLACEMENT_CHARACTER) {
                true => "the file is not UTF-8, so save it as \"CSV UTF-8\"".into(),
                false => suggestion(name, known()),
            };
            let found = found.ok_or_else(|| format!("the {role} {} is no place; {}", quote(name), hint()))?;
            let shape = self.shape(&Spanned::new(0..0, Place::Named(found.into())));
            return Ok((found.into(), shape.map_err(|error| error.to_string())?));
        }
        let read =
            |text: &str| number(text).ok_or_else(|| format!("the {role}'s coordinate {} is no number", quote(text)));
        let written = DVec2::new(read(x)?, read(y)?);
        let height = Some(cell(row, columns.height)).filter(|text| !text.is_empty()).map(read).transpose()?;
        let point = match (self.source.projection, self.map.projection()) {
            (_, None) if columns.is_lonlat => return Err("longitude and latitude need a geographic level".into()),
            (_, Some(&projection)) if columns.is_lonlat || self.source.projection.is_some() => {
                project(projection, written)?
            }
            _ => written,
        };
        let label = || format!("{} {}{}", written.x, written.y, height.map(|z| format!(" {z}")).unwrap_or_default());
        Ok((if name.is_empty() { label() } else { name.into() }, Position::new(point, height).into()))
    }

    /// An error has the line that it is about.
    fn rows(&self, text: &str) -> Result<Vec<Row>, (u64, String)> {
        let mut sheet = Sheet::new(text, &COUNT).map_err(|cause| (1, cause))?;
        let header = sheet.header_line();
        let origin = EndColumns::find(&sheet, &["origin", "from", "source"]).map_err(|cause| (header, cause))?;
        let destination =
            EndColumns::find(&sheet, &["destination", "to", "dest", "exit"]).map_err(|cause| (header, cause))?;
        let count = sheet.column(&COUNT);
        let count = count.ok_or((header, "the header needs `count`, the number of people".to_owned()))?;
        // `from` and `to` are times, unless they are the places.
        let time_column = |names: &[&str], or_else: &str, end: &EndColumns| {
            sheet.column(names).or(sheet.column(&[or_else]).filter(|&column| end.name != Some(column)))
        };
        let start = time_column(&["start", "start_time", "time", "departure"], "from", &origin);
        let end = time_column(&["end", "end_time", "until"], "to", &destination);
        for column in [origin.name, destination.name, Some(count), start, end].into_iter().flatten() {
            let name = &sheet.names()[column];
            if sheet.names().iter().filter(|other| *other == name).count() > 1 {
                return Err((header, format!("the header has two columns {}", quote(name))));
            }
        }
        // The people in all rows so far, and in those since the last total.
        let (mut rows, mut sums) = (Vec::<Row>::new(), [0.0; 2]);
        while let Some((line, row)) = sheet.next_row() {
            // A row of totals is known by its sum, in any language.
            let is_a_total = |row: &StringRecord| {
                let is_a_sum = |total: f64| sums.iter().any(|sum| (total - sum).abs() <= 0.5);
                [&origin, &destination].iter().any(|end| end.is_empty_in(row))
                    && [&origin, &destination].iter().all(|end| self.end_of(end, row).is_err())
                    && sheet.amount(cell(row, Some(count))).is_some_and(is_a_sum)
            };
            if row.as_ref().is_ok_and(is_a_total) {
                sums[1] = 0.0;
                continue;
            }
            let read = |row: StringRecord| {
                let time = |column, usual| match cell(&row, column) {
                    "" => Ok(usual),
                    text => ((sheet.time_of_day(text).map(Time::OfDay))
                        .or(sheet.date_and_time(text).map(Time::Dated))
                        .or(sheet.amount(text).map(Time::Seconds)))
                    .ok_or_else(|| {
                        format!("the time {} is neither seconds nor a time of day, such as 22:15", quote(text))
                    }),
                };
                let (first, people) = (time(start, Time::Seconds(0.0))?, cell(&row, Some(count)));
                if let Some(end) = [&origin, &destination].into_iter().find(|end| end.is_empty_in(&row)) {
                    return Err(format!("the {} is empty, and this is no total of the rows above", end.role));
                }
                Ok(Row {
                    line,
                    ends: [self.end_of(&origin, &row)?, self.end_of(&destination, &row)?],
                    count: sheet
                        .amount(people)
                        .ok_or_else(|| format!("the count {} is no number of people", quote(people)))?,
                    times: [first, time(end, first)?],
                })
            };
            let row = row.and_then(read).map_err(|cause| (line, cause))?;
            sums = sums.map(|sum| sum + row.count);
            rows.push(row);
        }
        Ok(rows)
    }

    /// When the run starts: at the scenario's `clock`, or else at the first time after the longest pause.
    fn clock(&self, rows: &[Row]) -> Result<Clock, StudyError> {
        let dated = rows.iter().filter_map(|row| if let Time::Dated(time) = row.times[0] { Some(time) } else { None });
        let first_dated = dated.reduce(f64::min);
        let midnight = first_dated.map_or(0.0, |time| time - time % DAY);
        if let Some(clock) = &self.file.clock {
            let not_a_time = || self.source.at(clock, "`clock` needs a time of day, such as \"22:15\"");
            return Ok(Clock { midnight, of_day: time_of_day(clock.get_ref()).ok_or_else(not_a_time)? });
        }
        let of_day = |row: &Row| if let Time::OfDay(time) = row.times[0] { Some(time) } else { None };
        let mut starts = Vec::from_iter(rows.iter().filter_map(of_day));
        starts.sort_by(f64::total_cmp);
        let after_the_day = starts.windows(2).find(|pair| pair[1] - pair[0] > DAY / 2.0).map(|pair| pair[1]);
        let of_day = first_dated.map(|time| time % DAY).or(after_the_day).or(starts.first().copied());
        Ok(Clock { midnight, of_day: of_day.unwrap_or(0.0) })
    }

    /// `first_leg` is where everyone goes before their destinations.
    pub fn demand(&mut self, index: usize, first_leg: Option<&Leg>, radii: [f64; 2]) -> Result<Demand, StudyError> {
        let (source, map, own) = (self.source, self.map, self.file.population[index].get_ref());
        let name = own.demand.as_ref().map_or("", |name| name.get_ref());
        let at = |line: u64, cause: String| {
            StudyError::new(format!("{}: line {line}: {cause}", source.path_of(name).display()))
        };
        let rows =
            self.rows(source.tables.get(name).map_or("", |text| text)).map_err(|(line, cause)| at(line, cause))?;
        let is_present = own.present.as_ref().is_some_and(|present| *present.get_ref());
        let clock = self.clock(&rows)?;
        let mut demand = Demand { origins: Vec::new(), trips: Vec::new(), departures: Vec::new(), is_present };

        let (mut at_once, mut shapes) = (BTreeMap::<&str, f64>::new(), BTreeMap::new());
        for row in &rows {
            let is_sudden = is_present || seconds(row.times[0], clock) == seconds(row.times[1], clock);
            *at_once.entry(&row.ends[0].0).or_default() += if is_sudden { row.count } else { 0.0 };
            if let Some((name, _)) = row.ends.iter().find(|(name, shape)| *shapes.entry(name).or_insert(shape) != shape)
            {
                return Err(at(row.line, format!("{} has other coordinates in an earlier row", quote(name))));
            }
        }
        let (mut origins, mut reaches, mut total) = (BTreeMap::<&str, u32>::new(), BTreeMap::new(), 0.0);
        let first_reach = first_leg.map(|leg| Reach::to(map, &leg.places, radii));
        for row in &rows {
            let [(origin_name, origin), (exit_name, destination)] = &row.ends;
            let settled = |places: &mut Self, name: &str, outcome: Result<(Shape, Option<String>), String>| {
                let (shape, note) = outcome.map_err(|cause| at(row.line, format!("{}: {cause}", quote(name))))?;
                places.notes.extend(note.map(|note| at(row.line, format!("{}: {note}", quote(name))).to_string()));
                Ok(shape)
            };
            let exit = match self.exit_named(exit_name) {
                Some(exit) => exit,
                None => {
                    let outcome = self.settle(destination.clone(), radii, std::slice::from_ref(origin));
                    let place = match settled(self, exit_name, outcome)? {
                        Shape::Point(point) => self.around(point, AROUND_A_POINT),
                        area => area,
                    };
                    self.add_exit(exit_name.clone(), place)?
                }
            };
            let exit_reach = &*reaches.entry(exit).or_insert_with(|| Reach::to(map, [&self.exits[exit].place], radii));
            let leads_to =
                |reach: &Reach, from: &Shape| from.samples(map, radii[0]).any(|at| reach.admits(map, &at, radii[0]));
            if !origins.contains_key(origin_name.as_str()) {
                let goals = first_leg.map_or(std::slice::from_ref(&self.exits[exit].place), |leg| &leg.places);
                let outcome = self.settle(origin.clone(), radii, goals);
                let mut place = settled(self, origin_name, outcome)?;
                let reach = first_reach.as_ref().unwrap_or(exit_reach);
                let anchor = reach.places().first().filter(|anchor| self.is_on_mainland(anchor, radii[1]));
                if anchor.is_some() && !leads_to(reach, &place) && self.has_all_its_ground() {
                    let outcome = self.move_near(&place, radii[1], anchor, "is closed in");
                    place = settled(self, origin_name, outcome)?;
                }
                let region = match place {
                    // There is a square metre for each, if half of the ground round it is free.
                    Shape::Point(point) => {
                        self.around(point, (at_once[origin_name.as_str()] / 1.5).sqrt().max(AROUND_A_POINT))
                    }
                    area => area,
                };
                let Shape::Area(region) = region else {
                    return Err(at(row.line, format!("the origin {} is not on walkable ground", quote(origin_name))));
                };
                origins.insert(origin_name, demand.origins.len() as u32);
                demand.origins.push(Origin { name: origin_name.clone(), region });
            }
            let origin = origins[origin_name.as_str()];
            let area = Shape::Area(demand.origins[origin as usize].region.clone());
            let has_way = match first_reach.as_ref() {
                Some(first_reach) => leads_to(first_reach, &area),
                None => leads_to(exit_reach, &area),
            };
            if !has_way && self.has_all_its_ground() {
                let [from, to] = [origin_name, exit_name].map(|name| quote(name));
                return Err(at(
                    row.line,
                    format!("no way leads from {from} to {to} for a body of radius {}", radii[0]),
                ));
            }

            let [start, end] = row.times.map(|time| seconds(time, clock));
            if start < 0.0 {
                return Err(at(row.line, "the trip starts before the scenario's `clock`".into()));
            }
            if !(start <= end && end <= LONGEST) {
                return Err(at(
                    row.line,
                    format!("a trip needs an end that is not before its start, and within {LONGEST} s"),
                ));
            }
            if total + row.count > MOST_PEOPLE {
                return Err(at(row.line, format!("the table has more than the limit of {MOST_PEOPLE} people")));
            }
            // Fractions of a person are carried to the next row, so that the sum is right.
            let count = (total + row.count).round() - f64::round(total);
            total += row.count;
            let times = (0..count as u32).map(|turn| start + (end - start) * (f64::from(turn) + 0.5) / count);
            demand.departures.extend(times.map(|time| (time, demand.trips.len() as u32)));
            demand.trips.push(Trip { origin, exit: exit as u32 });
        }
        demand.departures.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(demand)
    }
}

/// A time of day long before the clock's is on the next day.
fn seconds(time: Time, Clock { midnight, of_day }: Clock) -> f64 {
    match time {
        Time::Seconds(seconds) => seconds,
        Time::OfDay(time) if time < of_day - DAY / 2.0 => time + DAY - of_day,
        Time::OfDay(time) => time - of_day,
        Time::Dated(time) => time - midnight - of_day,
    }
}
