//! What differs between Linux, macOS and Windows.

use crate::support::*;

#[test]
fn patterns_that_no_shell_has_expanded_name_the_models() {
    let folder = Folder::new();
    for name in ["b.glb", "a.glb", "c.gltf", "._a.glb"] {
        stock::arm().write(folder.join(&format!("take[2]/{name}")));
    }
    let reports = vat(&folder, "bake take[2]/*.glb --json").ok().replace(r"\\", "/");
    let reports: Value = reports.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    assert_eq!(each(&reports, "model"), json!(["take[2]/a.glb", "take[2]/b.glb"]));
    vat(&folder, "bake *.fbx").fails(&["*.fbx", "cannot read"]);
}

#[test]
fn a_bake_whose_line_ends_git_has_changed_plays_the_same() {
    let folder = baked(&stock::arm(), "");
    let pose = || vat(&folder, "pose baked/a.vat.json --time 0.4").ok();
    let before = pose();
    folder.put("baked/a.vat.json", String::from_utf8(folder.read("baked/a.vat.json")).unwrap().replace('\n', "\r\n"));
    assert_eq!(pose(), before);
}

#[test]
fn a_model_renamed_only_in_case_keeps_its_new_bake() {
    let folder = baked(&stock::arm(), "");
    stock::lopsided().write(folder.join("other/A.glb"));
    vat(&folder, "bake other/A.glb").ok();
    vat(&folder, "pose baked/A.vat.json --clip x").ok();
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_bake_and_do_not_replace_each_other() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let names = [b"caf\xe9.glb", b"caf\xe8.glb"].map(|name| std::ffi::OsStr::from_bytes(name));
    names.iter().for_each(|name| _ = stock::arm().write(folder.join("").join(name)));
    let bake = |names: &[_]| run(&folder, VAT, &[&["bake".as_ref()], names].concat());
    bake(&names).fails(&["would both write"]);
    bake(&names[..1]).ok();
    vat(&folder, "pose baked/caf\u{fffd}.vat.json").ok();
}

#[test]
#[cfg(windows)]
fn a_reserved_name_is_a_device_and_is_not_opened() {
    let (folder, model) = (Folder::new(), stock::arm());
    folder.put("a.gltf", model.document(Some("NUL")).to_string());
    vat(&folder, "bake a.gltf").fails(&["NUL", "devices"]);
}
