//! Finds the elements that others refer to.

use std::collections::BTreeMap;

use roxmltree::{Document, Node};

pub struct Links<'a>(BTreeMap<&'a str, Node<'a, 'a>>);

impl<'a> Links<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        // Of two elements with one id, the first counts.
        Self(document.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect())
    }

    pub fn by_id(&self, id: &str) -> Option<Node<'a, 'a>> {
        self.0.get(id).copied()
    }

    /// What an element's `href` names.
    pub fn target(&self, node: Node) -> Option<Node<'a, 'a>> {
        self.by_id(node.attributes().find(|attribute| attribute.name() == "href")?.value().trim().strip_prefix('#')?)
    }
}
