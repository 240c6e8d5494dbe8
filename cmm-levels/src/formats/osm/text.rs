//! An extract as XML, or as Overpass's JSON.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::extract::{Extract, Member, Place, angle};
use crate::error::LevelError;
use crate::text::quote;
use crate::xml;

enum Element {
    Node(i64, Place),
    Way(i64, Vec<i64>),
    Relation(Vec<Member>),
}

fn add<'a>(extract: &mut Extract, element: Option<Element>, tags: impl Iterator<Item = (&'a String, &'a String)>) {
    let tags = Vec::from_iter(tags.map(|(key, value)| (key.as_str(), value.as_str())));
    match element {
        Some(Element::Node(id, place)) => extract.add_node(id, place, &tags),
        Some(Element::Way(id, nodes)) => extract.add_way(id, nodes, &tags),
        Some(Element::Relation(members)) => extract.add_relation(members, &tags),
        None => {}
    }
}

pub fn read_xml(text: &str, extract: &mut Extract) -> Result<(), LevelError> {
    let (mut open, mut tags) = (None, BTreeMap::new());
    xml::scan(text, |element, depth| {
        let get =
            |name: &str| xml::attribute(element, name)?.ok_or_else(|| format!("the attribute `{name}` is missing"));
        let id = |name| get(name).and_then(|id| id.trim().parse().map_err(|_| format!("{} is not an id", quote(&id))));
        let degrees = |name| {
            let text = get(name)?;
            text.trim().parse().ok().and_then(angle).ok_or_else(|| format!("{} is not an angle", quote(&text)))
        };
        let place = || Ok::<_, String>([degrees("lon")?, degrees("lat")?]);
        if depth == 1 {
            add(extract, open.take(), std::mem::take(&mut tags).iter());
            // Editors keep what was deleted in the file.
            if get("action").is_ok_and(|action| action == "delete") || get("visible").is_ok_and(|is| is == "false") {
                return Ok(());
            }
        }
        let mut inline = || Ok::<_, String>(extract.add_nameless_node(get("lat").is_ok().then(place).transpose()?));
        match (element.name().as_ref(), depth, &mut open) {
            ("node", 1, _) => open = Some(Element::Node(id("id")?, place()?)),
            ("way", 1, _) => open = Some(Element::Way(id("id")?, Vec::new())),
            ("relation", 1, _) => open = Some(Element::Relation(Vec::new())),
            ("nd", 2, Some(Element::Way(_, nodes))) => {
                nodes.push(if get("lat").is_ok() { inline()? } else { id("ref")? })
            }
            ("member", 2, Some(Element::Relation(members))) if get("type")? == "way" => {
                members.push(Member::Way(id("ref")?))
            }
            ("nd", 3, Some(Element::Relation(members))) => match members.last_mut() {
                Some(Member::Inline(nodes)) => nodes.push(inline()?),
                Some(member) => *member = Member::Inline(vec![inline()?]),
                None => {}
            },
            ("tag", 2, Some(_)) => drop(tags.insert(get("k")?, get("v")?)),
            _ => {}
        }
        Ok(())
    })?;
    add(extract, open, tags.iter());
    Ok(())
}

#[derive(Deserialize)]
struct Answer {
    elements: Vec<Entry>,
}

/// An element, or a member of a relation.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "ref")]
    id: i64,
    lon: Option<f64>,
    lat: Option<f64>,
    nodes: Vec<i64>,
    geometry: Option<Vec<Option<Point>>>,
    members: Vec<Entry>,
    tags: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Point {
    lon: f64,
    lat: f64,
}

pub fn read_json(text: &str, extract: &mut Extract) -> Result<(), LevelError> {
    let place = |lon, lat| Some([angle(lon)?, angle(lat)?]);
    for entry in serde_json::from_str::<Answer>(text).map_err(LevelError::new)?.elements {
        let mut inline = |geometry: Vec<Option<Point>>| {
            Vec::from_iter(
                geometry.into_iter().map(|at| extract.add_nameless_node(at.and_then(|at| place(at.lon, at.lat)))),
            )
        };
        let element = match &*entry.kind {
            "node" => entry.lon.zip(entry.lat).and_then(|(lon, lat)| Some(Element::Node(entry.id, place(lon, lat)?))),
            "way" => Some(Element::Way(entry.id, entry.geometry.map_or(entry.nodes, inline))),
            "relation" => {
                let ways = entry.members.into_iter().filter(|member| member.kind == "way");
                Some(Element::Relation(
                    ways.map(|way| way.geometry.map(&mut inline).map_or(Member::Way(way.id), Member::Inline)).collect(),
                ))
            }
            _ => None,
        };
        add(extract, element, entry.tags.iter());
    }
    Ok(())
}
