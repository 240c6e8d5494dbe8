//! Bounds the two ways in which a small SVG stands for a vast one: entities and `use` elements.

use std::collections::BTreeMap;

use roxmltree::{Document, Node};

use super::links::Links;
use crate::error::LevelError;
use crate::text::quote;

/// What either may add to the text. That is about what the limit of points takes to write.
const MAX_GROWTH: usize = 256 << 20;
/// Neither is followed any further.
const MAX_ENTITY_DEPTH: usize = 10;
const MAX_USE_DEPTH: usize = 1024;

fn check_growth(growth: usize, of: &str) -> Result<(), LevelError> {
    if growth > MAX_GROWTH {
        return Err(LevelError::new(format!("its {of} expand to more than the limit of {} MiB", MAX_GROWTH >> 20)));
    }
    Ok(())
}

pub fn check_entities(text: &str) -> Result<(), LevelError> {
    let entities =
        Vec::from_iter(text.match_indices("<!ENTITY").filter_map(|(at, tag)| entity(&text[at + tag.len()..])));
    let mut lengths = BTreeMap::new();
    for _ in 0..=MAX_ENTITY_DEPTH {
        for &(name, value) in &entities {
            let length = value.len().saturating_add(growth(value, &lengths));
            let longest = lengths.entry(name).or_default();
            *longest = length.max(*longest);
        }
    }
    check_growth(growth(text, &lengths), "entities")?;
    // The scan of the document does not see the elements that an entity holds.
    for (name, value) in entities.into_iter().filter(|entity| entity.1.matches('<').nth(1).is_some()) {
        crate::xml::scan(value, |_, _| Ok(())).map_err(|error| error.within(format!("entity {}", quote(name))))?;
    }
    Ok(())
}

/// The name and value of the declaration that the text starts with.
fn entity(declaration: &str) -> Option<(&str, &str)> {
    let (head, rest) = declaration.split_at(declaration.find(['"', '\'', '<'])?);
    let name = head.split(|c: char| c.is_whitespace() || c == '%').find(|word| !word.is_empty())?;
    let mark = rest.chars().next().filter(|&mark| mark != '<')?;
    Some((name, rest[1..].split_once(mark)?.0))
}

/// The length of all that the text's references stand for.
fn growth(text: &str, lengths: &BTreeMap<&str, usize>) -> usize {
    let references = text.split('&').skip(1).filter_map(|rest| lengths.get(rest.split_once(';')?.0));
    references.copied().fold(0, usize::saturating_add)
}

pub fn check_uses<'a>(document: &'a Document<'a>, links: &'a Links<'a>) -> Result<(), LevelError> {
    let uses = document.descendants().filter(|node| node.tag_name().name() == "use");
    let mut copies = Copies { links, lengths: BTreeMap::new() };
    check_growth(uses.map(|node| copies.length_of_target(node, 0)).fold(0, usize::saturating_add), "`use` elements")
}

struct Copies<'a> {
    links: &'a Links<'a>,
    /// Of each target that has been met.
    lengths: BTreeMap<usize, usize>,
}

impl<'a> Copies<'a> {
    fn length_of_target(&mut self, node: Node<'a, 'a>, depth: usize) -> usize {
        let Some(target) = self.links.target(node) else { return 0 };
        let id = target.id().get_usize();
        if let Some(&length) = self.lengths.get(&id) {
            return length;
        } else if depth == MAX_USE_DEPTH {
            return 0;
        }
        // A target that uses itself adds nothing.
        self.lengths.insert(id, 0);
        let mut length = 0_usize;
        for part in target.descendants() {
            let more = match part.tag_name().name() {
                "use" => self.length_of_target(part, depth + 1),
                // Images are not read.
                "image" => 0,
                _ => part.attributes().map(|attribute| attribute.value().len()).sum(),
            };
            length = length.saturating_add(more);
        }
        self.lengths.insert(id, length);
        length
    }
}
