//! Which files a model can make the baker read.

use crate::appearance::textured;
use crate::support::*;

/// Writes a sliding cube as `models/a.gltf`, whose buffer is at `uri`, and puts the buffer in `file`.
fn with_buffer(folder: &Folder, uri: &str, file: &str) -> Result<Scene> {
    let model = stock::sliding(&Shape::cube());
    folder.put(file, &model.bin);
    open(&folder.put("models/a.gltf", model.document(Some(uri)).to_string()))
}

#[test]
fn buffers_are_found_by_the_relative_paths_that_real_projects_use() {
    for (uri, file) in [
        ("a.bin", "models/a.bin"),
        ("../shared/a.bin", "shared/a.bin"),
        ("data\\a.BIN", "models/data/a.BIN"),
        ("caf%C3%A9%20+1.bin", "models/café +1.bin"),
        ("50%.bin", "models/50%.bin"),
        ("a.data", "models/a.data"),
    ] {
        let scene = with_buffer(&Folder::new(), uri, file).unwrap();
        assert_slides(&bake_scene(&scene), &Shape::cube());
        assert_eq!(scene.files().len(), 2);
    }
}

#[test]
fn an_image_in_a_sibling_folder_is_embedded() {
    let folder = Folder::new();
    folder.put("textures/skin.png", stock::PNG);
    let scene = open(&textured(json!({"uri": "../textures/skin.png"})).write(folder.join("models/a.gltf"))).unwrap();
    assert_eq!(bake_scene(&scene).mesh().appearance.images[0].bytes, stock::PNG);
    assert_eq!(scene.files()[1], folder.join("models/../textures/skin.png"));
}

#[test]
fn urls_absolute_paths_and_unrelated_files_are_not_read_as_buffers() {
    let folder = Folder::new();
    let absolute = folder.join("a.bin").display().to_string();
    for (uri, file, word) in [
        (format!("file://{absolute}"), "a.bin", "never fetched"),
        (absolute.clone(), "a.bin", "absolute"),
        (absolute.replace('/', "%2F"), "a.bin", "absolute"),
        ("C:\\a.bin".into(), "a.bin", "absolute"),
        ("../notes.txt".into(), "notes.txt", "must end in .bin"),
        (".settings".into(), "models/.settings", "must end in .bin"),
    ] {
        assert_refused(with_buffer(&folder, &uri, file), &["a.gltf", word]);
    }
}

#[test]
#[cfg(unix)]
fn a_link_does_not_make_an_unrelated_file_a_buffer() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(folder.join("notes.txt"), folder.join("link.bin")).unwrap();
    assert_refused(with_buffer(&folder, "../link.bin", "notes.txt"), &["must end in .bin"]);
}

#[test]
#[cfg(unix)]
fn a_pipe_is_not_opened_as_a_model_a_buffer_or_a_manifest() {
    let folder = Folder::new();
    let pipe = folder.join("pipe.bin");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_refused(with_buffer(&folder, "../pipe.bin", "unused"), &["pipe.bin", "not a regular file"]);
    assert_refused(open(&pipe), &["not a regular file"]);
    assert_refused(Bake::open(&pipe), &["not a regular file"]);
}

#[test]
fn what_is_missing_or_no_image_is_not_copied_and_a_warning_names_it() {
    let folder = Folder::new();
    folder.put("notes.png", "not for the output");
    let absolute = folder.put("skin.png", stock::PNG).display().to_string();
    for (uri, word) in [("notes.png", "not a PNG"), ("gone.png", "cannot read"), (&absolute, "absolute")] {
        let scene = open(&textured(json!({"uri": uri})).write(folder.join("a.gltf"))).unwrap();
        assert_says(&scene.warnings()[0], &[&format!("{uri:?}"), word]);
        let appearance = bake_scene(&scene).mesh().appearance.clone();
        assert_eq!((appearance.images, appearance.materials), (vec![], vec![json!({"pbrMetallicRoughness": {}})]));
    }
}

#[test]
fn a_model_given_as_bytes_names_no_file() {
    let text = stock::lopsided().document(Some("Cargo.toml")).to_string();
    assert_refused(from_bytes(text), &["must embed"]);
}
