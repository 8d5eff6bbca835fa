//! `vat bake --target`. The players themselves are tested in their engines, by `scripts/test three godot`.

use std::collections::BTreeSet;

use crate::support::*;

const TARGETS: [&str; 3] = ["--target three", "--target godot", "--target openvat --player unity"];

fn names(folder: &Folder) -> BTreeSet<String> {
    folder.files().into_keys().filter_map(|name| name.strip_prefix("baked/").map(String::from)).collect()
}

#[test]
fn a_target_writes_what_its_manifest_names_and_the_same_bytes_every_time() {
    for target in TARGETS {
        let folder = baked(&stock::arm(), target);
        let manifest = vat(&folder, "inspect baked/a.vat.json --json").json();
        let exported = manifest["export"]["files"].as_array().unwrap().iter().map(|path| path.as_str().unwrap());
        let named = exported.chain(["a.vat.json", "a.vat.glb", "a.vat.png"]).map(String::from).collect();
        assert_eq!(names(&folder), named);

        let first = folder.files();
        vat(&folder, &format!("bake a.glb {target} --threads 1")).ok();
        assert!(folder.files() == first && baked(&stock::arm(), target).files() == first, "{target}");
    }
}

#[test]
fn pose_and_verify_find_the_native_bake_in_every_target() {
    let read = |options: &str| {
        let folder = baked(&stock::arm(), &format!("--fps 30 --max-texture-size 300 {options}"));
        ["pose baked/a.vat.json --clip bend --time 0.41", "verify baked/a.vat.json a.glb --json"]
            .map(|command| vat(&folder, command).ok())
    };
    for target in TARGETS {
        assert_eq!(read(target), read("--lods 0"), "{target}");
    }
}

#[test]
fn an_option_that_a_target_cannot_play_is_refused_and_nothing_is_written() {
    let folder = folder_with(&stock::arm());
    let refused = |options: &str, word: &str| vat(&folder, &format!("bake a.glb {options}")).fails(&[word]);
    for target in TARGETS {
        for option in ["--encoding bones", "--socket hand", "--lods 2"] {
            refused(&format!("{target} {option}"), &format!("cannot play {}", option.split(' ').next().unwrap()));
        }
    }
    refused("--target three --format exr", "EXR");
    refused("--target godot --format exr-half", "EXR");
    refused("--target godot --max-texture-size 16", "one image");
    refused("--target three --player godot", "--target openvat");
    for (option, word) in [("--format png", "8 bits"), ("--max-error 1mm", "--fps"), ("--event bend=a@0", "events")] {
        refused(&format!("--target openvat --player bevy {option}"), word);
    }
    let unnamed = vat(&folder, "bake a.glb --target openvat");
    assert!(unnamed.status == Some(2) && unnamed.stderr.contains("--player"));
    for name in [".b.glb", "b\".glb"].into_iter().take(if cfg!(windows) { 1 } else { 2 }) {
        stock::arm().write(folder.join(name));
        vat(&folder, &format!("bake {name} --target godot")).fails(&["rename the model"]);
    }
    assert_eq!(names(&folder), BTreeSet::new());
}

#[test]
fn a_batch_shares_one_player_which_outlives_a_change_of_target() {
    let folder = folder_with(&stock::arm());
    stock::lopsided().write(folder.join("b.glb"));
    vat(&folder, "bake a.glb b.glb --target godot --depfile deps").ok();
    assert_eq!(folder.read("deps"), b"baked/a.vat.json: a.glb\nbaked/b.vat.json: b.glb\n");
    let (mut expected, before) = (names(&folder), names(&folder).len());
    expected.retain(|name| !name.starts_with("a.") || !name.ends_with(".import") && !name.ends_with(".tscn"));
    assert!(expected.len() == before - 4 && expected.contains("vat_player/crowd.gd"));
    vat(&folder, "bake a.glb --target openvat --player bevy").ok();
    vat(&folder, "bake a.glb").ok();
    assert_eq!(names(&folder), expected);
}

#[test]
fn only_the_bakes_own_files_are_removed_whatever_the_old_manifest_says() {
    let folder = baked(&stock::arm(), "--target three");
    let manifest = String::from_utf8(folder.read("baked/a.vat.json")).unwrap();
    folder.put("baked/a.vat.json", manifest.replace("index.html", "notes.txt"));
    folder.put("baked/notes.txt", "mine");
    folder.put("baked/a.vat.tscn", "mine");
    vat(&folder, "bake a.glb").ok();
    assert_eq!([folder.read("baked/notes.txt"), folder.read("baked/a.vat.tscn")], [b"mine"; 2]);

    folder.put("baked/a.vat.json", manifest.replace("index.html", "../a.glb"));
    vat(&folder, "inspect baked/a.vat.json").fails(&["not a path inside"]);
}

#[test]
fn the_users_page_and_inputs_are_never_replaced() {
    let folder = folder_with(&stock::arm());
    folder.put("index.html", "<p>mine");
    stock::arm().write(folder.join("a_vat/a.glb"));
    folder.put("blocked/vat_player", "a file where a folder must go");
    let before = folder.files();
    vat(&folder, "bake a.glb --target three -o .").fails(&["index.html", "not vat's"]);
    vat(&folder, "bake a_vat/a.glb --target openvat --player bevy -o .").fails(&["would replace"]);
    vat(&folder, "bake a.glb --target godot -o blocked").fails(&["vat_player", "cannot write"]);
    assert!(folder.files() == before);
}

#[test]
fn import_settings_that_would_spoil_the_texels_are_replaced() {
    let folder = baked(&stock::arm(), "--target godot");
    let ours = String::from_utf8(folder.read("baked/a.vat.png.import")).unwrap();
    folder.put("baked/a.vat.png.import", ours.replace("compress/mode=0", "compress/mode=2"));
    vat(&folder, "bake a.glb --target godot").ok();
    assert_eq!(folder.read("baked/a.vat.png.import"), ours.as_bytes());
}

#[test]
fn a_bake_keeps_edited_scenes_other_import_settings_and_files_that_are_not_its_own() {
    let folder = baked(&stock::arm(), "--target godot");
    let settings = String::from_utf8(folder.read("baked/a.vat.png.import")).unwrap() + "uid=\"mine\"\n";
    folder.put("baked/a.vat.png.import", settings.replace("compress/mode=0", "compress/mode=2"));
    folder.put("baked/a.vat.example.tscn", "mine");
    vat(&folder, "bake a.glb --target godot").ok();
    assert_eq!(folder.read("baked/a.vat.png.import"), settings.as_bytes());
    vat(&folder, "bake a.glb").ok();
    assert_eq!(folder.read("baked/a.vat.example.tscn"), b"mine");

    folder.put("baked/a_vat/a.glb", "mine");
    vat(&folder, "bake a.glb --target openvat --player bevy").fails(&["a.glb", "not from an earlier bake"]);
    assert_eq!(folder.read("baked/a_vat/a.glb"), b"mine");
}
