//! Moving AI grids. A cell is one unit, x is the column, and y the row from the top.

use cmm_build::Role;
use glam::DAffine2;

use super::Source;
use crate::boundary::around_cells;
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::text::{Words, quote};

const MAX_SIDE: i32 = 32_768;

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = source.text();
    let mut words = Words::new(&text);
    let (width, height) = header(&mut words)?;
    let mut free = Vec::new();
    for y in 1..=height {
        let row = words.word(&format!("row {y} of {height}"))?;
        for cell in row.chars() {
            free.push(match cell.to_ascii_uppercase() {
                '.' | 'G' | 'S' => true,
                '@' | 'O' | 'T' | 'W' => false,
                _ => return Err(words.error(format!("row {y} has the cell {cell:?}; the cells are . G S @ O T W"))),
            });
        }
        if row.len() != width as usize {
            return Err(words.error(format!("row {y} has {} cells, but the width is {width}", row.len())));
        }
    }
    if words.word("").is_ok() {
        return Err(words.error(format!("there are more rows than the height of {height}")));
    }

    let rings = around_cells(width, height, |x, y| free[(y * width + x) as usize])?;
    if rings.is_empty() {
        return Err(LevelError::new("every cell is blocked, so the level has no walkable area"));
    }
    let mut drawing = Drawing::planar(true);
    drawing.add_cells(Role::Walkable, rings, DAffine2::IDENTITY, source.options)?;
    Ok(drawing)
}

fn header(words: &mut Words) -> Result<(i32, i32), LevelError> {
    let (mut width, mut height) = (None, None);
    let side =
        |words: &mut Words| words.value(&format!("a size from 1 to {MAX_SIDE}"), |side| (1..=MAX_SIDE).contains(side));
    loop {
        let word = words.word("the line `map`")?;
        match word.to_ascii_lowercase().as_str() {
            "type" => drop(words.word("the type")?),
            "width" => width = Some(side(words)?),
            "height" => height = Some(side(words)?),
            "map" => return width.zip(height).ok_or_else(|| words.error("the header lacks `width` or `height`")),
            _ => return Err(words.error(format!("expected `type`, `height`, `width` or `map`, found {}", quote(word)))),
        }
    }
}
