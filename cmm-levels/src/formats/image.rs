//! Occupancy images, alone or named by a ROS map. Light pixels are free.

use std::io::Cursor;

use cmm_build::Role;
use glam::{DAffine2, DVec2};
use image::{GrayAlphaImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use serde::Deserialize;

use super::Source;
use crate::boundary::around_cells;
use crate::curves::pose;
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::text::{self, counted, quote};

const MAX_PIXELS: u64 = 1 << 28;
/// ROS's usual value. The grey in which robots record unknown space is just too dark for it.
const USUAL_THRESHOLD: f64 = 0.196;
const UNKNOWN_GREY: u8 = 205;

fn check_size(width: u32, height: u32) -> Result<(), LevelError> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(LevelError::new(format!("{width} by {height} is more than the limit of {MAX_PIXELS} pixels")));
    }
    Ok(())
}

/// Room for the file's chunks and one row. A colour profile declares no size, and is dropped if it
/// inflates past that.
fn png_limits(bytes: &[u8]) -> Result<Limits, LevelError> {
    const SPARE_BYTES: u64 = 16 << 20;
    const MOST_BYTES_PER_PIXEL: u64 = 8;
    let header_field =
        |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&field| u32::from_be_bytes(field));
    let (width, height) = (header_field(16), header_field(20));
    check_size(width, height)?;
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(3 * bytes.len() as u64 + MOST_BYTES_PER_PIXEL * u64::from(width) + SPARE_BYTES);
    Ok(limits)
}

/// Each pixel's opacity, and its mean over the colours, which is how ROS takes it.
fn decode(bytes: &[u8]) -> Result<GrayAlphaImage, LevelError> {
    // The plain kinds of PNM are text, and may have been saved as such.
    let is_plain = |text: &str| ["P1", "P2", "P3"].iter().any(|magic| text.trim_start().starts_with(magic));
    let text = is_plain(&text::decode(&bytes[..bytes.len().min(64)])).then(|| text::decode(bytes));
    let bytes = text.as_ref().map_or(bytes, |text| text.trim_start().as_bytes());
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(LevelError::new)?;
    let format = reader.format();
    reader.limits(if format == Some(ImageFormat::Png) { png_limits(bytes)? } else { Limits::no_limits() });
    let decoder = reader.into_decoder().map_err(LevelError::new)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    // A bit becomes a byte, or four through a palette, and deflate packs at most 1,032 to 1.
    let most_growth = if format == Some(ImageFormat::Pnm) { 8 } else { 8 * 4 * 1032 };
    if decoder.total_bytes() > most_growth * bytes.len() as u64 {
        let length = bytes.len();
        return Err(LevelError::new(format!(
            "the file is cut short: {length} bytes cannot hold {width} by {height} pixels"
        )));
    }
    let image = image::DynamicImage::from_decoder(decoder).map_err(LevelError::new)?;
    if !image.color().has_color() {
        return Ok(image.into_luma_alpha8());
    }
    let colours = image.into_rgba8();
    Ok(GrayAlphaImage::from_fn(width, height, |x, y| {
        let [red, green, blue, opacity] = colours[(x, y)].0;
        [((u16::from(red) + u16::from(green) + u16::from(blue)) / 3) as u8, opacity].into()
    }))
}

fn add_free_pixels(
    drawing: &mut Drawing,
    image: &GrayAlphaImage,
    place: DAffine2,
    source: Source,
    threshold: f64,
    is_free: impl Fn([f64; 2]) -> bool,
) -> Result<(), LevelError> {
    let is_free = |x, y| is_free(image[(x as u32, y as u32)].0.map(|value| f64::from(value) / 255.0));
    let rings = around_cells(image.width() as i32, image.height() as i32, is_free)?;
    if rings.is_empty() {
        return Err(LevelError::new(format!("no pixel has a darkness below {threshold}, so nothing is walkable")));
    }
    drawing.notes.push(format!("pixels with a darkness below {threshold} are walkable (--threshold)"));
    drawing.add_cells(Role::Walkable, rings, place, source.options)
}

/// A pixel is one unit, from the top left. What is transparent shows white paper.
pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let mut drawing = Drawing::planar(true);
    let threshold = source.options.threshold.unwrap_or(USUAL_THRESHOLD);
    let is_free = |[light, opacity]: [f64; 2]| (1.0 - light) * opacity < threshold;
    add_free_pixels(&mut drawing, &decode(source.bytes)?, DAffine2::IDENTITY, source, threshold, is_free)?;
    Ok(drawing)
}

#[derive(Deserialize)]
struct RosMap {
    image: String,
    resolution: f64,
    #[serde(default)]
    origin: [f64; 3],
    #[serde(default)]
    negate: serde_json::Value,
    free_thresh: Option<f64>,
    occupied_thresh: Option<f64>,
    mode: Option<String>,
}

pub fn parse_ros(source: Source) -> Result<Drawing, LevelError> {
    let first_line = |error: serde_saphyr::Error| LevelError::new(error.to_string().lines().next().unwrap_or_default());
    let map: RosMap = serde_saphyr::from_str(&source.text()).map_err(first_line)?;
    if !(map.resolution > 0.0 && map.resolution.is_finite()) {
        return Err(LevelError::new(format!("the resolution is {}, but must be above 0", map.resolution)));
    }
    let is_raw = match map.mode.as_deref().map(str::to_ascii_lowercase).as_deref() {
        None | Some("trinary" | "scale") => false,
        Some("raw") => true,
        Some(other) => return Err(LevelError::new(format!("the mode {} is not trinary, scale or raw", quote(other)))),
    };
    let negate = map.negate.as_str().map_or_else(|| map.negate.to_string(), |text| text.trim().to_ascii_lowercase());
    let is_negated = match negate.as_str() {
        "true" | "yes" | "y" | "on" => true,
        "false" | "no" | "n" | "off" | "null" => false,
        number => {
            number
                .parse::<f64>()
                .map_err(|_| LevelError::new(format!("`negate` is {}, but must be 0 or 1", quote(number))))?
                != 0.0
        }
    };
    let (threshold, occupied) = match source.options.threshold {
        Some(given) => (given, f64::INFINITY),
        None => (map.free_thresh.unwrap_or(USUAL_THRESHOLD), map.occupied_thresh.unwrap_or(f64::INFINITY)),
    };
    // As in Nav2: both thresholds count as reached when they are met, and being occupied comes first.
    let is_free = |[light, opacity]: [f64; 2]| {
        let occupancy = if is_raw {
            light * 2.55
        } else if is_negated {
            light
        } else {
            1.0 - light
        };
        opacity == 1.0 && occupancy <= threshold + 1e-9 && occupancy < occupied
    };

    let (path, bytes) = source.neighbour(&map.image)?;
    let image = decode(&bytes).map_err(|error| error.within(path.display()))?;
    let [x, y, yaw] = map.origin;
    let place = pose(DVec2::new(x, y), yaw)
        * DAffine2::from_scale(DVec2::new(map.resolution, -map.resolution))
        * DAffine2::from_translation(DVec2::NEG_Y * f64::from(image.height()));
    let mut drawing = Drawing::planar(false);
    add_free_pixels(&mut drawing, &image, place, source, threshold, is_free)?;
    let unknown = image.pixels().filter(|pixel| pixel.0 == [UNKNOWN_GREY, u8::MAX]).count();
    if unknown > 0 && is_free([f64::from(UNKNOWN_GREY) / 255.0, 1.0]) {
        drawing.notes.push(format!(
            "{} in the grey of unknown space count as free (--threshold {USUAL_THRESHOLD})",
            counted(unknown, "pixel")
        ));
    }
    Ok(drawing)
}
