//! A study's results as GeoJSON: in longitude and latitude on a geographic map, and otherwise in the level's metres.

use std::io::{self, Write};
use std::path::Path;

use cmm_map::internal::AtomicFile;
use cmm_map::{CorridorMap, Position, Projection};
use cmm_study::{DensitySquare, Fruin, Street};
use serde::Serialize;
use serde_json::json;

use super::tables::to_digits;

#[derive(Serialize)]
#[serde(untagged)]
enum Coordinates {
    Flat([f64; 2]),
    Raised([f64; 3]),
}

pub struct Features {
    file: AtomicFile,
    projection: Option<Projection>,
    is_empty: bool,
}

impl Features {
    pub fn create(path: &Path, map: &CorridorMap) -> io::Result<Self> {
        // Without a name, a GIS would take metres for degrees.
        const LOCAL: &str = r#"LOCAL_CS["the level's own plane",UNIT["metre",1]]"#;
        let (mut file, projection) = (AtomicFile::create(path)?, map.projection().copied());
        let name = if projection.is_some() { "urn:ogc:def:crs:OGC:1.3:CRS84" } else { LOCAL };
        write!(
            file,
            r#"{{"type":"FeatureCollection","crs":{},"features":["#,
            json!({"type": "name", "properties": {"name": name}})
        )?;
        Ok(Self { file, projection, is_empty: true })
    }

    /// To a centimetre.
    fn line(&self, points: impl IntoIterator<Item = Position>) -> Vec<Coordinates> {
        let numbers = |at: Position| {
            let [x, y] = match self.projection {
                Some(projection) => projection.to_lonlat(*at).to_array().map(|degrees| to_digits(degrees, 7)),
                None => at.to_array().map(|metres| to_digits(metres, 2)),
            };
            at.height().map_or(Coordinates::Flat([x, y]), |height| Coordinates::Raised([x, y, to_digits(height, 2)]))
        };
        points.into_iter().map(numbers).collect()
    }

    /// It makes no tree of JSON values, which would take most of the time.
    fn add(&mut self, kind: &str, coordinates: impl Serialize, properties: impl Serialize) -> io::Result<()> {
        let separator = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        write!(self.file, "{separator}\n{{\"type\":\"Feature\",\"properties\":")?;
        serde_json::to_writer(&mut self.file, &properties)?;
        write!(self.file, r#","geometry":{{"type":"{kind}","coordinates":"#)?;
        serde_json::to_writer(&mut self.file, &coordinates)?;
        self.file.write_all(b"}}")
    }

    pub fn add_line(
        &mut self,
        points: impl IntoIterator<Item = Position>,
        properties: impl Serialize,
    ) -> io::Result<()> {
        self.add("LineString", self.line(points), properties)
    }

    pub fn finish(mut self) -> io::Result<()> {
        writeln!(self.file, "\n]}}")?;
        self.file.commit()
    }
}

pub fn write_flows<'a>(path: &Path, map: &CorridorMap, streets: impl Iterator<Item = &'a Street>) -> io::Result<()> {
    let mut features = Features::create(path, map)?;
    for street in streets {
        let [forward, backward] = street.counts;
        let properties = json!({
            "count": forward + backward, "forward": forward, "backward": backward,
            "busiest_minute": street.busiest_minute, "width": to_digits(street.width, 2),
        });
        let position = |(index, &point)| Position::new(point, street.heights.get(index).copied());
        features.add_line(street.line.iter().enumerate().map(position), properties)?;
    }
    features.finish()
}

pub fn write_squares(path: &Path, map: &CorridorMap, squares: &[DensitySquare], fruin: Fruin) -> io::Result<()> {
    let mut features = Features::create(path, map)?;
    for square in squares {
        let ([min, max], floor) = (square.corners, map.layers().get(square.layer).map(|layer| &layer.name));
        let ring = features.line([min, min.with_x(max.x), max, min.with_y(max.y), min].map(Position::from));
        let [density, speed] = [square.density, square.speed].map(|value| to_digits(value, 5));
        let properties =
            json!({"density": density, "speed": speed, "level": fruin.level(square.density), "floor": floor});
        features.add("Polygon", [ring], properties)?;
    }
    features.finish()
}
