//! The properties of an element, from its attributes, the style sheets and its parents.

use std::str::FromStr;

use cmm_build::FillRule;
use kurbo::{Cap, Join};
use roxmltree::Node;
use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, StyleSheet};
use svgtypes::{Length, LengthUnit, Paint};

struct Selected<'a>(Node<'a, 'a>);

impl simplecss::Element for Selected<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.0.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.0.prev_sibling_element().is_none()
    }
}

/// What a paint comes to in a light theme, with no colour profile.
fn plain_paint<'a>(value: &'a str, text: &'a str) -> &'a str {
    let arguments = |value: &'a str, function: &str| {
        let (inside, mut depth) = (value.trim().strip_prefix(function)?.strip_suffix(')')?, 0);
        let is_separator = |letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        };
        Some(inside.split_once(is_separator).unwrap_or((inside, "")))
    };
    let value = arguments(value, "light-dark(").map_or(value, |(light, _)| light);
    let value = arguments(value, "var(").map_or(value, |(name, fallback)| {
        let defined =
            text.split_once(&format!("{}:", name.trim())).and_then(|parts| parts.1.split([';', '}', '"']).next());
        defined.unwrap_or(fallback)
    });
    value.split_once("icc-color").map_or(value, |parts| parts.0).trim()
}

/// What one element says. Of two values, the later counts.
pub struct Declared<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Declared<'a> {
    pub fn of(node: Node<'a, 'a>, sheet: &StyleSheet<'a>) -> Self {
        let rules = sheet.rules.iter().filter(|rule| rule.selector.matches(&Selected(node)));
        let own = DeclarationTokenizer::from(node.attribute("style").unwrap_or_default());
        let mut declarations = Vec::from_iter(rules.flat_map(|rule| rule.declarations.iter().copied()).chain(own));
        declarations.sort_by_key(|declaration| declaration.important);
        let attributes = node.attributes().filter(|attribute| attribute.namespace().is_none());
        let attributes = attributes.map(|attribute| (attribute.name(), attribute.value()));
        Self(attributes.chain(declarations.iter().map(|declaration| (declaration.name, declaration.value))).collect())
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1.trim()).filter(|&value| value != "inherit")
    }

    /// A browser passes over a paint that it cannot read. Variables are looked up in `text`.
    pub fn paint(&self, name: &str, text: &'a str) -> Option<&'a str> {
        let mut values = self.0.iter().rev().filter(|entry| entry.0 == name).map(|entry| plain_paint(entry.1, text));
        values.find(|value| Paint::from_str(value).is_ok()).filter(|&value| value != "inherit")
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    /// In user units. `whole` is what a percentage is of.
    pub fn length(&self, name: &str, whole: f64) -> Option<f64> {
        const INCH: f64 = 96.0;
        const FONT_SIZE: f64 = 12.0;
        let Length { number, unit } = self.parsed(name)?;
        let size = match unit {
            LengthUnit::None | LengthUnit::Px => 1.0,
            LengthUnit::Em => FONT_SIZE,
            LengthUnit::Ex => FONT_SIZE / 2.0,
            LengthUnit::In => INCH,
            LengthUnit::Cm => INCH / 2.54,
            LengthUnit::Mm => INCH / 25.4,
            LengthUnit::Pt => INCH / 72.0,
            LengthUnit::Pc => INCH / 6.0,
            LengthUnit::Percent => whole / 100.0,
        };
        Some(number * size)
    }

    pub fn opacity(&self, name: &str) -> Option<f64> {
        self.length(name, 1.0).map(|opacity| opacity.clamp(0.0, 1.0))
    }

    pub fn rule(&self, name: &str) -> Option<FillRule> {
        self.get(name).map(|rule| if rule == "evenodd" { FillRule::EvenOdd } else { FillRule::NonZero })
    }
}

/// The properties that an element hands down.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub fill: &'a str,
    pub stroke: &'a str,
    pub colour: &'a str,
    pub fill_opacity: f64,
    pub stroke_opacity: f64,
    /// The product of those of the element and its groups.
    pub opacity: f64,
    pub fill_rule: FillRule,
    pub clip_rule: FillRule,
    pub width: f64,
    pub cap: Cap,
    pub join: Join,
    pub mitre_limit: f64,
    pub is_stroked_first: bool,
}

impl<'a> Style<'a> {
    pub const INITIAL: Self = Self {
        fill: "black",
        stroke: "none",
        colour: "black",
        fill_opacity: 1.0,
        stroke_opacity: 1.0,
        opacity: 1.0,
        fill_rule: FillRule::NonZero,
        clip_rule: FillRule::NonZero,
        width: 1.0,
        cap: Cap::Butt,
        join: Join::Miter,
        mitre_limit: 4.0,
        is_stroked_first: false,
    };

    /// `diagonal` is what a percentage of a width is of, and `styles` is the text that may define variables.
    pub fn with(self, own: &Declared<'a>, diagonal: f64, styles: &'a str) -> Self {
        let cap = |name| {
            if name == "round" {
                Cap::Round
            } else if name == "square" {
                Cap::Square
            } else {
                Cap::Butt
            }
        };
        let join = |name| {
            if name == "round" {
                Join::Round
            } else if name == "bevel" {
                Join::Bevel
            } else {
                Join::Miter
            }
        };
        Self {
            fill: own.paint("fill", styles).unwrap_or(self.fill),
            stroke: own.paint("stroke", styles).unwrap_or(self.stroke),
            colour: own.get("color").unwrap_or(self.colour),
            fill_opacity: own.opacity("fill-opacity").unwrap_or(self.fill_opacity),
            stroke_opacity: own.opacity("stroke-opacity").unwrap_or(self.stroke_opacity),
            opacity: own.opacity("opacity").unwrap_or(1.0) * self.opacity,
            fill_rule: own.rule("fill-rule").unwrap_or(self.fill_rule),
            clip_rule: own.rule("clip-rule").unwrap_or(self.clip_rule),
            width: own.length("stroke-width", diagonal).unwrap_or(self.width),
            cap: own.get("stroke-linecap").map_or(self.cap, cap),
            join: own.get("stroke-linejoin").map_or(self.join, join),
            mitre_limit: own.parsed("stroke-miterlimit").unwrap_or(self.mitre_limit),
            is_stroked_first: own.get("paint-order").map_or(self.is_stroked_first, |order| {
                order.split_whitespace().find(|&part| part != "markers") == Some("stroke")
            }),
        }
    }
}
