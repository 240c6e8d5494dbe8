//! `cmm sweep`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cmm_study::{Scenario, SweepRow, sweep};
use serde_json::json;

use crate::arguments::{Threads, assignment};
use crate::destinations::{Destinations, Failures};
use crate::escaping::csv_line;
use crate::interrupt;
use crate::output::{extension, note, print, print_json, progress, write_file};
use crate::plot::{self, Chart, Series};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    #[arg(value_name = "SCENARIO.toml")]
    scenario: PathBuf,
    /// A value of the scenario and what to set it to, such as population.0.count=50,100; may be repeated
    #[arg(long, value_name = "KEY=A,B,…", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The runs for each combination
    #[arg(long, value_name = "N", default_value_t = 10)]
    seeds: u32,
    /// Write the table
    #[arg(short, long, value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// Write each run's own figures, with its seed
    #[arg(long, value_name = "OUT.csv")]
    runs: Option<PathBuf>,
    /// Plot each figure against the first parameter
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Splits at the commas that are in no brackets or quotes.
fn values_of(text: &str) -> Vec<String> {
    let (mut depth, mut is_quoted) = (0, false);
    let separates = |letter: char| {
        is_quoted ^= letter == '"';
        depth += i32::from(!is_quoted && "[{(".contains(letter)) - i32::from(!is_quoted && "]})".contains(letter));
        letter == ',' && depth == 0 && !is_quoted
    };
    text.split(separates).map(|value| value.trim().to_owned()).collect()
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.threads.install()?;
        let outputs = Destinations::check(self.output.iter().chain(&self.runs).chain(&self.plot))?;
        outputs.protect([&self.scenario])?;
        ensure!(
            self.plot.as_ref().is_none_or(|path| extension(path) == "svg" && !self.set.is_empty()),
            "a plot is a .svg file, and needs a --set"
        );
        let parameters: Vec<_> = self.set.iter().map(|(key, values)| (key.clone(), values_of(values))).collect();
        let keys: Vec<&str> = self.set.iter().map(|entry| entry.0.as_str()).collect();
        let scenario = Scenario::load(&self.scenario)?;
        outputs.protect(scenario.files())?;
        for level in parameters.iter().filter(|(key, _)| key.trim() == "level").flat_map(|(_, values)| values) {
            outputs.protect(scenario.with("level", level)?.files())?;
        }
        scenario.notes().iter().for_each(note);
        interrupt::defer();
        let bar = progress(
            "sweeping",
            parameters.iter().fold(self.seeds.into(), |runs: u64, entry| runs.saturating_mul(entry.1.len() as u64)),
        );
        let rows = sweep(&scenario, &parameters, self.seeds, || {
            bar.inc(1);
            !interrupt::has_come()
        })?;
        drop(bar);

        let mut failures = Failures::default();
        if let Some(path) = &self.output {
            if !matches!(extension(path).as_str(), "csv" | "") {
                note(format_args!("{}: written as CSV, which is the one format of a sweep", path.display()));
            }
            failures.record(write_file(path, to_csv(&keys, &rows).as_bytes()));
        }
        if let Some(path) = &self.runs {
            failures.record(write_file(path, runs_to_csv(&keys, &rows).as_bytes()));
        }
        if let Some(path) = &self.plot {
            failures.record(write_file(path, plot::to_svg(&charts(keys[0], &rows)).as_bytes()));
        }
        let printed = self.print(&keys, &rows);
        failures.check().and(interrupt::check()).and(printed)
    }

    fn print(&self, keys: &[&str], rows: &[SweepRow]) -> Result<()> {
        if self.json {
            return print_json(&json!({"parameters": keys, "seeds": self.seeds, "rows": rows}));
        }
        for row in rows {
            print(Vec::from_iter(keys.iter().zip(&row.values).map(|(key, value)| format!("{key}={value}"))).join(" "))?;
            for figure in &row.figures {
                let margin = figure.margin.map(|margin| format!(" ± {margin:.3}")).unwrap_or_default();
                print(format_args!(
                    "  {:<24} {:.3}{margin} ({} runs)",
                    figure.name.escape_debug().to_string(),
                    figure.mean,
                    figure.runs
                ))?;
            }
        }
        Ok(())
    }
}

fn to_csv(keys: &[&str], rows: &[SweepRow]) -> String {
    let mut text = csv_line([keys, &["figure", "runs", "mean", "margin"]].concat());
    for (row, figure) in rows.iter().flat_map(|row| row.figures.iter().map(move |figure| (row, figure))) {
        let numbers = [
            figure.runs.to_string(),
            figure.mean.to_string(),
            figure.margin.map(|margin| margin.to_string()).unwrap_or_default(),
        ];
        text += &csv_line(row.values.iter().chain([&figure.name]).chain(&numbers));
    }
    text
}

fn runs_to_csv(keys: &[&str], rows: &[SweepRow]) -> String {
    let mut text = csv_line([keys, &["seed", "figure", "value"]].concat());
    for (row, run) in rows.iter().flat_map(|row| row.runs.iter().map(move |run| (row, run))) {
        for (name, value) in &run.figures {
            text += &csv_line(row.values.iter().chain([&run.seed.to_string(), name, &value.to_string()]));
        }
    }
    text
}

/// One for each figure, with a line for each combination of the other parameters. A first parameter
/// that is no number counts from 0.
fn charts(key: &str, rows: &[SweepRow]) -> Vec<Chart> {
    let mut charts: Vec<Chart> = Vec::new();
    for (row, figure) in rows.iter().flat_map(|row| row.figures.iter().map(move |figure| (row, figure))) {
        if charts.iter().all(|chart| chart.title != figure.name) {
            charts.push(Chart { title: figure.name.clone(), x_label: key.into(), series: Vec::new() });
        }
        for chart in charts.iter_mut().filter(|chart| chart.title == figure.name) {
            let name = row.values[1..].join(", ");
            let index = chart.series.iter().position(|series| series.name == name).unwrap_or_else(|| {
                chart.series.push(Series { name, points: Vec::new() });
                chart.series.len() - 1
            });
            let points = &mut chart.series[index].points;
            points.push([
                row.values[0].parse().unwrap_or(points.len() as f64),
                figure.mean,
                figure.margin.unwrap_or(0.0),
            ]);
        }
    }
    charts
}
