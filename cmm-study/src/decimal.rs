//! Numbers as text, several times as fast as `write!`, and to the same bytes.

use std::io::Write;

/// Of `00` to `99`.
const PAIRS: [[u8; 2]; 100] = {
    let (mut pairs, mut number) = ([[0; 2]; 100], 0);
    while number < 100 {
        pairs[number as usize] = [b'0' + number / 10, b'0' + number % 10];
        number += 1;
    }
    pairs
};

/// The last so many digits of a number, up to 20. They are written in place, as copying so few bytes takes longer
/// than making them.
#[inline(always)]
fn push_digits(text: &mut Vec<u8>, mut number: u64, count: usize) {
    let start = text.len();
    text.extend_from_slice(&[b'0'; 20]);
    text.truncate(start + count);
    let (odd_one, pairs) = text[start..].as_rchunks_mut();
    for pair in pairs.iter_mut().rev() {
        (*pair, number) = (PAIRS[(number % 100) as usize], number / 100);
    }
    odd_one.iter_mut().for_each(|digit| *digit += (number % 10) as u8);
}

#[inline]
pub fn push_whole(text: &mut Vec<u8>, number: u64) {
    push_digits(text, number, number.checked_ilog10().unwrap_or(0) as usize + 1);
}

/// As `{number:.digits$}`.
pub fn push_fixed(text: &mut Vec<u8>, number: f64, digits: usize) {
    // The usual number gets code of its own, in which the divisions are by constants.
    if digits == 4 { push_rounded(text, number, 4) } else { push_rounded(text, number, digits) }
}

#[inline(always)]
fn push_rounded(text: &mut Vec<u8>, number: f64, digits: usize) {
    /// Below this, a product is within a thousandth of the exact one.
    const LARGEST: f64 = 1e12;
    let unit = 10_u64.pow(digits as u32);
    let scaled = number.abs() * unit as f64;
    let units = (scaled + 0.5) as u64;
    // Near a tie, only the exact value can tell which way to round.
    if !(scaled < LARGEST && (scaled - units as f64).abs() < 0.499 && digits > 0) {
        return drop(write!(text, "{number:.digits$}"));
    }
    if number.is_sign_negative() {
        text.push(b'-');
    }
    push_whole(text, units / unit);
    text.push(b'.');
    push_digits(text, units, digits);
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn it_writes_what_the_standard_library_does() {
        let mut random = rand_pcg::Pcg64Mcg::new(5);
        let awkward = [0.0, -0.0, 0.00005, -0.00004, 0.99995, 0.5, 1e15, f64::NAN, f64::INFINITY, 2.5e-5, 1.00005];
        let drawn = (0..50_000).map(|turn| (random.random::<f64>() - 0.5) * 10_u64.pow(turn % 12) as f64 / 1e4);
        for whole in (0..64).map(|bits| u64::MAX >> bits).chain([0, 9, 10, 100]) {
            let mut text = Vec::new();
            push_whole(&mut text, whole);
            assert_eq!(String::from_utf8(text).unwrap(), whole.to_string());
        }
        for number in awkward.into_iter().chain(drawn) {
            for digits in [0, 1, 4, 9, 17] {
                let mut text = Vec::new();
                push_fixed(&mut text, number, digits);
                assert_eq!(String::from_utf8(text).unwrap(), format!("{number:.digits$}"));
            }
        }
    }
}
