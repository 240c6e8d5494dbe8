//! The results of a scenario's run: tables, maps, files for a GIS, and a report.

mod gis;
mod periods;
mod report;
mod simplification;
mod tables;
mod tracks;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cmm_study::{Fruin, Report, Simulation, StreetFlows};

use crate::arguments::numbers;
use crate::coordinates::Coordinates;
use crate::destinations::Failures;
use crate::output::{extension, named, note, write_file};
use crate::picture::{Encoding, Picture, Quantity, Storey};
use periods::{BusiestMinute, Period};
use tables::People;
use tracks::Tracks;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ground {
    Walkway,
    Stairs,
    Queue,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Results of a scenario")]
pub struct Results {
    /// Write the set-up, the figures and the pictures as one page
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Write a row for each person: its population, start, end, exit, time, distance and time spent queuing
    #[arg(long, value_name = "OUT.csv")]
    people: Option<PathBuf>,
    /// Write the counts at lines and exits, the queues and the zones over time
    #[arg(long, value_name = "OUT.csv")]
    series: Option<PathBuf>,
    /// Write each person's track
    #[arg(long, value_name = "OUT.geojson")]
    tracks: Option<PathBuf>,
    /// Write or draw how many passed along each street
    #[arg(long, value_name = "OUT.geojson|svg|png")]
    flows: Option<PathBuf>,
    /// Draw the mean density, or write it with the speed and the level of service of each square
    #[arg(long, value_name = "OUT.svg|png|csv|geojson")]
    density_map: Option<PathBuf>,
    /// The same for the mean speed
    #[arg(long, value_name = "OUT.svg|png|csv|geojson")]
    speed_map: Option<PathBuf>,
    /// The same for Fruin's level of service
    #[arg(long, value_name = "OUT.svg|png|csv|geojson")]
    service_map: Option<PathBuf>,
    /// The seconds that those three maps are of [default: the whole run]
    #[arg(long, value_name = "FROM,UNTIL", value_parser = period)]
    period: Option<[f64; 2]>,
    /// The side of their squares [default: 1, and more on a map over 400 m wide]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    square: Option<f64>,
    /// Which of Fruin's tables gives the levels [default: walkway]
    #[arg(long, value_name = "GROUND")]
    fruin: Option<Ground>,
}

fn period(text: &str) -> Result<[f64; 2], &'static str> {
    let times = numbers(text).ok().filter(|&[from, until]: &[f64; 2]| 0.0 <= from && from <= until);
    times.ok_or("not two times with a comma between them, the earlier first")
}

/// What gathers the results while the run goes on.
pub struct Collector<'a> {
    results: &'a Results,
    coordinates: Coordinates,
    floor: Option<&'a str>,
    people: Option<(&'a Path, People)>,
    tracks: Option<(&'a Path, Tracks)>,
    flows: Option<StreetFlows>,
    /// For the three maps.
    period: Option<Period>,
    /// For the report.
    periods: Vec<Period>,
    busiest: Option<BusiestMinute>,
    failures: Failures,
}

impl Results {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let others = [&self.report, &self.people, &self.series, &self.tracks, &self.flows].into_iter().flatten();
        others.chain(self.maps().map(|map| map.0))
    }

    pub fn are_wanted(&self) -> bool {
        self.paths().next().is_some() || self.period.is_some() || self.square.is_some() || self.fruin.is_some()
    }

    fn fruin(&self) -> Fruin {
        match self.fruin {
            None | Some(Ground::Walkway) => Fruin::Walkway,
            Some(Ground::Stairs) => Fruin::Stairs,
            Some(Ground::Queue) => Fruin::Queue,
        }
    }

    fn maps(&self) -> impl Iterator<Item = (&PathBuf, Quantity)> {
        let service = Quantity::Service(self.fruin());
        let maps =
            [(&self.density_map, Quantity::Density), (&self.speed_map, Quantity::Speed), (&self.service_map, service)];
        maps.into_iter().filter_map(|(path, quantity)| Some((path.as_ref()?, quantity)))
    }

    pub fn check(&self) -> Result<()> {
        let kinds: [(&Option<PathBuf>, &[&str]); 5] = [
            (&self.report, &["html", "htm"]),
            (&self.people, &["csv", ""]),
            (&self.series, &["csv", ""]),
            (&self.tracks, &["geojson", "json"]),
            (&self.flows, &["geojson", "json", "svg", "png"]),
        ];
        let maps = self.maps().map(|map| (map.0, &["svg", "png", "csv", "geojson", "json"][..]));
        for (path, known) in kinds.into_iter().filter_map(|(path, known)| Some((path.as_ref()?, known))).chain(maps) {
            let listed =
                Vec::from_iter(known.iter().copied().filter(|own| !["", "htm", "json"].contains(own))).join(" or .");
            ensure!(known.contains(&extension(path).as_str()), "{}: this output is a .{listed} file", path.display());
        }
        Ok(())
    }

    pub fn open<'a>(
        &'a self,
        simulation: &Simulation,
        coordinates: Coordinates,
        floor: Option<&'a str>,
    ) -> Result<Collector<'a>> {
        let (scenario, map) = (simulation.scenario(), simulation.scenario().map());
        let (whole, has_report) = (0.0..f64::INFINITY, self.report.is_some());
        let asked = self.period.map(|[from, until]| from..until);
        let new_period = |name: &str, times| Period::new(name, times, map, self.square);
        let mut periods = vec![("The whole run".to_owned(), whole.clone())];
        periods.extend(
            scenario.periods().iter().cloned().chain(asked.clone().map(|times| ("The period".to_owned(), times))),
        );
        periods.retain(|_| has_report);
        let people = self.people.as_deref().map(|path| named(path, People::create(path)).map(|own| (path, own)));
        let tracks =
            self.tracks.as_deref().map(|path| named(path, Tracks::create(path, simulation)).map(|own| (path, own)));
        Ok(Collector {
            results: self,
            people: people.transpose()?,
            tracks: tracks.transpose()?,
            flows: (self.flows.is_some() || has_report && map.projection().is_some()).then(|| StreetFlows::new(map)),
            period: self.maps().next().map(|_| new_period("", asked.unwrap_or(whole))).transpose()?,
            periods: periods.into_iter().map(|(name, times)| new_period(&name, times)).collect::<Result<_>>()?,
            busiest: has_report.then(|| BusiestMinute::new(map, self.square)).transpose()?,
            failures: Failures::default(),
            coordinates: Coordinates::of(map, coordinates.projection.or(scenario.projection())),
            floor,
        })
    }
}

impl Collector<'_> {
    /// A file that fails is given up, and the run goes on for the others.
    pub fn frame(&mut self, simulation: &Simulation) {
        let (crowd, time) = (simulation.crowd(), simulation.time());
        let is_due = simulation.steps().is_multiple_of((1.0 / simulation.scenario().dt()).round().max(1.0) as u64);
        self.failures.attempt(&mut self.people, |people| people.add(simulation.departures()));
        self.failures.attempt(&mut self.tracks, |tracks| tracks.add_departures(simulation));
        if !is_due {
            return;
        }
        rayon::in_place_scope(|scope| {
            for period in self.period.iter_mut().chain(&mut self.periods) {
                scope.spawn(move |_| period.add(crowd, time));
            }
            self.busiest.iter_mut().for_each(|busiest| scope.spawn(move |_| busiest.add(crowd, time)));
            self.flows.iter_mut().for_each(|flows| scope.spawn(move |_| flows.add(crowd, time)));
            self.failures.attempt(&mut self.tracks, |tracks| tracks.sample(simulation));
        });
    }

    pub fn finish(mut self, simulation: &Simulation, report: &Report, name: &Path) -> Failures {
        let (results, mut failures) = (self.results, std::mem::take(&mut self.failures));
        if let Some((path, mut people)) = self.people.take() {
            failures.record(named(path, people.add(simulation.people()).and_then(|()| people.finish())));
        }
        if let Some((path, tracks)) = self.tracks.take() {
            failures.record(named(path, tracks.finish(simulation)));
        }
        if let Some(path) = &results.series {
            failures.record(write_file(path, tables::series(&report.series(simulation.samples())).as_bytes()));
        }
        if let Some((path, flows)) = results.flows.as_ref().zip(self.flows.as_ref()) {
            failures.record(self.write_flows(simulation, flows, path));
        }
        for ((path, quantity), period) in results.maps().zip(self.period.iter().cycle()) {
            failures.record(self.write_map(simulation, period, quantity, path));
        }
        if let Some(path) = &results.report {
            let mut periods = self.periods;
            periods.splice(1..1, self.busiest.and_then(BusiestMinute::finish));
            let study = report::Study {
                simulation,
                report,
                name,
                periods,
                flows: self.flows,
                fruin: results.fruin(),
                floor: self.floor,
            };
            failures.record(study.to_html().and_then(|page| write_file(path, page.as_bytes())));
        }
        failures
    }

    fn write_flows(&self, simulation: &Simulation, flows: &StreetFlows, path: &Path) -> Result<()> {
        let map = simulation.scenario().map();
        let Ok(encoding) = Encoding::of(path) else { return named(path, gis::write_flows(path, map, flows.streets())) };
        Picture::of_flows(map, Storey::of(map, self.floor)?, &Vec::from_iter(flows.streets()))?.save(path, encoding)
    }

    fn write_map(&self, simulation: &Simulation, period: &Period, quantity: Quantity, path: &Path) -> Result<()> {
        let (map, fruin) = (simulation.crowd().map(), self.results.fruin());
        let storey = Storey::of(map, self.floor)?;
        let squares = Vec::from_iter(period.densities.squares().filter(|square| storey.shows_layer(square.layer)));
        if period.is_empty() {
            note(format_args!("{}: it is empty, as the run ended at {:.1} s", path.display(), simulation.time()));
        }
        match Encoding::of(path) {
            Ok(encoding) => {
                Picture::of_squares(map, storey, &squares, quantity, &period.in_words())?.save(path, encoding)
            }
            Err(_) if extension(path) == "csv" => {
                write_file(path, tables::squares(map, self.coordinates, &squares, fruin).as_bytes())
            }
            Err(_) => named(path, gis::write_squares(path, map, &squares, fruin)),
        }
    }
}
