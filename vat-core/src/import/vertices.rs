//! A primitive's triangles and vertex attributes, whether plain or compressed with Draco.

use std::ops::Range;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::document::{DracoJson, PrimitiveJson};
use super::source::Source;
use crate::error::ensure;
use crate::glb::accessor::{component_type, fraction};
use crate::glb::item;
use crate::glb::schema::Whole;
use crate::{Error, Result, limits};

// A primitive's modes. Those below are points and lines.
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// Reads the attributes of the vertices that triangles use, and of no others.
pub struct Vertices<'a> {
    source: &'a Source,
    json: &'a PrimitiveJson,
    draco: Option<(&'a DracoJson, Mesh)>,
    /// Vertices in the source.
    pub total: usize,
    /// Primitives can share one long accessor, so each reads only its own stretch.
    window: Range<usize>,
    /// The used vertices in the window, unless that is all of them.
    used: Option<Vec<u32>>,
}

/// An upper bound on a primitive's vertices and triangles from the JSON alone, or nothing if it is points or lines.
pub fn declared_size(source: &Source, json: &PrimitiveJson, position: Whole) -> Result<Option<(u64, u64)>> {
    let vertices = source.count(position)? as u64;
    let corners = json.indices.map_or(Ok(vertices), |indices| source.count(indices).map(|count| count as u64))?;
    Ok(match mode(json) {
        TRIANGLES => Some((vertices.min(corners), corners / 3)),
        TRIANGLE_STRIP | TRIANGLE_FAN => Some((vertices.min(corners), corners)),
        ..TRIANGLES => None,
        other => return Err(Error::InvalidGltf(format!("a primitive has the mode {other}, and the last is 6"))),
    })
}

fn mode(json: &PrimitiveJson) -> u32 {
    json.mode.map_or(TRIANGLES, |mode| mode.0 as u32)
}

impl<'a> Vertices<'a> {
    /// Also gives the triangles, as indices among the vertices that will be read.
    pub fn open(source: &'a Source, json: &'a PrimitiveJson, position: Whole) -> Result<(Vertices<'a>, Vec<u32>)> {
        let draco =
            json.extensions.draco.as_ref().map(|draco| Ok((draco, decode_draco(source, draco)?))).transpose()?;
        let (total, mut indices) = match (&draco, json.indices) {
            (Some((_, mesh)), _) => (mesh.num_points(), mesh.faces().iter().flatten().map(|point| point.0).collect()),
            (None, Some(indices)) => (source.count(position)?, source.read(indices, 1)?),
            (None, None) => source.count(position).map(|total| (total, (0..total as u32).collect()))?,
        };
        if let Some(&highest) = indices.iter().max() {
            ensure!((highest as usize) < total, InvalidGltf, "index {highest} is past a primitive's {total} vertices");
        }
        indices = triangles(&indices, if draco.is_some() { TRIANGLES } else { mode(json) });

        let first = indices.iter().copied().min().unwrap_or(0) as usize;
        let window = first..indices.iter().max().map_or(0, |&last| last as usize + 1);
        source.reserve(window.len() as u64)?;
        let mut renumbered = vec![0u32; window.len()];
        indices.iter().for_each(|&index| renumbered[index as usize - first] = 1);
        let used: Vec<u32> = (0..window.len() as u32).filter(|&vertex| renumbered[vertex as usize] == 1).collect();
        used.iter().zip(0..).for_each(|(&vertex, number)| renumbered[vertex as usize] = number);
        indices.iter_mut().for_each(|index| *index = renumbered[*index as usize - first]);
        let used = (used.len() < window.len()).then_some(used);
        Ok((Vertices { source, json, draco, total, window, used }, indices))
    }

    /// The number of vertices that are read.
    pub fn count(&self) -> usize {
        self.used.as_ref().map_or(self.window.len(), Vec::len)
    }

    /// One of the primitive's own attributes. It may hold NaN.
    pub fn attribute(&self, name: &str, components: usize) -> Result<Option<Vec<f32>>> {
        let Some(&index) = self.json.attributes.get(name) else { return Ok(None) };
        let compressed = self.draco.as_ref().and_then(|(json, mesh)| Some((json.attributes.get(name)?, mesh)));
        let Some((id, mesh)) = compressed else { return self.accessor(index, components).map(Some) };

        let attribute =
            mesh.attribute_by_unique_id(id.0 as u32).filter(|found| usize::from(found.num_components()) == components);
        let attribute =
            attribute.ok_or_else(|| Error::InvalidGltf(format!("a primitive's Draco data lacks {name}")))?;
        self.source.reserve((self.total * components) as u64)?;
        let mut values = attribute.read_f32s(self.window.end, components);
        values.drain(..self.window.start * components);
        let accessor = self.source.accessors().get(index)?;
        if let Some((_, full)) = component_type(accessor.component_type).filter(|_| accessor.normalized) {
            values.iter_mut().for_each(|value| *value = fraction(*value, full));
        }
        Ok(Some(self.keep_used(values, components)))
    }

    /// An accessor with an element for each of the primitive's vertices. It may hold NaN.
    pub fn accessor(&self, index: Whole, components: usize) -> Result<Vec<f32>> {
        Ok(self.keep_used(self.source.read_range(index, components, self.window.clone())?, components))
    }

    fn keep_used(&self, values: Vec<f32>, components: usize) -> Vec<f32> {
        let Some(used) = &self.used else { return values };
        // The exact capacity lets the caller cast it to whole vectors.
        let mut kept = Vec::with_capacity(used.len() * components);
        kept.extend(used.iter().flat_map(|&vertex| &values[vertex as usize * components..][..components]));
        kept
    }
}

/// A list of triangles, without those that name a vertex twice, as the stitches in a strip do.
fn triangles(corners: &[u32], mode: u32) -> Vec<u32> {
    let sliding = corners.windows(3);
    let mut triangles: Vec<[u32; 3]> = match mode {
        TRIANGLE_STRIP => {
            sliding.enumerate().map(|(n, three)| [three[0], three[1 + n % 2], three[2 - n % 2]]).collect()
        }
        TRIANGLE_FAN => sliding.map(|three| [three[1], three[2], corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    };
    triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
    triangles.into_flattened()
}

fn decode_draco(source: &Source, json: &DracoJson) -> Result<Mesh> {
    let limits = DecodeLimits::default().with_max_points(limits::VERTICES.most).with_max_faces(limits::TRIANGLES.most);
    let mut buffer =
        DecoderBuffer::new(&item(&source.views, json.buffer_view, "buffer view")?.bytes).with_limits(limits);
    let mut mesh = Mesh::new();
    let invalid =
        |error| Error::InvalidGltf(format!("buffer view {} has damaged Draco data: {error}", json.buffer_view.0));
    MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(invalid)?;
    source.reserve(mesh.num_faces() as u64 * 3)?;
    Ok(mesh)
}
