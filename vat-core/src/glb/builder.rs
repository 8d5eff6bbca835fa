//! Writing a `.glb` without gathering its binary chunk in memory.

use std::borrow::Cow;

use bytemuck::Pod;
use serde_json::{Map, Value, json};

use super::schema::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::{Result, limits};

// What a buffer view is for, by OpenGL's numbers.
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Collects buffer views and accessors.
#[derive(Default)]
pub struct Builder<'a> {
    chunks: Vec<Cow<'a, [u8]>>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

fn bytes<T: Pod>(values: Cow<'_, [T]>) -> Cow<'_, [u8]> {
    match values {
        Cow::Borrowed(values) => Cow::Borrowed(bytemuck::cast_slice(values)),
        Cow::Owned(values) => Cow::Owned(bytemuck::cast_slice(&values).to_vec()),
    }
}

impl<'a> Builder<'a> {
    pub fn view(&mut self, bytes: Cow<'a, [u8]>) -> usize {
        self.views.push(json!({"buffer": 0, "byteOffset": self.length, "byteLength": bytes.len()}));
        let padding = bytes.len().next_multiple_of(4) - bytes.len();
        self.length += bytes.len() + padding;
        self.chunks.extend([bytes, Cow::Borrowed(&[0; 3][..padding])]);
        self.views.len() - 1
    }

    fn accessor<T: Pod>(
        &mut self,
        values: Cow<'a, [T]>,
        component_type: u32,
        shape: &str,
        target: Option<u32>,
    ) -> usize {
        let (count, view) = (values.len(), self.view(bytes(values)));
        if let Some(target) = target {
            self.views[view]["target"] = target.into();
        }
        self.accessors
            .push(json!({"bufferView": view, "componentType": component_type, "count": count, "type": shape}));
        self.accessors.len() - 1
    }

    /// An accessor of vectors of two to four floats.
    pub fn floats<T: Pod>(&mut self, values: impl Into<Cow<'a, [T]>>) -> usize {
        self.accessor(values.into(), FLOAT, &format!("VEC{}", size_of::<T>() / 4), None)
    }

    /// The same, for vertices.
    pub fn attribute<T: Pod>(&mut self, values: impl Into<Cow<'a, [T]>>) -> usize {
        self.accessor(values.into(), FLOAT, &format!("VEC{}", size_of::<T>() / 4), Some(ARRAY_BUFFER))
    }

    pub fn set_range(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) = (min.into(), max.into());
    }

    pub fn indices(&mut self, indices: &'a [u32], vertices: usize) -> usize {
        // 65535 restarts a strip, so glTF forbids it.
        if vertices <= usize::from(u16::MAX) {
            let short: Vec<_> = indices.iter().map(|&index| index as u16).collect();
            self.accessor(short.into(), UNSIGNED_SHORT, "SCALAR", Some(ELEMENT_ARRAY_BUFFER))
        } else {
            self.accessor(indices.into(), UNSIGNED_INT, "SCALAR", Some(ELEMENT_ARRAY_BUFFER))
        }
    }

    /// An accessor of whole numbers. glTF reserves 32 bits for a primitive's indices, but only `extras` name these.
    pub fn offsets(&mut self, values: &'a [u32]) -> usize {
        self.accessor(values.into(), UNSIGNED_INT, "SCALAR", None)
    }

    /// The file, in pieces. `root` is the rest of its JSON.
    pub fn finish(self, mut root: Map<String, Value>) -> Result<Vec<Cow<'a, [u8]>>> {
        root.insert("accessors".into(), self.accessors.into());
        root.insert("bufferViews".into(), self.views.into());
        root.insert("buffers".into(), json!([{"byteLength": self.length}]));
        let mut text = Value::from(root).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        const HEADERS: usize = 12 + 8 + 8;
        let total = HEADERS + text.len() + self.length;
        limits::SOURCE_BYTES.check(total as u64)?;
        let word = |number: usize| (number as u32).to_le_bytes();
        let start =
            [b"glTF", &word(2), &word(total), &word(text.len()), b"JSON", &text[..], &word(self.length), b"BIN\0"];
        Ok(std::iter::once(Cow::Owned(start.concat())).chain(self.chunks).collect())
    }
}
