//! A bake's mesh, tracks and skinning as a `.glb`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::Result;
use crate::format::{Appearance, Bounds, Geometry, LOOKUP_WIDTH, Primitive, Skinning, Tracks};
use crate::glb::builder::Builder;

type Lookup<'a> = &'a dyn Fn(u32) -> [f32; 2];

/// The file, in pieces.
pub fn encode<'a>(geometry: &'a Geometry, name: &str) -> Result<Vec<Cow<'a, [u8]>>> {
    encode_with(geometry, name, &|column| [(column % LOOKUP_WIDTH) as f32, (column / LOOKUP_WIDTH) as f32], json!({}))
}

/// The same, with the UV that `lookup` gives for each column, and with the transform that `node` holds.
pub fn encode_with<'a>(
    geometry: &'a Geometry,
    name: &str,
    lookup: Lookup,
    mut node: Value,
) -> Result<Vec<Cow<'a, [u8]>>> {
    (node["name"], node["mesh"]) = (name.into(), 0.into());
    let mut glb = Builder::default();
    let primitives: Vec<_> =
        geometry.mesh.primitives.iter().map(|primitive| add_primitive(&mut glb, primitive, lookup)).collect();
    let mut asset = json!({"version": "2.0", "generator": "vat"});
    if let Some(copyright) = &geometry.copyright {
        asset["copyright"] = copyright.as_str().into();
    }
    let mut root = Map::from_iter([
        ("asset".into(), asset),
        ("scene".into(), json!(0)),
        ("scenes".into(), json!([{"nodes": [0]}])),
        ("nodes".into(), json!([node])),
        ("meshes".into(), json!([{"name": name, "primitives": primitives}])),
    ]);
    add_appearance(&mut glb, &geometry.mesh.appearance, &mut root);

    let mut extras = add_tracks(&mut glb, &geometry.tracks);
    extras.extend(geometry.skinning.as_ref().map(|skinning| ("skinning".into(), add_skinning(&mut glb, skinning))));
    root.extend((!extras.is_empty()).then(|| ("extras".into(), extras.into())));
    glb.finish(root)
}

fn add_primitive<'a>(glb: &mut Builder<'a>, primitive: &'a Primitive, lookup: Lookup) -> Value {
    let (positions, bounds) =
        (glb.attribute(&primitive.positions), Bounds::around(primitive.positions.iter().copied()));
    glb.set_range(positions, bounds.min.as_ref(), bounds.max.as_ref());
    let lookup = glb.attribute(primitive.columns.iter().copied().map(lookup).collect::<Vec<_>>());
    let mut attributes = json!({"POSITION": positions, "TEXCOORD_1": lookup});
    if let Some(normals) = &primitive.normals {
        attributes["NORMAL"] = glb.attribute(normals).into();
    }

    let mut accessors = Vec::new();
    for (set, uvs) in primitive.uv_sets.iter().enumerate() {
        // Conversions from FBX repeat one set many times.
        let twin = primitive.uv_sets[..set].iter().position(|earlier| earlier == uvs);
        accessors.push(twin.map_or_else(|| glb.attribute(uvs), |twin| accessors[twin]));
        attributes[format!("TEXCOORD_{}", set + usize::from(set > 0))] = accessors[set].into();
    }
    for (set, colors) in primitive.color_sets.iter().enumerate() {
        attributes[format!("COLOR_{set}")] = glb.attribute(colors).into();
    }

    let mut json =
        json!({"attributes": attributes, "indices": glb.indices(&primitive.indices, primitive.columns.len())});
    if !primitive.lods.is_empty() {
        let lods =
            primitive.lods.iter().map(|list| (!list.is_empty()).then(|| glb.indices(list, primitive.columns.len())));
        json["extras"] = json!({"lods": lods.collect::<Vec<_>>()});
    }
    if let Some(material) = primitive.material {
        json["material"] = material.into();
    }
    json
}

fn add_appearance<'a>(glb: &mut Builder<'a>, appearance: &'a Appearance, root: &mut Map<String, Value>) {
    let images = appearance.images.iter().map(|image| {
        let mut json = json!({"bufferView": glb.view(Cow::Borrowed(&image.bytes)), "mimeType": image.mime_type});
        if let Some(name) = &image.name {
            json["name"] = name.as_str().into();
        }
        json
    });
    let (mut used, mut required) = (BTreeSet::new(), BTreeSet::new());
    for json in appearance.materials.iter().chain(&appearance.textures).chain(&appearance.samplers) {
        collect_extensions(json, &mut used);
    }
    // A texture whose only image is in an extension cannot be shown without it.
    for texture in appearance.textures.iter().filter(|texture| texture.get("source").is_none()) {
        collect_extensions(texture, &mut required);
    }
    let lists = [
        ("images", images.collect()),
        ("materials", appearance.materials.clone()),
        ("textures", appearance.textures.clone()),
        ("samplers", appearance.samplers.clone()),
        ("extensionsUsed", used.into_iter().map(Value::from).collect()),
        ("extensionsRequired", required.into_iter().map(Value::from).collect()),
    ];
    root.extend(lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(key, list)| (key.into(), list.into())));
}

fn collect_extensions<'a>(json: &'a Value, names: &mut BTreeSet<&'a str>) {
    for (key, child) in json.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        if let Some(extensions) = child.as_object().filter(|_| key == "extensions") {
            names.extend(extensions.keys().map(String::as_str));
        }
        collect_extensions(child, names);
    }
}

fn add_tracks(glb: &mut Builder, tracks: &Tracks) -> Map<String, Value> {
    let mut extras = Map::new();
    if !tracks.sockets.is_empty() {
        let columns = tracks.sockets.iter().map(|rows| rows.iter().flat_map(|row| row.to_cols_array_2d()));
        extras.insert("sockets".into(), columns.map(|columns| glb.floats(columns.collect::<Vec<_>>())).collect());
    }
    if !tracks.root.is_empty() {
        let rows = tracks.root.iter().map(|row| [row.translation.x, row.translation.z, row.yaw]);
        extras.insert("root_motion".into(), glb.floats(rows.collect::<Vec<_>>()).into());
    }
    extras
}

fn add_skinning<'a>(glb: &mut Builder<'a>, skinning: &'a Skinning) -> Value {
    let Skinning { bones, morph_weights, positions, normals, influences, morphs } = skinning;
    let mut json = json!({
        "bones": glb.floats(bones.iter().map(|bone| bone.pivot.extend(bone.scale)).collect::<Vec<_>>()),
        "positions": glb.floats(positions),
        "normals": glb.floats(normals),
        "influence_starts": glb.offsets(&influences.starts),
        "influences": glb.floats(influences.items.iter().map(|own| [own.bone as f32, own.weight]).collect::<Vec<_>>()),
    });
    if !morphs.items.is_empty() {
        json["morphs"] = json!({
            "weights": morph_weights,
            "starts": glb.offsets(&morphs.starts),
            "positions": glb.floats(morphs.items.iter().map(|own| own.position.extend(own.weight as f32)).collect::<Vec<_>>()),
            "normals": glb.floats(morphs.items.iter().map(|own| own.normal).collect::<Vec<_>>()),
        });
    }
    json
}
