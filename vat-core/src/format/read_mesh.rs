//! Reading a bake's mesh file.

use bytemuck::cast_vec;
use bytes::Bytes;
use glam::{Affine3A, Vec2, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::{Animation, Appearance, Bone, Encoding, Geometry, Image, Influence, LOOKUP_WIDTH, Lists, Mesh};
use super::{MorphOffset, Primitive, RootPose, Skinning, Tracks};
use crate::error::ensure;
use crate::glb::accessor::{Accessors, View};
use crate::glb::schema::{Accessor, Attributes, BufferView, Whole, numbered};
use crate::glb::{self, item};
use crate::{Error, Result, files, limits};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MeshFile {
    accessors: Vec<Accessor>,
    buffer_views: Vec<BufferView>,
    meshes: Vec<MeshJson>,
    materials: Vec<Value>,
    textures: Vec<Value>,
    samplers: Vec<Value>,
    images: Vec<ImageJson>,
    extras: Extras,
}

#[derive(Deserialize)]
struct MeshJson {
    primitives: Vec<PrimitiveJson>,
}

#[derive(Deserialize)]
struct PrimitiveJson {
    attributes: Attributes,
    indices: Whole,
    material: Option<Whole>,
    #[serde(default)]
    extras: PrimitiveExtras,
}

#[derive(Default, Deserialize)]
struct PrimitiveExtras {
    lods: Vec<Option<Whole>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ImageJson {
    name: Option<String>,
    mime_type: String,
    buffer_view: Whole,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    sockets: Vec<Whole>,
    root_motion: Option<Whole>,
    skinning: Option<SkinningJson>,
}

#[derive(Deserialize)]
struct SkinningJson {
    bones: Whole,
    positions: Whole,
    normals: Whole,
    influence_starts: Whole,
    influences: Whole,
    morphs: Option<MorphsJson>,
}

#[derive(Deserialize)]
struct MorphsJson {
    weights: u32,
    starts: Whole,
    positions: Whole,
    normals: Whole,
}

pub(super) fn read_geometry(glb: &Bytes, animation: &Animation) -> Result<Geometry> {
    let (json, binary) = glb::split(glb)?;
    let file: MeshFile = serde_json::from_str(files::text(&json)?).map_err(|e| Error::InvalidBake(e.to_string()))?;
    let binary = binary.unwrap_or_default();
    let view = |view: &BufferView| {
        let bytes = glb::slice(&binary, view.byte_offset, view.byte_length)?;
        Some(View { bytes, stride: view.byte_stride.map(|stride| stride.0) })
    };
    let views: Option<Vec<_>> = file.buffer_views.iter().map(view).collect();
    let views = views.ok_or_else(|| Error::InvalidBake("a buffer view ends past its buffer".into()))?;
    // With this, no accessor can claim more elements than the file has bytes.
    let stored = file.accessors.iter().all(|accessor| accessor.buffer_view.is_some());
    ensure!(stored, InvalidBake, "an accessor has no data");
    let data = Accessors { accessors: &file.accessors, views: &views };

    let skinning = file.extras.skinning.as_ref().map(|json| read_skinning(data, json)).transpose()?;
    let width = skinning.as_ref().map(Skinning::texture_columns);
    let expected = (animation.encoding == Encoding::Bones).then_some(animation.columns as usize);
    ensure!(width == expected, InvalidBake, "its bones do not match the texture");
    let columns = skinning.as_ref().map_or(animation.columns as usize, |skinning| skinning.positions.len());

    let primitives = &item(&file.meshes, Whole(0), "mesh")?.primitives;
    ensure!(!primitives.is_empty(), InvalidBake, "the mesh is empty");
    let graded = primitives.iter().all(|json| json.extras.lods.len() == animation.lods.len());
    ensure!(graded, InvalidBake, "its levels of detail do not match the manifest");
    let uses = primitives
        .iter()
        .flat_map(|json| json.attributes.values().chain([&json.indices]).chain(json.extras.lods.iter().flatten()));
    let bytes = uses.chain(&file.extras.sockets).map(|&accessor| {
        data.get(accessor).map(|accessor| accessor.count.0 as u64 * accessor.shape.components() as u64 * 4)
    });
    limits::DECODED_BYTES.check(bytes.sum::<Result<u64>>()?)?;
    let primitives = primitives.iter().map(|json| read_primitive(data, json, columns, &file.materials));
    let primitives = primitives.collect::<Result<_>>()?;
    let tracks = read_tracks(data, &file.extras, animation)?;

    let image = |json: ImageJson| {
        let bytes = item(&views, json.buffer_view, "buffer view")?.bytes.clone();
        Ok(Image { name: json.name, mime_type: json.mime_type, bytes })
    };
    let images = file.images.into_iter().map(image).collect::<Result<_>>()?;
    let appearance = Appearance { materials: file.materials, textures: file.textures, samplers: file.samplers, images };
    Ok(Geometry { mesh: Mesh { primitives, appearance }, tracks, skinning, copyright: None })
}

fn read_primitive(data: Accessors, json: &PrimitiveJson, columns: usize, materials: &[Value]) -> Result<Primitive> {
    let vectors = |name: &str| json.attributes.get(name).map(|&at| data.read::<f32, 3>(at).map(cast_vec)).transpose();
    let uv_sets = numbered(&json.attributes, "TEXCOORD").map(|at| data.read::<f32, 2>(at).map(cast_vec));
    let mut uv_sets: Vec<Vec<Vec2>> = uv_sets.collect::<Result<_>>()?;
    ensure!(uv_sets.len() > 1, InvalidBake, "a primitive has no TEXCOORD_1 to hold its columns");
    let column = |uv: Vec2| (uv.y.round() as u32).saturating_mul(LOOKUP_WIDTH).saturating_add(uv.x.round() as u32);
    let indices = |accessor| data.read::<u32, 1>(accessor).map(Vec::into_flattened);
    let primitive = Primitive {
        material: json.material.map(|index| item(materials, index, "material").map(|_| index.0)).transpose()?,
        indices: indices(json.indices)?,
        lods: json.extras.lods.iter().map(|lod| lod.map_or(Ok(Vec::new()), indices)).collect::<Result<_>>()?,
        columns: uv_sets.remove(1).into_iter().map(column).collect(),
        positions: vectors("POSITION")?.unwrap_or_default(),
        normals: vectors("NORMAL")?,
        uv_sets,
        color_sets: numbered(&json.attributes, "COLOR").map(|at| data.read(at)).collect::<Result<_>>()?,
    };

    let count = primitive.positions.len();
    let matching = json.attributes.values().all(|&at| data.get(at).is_ok_and(|accessor| accessor.count.0 == count));
    ensure!(matching, InvalidBake, "a primitive's attributes differ in length");
    let below = |values: &[u32], end: usize| values.iter().max().is_some_and(|&highest| (highest as usize) < end);
    let lods = primitive.lods.iter().filter(|list| !list.is_empty());
    let triangles = lods.chain([&primitive.indices]).all(|list| list.len().is_multiple_of(3) && below(list, count));
    ensure!(triangles, InvalidBake, "a primitive's indices are not triangles of its vertices");
    ensure!(below(&primitive.columns, columns), InvalidBake, "a vertex names a column past the last of {columns}");
    Ok(primitive)
}

fn read_tracks(data: Accessors, extras: &Extras, animation: &Animation) -> Result<Tracks> {
    let socket = |&accessor: &Whole| {
        let columns = data.read::<f32, 3>(accessor)?;
        Ok(columns.as_chunks().0.iter().map(Affine3A::from_cols_array_2d).collect::<Vec<_>>())
    };
    let root = extras.root_motion.map(|accessor| data.read::<f32, 3>(accessor)).transpose()?.unwrap_or_default();
    let tracks = Tracks {
        sockets: extras.sockets.iter().map(socket).collect::<Result<_>>()?,
        root: root.into_iter().map(|[x, z, yaw]| RootPose { translation: Vec3::new(x, 0.0, z), yaw }).collect(),
    };
    let rows = animation.rows as usize;
    let matching = tracks.sockets.len() == animation.sockets.len()
        && tracks.sockets.iter().all(|socket| socket.len() == rows)
        && tracks.root.len() == if animation.root_motion.is_some() { rows } else { 0 };
    ensure!(matching, InvalidBake, "its sockets or root motion do not match the manifest");
    Ok(tracks)
}

fn read_skinning(data: Accessors, json: &SkinningJson) -> Result<Skinning> {
    let starts = |accessor| data.read::<u32, 1>(accessor).map(Vec::into_flattened);
    let bone = |[x, y, z, scale]: [f32; 4]| Bone { pivot: Vec3::new(x, y, z), scale };
    let influence = |[bone, weight]: [f32; 2]| Influence { bone: bone as u32, weight };
    let positions: Vec<Vec3> = cast_vec(data.read::<f32, 3>(json.positions)?);
    let columns = positions.len();
    let morphs = match &json.morphs {
        Some(morphs) => {
            let offset = |([x, y, z, weight], normal): ([f32; 4], [f32; 3])| MorphOffset {
                weight: weight as u32,
                position: Vec3::new(x, y, z),
                normal: normal.into(),
            };
            let items = data.read(morphs.positions)?.into_iter().zip(data.read(morphs.normals)?).map(offset).collect();
            Lists { starts: starts(morphs.starts)?, items }
        }
        None => Lists { starts: vec![0; columns + 1], items: Vec::new() },
    };
    let skinning = Skinning {
        bones: data.read(json.bones)?.into_iter().map(bone).collect(),
        morph_weights: json.morphs.as_ref().map_or(0, |morphs| morphs.weights),
        positions,
        normals: cast_vec(data.read::<f32, 3>(json.normals)?),
        influences: Lists {
            starts: starts(json.influence_starts)?,
            items: data.read(json.influences)?.into_iter().map(influence).collect(),
        },
        morphs,
    };
    let consistent = skinning.normals.len() == columns
        && skinning.influences.holds(columns)
        && skinning.influences.starts.is_sorted_by(|a, b| a < b)
        && skinning.morphs.holds(columns)
        && skinning.influences.items.iter().all(|influence| (influence.bone as usize) < skinning.bones.len())
        && skinning.morphs.items.iter().all(|offset| offset.weight < skinning.morph_weights);
    ensure!(consistent, InvalidBake, "its skinning lists contradict each other");
    Ok(skinning)
}
