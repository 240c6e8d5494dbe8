//! Feeds the `tiled` crate its files, each as checked XML.

use std::cell::RefCell;
use std::io::{self, Cursor};
use std::path::Path;

use super::inflate;
use crate::error::LevelError;
use crate::formats::Source;
use crate::text::decode;
use crate::xml;

const MAX_TILES: u64 = 1 << 26;
const MAP_NAME: &str = "this map";

/// Loads the map, with the tilesets and templates that it needs.
pub fn load(source: Source) -> Result<tiled::Map, LevelError> {
    let failure = RefCell::new(None);
    let fetch = |name: &Path| {
        if name == Path::new(MAP_NAME) {
            return as_xml(source.bytes);
        }
        let (path, bytes) = source.neighbour(&name.to_string_lossy())?;
        as_xml(&bytes).map_err(|error| error.within(path.display()))
    };
    let read = |name: &Path| {
        fetch(name).map(Cursor::new).map_err(|error| {
            failure.replace(Some(error));
            io::Error::from(io::ErrorKind::InvalidData)
        })
    };
    let map = tiled::Loader::with_reader(read).load_tmx_map(MAP_NAME);
    map.map_err(|error| failure.take().unwrap_or_else(|| LevelError::new(error)))
}

fn as_xml(bytes: &[u8]) -> Result<String, LevelError> {
    let text = decode(bytes);
    let text = match text.trim_start() {
        json if json.starts_with('{') => super::json::to_xml(&serde_json::from_str(json).map_err(LevelError::new)?),
        xml => xml.to_owned(),
    };
    let (mut is_map, mut tiles) = (false, 0_u64);
    xml::scan(&text, |element, depth| {
        let name = element.local_name();
        match name.as_ref() {
            root if depth == 0 => is_map = root == "map",
            "layer" | "chunk" => tiles = tiles.saturating_add(inflate::declared_tiles(element)?),
            "tileset" => {
                let count = xml::attribute(element, "tilecount")?.and_then(|text| text.parse().ok());
                tiles = tiles.saturating_add(count.unwrap_or(0));
            }
            // The crate would follow a ring of these for ever.
            "object" if !is_map && xml::attribute(element, "template")?.is_some() => {
                return Err("only an object of the map itself can use a template".into());
            }
            _ => {}
        }
        if tiles > MAX_TILES { Err(format!("there are more than the limit of {MAX_TILES} tiles")) } else { Ok(()) }
    })?;
    inflate::checked(text)
}
