//! The rows of a table that a spreadsheet saved or a person typed.

use anyhow::{Result, ensure};
pub use cmm_study::internal::number;
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// In order of preference. Beside the first two, a comma is a decimal one.
const DELIMITERS: [u8; 3] = [b';', b'\t', b','];

/// Reads one line at a time, because a typed file may change its delimiter from line to line.
pub struct Table([Reader; 3]);

/// A line's cells, without their quotes and padding. An empty cell keeps its column.
pub struct Row {
    pub cells: Vec<String>,
    pub delimiter: char,
}

impl Table {
    pub fn new() -> Self {
        Self(DELIMITERS.map(|delimiter| ReaderBuilder::new().delimiter(delimiter).build()))
    }

    /// None unless a delimiter gives at least so many `columns`. Empty cells after the last value
    /// are dropped, down to that many.
    pub fn row(&mut self, line: &str, columns: usize) -> Option<Row> {
        let present = self.0.iter_mut().zip(DELIMITERS).filter(|(_, delimiter)| line.as_bytes().contains(delimiter));
        let mut rows =
            present.map(|(reader, delimiter)| Row { cells: cells(reader, line), delimiter: delimiter.into() });
        let mut row = rows.find(|row| row.cells.len() >= columns)?;
        while row.cells.len() > columns && row.cells.last().is_some_and(String::is_empty) {
            row.cells.pop();
        }
        Some(row)
    }
}

/// A header, by which columns are found in any order and among any others.
pub struct Header {
    names: Vec<String>,
    reader: Reader,
}

impl Header {
    /// None unless the line names each of the `required` columns, once.
    pub fn new(table: &mut Table, line: &str, required: &[&str]) -> Option<Self> {
        let Row { cells, delimiter } = table.row(line, required.len())?;
        let names = Vec::from_iter(cells.iter().map(|name| name.to_lowercase()));
        let is_complete = required.iter().all(|wanted| names.iter().filter(|name| name == wanted).count() == 1);
        is_complete.then(|| Self { names, reader: ReaderBuilder::new().delimiter(delimiter as u8).build() })
    }

    /// The names of the columns that are not `known`.
    pub fn others(&self, known: &[&str]) -> Vec<&str> {
        self.names.iter().map(String::as_str).filter(|name| !known.contains(name)).collect()
    }

    /// The `wanted` cells of a row, empty where it has none. None for a comment: a line that starts
    /// with `#` and is too short for a row.
    pub fn pick(&mut self, line: &str, wanted: &[&str]) -> Result<Option<Vec<String>>> {
        let (cells, width) = (cells(&mut self.reader, line), self.names.len());
        if cells.iter().all(String::is_empty) || (line.trim_start().starts_with('#') && cells.len() < width) {
            return Ok(None);
        }
        ensure!(cells.iter().skip(width).all(String::is_empty), "there are more cells than the header's {width}");
        let cell = |wanted: &&str| cells.get(self.names.iter().position(|name| name == wanted)?).cloned();
        Ok(Some(wanted.iter().map(|name| cell(name).unwrap_or_default()).collect()))
    }
}

fn cells(reader: &mut Reader, line: &str) -> Vec<String> {
    reader.reset();
    let (mut rest, mut cells) = (line.as_bytes(), Vec::new());
    let (mut cell, mut length) = (vec![0; line.len() + 1], 0);
    loop {
        let (result, read, written) = reader.read_field(rest, &mut cell[length..]);
        rest = &rest[read..];
        length += written;
        match result {
            ReadFieldResult::Field { .. } => {
                // The reader takes a quote after a space for text.
                cells.push(String::from_utf8_lossy(&cell[..length]).trim().trim_matches('"').to_owned());
                length = 0;
            }
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::OutputFull | ReadFieldResult::End => return cells,
        }
    }
}

/// Whether a line goes on at `offset` with what a spreadsheet writes for a failed formula, such as
/// `#DIV/0!` or `#N/A`, or `###` for a number too wide, and then with nothing but values. Any other `#` may start a comment.
pub fn is_failed_formula(line: &str, offset: usize) -> bool {
    const LONGEST: usize = 24;
    let is_failure = |word: &str| {
        let is_overflow = word.len() >= 3 && word.bytes().all(|byte| byte == b'#') && line.contains([',', ';', '\t']);
        is_overflow
            || word.starts_with('#')
                && word.len() <= LONGEST
                && word.contains(char::is_uppercase)
                && !word.contains(char::is_lowercase)
                && (word.ends_with(['!', '?']) || word.contains('/') || word == "#NV")
    };
    let words =
        |text| str::split(text, |c: char| c.is_whitespace() || ",;\"".contains(c)).filter(|word| !word.is_empty());
    // No row is longer, and a line of nothing but these must not take quadratic time.
    const MOST_WORDS: usize = 16;
    let mut rest = words(&line[offset..]).take_while(|&word| word != "#").take(MOST_WORDS);
    rest.next().is_some_and(is_failure)
        && rest.all(|word| is_failure(word) || number(word).is_some())
        && words(line).nth(1).is_some()
}
