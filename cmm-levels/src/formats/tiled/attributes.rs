//! The attributes of Tiled's elements, nearly all of which may be left out.

use glam::DVec2;
use roxmltree::Node;

use crate::error::LevelError;
use crate::text::quote;

pub fn children<'a>(node: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub fn child<'a>(node: Node<'a, 'a>, name: &'static str) -> Option<Node<'a, 'a>> {
    children(node, name).next()
}

pub fn text<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value().trim())
}

pub fn value<T: std::str::FromStr>(node: Node, name: &str) -> Result<Option<T>, LevelError> {
    let bad =
        |text| LevelError::new(format!("the {name} of this {} cannot be {}", node.tag_name().name(), quote(text)));
    text(node, name).map(|text| text.parse().map_err(|_| bad(text))).transpose()
}

/// What is left out is taken from `usual`.
pub fn pair(node: Node, [x, y]: [&str; 2], usual: DVec2) -> Result<DVec2, LevelError> {
    Ok(DVec2::new(value(node, x)?.unwrap_or(usual.x), value(node, y)?.unwrap_or(usual.y)))
}

pub fn flag(node: Node, name: &str) -> Option<bool> {
    text(node, name).map(|text| !["0", "false"].contains(&text))
}

/// What a designer calls a layer, an object or a tile.
#[derive(Clone, Default)]
pub struct Labels {
    pub name: String,
    pub class: String,
    /// Of two with one name, the first counts.
    pub properties: Vec<(String, String)>,
}

impl Labels {
    pub fn of(node: Node) -> Self {
        let own = |node, name| text(node, name).unwrap_or_default().to_owned();
        // A property whose type is a class has its members inside it.
        let properties = children(node, "properties")
            .flat_map(|list| list.descendants())
            .filter(|part| part.tag_name().name() == "property");
        Self {
            name: own(node, "name"),
            class: text(node, "class").or(text(node, "type")).unwrap_or_default().to_owned(),
            properties: properties.map(|property| (own(property, "name"), own(property, "value"))).collect(),
        }
    }

    /// Takes what it lacks from a template or a tile.
    pub fn inherit(&mut self, from: &Self) {
        for (own, theirs) in [(&mut self.name, &from.name), (&mut self.class, &from.class)] {
            if own.is_empty() {
                own.clone_from(theirs);
            }
        }
        let new =
            Vec::from_iter(from.properties.iter().filter(|property| self.property(&property.0).is_none()).cloned());
        self.properties.extend(new);
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties
            .iter()
            .find(|property| property.0.to_lowercase() == name.to_lowercase())
            .map(|property| &*property.1)
    }
}
