//! The JSON that describes binary data. Only what vat reads is declared; the rest is skipped.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

// Component types, by OpenGL's numbers.
pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

/// An index, count or offset. The specification lets `3` be written as `3.0` or `3e0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Whole(pub usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct WholeVisitor;
        impl Visitor<'_> for WholeVisitor {
            type Value = Whole;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a whole number from 0 to 4294967295")
            }
            fn visit_u64<E: de::Error>(self, value: u64) -> Result<Whole, E> {
                self.visit_f64(value as f64)
            }
            fn visit_f64<E: de::Error>(self, value: f64) -> Result<Whole, E> {
                let whole = value as u32;
                if f64::from(whole) != value {
                    return Err(E::invalid_value(de::Unexpected::Float(value), &self));
                }
                Ok(Whole(whole as usize))
            }
        }
        deserializer.deserialize_u64(WholeVisitor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

impl Shape {
    pub fn components(self) -> usize {
        match self {
            Shape::Scalar => 1,
            Shape::Vec2 => 2,
            Shape::Vec3 => 3,
            Shape::Vec4 | Shape::Mat2 => 4,
            Shape::Mat3 => 9,
            Shape::Mat4 => 16,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Debug, Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparseData,
    pub values: SparseData,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseData {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Given for indices; values have the accessor's type.
    pub component_type: Option<Whole>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView<Extensions = de::IgnoredAny> {
    #[cfg_attr(not(feature = "bake"), expect(dead_code, reason = "a mesh file has one buffer"))]
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    #[cfg_attr(not(feature = "bake"), expect(dead_code, reason = "a mesh file is not compressed"))]
    pub extensions: Option<Extensions>,
}

/// Accessors by attribute name.
pub type Attributes = BTreeMap<String, Whole>;

/// The accessors `NAME_0`, `NAME_1` and so on, up to the first that is missing.
pub fn numbered<'a>(attributes: &'a Attributes, name: &'a str) -> impl Iterator<Item = Whole> + 'a {
    (0..).map_while(move |set| attributes.get(&format!("{name}_{set}")).copied())
}
