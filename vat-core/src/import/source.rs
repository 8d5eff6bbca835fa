//! One glTF file with its buffers loaded and decompressed.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use meshoptimizer_rs::{Limits, Workspace, codec};
use rayon::prelude::*;

use super::container;
use super::document::{Document, MeshoptFilter, MeshoptJson, MeshoptMode};
use super::resources::{Resources, is_embedded};
use crate::glb::accessor::{Accessors, Number, View, check_finite};
use crate::glb::schema::Whole;
use crate::glb::{self, item};
use crate::{Error, Result, limits};

pub struct Source {
    pub document: Document,
    pub views: Vec<View>,
    /// One accessor can be used any number of times, so a small file can ask for any amount of memory.
    decoded_bytes: AtomicU64,
}

impl Source {
    pub fn load(file: &Bytes, resources: &mut Resources) -> Result<Source> {
        let (document, binary) = container::parse(file)?;
        let compression = |index: usize| document.buffer_views[index].extensions.as_ref()?.meshopt.as_ref();

        // Buffers are read on first use because meshopt's fallback buffer need not exist.
        let mut buffers: Vec<Option<Bytes>> = vec![None; document.buffers.len()];
        let mut views = Vec::with_capacity(document.buffer_views.len());
        let mut decoded_bytes = 0u64;
        for (index, view) in document.buffer_views.iter().enumerate() {
            let (buffer, offset, length) = match compression(index) {
                Some(packed) => (packed.buffer, packed.byte_offset, packed.byte_length),
                None => (view.buffer, view.byte_offset, view.byte_length),
            };
            let json = item(&document.buffers, buffer, "buffer")?;
            let bytes = match (&mut buffers[buffer.0], &json.uri, &binary) {
                (Some(bytes), ..) => bytes,
                (empty, Some(uri), _) => empty.insert(resources.buffer(uri, json.byte_length.0)?),
                (empty, None, Some(binary)) if buffer.0 == 0 => empty.insert(binary.clone()),
                _ => return Err(Error::InvalidGltf(format!("buffer {} has no data", buffer.0))),
            };
            let bytes = glb::slice(bytes, offset, length).ok_or_else(|| {
                let name = json.uri.as_ref().filter(|uri| !is_embedded(uri));
                let name = name.map_or(buffer.0.to_string(), |uri| format!("{uri:?}"));
                let size = bytes.len();
                Error::InvalidGltf(format!("buffer view {index} ends past buffer {name}, truncated at {size} bytes"))
            })?;
            views.push(View { bytes, stride: view.byte_stride.map(|stride| stride.0) });
            let unpacked = compression(index).map_or(0, |packed| packed.count.0 as u64 * packed.byte_stride.0 as u64);
            decoded_bytes = decoded_bytes.saturating_add(unpacked);
        }

        limits::DECODED_BYTES.check(decoded_bytes)?;
        let packed = views.iter_mut().enumerate().filter_map(|(index, view)| Some((index, view, compression(index)?)));
        try_map(packed.collect::<Vec<_>>(), |(index, view, packed)| {
            let invalid = |error| Error::InvalidGltf(format!("buffer view {index} has damaged meshopt data: {error}"));
            view.bytes = decode_meshopt(packed, &view.bytes).map_err(invalid)?.into();
            Ok(())
        })?;
        Ok(Source { document, views, decoded_bytes: decoded_bytes.into() })
    }

    pub fn accessors(&self) -> Accessors<'_> {
        Accessors { accessors: &self.document.accessors, views: &self.views }
    }

    pub fn count(&self, accessor: Whole) -> Result<usize> {
        Ok(self.accessors().get(accessor)?.count.0)
    }

    /// Takes 32-bit numbers out of the file's allowance.
    pub fn reserve(&self, numbers: u64) -> Result<()> {
        let bytes = numbers.saturating_mul(4).min(u64::MAX >> 24);
        limits::DECODED_BYTES.check(self.decoded_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// The components of some elements, which may be NaN or infinite.
    pub fn read_range<T: Number>(&self, accessor: Whole, components: usize, range: Range<usize>) -> Result<Vec<T>> {
        self.reserve(range.len() as u64 * components as u64)?;
        self.accessors().read_range(accessor, components, range)
    }

    /// The components of every element, all finite.
    pub fn read<T: Number>(&self, accessor: Whole, components: usize) -> Result<Vec<T>> {
        let values = self.read_range(accessor, components, 0..self.count(accessor)?)?;
        check_finite(&values, accessor)?;
        Ok(values)
    }
}

/// Maps in parallel and reports the first error in order, so that a message does not depend on timing.
pub fn try_map<I: IntoParallelIterator, T: Send>(
    items: I,
    map: impl Fn(I::Item) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    items.into_par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}

fn decode_meshopt(json: &MeshoptJson, packed: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
    let (count, stride) = (json.count.0, json.byte_stride.0);
    let workspace = &mut Workspace::new(Limits { max_bytes: limits::DECODED_BYTES.most as usize, ..Limits::default() });
    let mut bytes = match json.mode {
        MeshoptMode::Attributes => codec::decode_vertex_buffer(count, stride, packed, workspace),
        MeshoptMode::Triangles => codec::decode_index_buffer(count, stride, packed, workspace),
        MeshoptMode::Indices => codec::decode_index_sequence(count, stride, packed, workspace),
    }?;
    match json.filter {
        MeshoptFilter::None => Ok(()),
        MeshoptFilter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        MeshoptFilter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        MeshoptFilter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        MeshoptFilter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace),
    }?;
    Ok(bytes)
}
