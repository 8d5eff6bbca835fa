//! The one checked accessor reader: any component type, stride and sparse overlay.

use std::ops::Range;

use bytemuck::Pod;
use bytes::Bytes;

use super::item;
use super::schema::{Accessor, BYTE, FLOAT, SHORT, SparseData, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT, Whole};
use crate::error::ensure;
use crate::{Error, Result, limits};

/// A buffer view's bytes, decompressed.
#[derive(Clone, Default)]
pub struct View {
    pub bytes: Bytes,
    pub stride: Option<usize>,
}

/// What components can be read as.
pub trait Number: Pod + Default {
    /// `full` is the value that stands for 1 in a normalised accessor.
    fn from_integer(value: i64, full: Option<f32>) -> Self;
    fn from_float(value: f32) -> Self;
    fn is_finite(self) -> bool;
}

impl Number for f32 {
    fn from_integer(value: i64, full: Option<f32>) -> f32 {
        full.map_or(value as f32, |full| fraction(value as f32, full))
    }
    fn from_float(value: f32) -> f32 {
        value
    }
    fn is_finite(self) -> bool {
        f32::is_finite(self)
    }
}

impl Number for u32 {
    fn from_integer(value: i64, _: Option<f32>) -> u32 {
        value as u32
    }
    fn from_float(value: f32) -> u32 {
        value as u32
    }
    fn is_finite(self) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub struct Accessors<'a> {
    pub accessors: &'a [Accessor],
    pub views: &'a [View],
}

impl<'a> Accessors<'a> {
    pub fn get(self, index: Whole) -> Result<&'a Accessor> {
        item(self.accessors, index, "accessor")
    }

    /// Every element, each of `N` components, all finite.
    pub fn read<T: Number, const N: usize>(self, index: Whole) -> Result<Vec<[T; N]>>
    where
        [T; N]: Pod,
    {
        let values: Vec<T> = self.read_range(index, N, 0..self.get(index)?.count.0)?;
        check_finite(&values, index)?;
        Ok(bytemuck::cast_vec(values))
    }

    /// The components of the elements in `range`, which may be NaN or infinite.
    pub fn read_range<T: Number>(self, index: Whole, components: usize, range: Range<usize>) -> Result<Vec<T>> {
        let (accessor, number) = (self.get(index)?, index.0);
        let (count, found) = (accessor.count.0, accessor.shape.components());
        ensure!(found == components, InvalidGltf, "accessor {number} has {found} components, not {components}");
        ensure!(range.end <= count, InvalidGltf, "accessor {number} has {count} elements, not {}", range.end);
        let format = Format { kind: accessor.component_type, components, normalized: accessor.normalized };
        let base = accessor.buffer_view.map(|view| {
            let view = item(self.views, view, "buffer view")?;
            format.locate(view, accessor.byte_offset, view.stride, count, index)
        });
        let base = base.transpose()?;

        limits::DECODED_BYTES.check(range.len() as u64 * components as u64 * 4)?;
        let mut values = vec![T::default(); range.len() * components];
        if let Some((bytes, stride)) = base.filter(|_| !range.is_empty()) {
            format.convert(&bytes[range.start * stride..], stride, &mut values);
        }
        if let Some(sparse) = &accessor.sparse {
            let kind = sparse.indices.component_type.unwrap_or_default();
            let index_format = Format { kind, components: 1, normalized: false };
            let places: Vec<u32> = self.read_packed(&sparse.indices, index_format, sparse.count.0, index)?;
            let changes: Vec<T> = self.read_packed(&sparse.values, format, sparse.count.0, index)?;
            for (&place, change) in places.iter().zip(changes.chunks_exact(components)) {
                let place = place as usize;
                ensure!(place < count, InvalidGltf, "accessor {number} has a sparse index past its {count} elements");
                if range.contains(&place) {
                    values[(place - range.start) * components..][..components].copy_from_slice(change);
                }
            }
        }
        Ok(values)
    }

    fn read_packed<T: Number>(self, data: &SparseData, format: Format, count: usize, index: Whole) -> Result<Vec<T>> {
        let view = item(self.views, data.buffer_view, "buffer view")?;
        let (bytes, stride) = format.locate(view, data.byte_offset, None, count, index)?;
        let mut values = vec![T::default(); count * format.components];
        format.convert(bytes, stride, &mut values);
        Ok(values)
    }
}

pub fn check_finite<T: Number>(values: &[T], index: Whole) -> Result<()> {
    // A fold has no early exit, so it is vectorised.
    let finite = values.iter().fold(true, |all, value| all & value.is_finite());
    ensure!(finite, InvalidGltf, "accessor {} holds a number that is NaN or not finite", index.0);
    Ok(())
}

/// What a normalised integer stands for. The lowest signed value has no counterpart, and also means -1.
pub fn fraction(value: f32, full: f32) -> f32 {
    (value / full).max(-1.0)
}

/// The bytes in one component, and the value that stands for 1 when it is normalised.
pub fn component_type(kind: Whole) -> Option<(usize, f32)> {
    match kind.0 as u32 {
        BYTE => Some((1, 127.0)),
        UNSIGNED_BYTE => Some((1, 255.0)),
        SHORT => Some((2, 32767.0)),
        UNSIGNED_SHORT => Some((2, 65535.0)),
        UNSIGNED_INT => Some((4, u32::MAX as f32)),
        FLOAT => Some((4, 1.0)),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Format {
    kind: Whole,
    components: usize,
    normalized: bool,
}

impl Format {
    /// The bytes of `count` elements, and their stride.
    fn locate(
        self,
        view: &View,
        at: Whole,
        stride: Option<usize>,
        count: usize,
        index: Whole,
    ) -> Result<(&[u8], usize)> {
        let invalid = |what: String| Error::InvalidGltf(format!("accessor {} {what}", index.0));
        let (size, _) = component_type(self.kind).ok_or_else(|| invalid(format!("has the type {}", self.kind.0)))?;
        let element = size * self.components;
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(element);
        if stride < element {
            return Err(invalid(format!("has elements of {element} bytes but a stride of {stride}")));
        }
        let length = (count as u64).checked_sub(1).map_or(0, |last| last * stride as u64 + element as u64);
        let (end, available) = (at.0 as u64 + length, view.bytes.len());
        if end > available as u64 {
            return Err(invalid(format!("needs {end} bytes but its buffer view has {available}")));
        }
        Ok((&view.bytes[at.0..end as usize], stride))
    }

    fn convert<T: Number>(self, bytes: &[u8], stride: usize, out: &mut [T]) {
        let full = component_type(self.kind).filter(|_| self.normalized).map(|(_, full)| full);
        let integer = |value: i64| T::from_integer(value, full);
        match self.kind.0 as u32 {
            BYTE => self.each(bytes, stride, out, |raw| integer(i8::from_le_bytes(raw).into())),
            UNSIGNED_BYTE => self.each(bytes, stride, out, |raw| integer(u8::from_le_bytes(raw).into())),
            SHORT => self.each(bytes, stride, out, |raw| integer(i16::from_le_bytes(raw).into())),
            UNSIGNED_SHORT => self.each(bytes, stride, out, |raw| integer(u16::from_le_bytes(raw).into())),
            UNSIGNED_INT => self.each(bytes, stride, out, |raw| integer(u32::from_le_bytes(raw).into())),
            _ => self.each(bytes, stride, out, |raw| T::from_float(f32::from_le_bytes(raw))),
        }
    }

    fn each<T, const SIZE: usize>(self, bytes: &[u8], stride: usize, out: &mut [T], parse: impl Fn([u8; SIZE]) -> T) {
        let run = |bytes: &[u8], out: &mut [T]| {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(value, &raw)| *value = parse(raw));
        };
        if stride == SIZE * self.components {
            run(bytes, out);
        } else {
            bytes.chunks(stride).zip(out.chunks_exact_mut(self.components)).for_each(|(bytes, out)| run(bytes, out));
        }
    }
}
