//! `vat verify`.

use crate::support::*;

#[test]
fn the_worst_error_is_reported_and_max_error_makes_it_a_check() {
    let folder = baked(&stock::arm(), "--fps 1");
    let verify = |options: &str| vat(&folder, &format!("verify baked/a.vat.json a.glb {options}"));
    let bend = &verify("--json").json()["clips"][0];
    // The top corners are √1.25 from the elbow, and halfway through a quarter turn the chord is at cos 45° of that.
    let wanted = 1.25f64.sqrt() * (1.0 - 0.5f64.sqrt());
    assert!((bend["max_position_error"].as_f64().unwrap() - wanted).abs() < 1e-4, "{bend}");
    assert_eq!((&bend["name"], &bend["worst_position"]), (&json!("bend"), &json!({"time": 0.5, "node": "elbow"})));
    assert_says(verify("--max-error 33cm").ok(), &["bend", "327 mm", "elbow at 0.500 s"]);
    verify("--max-error 32cm").fails(&["1 clip over 320 mm", "\"bend\"", "0.500 s", "\"elbow\""]);
}

#[test]
fn a_bake_for_a_largest_error_passes_the_check_for_it() {
    for options in ["", "--encoding bones", "--format exr-half", "--root-motion"] {
        for limit in ["2mm", "0.1%"] {
            let folder = baked(&stock::showcase(), &format!("--max-error {limit} {options}"));
            vat(&folder, &format!("verify baked/a.vat.json a.glb --max-error {limit}")).ok();
        }
    }
}

#[test]
fn clip_files_and_exclusions_come_from_the_bake_and_a_moved_file_can_be_named() {
    let folder = Folder::new();
    stock::showcase().write(folder.join("models/a.glb"));
    elbow_clip().write(folder.join("clips/wave.glb"));
    vat(&folder, "bake models/a.glb --clips-from clips/wave.glb --clip wa* --exclude fence").ok();
    let verify = |options: &str| vat(&folder, &format!("verify baked/a.vat.json models/a.glb --json {options}"));
    assert_eq!(each(&verify("").json()["clips"], "name"), json!(["walk", "wave"]));

    std::fs::rename(folder.join("clips"), folder.join("moved")).unwrap();
    verify("").fails(&["wave.glb", "cannot read"]);
    assert_eq!(each(&verify("--clips-from moved/wave.glb").json()["clips"], "name"), json!(["walk", "wave"]));
}
