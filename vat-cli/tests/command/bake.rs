//! `vat bake` with one model.

use crate::support::*;

fn manifest(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("baked/a.vat.json")).unwrap()
}

#[test]
fn the_bare_command_writes_three_files_and_says_what_it_made() {
    let folder = folder_with(&stock::arm());
    let ran = vat(&folder, "bake a.glb");
    assert_eq!(ran.stderr, "");
    assert_says(ran.ok(), &["Baked a.glb (48 vertices)", " ms", "bend", "swell", "a.vat.png", "error under"]);
    assert!(folder.files().keys().eq(["a.glb", "baked/a.vat.glb", "baked/a.vat.json", "baked/a.vat.png"]));
}

#[test]
fn the_demo_robot_bakes_without_a_warning() {
    let (folder, robot) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb"));
    let ran = run(&folder, VAT, &["bake", robot, "--fps", "2", "--quiet"]);
    assert_eq!((ran.stderr.clone(), ran.ok()), Default::default());
    let clips = each(&vat(&folder, "inspect baked/robot.vat.json --json").json()["clips"], "name");
    assert_eq!(clips, json!(["idle", "walk", "run", "wave", "dance"]));
}

#[test]
fn json_gives_sizes_and_times_and_warnings_stay_on_stderr() {
    let mut model = stock::sliding(&Shape::cube());
    model.clip("stand").translate(0, &[(0.0, Vec3::ZERO)]);
    let ran = vat(&folder_with(&model), "bake a.glb --fps 10 --json");
    assert_eq!(ran.stderr, "warning: a.glb: nothing moves in clip \"stand\"\n");
    let report = ran.json();
    assert_eq!(["vertices", "frames", "texture_bytes"].map(|key| report[key].clone()), [24, 12, 24 * 12 * 8]);
    assert!(["load", "bake", "write"].iter().all(|stage| report["milliseconds"][stage].is_number()));
}

#[test]
fn every_option_reaches_the_bake() {
    let options = "--fps 4 --clip-fps walk=8 --clip walk --clip b* --exclude fence --root shoulder --encoding bones \
        --format exr --max-texture-size 8 --root-motion-node shoulder --socket hand --event walk=stomp@0.75";
    let manifest = manifest(&baked(&stock::showcase(), options));
    assert_eq!(
        (each(&manifest["clips"], "name"), each(&manifest["clips"], "frames")),
        (json!(["bend", "walk"]), json!([5, 9]))
    );
    for (pointer, wanted) in [
        ("/source", json!({"exclude": ["fence"], "root": "shoulder"})),
        ("/encoding", json!("bones")),
        ("/texture/format", json!("exr")),
        ("/texture/page_height", json!(8)),
        ("/root_motion", json!("shoulder")),
        ("/sockets", json!(["hand"])),
        ("/clips/1/events/1", json!({"name": "stomp", "time": 0.75})),
    ] {
        assert_eq!(manifest.pointer(pointer), Some(&wanted), "{pointer}");
    }
}

#[test]
fn beside_max_error_a_rate_is_a_floor() {
    let frames = each(&manifest(&baked(&stock::arm(), "--fps 4 --max-error 2mm"))["clips"], "frames");
    assert!(frames[0].as_u64().unwrap() > 10 && frames[1] == 5, "{frames}");
}

#[test]
fn a_bake_does_not_depend_on_where_or_how_it_was_made() {
    let bake = |place: &str, threads: &str| {
        let folder = Folder::new();
        let model = stock::showcase().write(folder.join(&format!("{place}/models/a.gltf")));
        elbow_clip().write(folder.join(&format!("{place}/clips/wave.glb")));
        let clips = format!("{place}/clips/wave.glb");
        run(&folder, VAT, &["bake", model.to_str().unwrap(), "--clips-from", &clips, "--threads", threads]).ok();
        ["json", "glb", "png"].map(|ending| folder.read(&format!("baked/a.vat.{ending}")))
    };
    assert!(bake(".", "1") == bake("else/where", "7"));
}

#[test]
fn bad_input_gives_status_1_with_the_file_and_the_cause_and_writes_nothing() {
    let folder = folder_with(&stock::arm());
    folder.put("cut.glb", &stock::arm().glb()[..100]);
    vat(&folder, "bake cut.glb").fails(&["cut.glb", "truncated"]);
    vat(&folder, "bake gone.glb").fails(&["gone.glb", "cannot read"]);
    vat(&folder, "bake a.glb --clip Bend").fails(&["a.glb", "nearest are \"bend\""]);
    vat(&folder, "bake a.glb --clips-from gone.glb").fails(&["gone.glb", "cannot read"]);
    vat(&folder, "bake a.glb --clip bend --max-error 0.00001mm").fails(&["a.glb", "\"bend\"", "best that can be had"]);
    vat(&folder, "bake a.glb -o cut.glb").fails(&["cut.glb", "cannot write"]);
    assert!(folder.files().keys().eq(["a.glb", "cut.glb"]) && !folder.join("baked").exists());
}

#[test]
fn bad_usage_gives_status_2() {
    let folder = folder_with(&stock::arm());
    for options in [
        "--fps 0",
        "--fps nan",
        "--max-error 2km",
        "--clip-fps bend",
        "--event bend@1",
        "--format jpeg",
        "--max-texture-size 0",
        "--threads 0",
    ] {
        let ran = vat(&folder, &format!("bake a.glb {options}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(2), ""), "{options}");
    }
}

#[test]
fn a_bake_over_64_mb_says_what_bones_would_save() {
    let folder = folder_with(&stock::sliding(&Shape::ribbon(3000)));
    assert_says(vat(&folder, "bake a.glb --fps 2700").ok(), &["--encoding bones", "1000 times smaller"]);
    assert!(!vat(&folder, "bake a.glb --fps 30").ok().contains("bones"));
}
