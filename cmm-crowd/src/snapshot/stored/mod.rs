//! The stored form of each version. These types use no live type, and never change once released:
//! the encoding has no names, so the order of fields and variants is the format.

pub mod v1;
pub mod v2;
pub mod v3;
pub mod values;
