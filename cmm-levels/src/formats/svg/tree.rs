//! Walks a document, and lists its shapes in the order in which they are painted.

use std::rc::Rc;

use cmm_build::FillRule;
use glam::DVec2;
use kurbo::{Affine, BezPath, Rect, Shape as _, Stroke};
use roxmltree::{Document, Node};
use simplecss::StyleSheet;
use svgtypes::{Align, AspectRatio, FuncIRI, ViewBox};

use super::links::Links;
use super::paths;
use super::shade::Shade;
use super::style::{Declared, Style};
use crate::error::LevelError;
use crate::layers::is_asked_for;
use crate::omissions::{Omission, Omissions};
use crate::options::ReadOptions;

const MAX_ELEMENTS: usize = 4_000_000;
/// Of elements, through copies.
const MAX_DEPTH: usize = 128;
const UNREAD: Omission = Omission { noun: "element", why: "of kinds that are not read", remedy: "draw them as paths" };
const MASKING: Omission = Omission { noun: "dark part", why: "of masks", remedy: "what they hide may block" };

/// What is inside any of its parts is kept. They lie on the page.
pub type Clip = Vec<(BezPath, FillRule)>;

pub struct Shape<'a> {
    /// Its own, and then those of the groups round it.
    pub names: Rc<Vec<&'a str>>,
    pub is_hidden: bool,
    /// A flag names it or a group round it.
    pub is_asked_for: bool,
    /// In its own coordinates.
    pub path: BezPath,
    pub place: Affine,
    pub rule: FillRule,
    pub fill: Option<Shade>,
    pub stroke: Option<(Shade, Stroke)>,
    pub is_stroked_first: bool,
    pub clips: Rc<Vec<Rc<Clip>>>,
}

/// What an element hands down.
#[derive(Clone)]
struct Context<'a> {
    style: Style<'a>,
    place: Affine,
    viewport: DVec2,
    names: Rc<Vec<&'a str>>,
    clips: Rc<Vec<Rc<Clip>>>,
    is_undisplayed: bool,
    is_invisible: bool,
    is_asked_for: bool,
    is_in_clip: bool,
}

pub struct Tree<'a> {
    pub shapes: Vec<Shape<'a>>,
    /// There is none if the document states no size.
    pub page: Option<[DVec2; 2]>,
    pub omissions: Omissions,
    links: &'a Links<'a>,
    sheet: StyleSheet<'a>,
    /// The first style sheet that has any.
    variables: &'a str,
    options: &'a ReadOptions,
    /// On the page.
    pixel: f64,
    /// The elements that are being walked.
    open: Vec<Node<'a, 'a>>,
    visits: usize,
}

fn names_of<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = &'a str> {
    let names = node.attributes().filter(|attribute| ["label", "id", "data-name"].contains(&attribute.name()));
    names.map(|name| name.value()).chain(node.attribute("class").unwrap_or_default().split_whitespace())
}

/// From a view box to a viewport of some size.
fn fit(view: ViewBox, aspect: AspectRatio, size: DVec2) -> Affine {
    let stretch = size / DVec2::new(view.w, view.h);
    let even = DVec2::splat(if aspect.slice { stretch.max_element() } else { stretch.min_element() });
    let (scale, shares) = match aspect.align {
        Align::None => (stretch, [0.0, 0.0]),
        Align::XMinYMin => (even, [0.0, 0.0]),
        Align::XMidYMin => (even, [0.5, 0.0]),
        Align::XMaxYMin => (even, [1.0, 0.0]),
        Align::XMinYMid => (even, [0.0, 0.5]),
        Align::XMidYMid => (even, [0.5, 0.5]),
        Align::XMaxYMid => (even, [1.0, 0.5]),
        Align::XMinYMax => (even, [0.0, 1.0]),
        Align::XMidYMax => (even, [0.5, 1.0]),
        Align::XMaxYMax => (even, [1.0, 1.0]),
    };
    let shift = (size - DVec2::new(view.w, view.h) * scale) * DVec2::from(shares) - DVec2::new(view.x, view.y) * scale;
    Affine::new([scale.x, 0.0, 0.0, scale.y, shift.x, shift.y])
}

fn transform_of(own: &Declared, viewport: DVec2) -> Affine {
    // A style sheet gives units, which the attribute's grammar lacks.
    let parsed = own.get("transform").and_then(|text| text.replace("px", "").replace("deg", "").parse().ok());
    let Some(svgtypes::Transform { a, b, c, d, e, f }) = parsed else { return Affine::IDENTITY };
    let along = |length: svgtypes::Length, whole| {
        length.number * if length.unit == svgtypes::LengthUnit::Percent { whole / 100.0 } else { 1.0 }
    };
    let origin = own.parsed::<svgtypes::TransformOrigin>("transform-origin");
    let origin = Affine::translate(
        origin.map_or((0.0, 0.0), |at| (along(at.x_offset, viewport.x), along(at.y_offset, viewport.y))),
    );
    origin * Affine::new([a, b, c, d, e, f]) * origin.inverse()
}

impl<'a> Tree<'a> {
    pub fn new(document: &'a Document<'a>, links: &'a Links<'a>, options: &'a ReadOptions) -> Result<Self, LevelError> {
        let (root, mut sheet) = (document.root_element(), StyleSheet::new());
        let styles = root.descendants().filter(|node| node.tag_name().name() == "style");
        let texts = Vec::from_iter(styles.flat_map(|style| style.children()).filter_map(|text| text.text()));
        texts.iter().for_each(|text| sheet.parse_more(text));
        let variables =
            texts.into_iter().chain(root.attribute("style")).find(|text| text.contains("--")).unwrap_or_default();
        let own = Declared::of(root, &sheet);
        // A percentage is of a window, which there is not.
        let size = ["width", "height"].map(|name| own.length(name, 0.0).filter(|&side| side > 0.0));
        let view = own.parsed::<ViewBox>("viewBox");
        let page = view.map(|view| [DVec2::new(view.x, view.y), DVec2::new(view.x + view.w, view.y + view.h)]);
        let pixel = view.and_then(|view| {
            [view.w, view.h].into_iter().zip(size).filter_map(|(side, pixels)| Some(side / pixels?)).reduce(f64::max)
        });
        let page = page.or(size[0].zip(size[1]).map(|size| [DVec2::ZERO, size.into()]));
        let (shapes, omissions, open) = Default::default();
        let mut tree = Self {
            shapes,
            page,
            omissions,
            links,
            sheet,
            variables,
            options,
            pixel: pixel.unwrap_or(1.0),
            open,
            visits: 0,
        };
        let viewport = page.map_or(DVec2::splat(100.0), |[min, max]| max - min);
        let context = Context {
            style: Style::INITIAL.with(&own, viewport.length() / 2_f64.sqrt(), variables),
            place: Affine::IDENTITY,
            viewport,
            names: Rc::default(),
            clips: Rc::default(),
            is_undisplayed: false,
            is_invisible: false,
            is_asked_for: false,
            is_in_clip: false,
        };
        tree.visit_children(root, &context)?;
        Ok(tree)
    }

    fn visit_children(&mut self, node: Node<'a, 'a>, context: &Context<'a>) -> Result<(), LevelError> {
        let is_ours = |child: &Node| child.is_element() && child.tag_name().namespace() == node.tag_name().namespace();
        let is_supported =
            |child: &Node| !child.has_attribute("requiredExtensions") && child.tag_name().name() != "foreignObject";
        let mut children = node.children().filter(is_ours);
        match node.tag_name().name() {
            "switch" => children.find(is_supported).map_or(Ok(()), |child| self.visit(child, context, None)),
            _ => children.try_for_each(|child| self.visit(child, context, None)),
        }
    }

    /// `copier` is the `use` element that this one is the target of.
    fn visit(
        &mut self,
        node: Node<'a, 'a>,
        outer: &Context<'a>,
        copier: Option<&Declared<'a>>,
    ) -> Result<(), LevelError> {
        self.visits += 1;
        if self.visits > MAX_ELEMENTS || self.open.len() > MAX_DEPTH {
            return Err(LevelError::new(format!(
                "with their copies, the elements pass the limit of {MAX_ELEMENTS}, or of {MAX_DEPTH} deep"
            )));
        } else if self.open.contains(&node) {
            return Ok(());
        }
        let (own, first) = (Declared::of(node, &self.sheet), self.shapes.len());
        let mut context = self.enter(node, &own, outer, copier.is_some());
        self.open.push(node);
        match node.tag_name().name() {
            "g" | "a" | "switch" => self.visit_children(node, &context)?,
            "use" => {
                let [x, y] = [("x", context.viewport.x), ("y", context.viewport.y)]
                    .map(|(name, whole)| own.length(name, whole).unwrap_or(0.0));
                context.place *= Affine::translate((x, y));
                match self.links.target(node) {
                    Some(target) => self.visit(target, &context, Some(&own))?,
                    None => self.omissions.add(UNREAD, "use", 1),
                }
            }
            "svg" => self.visit_children(node, &in_viewport(&own, copier, context.clone()))?,
            "symbol" if copier.is_some() => self.visit_children(node, &in_viewport(&own, copier, context.clone()))?,
            "image" if !context.is_undisplayed => self.omissions.add(UNREAD, "image", 1),
            tag => self.add_shape(tag, &own, &context),
        }
        for property in ["clip-path", "mask"] {
            let clip = own.get(property).and_then(|text| self.links.by_id(FuncIRI::from_str(text).ok()?.0));
            clip.filter(|_| self.shapes.len() > first).map_or(Ok(()), |clip| self.clip(clip, first, &context))?;
        }
        self.open.pop();
        Ok(())
    }

    fn enter(&self, node: Node<'a, 'a>, own: &Declared<'a>, outer: &Context<'a>, is_copy: bool) -> Context<'a> {
        let mut context = outer.clone();
        // A copy of something on a layer is on that layer, unless it is put on another.
        let homes =
            node.ancestors().skip(1).filter(|above| is_copy && above.tag_name().name() == "g").flat_map(names_of);
        let (names, homes) = (Vec::from_iter(names_of(node)), Vec::from_iter(homes));
        let is_named = names.iter().any(|name| is_asked_for(name, self.options));
        if !(names.is_empty() && homes.is_empty()) {
            context.names = Rc::new([&names[..], &outer.names, &homes].concat());
        }
        context.is_asked_for |= is_named;
        context.is_undisplayed = !is_named && (outer.is_undisplayed || own.get("display") == Some("none"));
        context.is_invisible =
            !is_named && own.get("visibility").map_or(outer.is_invisible, |value| value != "visible");
        context.style = outer.style.with(own, outer.viewport.length() / 2_f64.sqrt(), self.variables);
        context.style.opacity = if is_named { 1.0 } else { context.style.opacity };
        context.place *= transform_of(own, outer.viewport);
        context
    }

    fn add_shape(&mut self, tag: &str, own: &Declared, context: &Context<'a>) {
        let Some(mut path) = paths::of(tag, own, context.viewport) else { return };
        let (style, mut place, mut width) = (context.style, context.place, context.style.width);
        if own.get("vector-effect") == Some("non-scaling-stroke") {
            (path, place, width) = (place * path, Affine::IDENTITY, width * self.pixel);
        }
        let shade = |paint, opacity| Shade::of(paint, style.colour, opacity * style.opacity, self.links, &self.sheet);
        let pen = Stroke::new(width).with_caps(style.cap).with_join(style.join).with_miter_limit(style.mitre_limit);
        self.shapes.push(Shape {
            names: context.names.clone(),
            is_hidden: context.is_undisplayed || context.is_invisible || style.opacity == 0.0,
            is_asked_for: context.is_asked_for,
            path,
            place,
            rule: if context.is_in_clip { style.clip_rule } else { style.fill_rule },
            fill: shade(style.fill, style.fill_opacity),
            stroke: shade(style.stroke, style.stroke_opacity).filter(|_| width > 0.0).map(|shade| (shade, pen)),
            is_stroked_first: style.is_stroked_first,
            clips: context.clips.clone(),
        });
    }

    /// Clips the shapes from the `first` on, which are those of one element. A mask clips to its light parts.
    fn clip(&mut self, clip: Node<'a, 'a>, first: usize, outer: &Context<'a>) -> Result<(), LevelError> {
        let (own, end) = (Declared::of(clip, &self.sheet), self.shapes.len());
        let mut place = outer.place * transform_of(&own, outer.viewport);
        if own.get("clipPathUnits").or(own.get("maskContentUnits")) == Some("objectBoundingBox") {
            let boxes = self.shapes[first..]
                .iter()
                .map(|shape| (outer.place.inverse() * shape.place * &shape.path).bounding_box());
            let bounds = boxes.reduce(|one, other| one.union(other)).unwrap_or_default();
            place *= Affine::new([bounds.width(), 0.0, 0.0, bounds.height(), bounds.x0, bounds.y0]);
        }
        let style = Style::INITIAL.with(&own, 0.0, self.variables);
        self.visit_children(
            clip,
            &Context { style, place, is_undisplayed: false, is_invisible: false, is_in_clip: true, ..outer.clone() },
        )?;
        let is_by_lightness = clip.tag_name().name() == "mask" && own.get("mask-type") != Some("alpha");
        let shows = |part: &Shape| !is_by_lightness || part.fill.is_some_and(|fill| fill.darkness < 0.5);
        let (parts, dark): (Vec<_>, Vec<_>) = self.shapes.drain(end..).filter(|part| !part.is_hidden).partition(shows);
        self.omissions.add(MASKING, "", dark.len());
        let parts: Rc<Clip> = Rc::new(parts.into_iter().map(|part| (part.place * part.path, part.rule)).collect());
        self.shapes[first..].iter_mut().for_each(|shape| Rc::make_mut(&mut shape.clips).push(parts.clone()));
        Ok(())
    }
}

/// For what is inside a symbol, or an `svg` within another.
fn in_viewport<'a>(own: &Declared, copier: Option<&Declared>, mut context: Context<'a>) -> Context<'a> {
    let outer = context.viewport;
    let side =
        |name, whole| copier.and_then(|copier| copier.length(name, whole)).or(own.length(name, whole)).unwrap_or(whole);
    let size = DVec2::new(side("width", outer.x), side("height", outer.y));
    context.place *=
        Affine::translate((own.length("x", outer.x).unwrap_or(0.0), own.length("y", outer.y).unwrap_or(0.0)));
    if !matches!(own.get("overflow"), Some("visible" | "auto")) {
        let frame = context.place * Rect::new(0.0, 0.0, size.x, size.y).to_path(0.0);
        Rc::make_mut(&mut context.clips).push(Rc::new(vec![(frame, FillRule::NonZero)]));
    }
    let view = own.parsed::<ViewBox>("viewBox");
    context.place *=
        view.map_or(Affine::IDENTITY, |view| fit(view, own.parsed("preserveAspectRatio").unwrap_or_default(), size));
    context.viewport = view.map_or(size, |view| DVec2::new(view.w, view.h));
    context
}
