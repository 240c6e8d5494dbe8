//! Named points, from the command line or a file.

use std::path::Path;

use anyhow::{Context, Result, bail};
use cmm_levels::internal::{decode, read_limited};
use cmm_map::Position;

use crate::arguments::point;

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
    let read = || parse(&decode(&read_limited(path)?), has_heights);
    read().with_context(|| path.display().to_string())
}

fn parse(text: &str, has_heights: bool) -> Result<Vec<Place>> {
    let is_padding = |c: char| c.is_whitespace() || ",;=\"".contains(c);
    let mut places = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let line = line.split(" #").next().unwrap_or_default().trim_matches(is_padding);
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        // Where semicolons or tabs separate the fields, a comma is a decimal one.
        let has_decimal_commas = line.matches([';', '\t']).count() >= 2;
        let separates = |c: char| is_padding(c) && !(c == ',' && has_decimal_commas);
        let mut rest = line;
        let mut fields = Vec::from_iter((0..2 + usize::from(has_heights)).map(|_| {
            let (before, field) = rest.rsplit_once(separates).unwrap_or(("", rest));
            rest = before.trim_end_matches(is_padding);
            field.replace(',', ".").replace('−', "-")
        }));
        fields.reverse();
        match point(&fields.join(",")) {
            Ok(at) if at.is_finite() => {
                places.push(Place { name: if rest.is_empty() { line } else { rest }.into(), at })
            }
            _ if places.is_empty()
                && fields.iter().zip(["x", "y", "z"]).all(|(field, axis)| field.eq_ignore_ascii_case(axis)) => {}
            _ if has_heights => {
                bail!("line {number}: expected a name and three finite numbers, as in `exit 12.5 40 3`")
            }
            _ => bail!("line {number}: expected a name and two finite numbers, as in `exit 12.5 40`"),
        }
    }
    Ok(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_headers_and_comments_make_no_difference() {
        for text in
            ["door 2 1.5 -2", "Name,X,Y\n\"door 2\",1.5,-2,\n\n", "# all\ndoor 2=1.5,-2 # east", "door 2;1,5;-2"]
        {
            assert_eq!(
                parse(text, false).unwrap(),
                [Place { name: "door 2".into(), at: [1.5, -2.0].into() }],
                "{text}"
            );
        }
        assert!(parse("a 1 2\nb 1 nan", false).unwrap_err().to_string().starts_with("line 2"));
    }
}
