//! A DXF file as records, each of which is a list of group codes and values.

use std::borrow::Cow;
use std::io::Write;

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, IBM866, SHIFT_JIS, UTF_8, WINDOWS_1252};
use glam::DVec2;

use crate::error::LevelError;
use crate::text::{decode, decode_as, quote};

const BINARY: &[u8] = b"AutoCAD Binary DXF\r\n\x1a\0";

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub code: i32,
    pub text: &'a str,
    /// If the code is that of a number.
    pub number: f64,
}

pub struct Record<'a> {
    /// In upper case.
    pub kind: Cow<'a, str>,
    pub groups: Vec<Group<'a>>,
    /// A polyline's vertices.
    pub parts: Vec<Record<'a>>,
}

/// Looks up the first group with a code.
pub trait Groups<'a> {
    fn find(&self, code: i32) -> Option<Group<'a>>;

    fn text(&self, code: i32) -> &'a str {
        self.find(code).map_or("", |group| group.text)
    }

    fn number_or(&self, code: i32, usual: f64) -> f64 {
        self.find(code).map_or(usual, |group| group.number)
    }

    fn number(&self, code: i32) -> f64 {
        self.number_or(code, 0.0)
    }

    fn has_flag(&self, code: i32, bits: i64) -> bool {
        self.number(code) as i64 & bits != 0
    }

    /// The code is that of its x.
    fn point(&self, code: i32) -> DVec2 {
        DVec2::new(self.number(code), self.number(code + 10))
    }
}

impl<'a> Groups<'a> for [Group<'a>] {
    fn find(&self, code: i32) -> Option<Group<'a>> {
        self.iter().find(|group| group.code == code).copied()
    }
}

/// The stretches that each start with a code.
pub fn runs<'a, 'b>(groups: &'b [Group<'a>], code: i32) -> impl Iterator<Item = &'b [Group<'a>]> {
    groups.chunk_by(move |_, next| next.code != code).filter(move |run| run[0].code == code)
}

/// A name, with its `\U+00E4` escapes undone.
pub fn unescaped(name: &str) -> Cow<'_, str> {
    let Some((start, rest)) = name.split_once("\\U+") else { return name.into() };
    let letter_first = |part: &str| {
        let (digits, rest) = part.split_at_checked(4)?;
        Some(format!("{}{rest}", char::from_u32(u32::from_str_radix(digits, 16).ok()?)?))
    };
    let parts = rest.split("\\U+").map(|part| letter_first(part).unwrap_or_else(|| part.to_owned()));
    (start.to_owned() + &String::from_iter(parts)).into()
}

enum Value {
    Text,
    Bytes,
    Real,
    /// With its size in a binary file.
    Whole(usize),
}

fn value_of(code: i32) -> Value {
    match code {
        10..=59 | 110..=149 | 210..=239 | 460..=469 | 1010..=1059 => Value::Real,
        290..=299 => Value::Whole(1),
        60..=79 | 170..=179 | 270..=289 | 370..=389 | 400..=409 | 1060..=1070 => Value::Whole(2),
        90..=99 | 420..=429 | 440..=459 | 1071 => Value::Whole(4),
        160..=169 => Value::Whole(8),
        310..=319 | 1004 => Value::Bytes,
        _ => Value::Text,
    }
}

/// The same groups as lines. It stops where the file is cut short.
fn lines_of_binary(mut rest: &[u8]) -> Vec<u8> {
    fn whole(rest: &mut &[u8], size: usize) -> Option<i64> {
        let mut bytes = [0; 8];
        bytes[8 - size..].copy_from_slice(rest.split_off(..size)?);
        Some(i64::from_le_bytes(bytes) >> (64 - 8 * size))
    }
    // Before release 13 a code had one byte, with an escape for the large ones.
    let (has_wide_codes, mut lines) = (rest.starts_with(&[0, 0]), Vec::new());
    let mut copy_group = || {
        let short = if has_wide_codes { u8::MAX } else { *rest.split_off_first()? };
        let code = if short == u8::MAX { whole(&mut rest, 2)? as i32 } else { short.into() };
        let value = match value_of(code) {
            Value::Real => format!("{:e}", f64::from_bits(whole(&mut rest, 8)? as u64)).into_bytes(),
            Value::Whole(size) => whole(&mut rest, size)?.to_string().into_bytes(),
            Value::Bytes => {
                let length = usize::from(*rest.split_off_first()?);
                rest.split_off(..length).map(|_| b"-".to_vec())?
            }
            Value::Text => {
                let text = rest.split_off(..=rest.iter().position(|&byte| byte == 0)?)?;
                text.iter().copied().filter(|byte| !byte.is_ascii_control()).collect()
            }
        };
        writeln!(lines, "{code}").ok()?;
        lines.extend(value.into_iter().chain([b'\n']));
        Some(())
    };
    while copy_group().is_some() {}
    lines
}

/// From release 2007 it is UTF-8, and before that the code page that the header states.
fn stated_encoding(header: &str) -> &'static Encoding {
    let variable = |name: &str| Some(header.split_once(name)?.1.split_whitespace().nth(1)?.to_ascii_uppercase());
    let (release, page) = (variable("$ACADVER"), variable("$DWGCODEPAGE"));
    if release.as_ref().map_or(page.is_none(), |release| release.as_str() >= "AC1021") {
        return UTF_8;
    }
    match page.unwrap_or_default().trim_start_matches(|c: char| !c.is_ascii_digit()) {
        "8" => UTF_8,
        "866" => IBM866,
        "932" => SHIFT_JIS,
        "936" => GBK,
        "949" => EUC_KR,
        "950" => BIG5,
        number => Encoding::for_label(format!("windows-{number}").as_bytes()).unwrap_or(WINDOWS_1252),
    }
}

pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    /// Both variables come first in a header.
    const GLANCE: usize = 4096;
    match bytes.strip_prefix(BINARY) {
        Some(groups) => text_of(&lines_of_binary(groups)).into_owned().into(),
        None => decode_as(stated_encoding(&decode(&bytes[..bytes.len().min(GLANCE)])), bytes),
    }
}

/// Those of the sections that bear on a plan.
pub fn records(text: &str) -> Result<Vec<Record<'_>>, LevelError> {
    let fail = |at: &str, cause: String| LevelError::in_text(text, at.as_ptr().addr() - text.as_ptr().addr(), cause);
    // A blank line can be a value, but never a group code.
    let is_double_spaced = text.trim_start().lines().skip(1).step_by(2).all(|line| line.trim().is_empty());
    let mut lines = text.trim_start().lines().step_by(1 + usize::from(is_double_spaced)).map(str::trim);
    let (mut records, mut is_wanted) = (Vec::<Record>::new(), true);
    while let Some((code, text)) = lines.find(|line| !line.is_empty()).zip(lines.next()) {
        let code = code.parse().map_err(|_| fail(code, format!("expected a group code, found {}", quote(code))))?;
        match (code, records.last_mut()) {
            (0, _) if text.eq_ignore_ascii_case("EOF") => return Ok(with_vertices_in_polylines(records)),
            (0, _) if is_wanted || text.eq_ignore_ascii_case("ENDSEC") => {
                let kind = if text.contains(char::is_lowercase) { text.to_uppercase().into() } else { text.into() };
                records.push(Record { kind, groups: Vec::new(), parts: Vec::new() });
                is_wanted = true;
            }
            (2, Some(section)) if section.kind == "SECTION" && section.groups.is_empty() => {
                is_wanted =
                    ["HEADER", "TABLES", "BLOCKS", "ENTITIES"].iter().any(|name| name.eq_ignore_ascii_case(text));
                section.groups.push(Group { code, text, number: 0.0 });
            }
            (..=299, Some(record)) if is_wanted => {
                let number = match value_of(code) {
                    // A header's extents may be any text that a C library prints for a number.
                    _ if record.kind == "SECTION" => text.parse().unwrap_or(0.0),
                    Value::Real | Value::Whole(_) => {
                        text.parse().map_err(|_| fail(text, format!("expected a number, found {}", quote(text))))?
                    }
                    Value::Text | Value::Bytes => 0.0,
                };
                record.groups.push(Group { code, text, number });
            }
            _ => {}
        }
    }
    Err(fail(&text[text.trim_end().len()..], "the file is cut short: it does not end with EOF".into()))
}

fn with_vertices_in_polylines(flat: Vec<Record>) -> Vec<Record> {
    let mut records = Vec::<Record>::new();
    for record in flat {
        match records.last_mut() {
            Some(line) if line.kind == "POLYLINE" && record.kind == "VERTEX" => line.parts.push(record),
            _ => records.push(record),
        }
    }
    records
}
