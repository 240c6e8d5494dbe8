//! Files of queries: plain columns, or a Moving AI scenario.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cmm_levels::internal::{decode, quote, read_limited};
use cmm_map::Position;
use glam::DVec2;

use crate::output::note;
use crate::table::{self, Header, Row, Table, is_failed_formula};

#[derive(Debug, PartialEq)]
pub struct Query {
    pub start: Position,
    pub goal: Position,
    pub radius: Option<f64>,
}

const COLUMNS: [&str; 5] = ["x0", "y0", "x1", "y1", "radius"];

pub fn read(path: &Path, has_heights: bool) -> Result<Vec<Query>> {
    let read = || parse(&decode(&read_limited(path)?), has_heights);
    read().with_context(|| path.display().to_string())
}

/// A line without its comment.
fn content(line: &str) -> &str {
    let starts_comment = |offset: usize| !line[..offset].ends_with('#') && !is_failed_formula(line, offset);
    let comment = line.match_indices('#').find(|&(offset, _)| starts_comment(offset));
    comment.map_or(line, |(offset, _)| &line[..offset])
}

fn parse(text: &str, has_heights: bool) -> Result<Vec<Query>> {
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !fields(content(line)).is_empty()).peekable();
    let is_scenario =
        lines.next_if(|(line, _)| line.trim_start().to_ascii_lowercase().starts_with("version")).is_some();
    let columns = if has_heights { &["x0", "y0", "z0", "x1", "y1", "z1", "radius"][..] } else { &COLUMNS };
    let is_header = |line: &str| {
        fields(line)
            .iter()
            .map(|name| name.to_ascii_lowercase())
            .eq(columns.iter().copied().take(fields(line).len().max(columns.len() - 1)))
    };
    let mut table = Table::new();
    if lines.next_if(|(line, _)| is_header(content(line))).is_none()
        && let Some(&(line, number)) = lines.peek()
        && let Some(header) = Header::new(&mut table, line, &columns[..columns.len() - 1])
    {
        return by_header(header, columns, text.lines().zip(1..).skip(number as usize));
    }

    let parse_line = |(line, number): (&str, u32)| {
        if is_scenario { scenario_query(&mut table, line) } else { plain_query(&mut table, content(line), has_heights) }
            .with_context(|| format!("line {number}"))
    };
    let mut queries: Vec<Query> = lines.map(parse_line).collect::<Result<_>>()?;
    if is_scenario
        && queries.iter().all(|query| query.start.fract() == DVec2::ZERO && query.goal.fract() == DVec2::ZERO)
    {
        for query in &mut queries {
            (query.start, query.goal) = ((*query.start + 0.5).into(), (*query.goal + 0.5).into());
        }
    }
    Ok(queries)
}

/// Reads a table whose header has the `columns` in another order, or among others.
fn by_header<'a>(
    mut header: Header,
    columns: &[&str],
    lines: impl Iterator<Item = (&'a str, u32)>,
) -> Result<Vec<Query>> {
    // One of them may be a misspelt radius.
    for name in header.others(columns) {
        note(format_args!("the queries' column {} is not used", quote(name)));
    }
    let mut queries = Vec::new();
    for (line, number) in lines {
        let place = || format!("line {number}");
        let Some(mut cells) = header.pick(line, columns).with_context(place)? else { continue };
        cells.pop_if(|radius| radius.is_empty());
        queries.push(query(&Vec::from_iter(cells.iter().map(String::as_str))).with_context(place)?);
    }
    Ok(queries)
}

/// The words of a typed line. Commas separate the fields unless something else already does. Then they are decimal commas.
fn fields(line: &str) -> Vec<&str> {
    let split = |at_commas: bool| -> Vec<&str> {
        let fields = line.split(|c: char| c.is_whitespace() || c == ';' || (at_commas && c == ','));
        fields.map(|field| field.trim_matches([',', '"'])).filter(|field| !field.is_empty()).collect()
    };
    Some(split(false)).filter(|fields| fields.len() >= 4).unwrap_or_else(|| split(true))
}

fn number(field: &str) -> Result<f64> {
    table::number(field).with_context(|| {
        format!("expected a finite number, found {}; the columns are {}", quote(field), COLUMNS.join(" "))
    })
}

fn query(fields: &[&str]) -> Result<Query> {
    let numbers: Vec<f64> = fields.iter().map(|field| number(field)).collect::<Result<_>>()?;
    let size = numbers.len() / 2;
    let point =
        |first: usize| Position::new(DVec2::from_slice(&numbers[first..]), (size == 3).then(|| numbers[first + 2]));
    let radius = numbers.get(2 * size).copied();
    ensure!(radius.is_none_or(|radius| radius >= 0.0), "the radius is negative");
    Ok(Query { start: point(0), goal: point(size), radius })
}

/// The values of a line. Skipping an empty one would shift the later ones into the wrong columns.
fn values(table: &mut Table, line: &str, columns: usize) -> Result<Vec<String>> {
    let holds_several = |cell: &String| cell.contains([' ', '\t', ';']) || cell.matches(',').count() > 1;
    let is_typed = |row: &Row| row.delimiter != ';' && row.cells.iter().any(holds_several);
    let Some(Row { mut cells, delimiter }) = table.row(line, columns).filter(|row| !is_typed(row)) else {
        let line = line.trim_end_matches([',', ';', '\t', ' ']);
        let has_gap = |separator: char| line.split(separator).any(|field| field.trim().is_empty());
        ensure!(!has_gap(',') && !has_gap(';'), "a field is empty");
        return Ok(fields(line).into_iter().map(String::from).collect());
    };
    // Where even the radius is there, nothing is missing, and the other tabs only align.
    if delimiter == '\t' && cells.iter().filter(|cell| !cell.is_empty()).count() > columns {
        cells.retain(|cell| !cell.is_empty());
    }
    match cells.iter().position(String::is_empty) {
        Some(column) => bail!("column {} is empty", column + 1),
        None => Ok(cells.iter().map(|cell| cell.trim_matches(',').into()).collect()),
    }
}

fn plain_query(table: &mut Table, line: &str, has_heights: bool) -> Result<Query> {
    let values = values(table, line, if has_heights { 6 } else { 4 })?;
    match Vec::from_iter(values.iter().map(String::as_str)) {
        fields if fields.len() / 2 == 2 + usize::from(has_heights) => query(&fields),
        fields if has_heights => {
            bail!("expected x0 y0 z0 x1 y1 z1 and perhaps a radius, found {} fields", fields.len())
        }
        fields => bail!("expected x0 y0 x1 y1 and perhaps a radius, found {} fields", fields.len()),
    }
}

/// The fields are counted from the end, because a map's name may have spaces in it.
fn scenario_query(table: &mut Table, line: &str) -> Result<Query> {
    if let Some(row) = table.row(line, 9).filter(|row| row.cells.len() == 9) {
        ensure!(!row.cells.iter().any(String::is_empty), "a field is empty");
    }
    let fields = fields(line);
    ensure!(fields.len() >= 9, "a scenario line has 9 fields, and this has {}", fields.len());
    query(&fields[fields.len() - 5..fields.len() - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(start: [f64; 2], goal: [f64; 2], radius: Option<f64>) -> Vec<Query> {
        vec![Query { start: start.into(), goal: goal.into(), radius }]
    }

    #[test]
    fn separators_headers_and_comments_make_no_difference() {
        for text in [
            "1.5 -2 3 4 0.25",
            "1.5,-2,3,4,0.25\n\n,,,,\n",
            " 1.5,  -2, 3, 4, 0.25 # across",
            "# note\n1.5\t-2\t3\t4\t.25\t",
            "X0,Y0,X1,Y1,Radius\n\"1.5\",\"-2\",3,4,0.25,",
            "1,5;-2;3;4;0,25",
            "1.5,-2 3,4 0.25",
            "# trips\nid,Radius,y0,x0,x1,y1,note\n# first\n#1,0.25,-2,1.5,3,4,\"by #3, east\"\n,,,,,,",
            "\t1.5\t\t-2\t3\t4\t0.25",
            "1,5\t-2\t3\t4\t0,25",
            "\"1,5\",-2,3,4,\"0,25\"",
            "#1,2,3,4\n#x0 y0\n#TODO!\n#N/A for now\n####\n1.5 -2 3 4 0.25#across",
        ] {
            assert_eq!(parse(text, false).unwrap(), one([1.5, -2.0], [3.0, 4.0], Some(0.25)), "{text}");
        }
    }

    #[test]
    fn whole_numbers_in_a_scenario_are_cell_centres() {
        assert_eq!(
            parse("version 1\n0\tmy maps/a.map\t9\t9\t3\t5\t1\t2\t7.4", false).unwrap(),
            one([3.5, 5.5], [1.5, 2.5], None)
        );
        assert_eq!(parse("version 1\n0 a.mesh 9 9 3 5 1 2.25 7.4", false).unwrap(), one([3.0, 5.0], [1.0, 2.25], None));
    }

    #[test]
    fn a_space_in_a_map_name_does_not_make_up_for_an_empty_cell() {
        let error = parse("version 1\n0\tmy map\t9\t9\t3\t\t1\t2\t7.4", false).unwrap_err();
        assert_eq!(format!("{error:#}"), "line 2: a field is empty");
    }

    #[test]
    fn a_bad_line_is_named() {
        for (line, cause) in [
            ("1 2 3", "3 fields"),
            ("1 2 nan 4", "`nan`"),
            ("1,2,,4,5", "empty"),
            ("1\t\t3\t4\t5", "column 2 is empty"),
            ("\t2\t3\t4\t5", "column 1 is empty"),
            ("1;2;3;;5", "column 4 is empty"),
            ("1,\"\",3,4,5", "column 2 is empty"),
            ("1 000;2;3;4", "`1 000`"),
            ("###,2,3,4", "`###`"),
            ("#DIV/0!\t2\t3\t4", "`#DIV/0!`"),
            ("#WERT!;#NV;3;4", "`#WERT!`"),
            ("1,2,3,4,#N/A", "`#N/A`"),
            ("1 2 3 4 -1", "negative"),
            ("y0 x0 y1 x1", "`y0`"),
        ] {
            let message = format!("{:#}", parse(&format!("0 0 1 1\n\n{line}"), false).unwrap_err());
            assert!(message.starts_with("line 3: ") && message.contains(cause), "{message}");
        }
    }
}
