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
