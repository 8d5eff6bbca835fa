//! Bad models and options get a message that names the cause.

use vat_core::limits;

use crate::rigs::drawing;
use crate::support::*;

#[test]
fn other_files_are_called_by_their_names() {
    for (file, word) in [
        (&b""[..], "empty"),
        (b"version https://git-lfs", "git lfs pull"),
        (b"Kaydara FBX Binary", "FBX"),
        (b"PK\x03\x04", "zip"),
        (b"<!DOCTYPE html>", "web page"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (b"{}", "asset.version"),
        (br#"{"asset": {"version": "1.0"}, "nodes": {}}"#, "version \"1.0\""),
    ] {
        assert_refused(from_bytes(file), &[word]);
    }
}

#[test]
fn every_truncation_of_a_model_is_called_that() {
    let model = stock::sliding(&Shape::triangle());
    for file in [model.glb(), model.gltf().trim_end().into()] {
        (4..file.len()).for_each(|length| assert_refused(from_bytes(&file[..length]), &["truncated"]));
    }
}

#[test]
fn a_gltf_as_an_editor_saves_it_again_bakes_to_the_same_texels() {
    let text = stock::showcase().gltf();
    let baked = |text: &str| {
        let bake = bake_scene(&from_bytes(text).unwrap());
        (bake.animation().clone(), bake.mesh().clone(), bake.texels().into_owned())
    };
    let with_floats = text.replace("\"count\": 24,", "\"count\": 24.0,");
    assert_ne!(with_floats, text);
    for saved in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace("  ", "\t"), with_floats] {
        assert!(baked(&saved) == baked(&text));
    }
}

#[test]
fn nulls_repeated_keys_and_a_numeric_interpolation_are_read_as_engines_read_them() {
    let mut model = stock::sliding(&Shape::cube());
    model.node_mut(0)["children"] = Value::Null;
    model.json["animations"][0]["samplers"][0]["interpolation"] = json!(0);
    let text = model.gltf().replace("\"mesh\": 0", "\"mesh\": 9, \"mesh\": 0");
    assert_ne!(text, model.gltf());
    assert_slides(&bake_scene(&from_bytes(text).unwrap()), &Shape::cube());
}

#[test]
fn a_document_that_contradicts_itself_is_refused_with_the_cause() {
    for (pointer, value, words) in [
        ("/nodes/3/mesh", json!(9), &["mesh 9"][..]),
        ("/nodes/3/skin", json!(9), &["skin 9"]),
        ("/nodes/1/children", json!([0]), &["cycle"]),
        ("/nodes/0/children", json!([1, 2]), &["\"hand\"", "two parents"]),
        ("/nodes/1/translation", json!([1e300, 0, 0]), &["node 1", "not finite"]),
        ("/nodes/1/translation", json!([1e30, 0, 0]), &["not finite"]),
        ("/skins/0/joints", json!([0]), &["joint 1", "skin 0 has 1"]),
        ("/accessors/0/count", json!(400), &["accessor 0", "4800 bytes"]),
        ("/accessors/0/count", json!(5), &["index", "5 vertices"]),
        ("/accessors/0/count", json!(-1), &["whole number"]),
        ("/accessors/0/type", json!("VEC2"), &["accessor 0", "2 components"]),
        ("/bufferViews/0/byteLength", json!(1 << 20), &["buffer view 0"]),
        ("/animations/0/channels/0/target/node", json!(9), &["node 9"]),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), &["\"bend\"", "8 output numbers, not 24"]),
    ] {
        let mut model = stock::arm();
        *model.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(try_bake(&model, &fps(30.0)), words);
    }
}

#[test]
fn keys_that_are_nan_or_out_of_order_are_refused() {
    for (keys, word) in [([(0.0, Vec3::NAN), (1.0, Vec3::X)], "NaN"), ([(1.0, Vec3::ZERO), (0.5, Vec3::X)], "order")] {
        let mut model = drawing(&Shape::cube());
        model.clip("bad").translate(0, &keys);
        assert_refused(import(&model), &[word]);
    }
}

#[test]
fn an_unknown_extension_is_refused_only_if_it_is_required() {
    let mut model = stock::sliding(&Shape::cube());
    model.uses("ACME_folded_space");
    assert_slides(&bake(&model, &fps(2.0)), &Shape::cube());
    model.requires("ACME_folded_space");
    assert_refused(import(&model), &["ACME_folded_space"]);
}

#[track_caller]
fn assert_over<T>(result: Result<T>, limit: limits::Limit) {
    assert_refused(result, &[limit.what, &format!("the limit is {}", limit.most)]);
}

/// An accessor that claims elements and has no data, so that a tiny file asks for any amount.
fn zeros(model: &mut Model, kind: &str, count: u64) -> usize {
    model.add("accessors", json!({"componentType": 5126, "type": kind, "count": count}))
}

#[test]
fn a_small_file_that_asks_for_too_much_geometry_is_refused() {
    let mut model = stock::sliding(&Shape::triangle());
    let many = zeros(&mut model, "VEC3", limits::VERTICES.most / 3 + 1);
    model.node_mut(0)["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": many}}});
    assert_over(import(&model), limits::VERTICES);

    let mut model = stock::sliding(&Shape::triangle());
    model.primitive_mut(0)["indices"] = json!(zeros(&mut model, "SCALAR", 3 * limits::TRIANGLES.most + 3));
    assert_over(import(&model), limits::TRIANGLES);

    let mut model = stock::sliding(&Shape::triangle());
    model.json["animations"][0]["samplers"][0]["input"] = json!(zeros(&mut model, "SCALAR", 3_000_000_000));
    assert_over(import(&model), limits::DECODED_BYTES);
}

#[test]
fn too_many_clips_frames_texels_or_pages_are_refused() {
    let mut model = stock::sliding(&Shape::ribbon(3000));
    assert_over(try_bake(&model, &fps(2e6)), limits::FRAMES);
    assert_over(try_bake(&model, &fps(1e6)), limits::TEXELS);

    let (folder, tiny) = (Folder::new(), BakeOptions { max_texture_size: 2, ..fps(30.0) });
    assert_over(import(&model).unwrap().bake_to_files(&tiny, &folder.output(), Progress::NONE), limits::PAGES);
    assert!(folder.files().is_empty());

    model.clip("endless").translate(0, &[(0.0, Vec3::ZERO), (1e9, Vec3::X)]);
    assert_over(try_bake(&model, &BakeOptions::default()), limits::FRAMES);
    assert_over(try_bake(&model, &within(0.01)), limits::FRAMES);

    model.json["animations"] = vec![json!({}); limits::CLIPS.most as usize + 1].into();
    assert_over(import(&model), limits::CLIPS);
}

#[test]
fn too_many_nodes_or_too_much_work_is_refused() {
    let nodes = "{},".repeat(limits::NODES.most as usize);
    assert_over(from_bytes(format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes}{{}}]}}"#)), limits::NODES);

    // A small texture, but a long chain to pose for each of its rows.
    let mut model = stock::sliding(&Shape::triangle());
    for child in 0..2200 {
        let parent = model.node("link");
        model.attach(child, parent);
        let channels = model.json["animations"][0]["channels"].as_array_mut().unwrap();
        channels.push(json!({"sampler": 0, "target": {"node": parent, "path": "translation"}}));
    }
    assert_over(try_bake(&model, &fps(1e6)), limits::WORK);
}

#[test]
fn a_file_over_the_limit_is_refused_without_being_read() {
    let folder = Folder::new();
    let path = folder.join("huge");
    std::fs::File::create(&path).unwrap().set_len(limits::SOURCE_BYTES.most + 1).unwrap();
    assert_over(open(&path), limits::SOURCE_BYTES);
    assert_over(Bake::open(&path), limits::MANIFEST_BYTES);
}

#[test]
fn impossible_options_are_refused() {
    for (options, word) in [
        (fps(0.0), "frame rate"),
        (fps(f32::NAN), "frame rate"),
        (within(-1.0), "largest error"),
        (BakeOptions { max_texture_size: 0, ..fps(30.0) }, "texture size"),
        (BakeOptions { clip_rates: vec![("x".into(), f32::INFINITY)], ..fps(30.0) }, "frame rate"),
        (BakeOptions { encoding: Encoding::Bones, format: TextureFormat::ExrHalf, ..fps(30.0) }, "half floats"),
    ] {
        assert_refused(try_bake(&stock::lopsided(), &options), &[word]);
    }
}
