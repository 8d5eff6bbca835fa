//! A damaged, mismatched or newer bake is refused.

use vat_core::format::Manifest;

use crate::support::*;

/// Replaces one of a bake's files and repairs its checksum, so that only what it holds can give it away.
pub fn replace(folder: &Folder, manifest: &mut Manifest, name: &str, bytes: &[u8]) {
    let pages = manifest.texture.pages.iter_mut().flat_map(|page| [Some(&mut page.image), page.normals.as_mut()]);
    let stored = pages.flatten().chain([&mut manifest.mesh]).find(|stored| stored.file == name).unwrap();
    (stored.bytes, stored.crc32) = (bytes.len() as u64, crc32fast::hash(bytes));
    folder.put(name, bytes);
    folder.put("a.vat.json", serde_json::to_vec(manifest).unwrap());
}

fn reopen(folder: &Folder) -> Result<Bake> {
    Bake::open(folder.join("a.vat.json"))
}

fn small_bake(encoding: Encoding, format: TextureFormat) -> (Folder, Manifest) {
    let folder = Folder::new();
    let manifest =
        folder.bake(&stock::sliding(&Shape::triangle()), &BakeOptions { encoding, format, ..fps(2.0) }).manifest;
    (folder, manifest)
}

#[test]
fn a_bake_reads_back_from_files_or_bytes_as_it_was_made() {
    for encoding in ENCODINGS {
        let (sockets, folder) = (strings(&["hand"]), Folder::new());
        let options = BakeOptions { encoding, sockets, root_motion: RootMotion::Auto, ..fps(7.0) };
        let (made, written) = (bake(&stock::showcase(), &options), folder.bake(&stock::showcase(), &options));
        let files = folder.files();
        let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
        for read in [Bake::open(&written.path), Bake::from_bytes(&folder.read("a.vat.json"), &files)] {
            let read = read.unwrap();
            assert_eq!((read.animation(), read.mesh(), read.tracks()), (made.animation(), made.mesh(), made.tracks()));
            assert_eq!((read.texels(), read.skinning()), (made.texels(), made.skinning()));
        }
    }
}

#[test]
fn every_truncation_of_every_file_is_refused_even_with_its_checksum_repaired() {
    for (encoding, format) in STORAGES {
        let (folder, mut manifest) = small_bake(encoding, format);
        let json = folder.read("a.vat.json");
        for length in 0..json.trim_ascii_end().len() {
            assert_refused(Manifest::parse(&json[..length]), &["not a valid bake"]);
        }
        for (name, bytes) in folder.files().into_iter().filter(|(name, _)| name != "a.vat.json") {
            for length in 0..bytes.len() {
                replace(&folder, &mut manifest, &name, &bytes[..length]);
                assert_refused(reopen(&folder), &["not a valid bake"]);
            }
            replace(&folder, &mut manifest, &name, &bytes);
        }
        assert_slides(&reopen(&folder).unwrap(), &Shape::triangle());
    }
}

#[test]
fn a_file_that_is_changed_cut_short_or_missing_is_named() {
    for name in ["a.vat.glb", "a.vat.exr", "a.vat.normals.exr"] {
        let (folder, _) = small_bake(Encoding::Vertices, TextureFormat::Exr);
        let mut bytes = folder.read(name);
        *bytes.last_mut().unwrap() ^= 1;
        for damaged in [&bytes[..], &bytes[1..]] {
            folder.put(name, damaged);
            assert_refused(reopen(&folder), &[name, "does not match its manifest"]);
        }
        std::fs::remove_file(folder.join(name)).unwrap();
        assert_refused(reopen(&folder), &[name, "cannot read"]);
    }
}

#[test]
fn a_newer_version_is_called_that_whatever_else_has_changed() {
    let newer = json!({"version": vat_core::format::VERSION + 1, "clips": "elsewhere"});
    assert_refused(Manifest::parse(newer.to_string().as_bytes()), &["version", "update vat"]);
}

#[test]
fn a_manifest_as_an_editor_saves_it_again_reads_the_same() {
    let (folder, manifest) = small_bake(Encoding::Bones, TextureFormat::Png);
    let text = String::from_utf8(folder.read("a.vat.json")).unwrap();
    // JavaScript writes 1.0 as 1.
    let plain_numbers = text.replace(".0,", ",");
    for saved in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace([' ', '\n'], ""), plain_numbers] {
        assert_eq!(Manifest::parse(saved.as_bytes()).unwrap(), manifest);
    }
    let wide: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(Manifest::parse(&wide), &["UTF-8"]);
}

#[test]
fn an_error_inside_a_clip_is_reported_on_its_line() {
    let (folder, _) = small_bake(Encoding::Vertices, TextureFormat::Png);
    let text = String::from_utf8(folder.read("a.vat.json")).unwrap().replace("\"slide\"", "false");
    let line = 1 + text.lines().position(|line| line.contains("false")).unwrap();
    assert!(line < text.lines().count());
    assert_refused(Manifest::parse(text.as_bytes()), &["expected a string", &format!("line {line} ")]);
}

#[test]
fn a_manifest_that_contradicts_its_files_or_names_others_is_refused() {
    let folder = Folder::new();
    let original =
        json!(folder.bake(&stock::showcase(), &BakeOptions { sockets: strings(&["hand"]), ..fps(4.0) }).manifest);
    for (pointer, value, word) in [
        ("/mesh/file", json!("../a.vat.glb"), "beside the manifest"),
        ("/mesh/file", json!(folder.join("a.vat.glb")), "beside the manifest"),
        ("/texture/pages/0/file", json!(".."), "beside the manifest"),
        ("/texture/pages", json!([]), "pages"),
        ("/texture/width", json!(0), "pages"),
        ("/texture/format", json!("exr"), "format"),
        ("/encoding", json!("bones"), "encoding"),
        ("/rows", json!(u32::MAX), "too large"),
        ("/sockets", json!(["hand", "foot"]), "sockets"),
        ("/clips/1/name", json!("bend"), "repeated"),
        ("/clips/1/first_frame", json!(0), "rows"),
        ("/clips/1/frames", json!(u32::MAX), "rows"),
        ("/clips/0/duration", json!(0), "0 seconds"),
        ("/clips/0/bounds/min/0", json!(99), "bounds"),
        ("/clips/2/events/0/time", json!(1.5), "events"),
        ("/clips/3/jumps/0/after", json!(0), "jumps"),
    ] {
        let mut edited = original.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        folder.put("a.vat.json", edited.to_string());
        assert_refused(reopen(&folder), &["a.vat.json", word]);
    }
}

#[test]
fn another_bakes_mesh_or_image_is_refused_even_with_its_checksum_repaired() {
    let other = Folder::new();
    other.bake(&stock::sliding(&Shape::cube()), &fps(2.0));
    for (name, word) in [("a.vat.glb", "column past"), ("a.vat.png", "3 by 3")] {
        let (folder, mut manifest) = small_bake(Encoding::Vertices, TextureFormat::Png);
        replace(&folder, &mut manifest, name, &other.read(name));
        assert_refused(reopen(&folder), &[name, word]);
    }
}

#[test]
fn a_flipped_bit_in_a_png_is_refused_even_with_the_manifest_repaired() {
    let (folder, mut manifest) = small_bake(Encoding::Vertices, TextureFormat::Png);
    let bytes = folder.read("a.vat.png");
    // The general decoder does not look at the last chunk's checksum.
    for at in 0..bytes.len() - 4 {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        replace(&folder, &mut manifest, "a.vat.png", &flipped);
        assert_refused(reopen(&folder), &["not a valid bake"]);
    }
}

#[test]
fn sizes_that_no_bake_has_are_refused_before_any_file_is_read() {
    let (_folder, manifest) = small_bake(Encoding::Vertices, TextureFormat::Png);
    let refused = |edit: fn(&mut Manifest), words: &str| {
        let mut edited = manifest.clone();
        edit(&mut edited);
        assert_refused(Manifest::parse(&serde_json::to_vec(&edited).unwrap()), &[words]);
    };
    refused(|manifest| manifest.texture.page_height = 1 << 28, "pages");
    refused(|manifest| manifest.texture.pages[0].image.bytes = 1 << 30, "far larger");
    refused(|manifest| manifest.mesh.bytes = 1 << 32, "bytes in one file");
}

#[test]
fn a_texture_or_a_model_in_place_of_a_manifest_is_named_as_such() {
    for (format, image) in [(TextureFormat::Png, "a.vat.png"), (TextureFormat::Exr, "a.vat.exr")] {
        let (folder, _) = small_bake(Encoding::Vertices, format);
        assert_refused(Bake::open(folder.join(image)), &["an image", ".vat.json"]);
        assert_refused(open(&folder.join(image)), &["an image", ".vat.json"]);
    }
    assert_refused(Manifest::parse(stock::arm().gltf().as_bytes()), &["a glTF model", ".vat.json"]);
}
