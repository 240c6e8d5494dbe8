//! A study's tables, as CSV.

use std::io::{self, Write};
use std::path::Path;

use cmm_map::CorridorMap;
use cmm_map::internal::AtomicFile;
use cmm_study::{DensitySquare, Fruin, PersonRecord};

use crate::coordinates::Coordinates;
use crate::escaping::{csv_field, csv_line};

pub fn to_digits(number: f64, digits: u32) -> f64 {
    let unit = 10_u64.pow(digits) as f64;
    (number * unit).round() / unit + 0.0
}

/// To so many digits at the most. It is empty if there is none.
pub fn rounded(number: Option<f64>, digits: u32) -> String {
    number.filter(|number| number.is_finite()).map_or(String::new(), |number| to_digits(number, digits).to_string())
}

/// A row for each person, written as it leaves.
pub struct People(AtomicFile);

impl People {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = AtomicFile::create(path)?;
        writeln!(file, "id,population,start,end,exit,time,distance,queuing,appeared,origin")?;
        Ok(Self(file))
    }

    pub fn add<'a>(&mut self, people: impl Iterator<Item = PersonRecord<'a>>) -> io::Result<()> {
        for person in people {
            let [population, exit, origin] =
                [Some(person.population), person.exit, person.origin].map(|name| csv_field(name.unwrap_or("")));
            let [start, end, time, appeared] =
                [person.start, person.end, person.time(), Some(person.appeared)].map(|time| rounded(time, 4));
            let [distance, queuing] = [person.distance, person.queuing].map(|amount| rounded(Some(amount), 2));
            writeln!(
                self.0,
                "{},{population},{start},{end},{exit},{time},{distance},{queuing},{appeared},{origin}",
                person.id
            )?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.commit()
    }
}

pub fn series(columns: &[(String, Vec<f64>)]) -> String {
    let row = |index: usize| csv_line(columns.iter().map(|column| rounded(Some(column.1[index]), 4)));
    csv_line(columns.iter().map(|column| &column.0)) + &String::from_iter((0..columns[0].1.len()).map(row))
}

pub fn squares(map: &CorridorMap, coordinates: Coordinates, squares: &[DensitySquare], fruin: Fruin) -> String {
    let digits = if coordinates.projection.is_some() { 8 } else { 4 };
    let mut text = csv_line(["x", "y", "side", "density", "speed", "level", "floor"]);
    for square in squares {
        let [min, max] = square.corners;
        let [x, y] = coordinates.write_in_plan(min.midpoint(max)).map(|part| rounded(Some(part), digits));
        let [side, density, speed] = [max.x - min.x, square.density, square.speed].map(|value| rounded(Some(value), 5));
        let floor = map.layers().get(square.layer).map_or(String::new(), |layer| layer.name.clone());
        text += &csv_line([x, y, side, density, speed, fruin.level(square.density).to_string(), floor]);
    }
    text
}
