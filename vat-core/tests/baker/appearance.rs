//! Materials, images, UV sets and colours come through as they were.

use vat_testkit::data_uri;

use crate::support::*;

const KTX2: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\nand the rest";
/// The headers of a lossless WebP of one pixel.
const WEBP: &[u8] = b"RIFF\x14\0\0\0WEBPVP8L\x08\0\0\0\x2f\0\0\0\0\0\0\0";

/// A sliding cube whose material shows `image`.
pub fn textured(image: Value) -> Model {
    let mut model = stock::sliding(&Shape::cube().mapped(Vec3::truncate));
    model.primitive_mut(0)["material"] = json!(model.textured_material(image));
    model
}

#[test]
fn a_second_uv_set_survives_and_its_material_follows_it() {
    let mut model = stock::sliding(&Shape::cube().mapped(Vec3::truncate).mapped(|at| Vec2::new(at.z, 7.0)));
    model.primitive_mut(0)["material"] = json!(model.textured_material(json!({"uri": data_uri("", stock::PNG)})));
    model.json["materials"][0]["occlusionTexture"] = json!({"index": 0, "texCoord": 1});
    let bake = stored(&model, &fps(2.0));
    assert_eq!(bake.mesh().appearance.materials[0]["occlusionTexture"]["texCoord"], 2);
    let primitive = &bake.mesh().primitives[0];
    let wanted = primitive.positions.iter().map(|at| (at.truncate(), Vec2::new(at.z, 7.0)));
    let (first, second): (Vec<_>, Vec<_>) = wanted.unzip();
    assert_eq!([primitive.uv_set(0).unwrap(), primitive.uv_set(2).unwrap()], [first, second]);
}

#[test]
fn a_second_uv_set_survives_without_a_first() {
    let mut model = stock::sliding(&Shape::triangle());
    model.primitive_mut(0)["attributes"]["TEXCOORD_1"] = json!(model.floats(&[Vec2::ONE; 3]));
    assert_eq!(stored(&model, &fps(1.0)).mesh().primitives[0].uv_sets, [[Vec2::ZERO; 3], [Vec2::ONE; 3]]);
}

#[test]
fn parts_are_merged_into_one_primitive_for_each_material_in_use() {
    let mut model = stock::sliding(&Shape::triangle());
    for name in ["unused", "red", "blue"] {
        model.add("materials", json!({"name": name}));
    }
    for (place, material) in [(1.0, 2), (2.0, 1), (3.0, 2)] {
        let part = model.part("more", &Shape::triangle().moved(Vec3::Z * place));
        model.primitive_mut(part)["material"] = json!(material);
    }
    let bake = stored(&model, &fps(2.0));
    let materials = &bake.mesh().appearance.materials;
    let primitives = bake.mesh().primitives.iter();
    let mut found: Vec<_> = primitives
        .map(|own| (own.material.and_then(|at| materials[at]["name"].as_str()), own.indices.len() / 3))
        .collect();
    found.sort();
    assert_eq!((found, materials.len()), (vec![(None, 1), (Some("blue"), 2), (Some("red"), 1)], 2));
}

#[test]
fn a_part_without_colours_is_white_beside_one_with_them() {
    let mut model = stock::sliding(&Shape::triangle());
    let red = model.part("red", &Shape::triangle().moved(Vec3::Z));
    model.primitive_mut(red)["attributes"]["COLOR_0"] = json!(model.floats(&[Vec3::X; 3]));
    let bake = stored(&model, &fps(2.0));
    let primitive = &bake.mesh().primitives[0];
    for (position, color) in primitive.positions.iter().zip(&primitive.color_sets[0]) {
        assert_eq!(*color, if position.z == 1.0 { [1.0, 0.0, 0.0, 1.0] } else { [1.0; 4] });
    }
}

#[test]
fn material_extensions_are_kept_with_their_textures_even_unknown_ones() {
    let mut model = textured(json!({"uri": data_uri("image/png", stock::PNG)}));
    model.json["textures"] = json!([{"name": "unused"}, {"source": 0, "sampler": 1}]);
    model.json["samplers"] = json!([{}, {"magFilter": 9728}]);
    let material = |texture: usize, set: usize| {
        let transform = json!({"KHR_texture_transform": {"scale": [2, 3], "texCoord": set}});
        json!({"alphaMode": "MASK", "extras": {"tag": {"index": 7}}, "extensions": {
            "KHR_materials_unlit": {},
            "ACME_fur": {"length": 0.25, "furTexture": {"index": texture, "extensions": transform}},
        }})
    };
    model.json["materials"][0] = material(1, 1);
    let bake = stored(&model, &fps(2.0));
    let appearance = &bake.mesh().appearance;
    assert_eq!(appearance.materials, [material(0, 2)]);
    assert_eq!(appearance.textures, [json!({"source": 0, "sampler": 0})]);
    assert_eq!(appearance.samplers, [json!({"magFilter": 9728})]);
    assert_eq!(appearance.images[0].bytes, stock::PNG);
}

#[test]
fn ktx2_and_webp_images_are_copied_and_their_extensions_required() {
    for (extension, mime_type, bytes) in
        [("KHR_texture_basisu", "image/ktx2", KTX2), ("EXT_texture_webp", "image/webp", WEBP)]
    {
        let (mut model, folder) =
            (textured(json!({"uri": data_uri("application/octet-stream", bytes)})), Folder::new());
        model.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        model.requires(extension);
        let bake = Bake::open(folder.bake(&model, &fps(2.0)).path).unwrap();
        let image = &bake.mesh().appearance.images[0];
        assert_eq!((image.mime_type.as_str(), &image.bytes[..]), (mime_type, bytes));
        let mesh = Model::from_glb(&folder.read("a.vat.glb")).json;
        assert_eq!((&mesh["textures"], &mesh["extensionsRequired"]), (&model.json["textures"], &json!([extension])));
    }
}

/// glTF allows PNG and JPEG as a texture's `source`, and each extension allows its own kind.
#[test]
fn an_image_is_named_where_its_real_kind_belongs() {
    let through = |extension: &str| json!({"extensions": {extension: {"source": 0}}});
    for (bytes, given, wanted) in [
        (WEBP, json!({"source": 0}), through("EXT_texture_webp")),
        (KTX2, json!({"source": 0}), through("KHR_texture_basisu")),
        (KTX2, through("EXT_texture_astc"), through("EXT_texture_astc")),
        (stock::PNG, through("EXT_texture_webp"), json!({"source": 0})),
    ] {
        let mut model = textured(json!({"uri": data_uri("image/png", bytes)}));
        model.json["textures"][0] = given;
        assert_eq!(bake(&model, &fps(1.0)).mesh().appearance.textures, [wanted]);
    }
}

/// Valid but for its nulls, its texture numbered -1 and its WebP that is called a PNG. Some of its extensions point
/// at parts of the file that a bake lacks.
pub fn untidy() -> Model {
    let mut model = textured(json!({"uri": data_uri("image/png", WEBP)}));
    model.json["samplers"] = json!([{"wrapS": null}]);
    model.json["textures"][0] = json!({"source": 0, "sampler": 0, "name": null});
    model.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": null}},
        "normalTexture": null,
        "emissiveTexture": {"index": -1},
        "extensions": {"MSFT_lod": {"ids": [1]}, "NV_materials_mdl": {"functionCall": 0}, "KHR_materials_unlit": {}},
        "extras": {"kept": null},
    });
    model
}

#[test]
fn nulls_and_references_to_what_a_bake_lacks_are_not_copied() {
    let appearance = bake(&untidy(), &fps(1.0)).mesh().appearance.clone();
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "extensions": {"KHR_materials_unlit": {}},
        "extras": {"kept": null},
    });
    assert_eq!((appearance.materials, appearance.samplers), (vec![material], vec![json!({})]));
}

/// Models whose materials need a tangent space and have no normal map, and the UV set that gives it in a bake.
pub fn needing_tangents() -> [(Model, Value); 3] {
    [
        (json!({"KHR_materials_anisotropy": {"anisotropyStrength": 1}}), Value::Null),
        (json!({"KHR_materials_anisotropy": {"anisotropyTexture": {"index": 0, "texCoord": 1}}}), json!(2)),
        (json!({"KHR_materials_clearcoat": {"clearcoatNormalTexture": {"index": 0, "scale": 2}}}), Value::Null),
    ]
    .map(|(extensions, set)| {
        let mut model = textured(json!({"uri": data_uri("image/png", stock::PNG)}));
        model.primitive_mut(0)["attributes"]["TANGENT"] = json!(model.floats(&[[1f32, 0.0, 0.0, 1.0]; 24]));
        model.json["materials"][0]["extensions"] = extensions;
        (model, set)
    })
}

#[test]
fn a_material_that_needs_tangents_gets_a_normal_map_that_bends_nothing() {
    for (model, set) in needing_tangents() {
        let appearance = stored(&model, &fps(1.0)).mesh().appearance.clone();
        let map = &appearance.materials[0]["normalTexture"];
        assert_eq!((&map["index"], &map["scale"], &map["texCoord"]), (&json!(1), &json!(0), &set));
        let mut reader = png::Decoder::new(std::io::Cursor::new(&appearance.images[1].bytes)).read_info().unwrap();
        assert_eq!(reader.next_row().unwrap().unwrap().data(), [128, 128, 255]);
    }
}

#[test]
fn all_that_cannot_be_baked_is_named_in_one_warning() {
    let mut model = stock::sliding(&Shape::cube());
    for mode in [0, 1] {
        let part = model.part("guide", &Shape::triangle());
        model.primitive_mut(part)["mode"] = json!(mode);
    }
    model.add("materials", json!({}));
    model.clip("glow").pointer("/materials/0/alphaCutoff", &[0.0, 1.0], 1, &[0f32, 1.0]);
    let scene = import(&model).unwrap();
    assert_eq!(scene.warnings(), [Warning::LeftOut(strings(&["animated materials", "lines", "points"]))]);
    assert_slides(&bake_scene(&scene), &Shape::cube());
}
