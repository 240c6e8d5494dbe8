//! The outline of a line that has a width.

use glam::DVec2;

use crate::drawing::Ring;

/// In half widths. A sharper corner is cut off.
const LONGEST_MITRE: f64 = 4.0;

/// A straight piece of a line.
#[derive(Clone, Copy)]
pub struct Chord {
    pub ends: [DVec2; 2],
    pub widths: [f64; 2],
}

impl Chord {
    fn reversed(self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], widths: [self.widths[1], self.widths[0]] }
    }

    fn step(&self) -> DVec2 {
        self.ends[1] - self.ends[0]
    }

    fn rightwards(&self, end: usize) -> DVec2 {
        -self.step().perp().normalize_or_zero() * self.widths[end] / 2.0
    }
}

/// The points on the right where one chord goes on into the next.
fn joint(before: &Chord, after: &Chord) -> Ring {
    let (pivot, from, to) = (after.ends[0], before.rightwards(1), after.rightwards(0));
    let mitre = (from + to) * from.length_squared() / (from.length_squared() + from.dot(to));
    let is_outside = before.step().perp_dot(after.step()) >= 0.0;
    let room = if is_outside {
        LONGEST_MITRE * from.length()
    } else {
        before.step().length().min(after.step().length()) / 2.0
    };
    if before.widths[1] == after.widths[0] && mitre.distance(from) <= room {
        vec![pivot + mitre]
    } else if is_outside {
        vec![pivot + from, pivot + to]
    } else {
        // By way of the pivot, the loop that the two sides make winds the same way as the rest.
        vec![pivot + from, pivot, pivot + to]
    }
}

/// Rings that wind round the band, for chords that follow each other and have a length.
pub fn band(chords: &[Chord], is_closed: bool) -> Vec<Ring> {
    let side = |chords: &[Chord]| {
        let (Some(first), Some(last)) = (chords.first(), chords.last()) else { return Ring::new() };
        let mut points = if is_closed { joint(last, first) } else { vec![first.ends[0] + first.rightwards(0)] };
        points.extend(chords.windows(2).flat_map(|pair| joint(&pair[0], &pair[1])));
        points.extend((!is_closed).then(|| last.ends[1] + last.rightwards(1)));
        points
    };
    let sides = [side(chords), side(&Vec::from_iter(chords.iter().rev().map(|chord| chord.reversed())))];
    if is_closed { sides.into() } else { vec![sides.concat()] }
}

/// The same for one width.
pub fn even_band(line: &[DVec2], width: f64) -> Vec<Ring> {
    let chords = line
        .windows(2)
        .filter(|pair| pair[0] != pair[1])
        .map(|pair| Chord { ends: [pair[0], pair[1]], widths: [width; 2] });
    band(&Vec::from_iter(chords), line.len() > 3 && line.first() == line.last())
}
