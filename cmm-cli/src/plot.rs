//! Line charts, as SVG.

use cmm_study::{Report, Sample};

use crate::escaping::markup;

const COLOURS: [&str; 10] =
    ["#146ed2", "#d63031", "#14a06e", "#e69500", "#9646be", "#555", "#00a0b4", "#dc4696", "#828c14", "#8b5a2b"];
const WIDTH: f64 = 720.0;
/// Of one chart, and of its frame: left, top, right and bottom.
const HEIGHT: f64 = 240.0;
const FRAME: [f64; 4] = [56.0, 30.0, 560.0, 200.0];

pub struct Series {
    pub name: String,
    /// x, y, and the half height of an error bar.
    pub points: Vec<[f64; 3]>,
}

pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub series: Vec<Series>,
}

/// Round values that span some others, and 0.
fn ticks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let [least, most] = values
        .filter(|value| value.is_finite())
        .fold([0.0, 1e-9], |[least, most]: [f64; 2], value| [least.min(value), most.max(value)]);
    let decades = std::iter::successors(Some(1e-10), |decade| Some(decade * 10.0));
    let step = decades
        .flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * decade))
        .find(|step| (most - least) / step <= 6.0)
        .unwrap_or(1.0);
    ((least / step).floor() as i32..=(most / step - 1e-9).ceil() as i32).map(|index| f64::from(index) * step).collect()
}

impl Chart {
    fn to_svg(&self) -> String {
        let [left, top, right, bottom] = FRAME;
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (across, up) = (ticks(points().map(|point| point[0])), ticks(points().map(|point| point[1] + point[2])));
        let share = |ticks: &[f64], value: f64| (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0]);
        let (x_of, y_of) = (|x| left + (right - left) * share(&across, x), |y| bottom - (bottom - top) * share(&up, y));
        let text = |x: f64, y: f64, style: &str, words: &str| {
            format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, markup(words))
        };
        let label = |value: f64| (value as f32).to_string();

        let mut parts = vec![
            text(left, top - 12.0, r#"font-weight="bold""#, &self.title),
            text(left.midpoint(right), bottom + 32.0, r#"text-anchor="middle""#, &self.x_label),
        ];
        parts.extend(across.iter().map(|&x| text(x_of(x), bottom + 16.0, r#"text-anchor="middle""#, &label(x))));
        for &y in &up {
            parts.push(format!(r##"<path d="M{left} {:.1}H{right}" stroke="#ddd"/>"##, y_of(y)));
            parts.push(text(left - 6.0, y_of(y) + 4.0, r#"text-anchor="end""#, &label(y)));
        }
        for ((series, colour), row) in self.series.iter().zip(COLOURS.iter().cycle()).zip(0..) {
            let line: String =
                series.points.iter().map(|&[x, y, _]| format!("{:.1},{:.1} ", x_of(x), y_of(y))).collect();
            let bars = series.points.iter().filter(|point| point[2] > 0.0);
            let bars: String = bars
                .map(|&[x, y, margin]| format!("M{:.1} {:.1}V{:.1}", x_of(x), y_of(y - margin), y_of(y + margin)))
                .collect();
            parts.push(format!(r#"<g fill="none" stroke="{colour}" stroke-width="1.6"><polyline points="{line}"/><path d="M0 0{bars}"/></g>"#));
            parts.push(text(
                right + 12.0,
                top + 10.0 + 16.0 * f64::from(row),
                &format!(r#"fill="{colour}""#),
                &series.name,
            ));
        }
        parts.join("\n")
    }
}

/// The charts that have something to show, one under the other.
pub fn to_svg(charts: &[Chart]) -> String {
    let shown = charts.iter().filter(|chart| !chart.series.is_empty());
    let groups = shown.zip(0..).map(|(chart, row)| {
        format!("<g transform=\"translate(0 {})\">\n{}\n</g>\n", HEIGHT * f64::from(row), chart.to_svg())
    });
    let groups: Vec<String> = groups.collect();
    let height = HEIGHT * groups.len() as f64;
    let size = format!(r#"width="{WIDTH}" height="{height}""#);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"12\">\n<rect {size} fill=\"white\"/>\n{}</svg>\n",
        groups.concat()
    )
}

pub fn of_run(report: &Report, samples: &[Sample]) -> String {
    let columns = report.series(samples);
    let series = |name: &str, key: String| {
        let values = columns.iter().find(|column| column.0 == key).map_or(&[][..], |column| &column.1);
        let points = samples.iter().zip(values).filter(|entry| entry.1.is_finite());
        Series { name: name.into(), points: points.map(|(sample, &value)| [sample.time, value, 0.0]).collect() }
    };
    // More would share their colours, and their names would run into the next chart.
    let charts = |title: &str, [prefix, suffix]: [&str; 2], names: Vec<&str>| {
        let chart = |names: &[&str]| Chart {
            title: title.into(),
            x_label: "seconds".into(),
            series: names.iter().map(|name| series(name, format!("{prefix}{name}{suffix}"))).collect(),
        };
        Vec::from_iter(names.chunks(COLOURS.len()).take(10).map(chart))
    };
    let zones = || report.zones.iter().map(|zone| zone.name.as_str()).collect();
    let charts = [
        charts("people present, and arrived so far", ["", ""], vec!["agents", "arrivals"]),
        charts("left by each exit", ["exit.", ".count"], report.exits.iter().map(|exit| exit.name.as_str()).collect()),
        charts(
            "people in each queue",
            ["queue.", ".length"],
            report.queues.iter().map(|own| own.name.as_str()).collect(),
        ),
        charts("crossings", ["", ".count"], report.lines.iter().map(|line| line.name.as_str()).collect()),
        charts("density, per m²", ["", ".density"], zones()),
        charts("speed, m/s", ["", ".speed"], zones()),
    ];
    to_svg(&Vec::from_iter(charts.into_iter().flatten()))
}
