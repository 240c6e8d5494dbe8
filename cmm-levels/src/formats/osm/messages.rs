//! The messages of OpenStreetMap's PBF format, with only the fields that are read.

use prost::Message;

#[derive(Message)]
pub struct BlobHeader {
    #[prost(string, optional, tag = "1")]
    pub kind: Option<String>,
    #[prost(uint32, optional, tag = "3")]
    pub data_size: Option<u32>,
}

#[derive(Message)]
pub struct Blob {
    #[prost(bytes, optional, tag = "1")]
    pub raw: Option<Vec<u8>>,
    #[prost(uint32, optional, tag = "2")]
    pub raw_size: Option<u32>,
    #[prost(bytes, optional, tag = "3")]
    pub zlib_data: Option<Vec<u8>>,
}

#[derive(Message)]
pub struct Block {
    #[prost(message, required, tag = "1")]
    pub string_table: StringTable,
    #[prost(message, repeated, tag = "2")]
    pub groups: Vec<Group>,
    /// In nanodegrees, as are the offsets.
    #[prost(int32, optional, tag = "17", default = "100")]
    pub granularity: Option<i32>,
    #[prost(int64, tag = "19")]
    pub lat_offset: i64,
    #[prost(int64, tag = "20")]
    pub lon_offset: i64,
}

#[derive(Message)]
pub struct StringTable {
    #[prost(bytes, repeated, tag = "1")]
    pub strings: Vec<Vec<u8>>,
}

#[derive(Message)]
pub struct Group {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(message, required, tag = "2")]
    pub dense: DenseNodes,
    #[prost(message, repeated, tag = "3")]
    pub ways: Vec<Way>,
    #[prost(message, repeated, tag = "4")]
    pub relations: Vec<Relation>,
}

#[derive(Message)]
pub struct Node {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    #[prost(uint32, repeated, tag = "2")]
    pub keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    pub values: Vec<u32>,
    #[prost(sint64, tag = "8")]
    pub lat: i64,
    #[prost(sint64, tag = "9")]
    pub lon: i64,
}

#[derive(Message)]
pub struct DenseNodes {
    #[prost(sint64, repeated, tag = "1")]
    pub id_deltas: Vec<i64>,
    #[prost(sint64, repeated, tag = "8")]
    pub lat_deltas: Vec<i64>,
    #[prost(sint64, repeated, tag = "9")]
    pub lon_deltas: Vec<i64>,
    /// Keys and values in turn, with a 0 after those of each node.
    #[prost(uint32, repeated, tag = "10")]
    pub tags: Vec<u32>,
}

#[derive(Message)]
pub struct Way {
    #[prost(int64, tag = "1")]
    pub id: i64,
    /// Indices into the string table, as are the values.
    #[prost(uint32, repeated, tag = "2")]
    pub keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    pub values: Vec<u32>,
    #[prost(sint64, repeated, tag = "8")]
    pub node_deltas: Vec<i64>,
}

#[derive(Message)]
pub struct Relation {
    #[prost(uint32, repeated, tag = "2")]
    pub keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    pub values: Vec<u32>,
    #[prost(sint64, repeated, tag = "9")]
    pub member_deltas: Vec<i64>,
    #[prost(int32, repeated, tag = "10")]
    pub member_types: Vec<i32>,
}

/// The member type of a way.
pub const WAY: i32 = 1;
