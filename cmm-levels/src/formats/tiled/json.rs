//! Tiled's JSON files respelt as its XML, so that one reader serves both.

use quick_xml::escape::escape;
use serde_json::Value;

/// The keys that bear on geometry and are spelt alike in both.
const ATTRIBUTES: [&str; 34] = [
    "class",
    "fillmode",
    "value",
    "columns",
    "firstgid",
    "gid",
    "height",
    "hexsidelength",
    "id",
    "infinite",
    "margin",
    "name",
    "objectalignment",
    "offsetx",
    "offsety",
    "orientation",
    "rotation",
    "source",
    "spacing",
    "staggeraxis",
    "staggerindex",
    "template",
    "tilecount",
    "tileheight",
    "tilerendersize",
    "tilewidth",
    "type",
    "version",
    "visible",
    "width",
    "x",
    "y",
    "encoding",
    "compression",
];

pub fn to_xml(document: &Value) -> String {
    match document["type"].as_str() {
        Some("template") => {
            let set = document.get("tileset").map(tileset).unwrap_or_default();
            format!("<template>{set}{}</template>", object(&document["object"]))
        }
        Some("tileset") => tileset(document),
        _ => element("map", document, &(each(&document["tilesets"], tileset) + &each(&document["layers"], layer))),
    }
}

fn each(list: &Value, write: impl Fn(&Value) -> String) -> String {
    list.as_array().into_iter().flatten().map(write).collect()
}

fn element(name: &str, value: &Value, children: &str) -> String {
    let attribute = |&key: &&str| {
        let text = match value.get(key)? {
            // Elsewhere the type names the kind of element, and is no class.
            _ if key == "type" && !["object", "tile"].contains(&name) => return None,
            Value::String(text) if !text.is_empty() => escape(text).into_owned(),
            Value::Number(number) => number.to_string(),
            Value::Bool(flag) => flag.to_string(),
            _ => return None,
        };
        Some(format!(r#" {key}="{text}""#))
    };
    let properties = match &value[if name == "property" { "value" } else { "properties" }] {
        // A class has its members in an object, as everything had before Tiled 1.2.
        Value::Object(members) => {
            members.iter().map(|(name, value)| serde_json::json!({"name": name, "value": value})).collect()
        }
        list => list.clone(),
    };
    let properties = each(&properties, |property| element("property", property, ""));
    let properties = if properties.is_empty() { properties } else { format!("<properties>{properties}</properties>") };
    format!("<{name}{}>{properties}{children}</{name}>", ATTRIBUTES.iter().filter_map(attribute).collect::<String>())
}

fn image(owner: &Value) -> String {
    let Some(source) = owner["image"].as_str() else { return String::new() };
    let [width, height] = ["imagewidth", "imageheight"].map(|key| owner[key].as_u64().unwrap_or(0));
    format!(r#"<image source="{}" width="{width}" height="{height}"/>"#, escape(source))
}

fn tileset(set: &Value) -> String {
    let offset = String::from_iter(
        ["tileoffset", "grid"].into_iter().filter_map(|name| Some(element(name, set.get(name)?, ""))),
    );
    let tile = |tile: &Value| {
        element("tile", tile, &(image(tile) + &tile.get("objectgroup").map(object_group).unwrap_or_default()))
    };
    element("tileset", set, &(offset + &image(set) + &each(&set["tiles"], tile)))
}

fn layer(value: &Value) -> String {
    match value["type"].as_str() {
        Some("group") => element("group", value, &each(&value["layers"], layer)),
        Some("objectgroup") => object_group(value),
        Some("tilelayer") => {
            let cells = |owner: &Value| match &owner["data"] {
                Value::String(packed) => escape(packed).into_owned(),
                list => escape(list.to_string().trim_matches(['[', ']'])).into_owned(),
            };
            let chunks = value.get("chunks").map(|chunks| each(chunks, |chunk| element("chunk", chunk, &cells(chunk))));
            let encoding = value.get("encoding").cloned().unwrap_or("csv".into());
            let packing = serde_json::json!({"encoding": encoding, "compression": value["compression"]});
            element("layer", value, &element("data", &packing, &chunks.unwrap_or_else(|| cells(value))))
        }
        _ => String::new(),
    }
}

fn object_group(group: &Value) -> String {
    element("objectgroup", group, &each(&group["objects"], object))
}

fn object(object: &Value) -> String {
    let shape = |&name: &&str| match object.get(name)? {
        points @ Value::Array(_) => {
            let points = each(points, |point| format!("{},{} ", point["x"], point["y"]));
            Some(format!(r#"<{name} points="{}"/>"#, escape(points.trim_end())))
        }
        Value::Bool(false) => None,
        // Text has no outline, like a point.
        _ => Some(format!("<{}/>", if name == "text" { "point" } else { name })),
    };
    element(
        "object",
        object,
        &["polygon", "polyline", "ellipse", "capsule", "point", "text"].iter().find_map(shape).unwrap_or_default(),
    )
}
