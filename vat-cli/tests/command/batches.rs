//! Many models in one call.

use crate::support::*;

#[test]
fn one_bad_model_does_not_stop_the_others_and_the_status_tells() {
    let folder = folder_with(&stock::arm());
    folder.put("bad.glb", "");
    stock::lopsided().write(folder.join("c.gltf"));
    let ran = vat(&folder, "bake a.glb bad.glb c.gltf --json");
    ran.fails(&["bad.glb", "empty"]);
    let reports: Value = ran.stdout.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    assert_eq!(each(&reports, "model"), json!(["a.glb", "c.gltf"]));
    assert_eq!(vat(&folder, "inspect baked/c.vat.json --json").json()["clips"][0]["name"], "x");
}

#[test]
fn a_batch_writes_the_same_files_as_one_call_for_each_model() {
    let [together, apart] = [Folder::new(), Folder::new()];
    let names: Vec<_> = (0..12).map(|seed| format!("m{seed}.glb")).collect();
    for (seed, name) in (0..).zip(&names) {
        for folder in [&together, &apart] {
            vat_testkit::random::rig(seed).write(folder.join(name));
        }
        vat(&apart, &format!("bake {name}")).ok();
    }
    vat(&together, &format!("bake {} --threads 4", names.join(" "))).ok();
    assert!(together.files() == apart.files());
}

#[test]
fn models_that_would_write_the_same_files_are_refused_before_any_is_baked() {
    for twin in ["a.gltf", "other/a.glb", "other/A.glb"] {
        let folder = folder_with(&stock::arm());
        for name in ["first.glb", twin] {
            stock::lopsided().write(folder.join(name));
        }
        vat(&folder, &format!("bake first.glb a.glb {twin}")).fails(&["a.glb", twin, "would both write"]);
        assert!(!folder.join("baked").exists());
    }
}

#[test]
fn one_models_bake_never_replaces_another_model() {
    let folder = baked(&stock::arm(), "-o .");
    let before = folder.files();
    vat(&folder, "bake a.glb a.vat.glb --fps 1 -o .").fails(&["a.vat.glb", "would replace"]);
    assert!(folder.files() == before);
}

#[test]
fn one_models_bake_never_replaces_another_models_image() {
    for name in ["b.gltf", "b.glb"] {
        let (folder, mut model) = (folder_with(&stock::arm()), stock::lopsided());
        model.primitive_mut(0)["material"] = json!(model.textured_material(json!({"uri": "art/a.vat.png"})));
        model.write(folder.join(name));
        folder.put("art/a.vat.png", stock::PNG);
        let before = folder.files();
        vat(&folder, &format!("bake a.glb {name} -o art")).fails(&["a.vat.png", "would replace"]);
        assert!(folder.files() == before);
        vat(&folder, &format!("bake a.glb {name} -o .")).ok();
    }
}
