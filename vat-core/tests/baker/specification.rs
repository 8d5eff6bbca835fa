//! Clauses of the glTF 2.0 specification that few files exercise. Each test names its section.

use crate::support::*;

/// Adds a chunk at the end of a glb.
fn with_chunk(mut file: Vec<u8>, kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    file.extend((data.len() as u32).to_le_bytes().iter().chain(kind).chain(data));
    let length = file.len() as u32;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    file
}

/// "Chunks".
#[test]
fn unknown_chunks_are_ignored_with_or_without_a_binary_one() {
    let model = stock::sliding(&Shape::cube());
    let mut text = model.gltf().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let header = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
    for file in [model.glb(), with_chunk(header.clone(), b"JSON", &text)] {
        assert_slides(&bake_scene(&from_bytes(with_chunk(file, b"ACME", &[7; 8])).unwrap()), &Shape::cube());
    }
    assert_refused(from_bytes(with_chunk(header, b"ACME", &text)), &["JSON chunk"]);
}

/// "Header".
#[test]
fn a_glb_whose_header_cuts_its_chunks_short_is_refused() {
    let mut file = stock::sliding(&Shape::triangle()).glb();
    for length in 0..file.len() as u32 {
        file[8..12].copy_from_slice(&length.to_le_bytes());
        assert_refused(from_bytes(file.clone()), &["export the model again"]);
    }
}

/// "Meshes".
#[test]
fn a_mode_that_does_not_exist_is_not_taken_for_lines() {
    let mut model = stock::sliding(&Shape::cube());
    model.primitive_mut(0)["mode"] = json!(7);
    assert_refused(import(&model), &["mode 7"]);
}

/// Both of its sets of colours go below 0 and above 1.
pub fn overbright() -> Model {
    let mut model = stock::sliding(&Shape::triangle());
    let colors = model.floats(&[vec3(-2.0, 0.5, 3.0); 3]);
    for name in ["COLOR_0", "COLOR_1"] {
        model.primitive_mut(0)["attributes"][name] = json!(colors);
    }
    model
}

/// "Meshes".
#[test]
fn only_the_first_colours_are_limited_to_one() {
    let sets = [[[0.0, 0.5, 1.0, 1.0]; 3], [[-2.0, 0.5, 3.0, 1.0]; 3]];
    assert_eq!(stored(&overbright(), &fps(1.0)).mesh().primitives[0].color_sets, sets);
}

/// "Asset".
#[test]
fn a_later_minor_version_is_read_unless_it_is_the_least_that_will_do() {
    let mut model = stock::sliding(&Shape::cube());
    for asset in [json!({"version": "2.1"}), json!({"version": "2.10", "minVersion": "2.0"})] {
        model.json["asset"] = asset;
        assert_slides(&bake(&model, &fps(2.0)), &Shape::cube());
    }
    for least in ["2.1", "2.10"] {
        model.json["asset"]["minVersion"] = json!(least);
        assert_refused(import(&model), &[least, "vat reads 2.0"]);
    }
}

/// "Animations".
#[test]
fn a_channel_with_no_node_does_not_lengthen_its_clip() {
    let mut model = crate::rigs::drawing(&Shape::cube());
    let output = model.floats(&[Vec3::ZERO, Vec3::Y]);
    let mut slide = model.clip("slide");
    slide.translate(0, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)]).channel(json!({"path": "scale"}), &[0.0, 5.0], output);
    assert_eq!(clip(&bake(&model, &fps(2.0)), "slide").duration, 1.0);
}

/// "URIs", which refers to RFC 2397 and RFC 3986.
#[test]
fn a_data_uri_may_have_capitals_escapes_and_line_breaks() {
    let model = stock::sliding(&Shape::cube());
    let plain = vat_testkit::data_uri("application/gltf-buffer", &model.bin);
    let (kind, data) = plain.split_once(',').unwrap();
    for uri in [
        format!("{},{data}", kind.to_uppercase()),
        format!("{kind},{}", data.replace('A', "%41")),
        format!("{kind},{}\r\n{}", &data[..76], &data[76..]),
    ] {
        assert_slides(&bake_scene(&from_bytes(model.document(Some(&uri)).to_string()).unwrap()), &Shape::cube());
    }
    assert_refused(from_bytes(model.document(Some(&format!("{kind},!!!!"))).to_string()), &["data URI"]);
}

/// "Specifying Extensions".
#[test]
fn extensions_that_change_no_triangle_may_be_required() {
    let mut model = stock::sliding(&Shape::cube());
    for name in ["KHR_node_hoverability", "KHR_node_selectability", "EXT_mesh_manifold", "KHR_lights_punctual"] {
        model.requires(name);
    }
    assert_slides(&bake(&model, &fps(2.0)), &Shape::cube());
}

/// "Asset".
#[test]
fn the_mesh_file_keeps_the_source_s_copyright() {
    let (mut model, folder) = (stock::sliding(&Shape::cube()), Folder::new());
    model.json["asset"]["copyright"] = "© \"a studio\"".into();
    folder.bake(&model, &fps(2.0));
    assert_eq!(Model::from_glb(&folder.read("a.vat.glb")).json["asset"]["copyright"], "© \"a studio\"");
}
