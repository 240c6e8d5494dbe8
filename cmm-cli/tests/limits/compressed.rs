//! Compressed data is read as far as its file declares, and no further.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::write::{GzEncoder, ZlibEncoder};
use flate2::{Compress, Compression, Crc, FlushCompress};
use serde_json::json;

use crate::{assert_refused, baked};

const MIB: usize = 1 << 20;
/// More than the cap on memory.
const BOMB_MIB: usize = 768;
const METHODS: [&str; 3] = ["zlib", "gzip", "zstd"];
/// The magic number, and a frame with a window of 128 KiB.
const ZSTD_HEADER: [u8; 6] = [0x28, 0xB5, 0x2F, 0xFD, 0, 0x38];

fn zstd_block_header(kind: usize, length: usize, is_last: bool) -> Vec<u8> {
    (length << 3 | kind << 1 | usize::from(is_last)).to_le_bytes()[..3].to_vec()
}

fn compress(method: &str, data: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    match method {
        "zlib" => ZlibEncoder::new(&mut packed, Compression::fast()).write_all(data).unwrap(),
        "gzip" => GzEncoder::new(&mut packed, Compression::fast()).write_all(data).unwrap(),
        _ => packed = [&ZSTD_HEADER, &zstd_block_header(0, data.len(), true)[..], data].concat(),
    }
    packed
}

/// A valid stream of zeros, made by repeating one piece, which is far quicker than compressing them all.
fn zeros(method: &str, mebibytes: usize) -> Vec<u8> {
    if method == "zstd" {
        let run = [zstd_block_header(1, MIB / 8, false), vec![0]].concat();
        return [ZSTD_HEADER.to_vec(), run.repeat(8 * mebibytes), zstd_block_header(0, 0, true)].concat();
    }
    let (plain, mut piece) = (vec![0; MIB], Vec::with_capacity(MIB));
    Compress::new(Compression::best(), false).compress_vec(&plain, &mut piece, FlushCompress::Full).unwrap();
    let blocks = [piece.repeat(mebibytes), vec![3, 0]].concat();
    if method == "zlib" {
        let adler = ((mebibytes * MIB % 65_521) as u32) << 16 | 1;
        return [&[0x78, 0x9C], &blocks[..], &adler.to_be_bytes()].concat();
    }
    let (mut of_piece, mut crc) = (Crc::new(), Crc::new());
    of_piece.update(&plain);
    (0..mebibytes).for_each(|_| crc.combine(&of_piece));
    [&[0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0], &blocks[..], &crc.sum().to_le_bytes(), &crc.amount().to_le_bytes()].concat()
}

const TILES: [u32; 12] = [1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

fn tmx(is_infinite: bool, packing: &str, data: &str) -> String {
    let data = if is_infinite { &format!(r#" <chunk x="0" y="0" width="4" height="3">{data}</chunk> "#) } else { data };
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="4" height="3" tilewidth="8" tileheight="8" infinite="{}">
        <tileset firstgid="1" name="set" tilewidth="8" tileheight="8" tilecount="1" columns="1">
        <image source="set.png" width="8" height="8"/></tileset>
        <layer id="1" name="walls" width="4" height="3"><data {packing}>{data}</data></layer></map>"#,
        u8::from(is_infinite)
    )
}

fn packed_tmx(is_infinite: bool, method: &str, packed: &[u8]) -> String {
    tmx(
        is_infinite,
        &format!(r#"encoding="base64" compression="{method}""#),
        &format!("\n {}\n", STANDARD.encode(packed)),
    )
}

#[test]
fn a_compressed_layer_gives_the_same_map_as_a_plain_one() {
    let bytes = TILES.map(u32::to_le_bytes).concat();
    for is_infinite in [false, true] {
        let plain =
            baked("a.tmx", tmx(is_infinite, r#"encoding="csv""#, &TILES.map(|tile| tile.to_string()).join(",")));
        for method in METHODS {
            let exact = packed_tmx(is_infinite, method, &compress(method, &bytes));
            let cropped = packed_tmx(is_infinite, method, &compress(method, &bytes.repeat(2)));
            let escaped = exact.replace("AA", "A&#65;");
            for text in [exact, cropped, escaped] {
                assert!(baked("a.tmx", &text) == plain, "{text}");
            }
        }
    }
}

#[test]
fn a_layer_that_inflates_past_its_size_is_refused() {
    let cause = "layer `walls`: its data inflates to more than the 12 tiles it declares";
    for method in METHODS {
        let bomb = zeros(method, BOMB_MIB);
        assert_refused("a.tmx", packed_tmx(false, method, &bomb), cause);
        assert_refused("a.tmx", packed_tmx(true, method, &bomb), cause);
        assert_refused(
            "a.tmx",
            packed_tmx(false, method, &bomb).replace("compression", "xmlns:a='a' a:compression"),
            cause,
        );
        let layer = json!({
            "type": "tilelayer", "name": "walls", "width": 4, "height": 3,
            "encoding": "base64", "compression": method, "data": STANDARD.encode(&bomb),
        });
        assert_refused("a.tmj", json!({"tilewidth": 8, "layers": [layer]}).to_string(), cause);
    }
}

#[test]
fn many_layers_cannot_each_inflate_a_little_too_far() {
    let data = STANDARD.encode(zeros("zlib", 1));
    let layer =
        format!(r#"<layer width="1" height="1"><data encoding="base64" compression="zlib">{data}</data></layer>"#);
    assert_refused("a.tmx", format!("<map>{}</map>", layer.repeat(BOMB_MIB)), "inflates to more than");
}

#[test]
fn a_layer_that_is_short_or_damaged_is_refused() {
    for method in METHODS {
        let packed = compress(method, &[0; 20]);
        assert_refused("a.tmx", packed_tmx(false, method, &packed), "layer `walls`: its data holds 5 of the 12 tiles");
        assert_refused(
            "a.tmx",
            packed_tmx(false, method, &packed[1..]),
            "layer `walls`: its compressed data is damaged",
        );
    }
}

fn varint(value: usize) -> Vec<u8> {
    if value < 0x80 { vec![value as u8] } else { [vec![value as u8 | 0x80], varint(value >> 7)].concat() }
}

fn number_field(tag: usize, value: usize) -> Vec<u8> {
    [varint(tag << 3), varint(value)].concat()
}

fn bytes_field(tag: usize, bytes: &[u8]) -> Vec<u8> {
    [&varint(tag << 3 | 2), &varint(bytes.len()), bytes].concat()
}

fn signed_field(tag: usize, values: &[i64]) -> Vec<u8> {
    bytes_field(tag, &Vec::from_iter(values.iter().flat_map(|value| varint((value << 1 ^ value >> 63) as usize))))
}

fn pbf_block(blob: &[u8]) -> Vec<u8> {
    let header = [bytes_field(1, b"OSMData"), number_field(3, blob.len())].concat();
    [&(header.len() as u32).to_be_bytes(), &header[..], blob].concat()
}

fn packed_pbf_block(declared: usize, packed: &[u8]) -> Vec<u8> {
    pbf_block(&[number_field(2, declared), bytes_field(3, packed)].concat())
}

#[test]
fn a_pbf_extract_gives_the_same_map_as_its_xml() {
    let xml = r#"<osm>
        <node id="1" lat="60" lon="-25"/><node id="2" lat="60" lon="-24.999"/><node id="3" lat="60.001" lon="-25"/>
        <node id="4" lat="60.002" lon="-24.998"/>
        <way id="7"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="building" v="yes"/></way>
        <way id="8"><nd ref="2"/><nd ref="4"/><nd ref="3"/><nd ref="2"/></way>
        <relation id="9"><member type="node" ref="1"/><member type="way" ref="8"/>
        <tag k="building" v="yes"/><tag k="type" v="multipolygon"/></relation></osm>"#;
    let strings = ["", "building", "yes", "type", "multipolygon"].map(|text| bytes_field(1, text.as_bytes())).concat();
    let dense =
        [signed_field(1, &[1, 1, 1]), signed_field(8, &[0, 0, 1000]), signed_field(9, &[-25_000_000, 1000, -1000])];
    // A signed number is stored doubled, and less one if it is negative.
    let node = [number_field(1, 2 * 4), number_field(8, 2 * 2000), number_field(9, 2 * 24_998_000 - 1)];
    let building = [number_field(1, 7), bytes_field(2, &[1]), bytes_field(3, &[2]), signed_field(8, &[1, 1, 1, -2])];
    let outline = [number_field(1, 8), signed_field(8, &[2, 2, -1, -1])];
    let relation = [
        number_field(1, 9),
        bytes_field(2, &[1, 3]),
        bytes_field(3, &[2, 4]),
        bytes_field(8, &[0, 0]),
        signed_field(9, &[1, 7]),
        bytes_field(10, &[0, 1]),
    ];
    let elements = [
        (2, dense.concat()),
        (1, node.concat()),
        (3, building.concat()),
        (3, outline.concat()),
        (4, relation.concat()),
    ];
    let groups = elements.map(|(tag, element)| bytes_field(2, &bytes_field(tag, &element))).concat();
    let block = [bytes_field(1, &strings), groups, number_field(17, 1000), number_field(19, 60_000_000_000)].concat();

    let expected = baked("a.osm", xml);
    let packed = packed_pbf_block(block.len(), &compress("zlib", &block));
    assert!(baked("a.pbf", &packed) == expected);
    assert!(baked("a.pbf", pbf_block(&bytes_field(1, &block))) == expected);
    assert_refused("a.pbf", &packed[..packed.len() - 1], "cut short");
}

#[test]
fn a_pbf_block_that_inflates_past_its_size_is_refused() {
    let bomb = zeros("zlib", BOMB_MIB);
    assert_refused("a.pbf", packed_pbf_block(100, &bomb), "block at byte 0: it inflates to more than the 100 bytes");
    assert_refused("a.pbf", packed_pbf_block(BOMB_MIB * MIB, &bomb), "limit of 32 MiB");
    assert_refused("a.pbf", pbf_block(&bytes_field(3, &bomb)), "inflates to more than");
}

#[test]
fn a_pbf_extract_of_many_swollen_blocks_is_refused() {
    let nodes = [1, 8, 9].map(|tag| bytes_field(tag, &vec![2; MIB])).concat();
    let block = bytes_field(2, &bytes_field(2, &nodes));
    let extract = packed_pbf_block(block.len(), &compress("zlib", &block)).repeat(50);
    assert_refused("a.pbf", extract, "limit of 20 times its size");
}

/// Of 8-bit red, green, blue and opacity, with the given chunks after its header.
fn png(side: u32, chunks: &[(&str, &[u8])]) -> Vec<u8> {
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
    let mut file = b"\x89PNG\r\n\x1A\n".to_vec();
    for (name, data) in [&[("IHDR", &header[..])], chunks, &[("IEND", &[])]].concat() {
        let (named, mut crc) = ([name.as_bytes(), data].concat(), Crc::new());
        crc.update(&named);
        file.extend([&(data.len() as u32).to_be_bytes(), &named[..], &crc.sum().to_be_bytes()].concat());
    }
    file
}

#[test]
fn what_a_png_holds_beyond_its_pixels_is_not_inflated() {
    let (pixels, bomb) = (compress("zlib", &[0; 5]), zeros("zlib", BOMB_MIB));
    let expected = baked("a.png", png(1, &[("IDAT", &pixels)]));
    let named_bomb = [b"name\0\0", &bomb[..]].concat();
    for chunk in ["iCCP", "zTXt"] {
        assert!(baked("a.png", png(1, &[(chunk, &named_bomb), ("IDAT", &pixels)])) == expected, "{chunk}");
    }
    assert!(baked("a.png", png(1, &[("IDAT", &bomb)])) == expected);
    assert_refused("a.png", png(1 << 30, &[("iCCP", &named_bomb), ("IDAT", &pixels)]), "limit of 268435456 pixels");
}

#[test]
fn an_image_far_shorter_than_its_size_is_refused() {
    let cause = "bytes cannot hold 16384 by 16384 pixels";
    assert_refused("a.png", png(16_384, &[("IDAT", &zeros("zlib", 1))]), cause);
    assert_refused("a.ppm", "P6 16384 16384 65535\n", cause);
}

#[test]
fn the_thumbnail_of_a_drawing_is_not_decoded() {
    let floor = "0 SECTION 2 ENTITIES 0 CIRCLE 40 5 0 ENDSEC";
    // The header of a bitmap of 13,000 by 13,000 pixels, and none of them.
    let bitmap = format!("28000000C8320000C832000001001800{}", "00".repeat(24));
    let thumbnail = format!("0 SECTION 2 THUMBNAILIMAGE 90 40 310 {bitmap} 0 ENDSEC");
    let [bare, with_thumbnail] = [format!("{floor} 0 EOF"), format!("{floor} {thumbnail} 0 EOF")]
        .map(|text| baked("a.dxf", text.replace(' ', "\n")));
    assert!(bare == with_thumbnail);
}

#[test]
fn a_gzipped_level_is_not_inflated() {
    assert_refused("a.svgz", zeros("gzip", BOMB_MIB), "not a level in a known format");
}
