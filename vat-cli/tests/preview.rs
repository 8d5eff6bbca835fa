//! `vat preview`, run as a user runs it.

#![cfg(feature = "gpu")]

use std::path::Path;
use std::process::{Command, Output};

use image::RgbaImage;

const ROBOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb");

fn vat(folder: &Path, backend: Option<&str>, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vat"));
    command.current_dir(folder).args(args).envs(backend.map(|backend| ("WGPU_BACKEND", backend))).output().unwrap()
}

fn picture(folder: &Path, file: &str, time: &str) -> RgbaImage {
    let output =
        vat(folder, None, &["preview", file, "--count", "1", "--size", "160x120", "--clip", "dance", "--time", time]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    image::open(folder.join("crowd.png")).unwrap().into_rgba8()
}

#[test]
fn a_model_and_its_bake_show_the_same_pose_with_a_shadow_on_the_floor() {
    let folder = tempfile::tempdir().unwrap();
    assert!(vat(folder.path(), None, &["bake", ROBOT]).status.success());
    let model = picture(folder.path(), ROBOT, "0.3");
    assert_eq!(model.dimensions(), (160, 120));
    assert!(model == picture(folder.path(), "baked/robot.vat.json", "0.3"));
    assert!(model != picture(folder.path(), ROBOT, "0.6"));

    // The robot stands in the middle, and the sun is on the left.
    let floor = model[(0, 119)][0];
    let shaded = |from: u32| {
        model.enumerate_pixels().filter(|(x, _, pixel)| (from..from + 40).contains(x) && pixel[0] < floor - 40).count()
    };
    assert!(floor > 150 && shaded(0) == 0 && shaded(120) > 50, "{floor}, {} and {}", shaded(0), shaded(120));
}

#[test]
fn a_failure_says_why_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(Option<&str>, &[&str], i32, &str); 6] = [
        (None, &["--clip", "wlak"], 1, "\"walk\""),
        (None, &["--size", "100000x1"], 1, "100000 pixels a side"),
        (None, &["--size", "0x5"], 2, "1280x720"),
        (None, &["--count", "0"], 2, "--count"),
        (None, &["-o", "crowd.jpg"], 2, ".png"),
        // No native build has this backend.
        (Some("webgpu"), &[], 1, "mesa-vulkan-drivers"),
    ];
    for (backend, args, status, hint) in cases {
        let output = vat(folder.path(), backend, &[&["preview", ROBOT], args].concat());
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(hint), "{args:?}: {message}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
