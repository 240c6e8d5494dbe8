//! How dark a paint is.

use simplecss::StyleSheet;
use svgtypes::{Color, Paint, PaintFallback};

use super::links::Links;
use super::style::Declared;

#[derive(Clone, Copy)]
pub struct Shade {
    /// On white paper, from 0 to 1 for black.
    pub darkness: f64,
    pub is_opaque: bool,
}

impl Shade {
    fn of_colour(colour: Color, opacity: f64) -> Self {
        // The weights are those of sRGB's luminance.
        let lightness =
            (0.2126 * f64::from(colour.red) + 0.7152 * f64::from(colour.green) + 0.0722 * f64::from(colour.blue))
                / 255.0;
        let opacity = opacity * f64::from(colour.alpha) / 255.0;
        Self { darkness: opacity * (1.0 - lightness), is_opaque: opacity == 1.0 }
    }

    /// A gradient counts as the mean of its stops, and a pattern, which is how walls are hatched, as black.
    pub fn of<'a>(paint: &str, current: &str, opacity: f64, links: &Links<'a>, sheet: &StyleSheet<'a>) -> Option<Self> {
        const MOST_TEMPLATES: usize = 16;
        let colour = |text: &str| Self::of_colour(text.parse().unwrap_or(Color::black()), opacity);
        let (id, fallback) = match Paint::from_str(paint).unwrap_or(Paint::Color(Color::black())) {
            Paint::Color(own) => return Some(Self::of_colour(own, opacity)),
            Paint::CurrentColor => return Some(colour(current)),
            Paint::FuncIRI(id, fallback) => (id, fallback),
            _ => return None,
        };
        let Some(server) = links.by_id(id) else {
            return if let Some(PaintFallback::Color(own)) = fallback {
                Some(Self::of_colour(own, opacity))
            } else {
                None
            };
        };
        if server.tag_name().name() == "pattern" {
            return Some(colour("black"));
        }
        let stops_of =
            |gradient: roxmltree::Node<'a, 'a>| gradient.children().filter(|child| child.tag_name().name() == "stop");
        let mut templates =
            std::iter::successors(Some(server), |&gradient| links.target(gradient)).take(MOST_TEMPLATES);
        let stops =
            Vec::from_iter(stops_of(templates.find(|&gradient| stops_of(gradient).next().is_some())?).map(|stop| {
                let own = Declared::of(stop, sheet);
                Self::of_colour(
                    own.parsed("stop-color").unwrap_or(Color::black()),
                    opacity * own.opacity("stop-opacity").unwrap_or(1.0),
                )
            }));
        let darkness = stops.iter().map(|stop| stop.darkness).sum::<f64>() / stops.len() as f64;
        Some(Self { darkness, is_opaque: stops.iter().all(|stop| stop.is_opaque) })
    }
}
