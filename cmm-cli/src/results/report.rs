//! A run as one HTML page, which needs no other file and has no script.

use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use cmm_study::{Cohort, DensitySquare, Fruin, Report, Simulation, Spread, StreetFlows};
use rayon::prelude::*;

use super::periods::Period;
use super::tables::rounded;
use crate::escaping::markup;
use crate::picture::{Picture, Quantity, Storey};
use crate::plot;

pub struct Study<'a> {
    pub simulation: &'a Simulation,
    pub report: &'a Report,
    pub name: &'a Path,
    pub periods: Vec<Period>,
    pub flows: Option<StreetFlows>,
    pub fruin: Fruin,
    pub floor: Option<&'a str>,
}

#[derive(Default)]
struct Page(String);

impl Page {
    /// `tag` may have attributes after its name.
    fn add(&mut self, tag: &str, text: &str) {
        let name = tag.split(' ').next().unwrap_or(tag);
        self.0 += &format!("<{tag}>{}</{name}>\n", markup(text));
    }

    /// One with no rows is left out, with its title.
    fn add_table(&mut self, title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let cells = |tag: &str, cells: &[String]| {
            String::from_iter(cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", markup(cell))))
        };
        let rows = String::from_iter(rows.into_iter().map(|row| format!("<tr>{}</tr>\n", cells("td", &row))));
        if rows.is_empty() {
            return;
        }
        if !title.is_empty() {
            self.add("h3", title);
        }
        let header = cells("th", &Vec::from_iter(header.iter().map(|&name| name.to_owned())));
        self.0 += &format!("<div class=\"wide\"><table>\n<tr>{header}</tr>\n{rows}</table></div>\n");
    }

    fn add_picture(&mut self, description: &str, picture: &Picture) -> Result<()> {
        let data = BASE64_STANDARD.encode(picture.to_png()?);
        self.0 += &format!("<img alt=\"{}\" src=\"data:image/png;base64,{data}\">\n", markup(description));
        Ok(())
    }

    /// Makes a part of the page for each item, in parallel.
    fn add_parts<T: Sync>(&mut self, items: &[T], make: impl Fn(&mut Page, &T) -> Result<()> + Sync) -> Result<()> {
        let part = |item| {
            let mut part = Page::default();
            make(&mut part, item).map(|()| part.0)
        };
        self.0 += &items.par_iter().map(part).collect::<Result<String>>()?;
        Ok(())
    }
}

fn fixed(number: Option<f64>, digits: usize) -> String {
    number.map_or("–".into(), |number| format!("{number:.digits$}"))
}

fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    if whole < 120 {
        format!("{seconds:.1} s")
    } else {
        format!("{seconds:.1} s ({} min {} s)", whole / 60, whole % 60)
    }
}

fn cohort_row(cohort: &Cohort) -> Vec<String> {
    let part = |spread: Option<Spread>, part: fn(Spread) -> f64| fixed(spread.map(part), 1);
    vec![
        cohort.name.clone(),
        cohort.people.to_string(),
        cohort.finished.to_string(),
        part(cohort.end, |end| end.p50),
        part(cohort.end, |end| end.p95),
        part(cohort.end, |end| end.max),
        part(cohort.time, |time| time.p5),
        part(cohort.time, |time| time.p50),
        part(cohort.time, |time| time.p95),
        part(cohort.distance, |distance| distance.mean),
        part(cohort.queuing, |queuing| queuing.mean),
        part(cohort.queuing, |queuing| queuing.p95),
    ]
}

impl Study<'_> {
    pub fn to_html(&self) -> Result<String> {
        let (scenario, mut page) = (self.simulation.scenario(), Page::default());
        let title = scenario.title().map_or_else(|| self.file_name(), str::to_owned);
        page.0 += "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n";
        page.0 += "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";
        page.add("title", &title);
        page.0 += concat!("<style>\n", include_str!("report.css"), "</style>\n");
        page.add("h1", &title);
        self.add_summary(&mut page);
        self.add_set_up(&mut page)?;
        self.add_figures(&mut page);
        page.add("h2", "Over time");
        page.0 += &plot::of_run(self.report, self.simulation.samples());
        self.add_maps(&mut page)?;
        page.add("h2", "The scenario");
        page.add("pre", scenario.text());
        Ok(page.0 + "</html>\n")
    }

    fn file_name(&self) -> String {
        self.name.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The floors that get a picture each, with their captions.
    fn storeys(&self) -> Result<Vec<(String, Storey)>> {
        const MOST: usize = 12;
        let map = self.simulation.scenario().map();
        let is_level = |(layer, _): &(&cmm_map::Layer, f64)| layer.heights()[1] - layer.heights()[0] < 0.5;
        let floors = Vec::from_iter(Storey::main_layers(map).into_iter().filter(is_level));
        if self.floor.is_some() || !(2..=MOST).contains(&floors.len()) {
            return Ok(vec![(String::new(), Storey::of(map, self.floor)?)]);
        }
        let storey = |height: f64| Storey::of(map, Some(&format!("{height:.2}")));
        floors.into_iter().map(|(_, height)| Ok((format!("The floor at {height:.1} m"), storey(height)?))).collect()
    }

    fn add_summary(&self, page: &mut Page) {
        let (report, time) = (self.report, duration(self.simulation.time()));
        let left: u64 = report.exits.iter().map(|exit| exit.finished).sum();
        page.add(
            "p",
            &match report.evacuation_time {
                Some(last) => format!("{left} of {} people left, the last after {}.", report.agents, duration(last)),
                None => format!(
                    "The run lasted {time}. Of {} people, {left} left and {} remain.",
                    report.agents, report.remaining
                ),
            },
        );
        let warnings = [
            (!self.simulation.is_over(), "The run was stopped before its end.".to_owned()),
            (
                report.evacuation_time.is_none() && !report.exits.is_empty(),
                "Not everyone has left, so the times below leave out the slowest.".into(),
            ),
            (report.stuck > 0, format!("{} people were stuck at the end.", report.stuck)),
            (report.no_route > 0, format!("People found no route {} times.", report.no_route)),
        ];
        let warnings = warnings.into_iter().filter(|warning| warning.0).map(|warning| warning.1);
        // A note starts with the path of its file, which says nothing to a reader elsewhere.
        let folder = self.name.parent().map(|folder| folder.join("").display().to_string()).unwrap_or_default();
        let notes =
            self.simulation.scenario().notes().iter().map(|note| note.strip_prefix(&folder).unwrap_or(note).to_owned());
        warnings.chain(notes.take(50)).for_each(|warning| page.add("p class=\"warning\"", &warning));
    }

    fn add_set_up(&self, page: &mut Page) -> Result<()> {
        let (scenario, options) = (self.simulation.scenario(), self.simulation.crowd().options());
        page.add("h2", "Set-up");
        let header = ["scenario", "walkable area, m²", "model", "step, s", "seed", "program", "state hash"];
        let row = vec![
            self.file_name(),
            fixed(Some(scenario.map().summary().walkable_area), 0),
            serde_json::to_value(options.model)?.as_str().unwrap_or_default().to_owned(),
            scenario.dt().to_string(),
            options.seed.to_string(),
            concat!("cmm ", env!("CARGO_PKG_VERSION")).to_owned(),
            self.report.state_hash.clone(),
        ];
        page.add_table("", &header, [row]);
        scenario.level_notes().iter().for_each(|note| page.add("p class=\"method\"", &format!("The level: {note}")));
        for (caption, storey) in self.storeys()? {
            (!caption.is_empty()).then(|| page.add("h4", &caption));
            page.add_picture("The set-up", &Picture::of_scenario(scenario, storey)?)?;
        }
        Ok(())
    }

    fn add_figures(&self, page: &mut Page) {
        let report = self.report;
        page.add("h2", "Figures");
        let header = [
            "",
            "people",
            "finished",
            "half by, s",
            "95% by, s",
            "all by, s",
            "trip 5%, s",
            "trip median, s",
            "trip 95%, s",
            "mean walk, m",
            "mean queuing, s",
            "queuing 95%, s",
        ];
        page.add_table("By population", &header, report.populations.iter().map(cohort_row));
        page.add_table("By exit", &header, report.exits.iter().map(cohort_row));
        let method = "A trip runs from setting off, after any delay, to the exit or the goal. Queuing is the time in a queue, \
            service included, or below 0.3 m/s on the way. This is one run: other seeds give other figures.";
        page.add("p class=\"method\"", method);
        let queues =
            report.queues.iter().map(|own| vec![own.name.clone(), own.served.to_string(), own.longest.to_string()]);
        page.add_table("Gates, counters and lifts", &["", "served", "longest queue"], queues);
        let lines = report.lines.iter().map(|line| {
            let counts = [line.count, line.forward, line.backward].map(|count| count.to_string());
            let numbers =
                [fixed(line.first, 1), fixed(line.last, 1), fixed(line.flow, 2), fixed(line.specific_flow, 2)];
            [line.name.clone()].into_iter().chain(counts).chain(numbers).collect()
        });
        page.add_table(
            "Lines",
            &["", "count", "forward", "backward", "first, s", "last, s", "flow, 1/s", "flow, 1/(m·s)"],
            lines,
        );
        let zones = report.zones.iter().map(|zone| {
            let level = zone.density.map_or("–".into(), |density| self.fruin.level(density).to_string());
            vec![
                zone.name.clone(),
                fixed(zone.density, 2),
                fixed(Some(zone.peak_density), 2),
                fixed(zone.speed, 2),
                level,
            ]
        });
        page.add_table(
            "Zones",
            &["", "mean density, 1/m²", "peak density, 1/m²", "mean speed, m/s", "level of service"],
            zones,
        );
    }

    /// The area at each level of service, and the highest density.
    fn areas_by_level(&self, period: &Period, squares: &[DensitySquare]) -> Vec<String> {
        let side = period.densities.side();
        let count = |level| squares.iter().filter(|square| self.fruin.level(square.density) == level).count();
        let areas = ('A'..='F').map(|level| rounded(Some(count(level) as f64 * side * side), 1));
        let highest = fixed(squares.iter().map(|square| square.density).reduce(f64::max), 2);
        [format!("{}, {}", period.name, period.in_words())].into_iter().chain(areas).chain([highest]).collect()
    }

    fn add_maps(&self, page: &mut Page) -> Result<()> {
        let (map, storeys) = (self.simulation.crowd().map(), self.storeys()?);
        let periods =
            Vec::from_iter(self.periods.iter().map(|period| (period, Vec::from_iter(period.densities.squares()))));
        page.add("h2", "Density, speed and level of service");
        let header =
            ["squares that were used", "A, m²", "B, m²", "C, m²", "D, m²", "E, m²", "F, m²", "highest density, 1/m²"];
        page.add_table("", &header, periods.iter().map(|(period, squares)| self.areas_by_level(period, squares)));
        let side = self.periods.first().map_or(1.0, |period| period.densities.side());
        page.add("p class=\"method\"", &format!("Means over squares of {side} m, from one look a second."));
        let quantities = [Quantity::Density, Quantity::Speed, Quantity::Service(self.fruin)];
        let seen = Vec::from_iter(periods.iter().filter(|entry| !entry.0.is_empty()));
        page.add_parts(&seen, |page, (period, squares)| {
            page.add("h3", &format!("{}, {}", period.name, period.in_words()));
            page.add_parts(&storeys, |page, (caption, storey)| {
                (!caption.is_empty()).then(|| page.add("h4", caption));
                page.add_parts(&quantities, |page, &quantity| {
                    let picture = Picture::of_squares(map, storey.clone(), squares, quantity, &period.in_words())?;
                    page.add_picture(&quantity.title(), &picture)
                })
            })
        })?;
        if let Some(flows) = &self.flows {
            page.add("h2", "Flows by street");
            let picture = Picture::of_flows(map, Storey::of(map, self.floor)?, &Vec::from_iter(flows.streets()))?;
            page.add_picture("Flows by street", &picture)?;
        }
        Ok(())
    }
}
