//! Named points, from the command line or a file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cmm_levels::internal::{decode, quote, read_limited};
use cmm_map::Position;
use glam::DVec2;

use crate::arguments::point;
use crate::output::note;
use crate::table::{Header, Row, Table, is_failed_formula, number};

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub name: String,
    pub at: Position,
}

/// `NAME=X,Y`, or `X,Y` alone.
pub fn argument(text: &str) -> Result<Place, String> {
    let (name, at) = text.rsplit_once('=').unwrap_or((text, text));
    let at = Some(point(at)?).filter(|at| at.is_finite()).ok_or("a coordinate is not finite")?;
    Ok(Place { name: name.trim().into(), at })
}

pub fn read(path: &Path, has_heights: bool) -> Result<Vec<Place>> {
    let warn = |warning| note(format_args!("{}: {warning}", path.display()));
    let read = || parse(&decode(&read_limited(path)?), has_heights, warn);
    read().with_context(|| path.display().to_string())
}

fn parse(text: &str, has_heights: bool, mut warn: impl FnMut(String)) -> Result<Vec<Place>> {
    let mut reader = Reader { table: Table::new(), axes: 2 + usize::from(has_heights), has_header: false };
    let columns = &["name", "x", "y", "z"][..=reader.axes];
    let mut places = Vec::new();
    let mut header: Option<Header> = None;
    for (line, number) in text.lines().zip(1..) {
        let content = line.trim_matches(is_padding);
        if content.is_empty() {
            continue;
        }
        let entry = match &mut header {
            Some(header) => match header.pick(line, columns).with_context(|| format!("line {number}"))? {
                Some(mut cells) => Entry { name: cells.remove(0), coordinates: cells },
                None => continue,
            },
            None => reader.entry(line),
        };
        if header.is_none() && reader.is_comment(line, &entry) {
            if entry.position().is_some() && entry.name.starts_with('#') && !entry.name.starts_with("# ") {
                warn(format!("line {number} is taken as a comment; to check {}, put it in quotes", quote(&entry.name)));
            }
            continue;
        }
        match entry.position() {
            Some(at) if entry.name.is_empty() => places.push(Place { name: entry.coordinates.join(","), at }),
            Some(at) => places.push(Place { name: entry.name, at }),
            None if places.is_empty() && entry.is_header() => reader.has_header = true,
            None => {
                let is_first = places.is_empty() && header.is_none();
                header = Header::new(&mut reader.table, line, &columns[1..]).filter(|_| is_first);
                let (count, example) = if has_heights { ("three", "12.5 40 3") } else { ("two", "12.5 40") };
                ensure!(
                    header.is_some(),
                    "line {number}: expected a name and {count} finite numbers, as in `exit {example}`; found {}",
                    quote(line)
                );
            }
        }
    }
    Ok(places)
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || ",;=\"".contains(c)
}

/// A line, cut before its last two or three fields.
struct Entry {
    name: String,
    coordinates: Vec<String>,
}

impl Entry {
    fn position(&self) -> Option<Position> {
        let numbers: Vec<f64> = self.coordinates.iter().map(|field| number(field)).collect::<Option<_>>()?;
        Some(Position::new(DVec2::from_slice(&numbers), numbers.get(2).copied()))
    }

    fn is_header(&self) -> bool {
        self.coordinates.iter().zip(["x", "y", "z"]).all(|(field, axis)| field.eq_ignore_ascii_case(axis))
    }
}

struct Reader {
    table: Table,
    axes: usize,
    has_header: bool,
}

impl Reader {
    /// A name such as `#2` starts no comment, and nor does a failed formula.
    fn is_comment(&mut self, line: &str, entry: &Entry) -> bool {
        let line = line.trim_start_matches(|c| is_padding(c) && c != '"');
        let Some(rest) = line.strip_prefix('#') else {
            // A spreadsheet quotes a comment that has a comma in it.
            return line.starts_with("\"# ") && entry.position().is_none();
        };
        let is_point = entry.position().is_some() && !entry.name.is_empty();
        let is_row = self.table.row(line, 1 + self.axes).is_some_and(|row| !row.cells[0].contains(' '));
        let is_numbered = rest.starts_with(|c: char| c.is_ascii_digit()) && (is_point || is_row);
        !is_numbered && !is_failed_formula(line, 0)
    }

    /// A `#` starts a comment after a whole entry. Before that it is part of the name, as in `door #2`.
    fn entry(&mut self, line: &str) -> Entry {
        // Each try reads the line again.
        const MOST_TRIES: usize = 8;
        for (offset, _) in line.match_indices(" #").take(MOST_TRIES) {
            let (is_quoted, entry) = (line[..offset].matches('"').count() % 2 == 1, self.cut(&line[..offset]));
            if !is_quoted && !is_failed_formula(line, offset + 1) && (entry.position().is_some() || entry.is_header()) {
                return entry;
            }
        }
        self.cut(line)
    }

    fn cut(&mut self, line: &str) -> Entry {
        if let Some(Row { mut cells, delimiter }) = self.table.row(line, 1 + self.axes) {
            let coordinates = cells.split_off(cells.len() - self.axes);
            let is_typed = !self.has_header
                && delimiter != ';'
                && coordinates.iter().any(|cell| cell.contains([' ', '\t', ';', '=']));
            if !is_typed {
                let name = cells.join(&delimiter.to_string()).trim_matches(is_padding).into();
                return Entry { name, coordinates };
            }
        }
        self.cut_typed(line)
    }

    /// For a line such as `far exit 12.5 40` or `exit=12.5,40`, which is no row of a table.
    fn cut_typed(&self, line: &str) -> Entry {
        let mut rest = line.trim_matches(is_padding);
        let has_decimal_commas = rest.matches([';', '\t']).count() >= 2;
        let separates = |c: char| is_padding(c) && !(c == ',' && has_decimal_commas);
        let mut coordinates = Vec::new();
        for _ in 0..self.axes {
            let (before, field) = rest.rsplit_once(separates).unwrap_or(("", rest));
            rest = before.trim_end_matches(is_padding);
            coordinates.insert(0, field.to_owned());
        }
        Entry { name: rest.into(), coordinates }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, has_heights: bool) -> Result<Vec<Place>> {
        super::parse(text, has_heights, drop)
    }

    #[test]
    fn separators_headers_and_comments_make_no_difference() {
        for text in [
            "door 2 1.5 -2",
            "Name,X,Y\n\"door 2\",1.5,-2,\n\n",
            "# all\ndoor 2=1.5,-2 # east",
            "door 2;1,5;-2",
            "Y;X;Name;Remark\n# all\n-2;1,5;door 2;3",
            "door 2\t\t1.5\t-2 # was 3, 4",
            "#name,x,y\n#old,1,2\n#3 4\n#1 first, then west, then east\n#TODO! more\n\"# a, b\",,\ndoor 2, 1.5, -2",
        ] {
            assert_eq!(
                parse(text, false).unwrap(),
                [Place { name: "door 2".into(), at: [1.5, -2.0].into() }],
                "{text}"
            );
        }
        assert!(parse("a 1 2\nb 1 nan", false).unwrap_err().to_string().starts_with("line 2"));
    }

    #[test]
    fn a_name_may_have_a_hash_a_comma_or_a_quote() {
        for (line, name) in [
            ("#2,3,4", "#2"),
            ("#2 3 4 # east", "#2"),
            ("door #2\t3\t4", "door #2"),
            ("\"#a\",3,4", "#a"),
            ("\"bay 1 2 #3, \"\"old\"\" side\",3,4", "bay 1 2 #3, \"old\" side"),
            ("#REF!;3;4", "#REF!"),
        ] {
            assert_eq!(parse(line, false).unwrap(), [Place { name: name.into(), at: [3.0, 4.0].into() }], "{line}");
        }
    }

    #[test]
    fn a_row_under_a_header_keeps_to_its_columns() {
        for text in ["name,x,y\na,1 000,5", "x,y,name\n1,5,2,5,a", "x,y,name\n#N/A,5,a"] {
            assert!(parse(text, false).unwrap_err().to_string().starts_with("line 2"), "{text}");
        }
    }

    #[test]
    fn a_missing_coordinate_is_not_taken_from_the_name() {
        for line in ["room 2,,5", "room 2\t5\t", "7;;5", "#2,,5", "a,#DIV/0!,5", "#N/A,#N/A,#N/A", "a;1 000;5"] {
            assert!(parse(line, false).unwrap_err().to_string().starts_with("line 1"), "{line}");
        }
    }
}
