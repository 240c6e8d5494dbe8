//! SVG floor plans, in the units of their view box. What is painted dark blocks the way.

mod expansion;

use cmm_build::{FillRule, Role};
use glam::DVec2;
use usvg::roxmltree::{Document, ParsingOptions};
use usvg::tiny_skia_path::{self, PathSegment, Point, Transform};
use usvg::{Group, ImageHrefResolver, Node, Paint, Resolvers, Tree};

use super::Source;
use crate::drawing::{Drawing, Fill, Ring, bounds};
use crate::error::LevelError;
use crate::layers::Layers;
use crate::roles::{envelope, index_of};

/// Curves stay within this share of the page's longer side.
const FLATNESS: f64 = 1e-4;
/// A fill darker than this is solid. A lighter one is a floor's colour.
const SOLID_DARKNESS: f32 = 0.5;
const MARKS: [(Role, &str); 2] = [(Role::Obstacle, "cmm-walls-"), (Role::Walkable, "cmm-ground-")];

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = source.text();
    let text = text.trim_start();
    crate::xml::scan(text, |_, _| Ok(()))?;
    expansion::check_entities(text)?;
    let mut drawing = Drawing::planar(true);
    let (text, corner, by_layer) = prepare(text, source, &mut drawing.notes)?;
    // Images are no walls, and must not make the reader open other files.
    let image_href =
        ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    let tree = Tree::from_str(&text, &usvg::Options::default(), &Resolvers { image_href }).map_err(LevelError::new)?;

    let size = DVec2::new(tree.size().width().into(), tree.size().height().into());
    let mut painter = Painter { drawing, tolerance: size.max_element() * FLATNESS, by_layer, erasers: Vec::new() };
    painter.paint_group(tree.root(), None, 1.0)?;
    let mut drawing = painter.erase()?;
    if drawing.areas.is_empty() && drawing.walls.is_empty() {
        return Err(LevelError::new("nothing is stroked or filled dark, so there are no walls; choose with --layer"));
    }
    drawing.usual_role = Some((Role::Obstacle, "being filled dark"));
    drawing.page = Some([DVec2::ZERO, size]);
    drawing.points_mut().for_each(|point| *point += corner);
    Ok(drawing)
}

/// `usvg` forgets labels, classes and hidden layers, and scales the view box to pixels. So the
/// text is rewritten: each chosen layer is shown and wrapped in a marked group, and the size goes.
/// Returns that text, the view box's corner, and whether layers were chosen.
fn prepare(text: &str, source: Source, notes: &mut Vec<String>) -> Result<(String, DVec2, bool), LevelError> {
    let parsing = ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = Document::parse_with_options(text, parsing).map_err(LevelError::new)?;
    expansion::check_uses(&document)?;
    let root = document.root_element();
    let mut edits = Vec::new();
    if root.tag_name().namespace().is_none() {
        let after_name = root.range().start + "<".len() + root.tag_name().name().len();
        edits.push((after_name..after_name, r#" xmlns="http://www.w3.org/2000/svg""#.to_owned()));
    }
    let view_box = root.attribute("viewBox").unwrap_or_default().split([' ', ',']);
    let view_box: Vec<f64> = view_box.filter_map(|word| word.parse().ok()).collect();
    let mut corner = DVec2::ZERO;
    if let [x, y, _, _] = view_box[..] {
        corner = DVec2::new(x, y);
        let sizes = root.attributes().filter(|attribute| ["width", "height"].contains(&attribute.name()));
        edits.extend(sizes.map(|attribute| (attribute.range(), String::new())));
    }

    let drawn = ["g", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "use"];
    let is_drawn = |node: usvg::roxmltree::Node| drawn.contains(&node.tag_name().name());
    let mut named = Vec::new();
    for node in root.descendants().filter(|&node| node.ancestors().take_while(|&above| above != root).all(is_drawn)) {
        let names =
            node.attributes().filter(|attribute| ["label", "id", "class", "data-name"].contains(&attribute.name()));
        named.extend(names.filter(|_| node != root).map(|name| (node, name.value())));
    }
    let layers = Layers::choose(&named.iter().map(|entry| entry.1).collect::<Vec<_>>(), source.options, notes)?;
    named.retain(|entry| layers.role(entry.1).is_some());
    named.dedup_by_key(|entry| entry.0);
    for (index, (node, name)) in named.into_iter().enumerate() {
        let mark = MARKS[usize::from(layers.role(name) == Some(Role::Walkable))].1;
        let std::ops::Range { start, end } = node.range();
        edits.extend([(start..start, format!(r#"<g id="{mark}{index}">"#)), (end..end, "</g>".into())]);
        for attribute in node.attributes().filter(|attribute| ["display", "style"].contains(&attribute.name())) {
            let shown = text[attribute.range()].replace("display", "was-display");
            edits.push((attribute.range(), shown));
        }
    }
    edits.sort_by_key(|edit| edit.0.start);
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        edited.extend([text.get(done..range.start).unwrap_or_default(), &replacement]);
        done = range.end;
    }
    Ok((edited + &text[done..], corner, layers.any_chosen))
}

struct Painter {
    drawing: Drawing,
    tolerance: f64,
    /// Only the marked groups count.
    by_layer: bool,
    /// What was painted white, and how many areas lay under it.
    erasers: Vec<(Fill, usize)>,
}

/// From 0 for white paper to 1 for black. Gradients and patterns count as black.
fn darkness(paint: &Paint, opacity: f32) -> f32 {
    let Paint::Color(colour) = paint else { return opacity };
    opacity * (1.0 - [colour.red, colour.green, colour.blue].map(f32::from).iter().sum::<f32>() / 765.0)
}

impl Painter {
    fn paint_group(&mut self, group: &Group, role: Option<Role>, opacity: f32) -> Result<(), LevelError> {
        let role = MARKS.iter().find(|mark| group.id().starts_with(mark.1)).map(|mark| mark.0).or(role);
        let opacity = opacity * group.opacity().get();
        group.children().iter().try_for_each(|child| match child {
            Node::Group(group) => self.paint_group(group, role, opacity),
            Node::Path(path) if role.is_some() || !self.by_layer && path.is_visible() => {
                self.paint(path, role, opacity)
            }
            _ => Ok(()),
        })
    }

    fn paint(&mut self, path: &usvg::Path, role: Option<Role>, opacity: f32) -> Result<(), LevelError> {
        const WHITE: f32 = 0.02;
        let place = path.abs_transform();
        let rule = match path.fill().map(usvg::Fill::rule) {
            Some(usvg::FillRule::EvenOdd) => FillRule::EvenOdd,
            _ => FillRule::NonZero,
        };
        let mut inside = Fill { rule, rings: flatten(path.data(), place, self.tolerance) };
        if role == Some(Role::Walkable) {
            return self.drawing.add_area(role, inside);
        }
        // A line has a fill by default, and nothing for it to cover.
        inside.rings.retain(|ring| ring.len() > 2);
        if let Some(fill) = path.fill().filter(|_| !inside.rings.is_empty()) {
            let opacity = opacity * fill.opacity().get();
            match darkness(fill.paint(), opacity) {
                shade if shade < WHITE && opacity == 1.0 => self.erasers.push((inside, self.drawing.areas.len())),
                shade if shade > SOLID_DARKNESS || role.is_some() => self.drawing.add_area(role, inside)?,
                _ => {}
            }
        }
        let Some(stroke) = path.stroke() else { return Ok(()) };
        let (scale_x, scale_y) = place.get_scale();
        let detail = scale_x.max(scale_y) / 4.0 / self.tolerance as f32;
        let Some(outline) = path.data().stroke(&stroke.to_tiny_skia(), detail) else { return Ok(()) };
        let band = Fill { rule: FillRule::NonZero, rings: flatten(&outline, place, self.tolerance) };
        let opacity = opacity * stroke.opacity().get();
        match darkness(stroke.paint(), opacity) {
            shade if shade >= WHITE => self.drawing.add_area(Some(Role::Obstacle), band)?,
            _ if opacity == 1.0 => self.erasers.push((band, self.drawing.areas.len())),
            _ => {}
        }
        Ok(())
    }

    /// Cuts what is white out of the walls under it, which is how plans draw a door.
    fn erase(self) -> Result<Drawing, LevelError> {
        let Self { mut drawing, erasers, .. } = self;
        let index = index_of(&drawing.areas);
        for (eraser, count_under) in erasers {
            let reach = envelope(bounds(eraser.rings.iter().flatten().copied()).into_iter().flatten());
            for under in index.locate_in_envelope_intersecting(reach).map(|entry| entry.data) {
                if under < count_under && drawing.areas[under].role != Some(Role::Walkable) {
                    drawing.admit(&eraser.rings)?;
                    drawing.areas[under].erasures.push(eraser.clone());
                }
            }
        }
        Ok(drawing)
    }
}

fn flatten(path: &tiny_skia_path::Path, place: Transform, tolerance: f64) -> Vec<Ring> {
    const MOST_CHORDS: f64 = 1000.0;
    let placed = |mut point: Point| {
        place.map_point(&mut point);
        DVec2::new(point.x.into(), point.y.into())
    };
    let mut rings: Vec<Ring> = Vec::new();
    for segment in path.segments() {
        let from = rings.last().and_then(|ring| ring.last()).copied().unwrap_or_default();
        let controls = match segment {
            PathSegment::MoveTo(to) => {
                rings.push(vec![placed(to)]);
                continue;
            }
            PathSegment::LineTo(to) => vec![from, placed(to)],
            PathSegment::QuadTo(a, to) => vec![from, placed(a), placed(to)],
            PathSegment::CubicTo(a, b, to) => vec![from, placed(a), placed(b), placed(to)],
            PathSegment::Close => continue,
        };
        // Wang's bound on the chords that a Bézier curve needs.
        let bend = controls.windows(3).map(|three| (three[0] - three[1] * 2.0 + three[2]).length()).fold(0.0, f64::max);
        let chords = (0.75 * bend / tolerance).sqrt().ceil().clamp(1.0, MOST_CHORDS);
        let point_at = |t: f64| {
            let mut points = controls.clone();
            while points.len() > 1 {
                points = points.windows(2).map(|pair| pair[0] * (1.0 - t) + pair[1] * t).collect();
            }
            points[0]
        };
        if let Some(ring) = rings.last_mut() {
            ring.extend((1..=chords as u32).map(|chord| point_at(f64::from(chord) / chords)));
        }
    }
    rings
}
