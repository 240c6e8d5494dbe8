//! Numbers as text, several times as fast as `write!`, and to the same bytes.

use std::io::Write;

pub fn push_whole(text: &mut Vec<u8>, number: u64) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// As `{number:.digits$}`.
pub fn push_fixed(text: &mut Vec<u8>, number: f64, digits: usize) {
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
    // A number below 1 gets a leading 1 for its zeros to follow, which then becomes the 0.
    let first = text.len();
    push_whole(text, if units < unit { units + unit } else { units });
    if units < unit {
        text[first] = b'0';
    }
    text.insert(text.len() - digits, b'.');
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
        for number in awkward.into_iter().chain(drawn) {
            for digits in [0, 1, 4, 9, 17] {
                let mut text = Vec::new();
                push_fixed(&mut text, number, digits);
                assert_eq!(String::from_utf8(text).unwrap(), format!("{number:.digits$}"));
            }
        }
    }
}
