//! Draco and meshopt, as optimisers write them.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, FaceIndex, GeometryAttributeType};
use draco_core::{Mesh, MeshEncoder, PointAttribute};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

use crate::{Model, Shape};

impl Model {
    /// Replaces the triangles, positions, normals and first four influences that `node` draws with Draco data for
    /// `shape`, which they must have been made from. Draco reorders vertices, so the shape must have nothing else.
    pub fn compress_with_draco(&mut self, node: usize, shape: &Shape) {
        use GeometryAttributeType::{Generic, Normal, Position};
        let (mut mesh, mut ids) = (Mesh::new(), json!({}));
        let primitive = self.primitive_mut(node).clone();
        for (name, kind, components, data_type) in [
            ("POSITION", Position, 3, DataType::Float32),
            ("NORMAL", Normal, 3, DataType::Float32),
            ("JOINTS_0", Generic, 4, DataType::Uint16),
            ("WEIGHTS_0", Generic, 4, DataType::Float32),
        ] {
            let Some(accessor) = primitive["attributes"].get(name) else { continue };
            let mut attribute = PointAttribute::new();
            attribute.init(kind, components, data_type, false, shape.positions.len());
            attribute.buffer_mut().write(0, &self.take_data(accessor));
            ids[name] = json!(mesh.add_attribute(attribute));
        }
        self.take_data(&primitive["indices"]);
        mesh.set_num_faces(shape.indices.len() / 3);
        for (face, corners) in (0..).zip(shape.indices.as_chunks::<3>().0) {
            mesh.set_face(FaceIndex(face), corners.map(Into::into));
        }
        let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
        encoder.set_mesh(mesh);
        encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();
        let extension = json!({"bufferView": self.view(packed.data()), "attributes": ids});
        self.primitive_mut(node)["extensions"]["KHR_draco_mesh_compression"] = extension;
        self.requires("KHR_draco_mesh_compression");
    }

    /// Compresses every accessor whose elements are a multiple of four bytes, under the extension's given name.
    pub fn compress_with_meshopt(&mut self, extension: &str) {
        let (workspace, mut unpacked) = (&mut Workspace::default(), 0);
        let primitives = self.json["meshes"].as_array().unwrap().iter().map(|mesh| &mesh["primitives"][0]);
        let triangles: Vec<_> = primitives.map(|primitive| primitive["indices"].clone()).collect();
        for index in 0..self.json["accessors"].as_array().unwrap().len() {
            let count = self.json["accessors"][index]["count"].as_u64().unwrap() as usize;
            let bytes = self.data(index).to_vec();
            let stride = bytes.len() / count;
            let (mode, packed) = if triangles.contains(&json!(index)) {
                let indices: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes);
                ("TRIANGLES", codec::encode_index_buffer(&indices, Default::default(), workspace))
            } else if stride.is_multiple_of(4) {
                ("ATTRIBUTES", codec::encode_vertex_buffer(&bytes, count, stride, Default::default(), workspace))
            } else {
                continue;
            };
            self.take_data(&json!(index));
            let view = self.view(&packed.unwrap());
            let mut packed = self.json["bufferViews"][view].take();
            (packed["mode"], packed["count"], packed["byteStride"]) = (json!(mode), json!(count), json!(stride));
            self.json["bufferViews"][view] = json!({"buffer": 1, "byteOffset": unpacked, "byteLength": bytes.len(), "extensions": {extension: packed}});
            self.json["accessors"][index]["bufferView"] = json!(view);
            unpacked += bytes.len();
        }
        let fallback = json!({"byteLength": unpacked, "extensions": {extension: {"fallback": true}}});
        self.json["buffers"] = json!([{"byteLength": self.bin.len()}, fallback]);
        self.requires(extension);
    }

    /// Leaves an accessor without data, and wipes the bytes so that no reader can get by with them.
    fn take_data(&mut self, accessor: &Value) -> Vec<u8> {
        let accessor = accessor.as_u64().unwrap() as usize;
        let range = self.data_range(accessor);
        self.json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");
        let bytes = self.bin[range.clone()].to_vec();
        self.bin[range].fill(0);
        bytes
    }
}
