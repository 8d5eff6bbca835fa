//! `vat inspect`.

use crate::support::*;

#[test]
fn a_model_is_described_with_its_counts_parts_and_clips() {
    let folder = folder_with(&stock::arm());
    let model = vat(&folder, "inspect a.glb --json").json();
    assert_eq!(["vertices", "triangles", "joints", "morph_targets"].map(|key| model[key].clone()), [48, 24, 2, 1]);
    assert_eq!((&model["kind"], &model["parts"]), (&json!("model"), &json!(["arm"])));
    assert_eq!(model["clips"][0], json!({"name": "bend", "duration": 1.0, "channels": 1, "keys": 2}));
    assert_says(vat(&folder, "inspect a.glb").ok(), &["2 clips", "48 vertices", "2 joints", "swell", "\"elbow\""]);
}

#[test]
fn a_file_that_cannot_be_baked_on_its_own_can_still_be_inspected() {
    assert_says(vat(&folder_with(&elbow_clip()), "inspect a.glb").ok(), &["0 vertices", "mixamo.com"]);
}

#[test]
fn a_bake_is_described_with_its_clips_sockets_and_files() {
    let folder = baked(&stock::showcase(), "--fps 4 --socket hand --root-motion");
    let bake = vat(&folder, "inspect baked/a.vat.json --json").json();
    assert_eq!((&bake["kind"], each(&bake["clips"], "frames")), (&json!("bake"), json!([5, 5, 5, 5])));
    let words = ["socket at \"hand\"", "root motion from \"shoulder\"", "1 event", "3 jumps", "a.vat.png"];
    assert_says(vat(&folder, "inspect baked/a.vat.json").ok(), &words);
}
