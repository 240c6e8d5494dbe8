//! Tables, numbers and times as spreadsheets save them.

use csv::{Reader, ReaderBuilder, StringRecord, Trim};

/// In seconds.
pub const DAY: f64 = 86_400.0;

pub struct Sheet<'a> {
    reader: Reader<&'a [u8]>,
    /// In lower case, with `_` between their words, and without a unit in brackets.
    names: Vec<String>,
    /// The lines before the header.
    skipped: u64,
    delimiter: u8,
}

fn reader_of(table: &str) -> Reader<&[u8]> {
    let delimiter = delimiter_of(table.lines().next().unwrap_or_default());
    ReaderBuilder::new().delimiter(delimiter).flexible(true).trim(Trim::All).from_reader(table.as_bytes())
}

fn names_in(reader: &mut Reader<&[u8]>) -> Result<Vec<String>, String> {
    let tidy = |name: &str| {
        let name = name.split(['(', '[']).next().unwrap_or_default().to_lowercase();
        Vec::from_iter(name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())).join("_")
    };
    Ok(reader.headers().map_err(|error| error.to_string())?.iter().map(tidy).collect())
}

fn delimiter_of(line: &str) -> u8 {
    let outside_quotes = || line.split('"').step_by(2).flat_map(str::bytes);
    let count = |delimiter: &u8| outside_quotes().filter(|byte| byte == delimiter).count();
    [b',', b'\t', b';'].into_iter().max_by_key(count).unwrap_or(b',')
}

impl<'a> Sheet<'a> {
    /// The header is the first line with three cells or more, of which one has a `known` name. Any titles before it
    /// are passed over. The text ends with a line break.
    pub fn new(text: &'a str, known: &[&str]) -> Result<Self, String> {
        const MOST_TITLES: usize = 100;
        let lines = Vec::from_iter(text.split_inclusive('\n').take(MOST_TITLES));
        let names_on = |line: &str| {
            let names = names_in(&mut reader_of(line)).unwrap_or_default().into_iter();
            Vec::from_iter(names.filter(|name| !name.is_empty() && !line.starts_with('#')))
        };
        let is_the_header = |names: &[String]| names.len() >= 3 && names.iter().any(|name| known.contains(&&**name));
        let header = lines.iter().position(|line| is_the_header(&names_on(line)));
        // If there is none, the first line with several cells shows best what is missing.
        let skipped = header.or_else(|| lines.iter().position(|line| names_on(line).len() > 1));
        let skipped = skipped.ok_or("the table is empty, or has no commas, semicolons or tabs between its columns")?;
        let mut reader = reader_of(&text[lines[..skipped].iter().map(|line| line.len()).sum()..]);
        let names = names_in(&mut reader)?;
        Ok(Self { reader, names, skipped: skipped as u64, delimiter: delimiter_of(lines[skipped]) })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn header_line(&self) -> u64 {
        self.skipped + 1
    }

    /// The column that has one of some names.
    pub fn column(&self, names: &[impl AsRef<str>]) -> Option<usize> {
        names.iter().find_map(|name| self.names.iter().position(|own| own == name.as_ref()))
    }

    /// The next row that is not empty, and its line.
    pub fn next_row(&mut self) -> Option<(u64, Result<StringRecord, String>)> {
        let mut row = StringRecord::new();
        loop {
            let outcome = self.reader.read_record(&mut row);
            let table = self.reader.position();
            let breaks: usize = row.iter().map(|cell| cell.matches('\n').count()).sum();
            // The reader is at the start of the next line.
            let line = self.skipped + table.line() - breaks as u64 - 1;
            let is_comment = row.len() < self.names.len() && row.get(0).is_some_and(|cell| cell.starts_with('#'));
            match outcome {
                Err(error) => return Some((line, Err(error.to_string()))),
                Ok(false) => return None,
                Ok(true) if is_comment || row.iter().all(str::is_empty) => {}
                Ok(true) if row.iter().skip(self.names.len()).any(|cell| !cell.is_empty()) => {
                    return Some((line, Err(format!("there are more cells than the header's {}", self.names.len()))));
                }
                Ok(true) => return Some((line, Ok(row))),
            }
        }
    }

    /// Where the decimal mark is a comma, `22.15` is a time of day too.
    pub fn time_of_day(&self, cell: &str) -> Option<f64> {
        let has_dots = self.delimiter == b';' && cell.split('.').skip(1).all(|part| part.len() == 2);
        time_of_day(&if has_dots { cell.replace('.', ":") } else { cell.into() })
    }

    /// The seconds since the year 0 of a time such as `2026-06-01 22:00`.
    pub fn date_and_time(&self, cell: &str) -> Option<f64> {
        let (date, time) = cell.split_once([' ', 'T'])?;
        let parts: Vec<u32> = date.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [year @ 1000..=9999, month @ 1..=12, day @ 1..=31] = parts[..] else { return None };
        // The year is taken to start in March, so that a leap day is its last.
        let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
        let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
        Some(f64::from(days) * DAY + self.time_of_day(time.trim())?)
    }

    /// A number of people or of seconds, whose thousands may be set apart.
    pub fn amount(&self, cell: &str) -> Option<f64> {
        let digits = cell.replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "");
        let [separator, point] = if self.delimiter == b';' { ['.', ','] } else { [',', '.'] };
        let mut groups = digits.split(point).next()?.split(separator);
        let is_grouped = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3);
        number(&if is_grouped { digits.replace(separator, "") } else { digits }).filter(|&amount| amount >= 0.0)
    }
}

/// A finite number, which may have a decimal comma or a typographic minus.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// The seconds since midnight of `22:15`, `22:15:30` or `10:15 PM`. The hours may go past 24.
pub fn time_of_day(cell: &str) -> Option<f64> {
    let text = cell.to_lowercase();
    let (digits, half) = text.split_at(text.find(['a', 'p']).unwrap_or(text.len()));
    let parts: Vec<f64> = digits.split(':').map(|part| number(part.trim())).collect::<Option<_>>()?;
    let (hours, minutes, seconds) = match parts[..] {
        [hours, minutes] => (hours, minutes, 0.0),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let hours = match half.replace('.', "").trim() {
        "" => hours,
        "am" if hours <= 12.0 => hours % 12.0,
        "pm" if hours <= 12.0 => hours % 12.0 + 12.0,
        _ => return None,
    };
    let is_valid = hours >= 0.0 && [minutes, seconds].iter().all(|part| (0.0..60.0).contains(part));
    is_valid.then_some(hours * 3600.0 + minutes * 60.0 + seconds)
}
