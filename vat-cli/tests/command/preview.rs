//! `vat preview`, run as a user runs it.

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
    let cases: [(Option<&str>, &[&str], i32, &str); 9] = [
        (None, &["--clip", "wlak"], 1, "\"walk\""),
        (None, &["--size", "100000x1"], 1, "100000 pixels a side"),
        (None, &["--size", "0x5"], 2, "1280x720"),
        (None, &["--count", "0"], 2, "--count"),
        (None, &["-o", "crowd.jpg"], 2, ".png"),
        (None, &["-o", "poses.gif", "--sheet"], 1, "name a .png"),
        (None, &["--seconds", "2"], 1, "name a .gif"),
        (None, &["--zoom", "NaN"], 2, "from 0.1 to 100"),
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

fn preview(folder: &Path, args: &[&str]) {
    let output = vat(folder, None, &[&["preview", ROBOT, "--lods", "0", "--size", "64x48"], args].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The pixels that are plainly not the same.
fn difference(a: &RgbaImage, b: &RgbaImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 24).count()
}

#[test]
fn a_gif_loops_with_no_seam_though_no_clip_has_its_length() {
    let folder = tempfile::tempdir().unwrap();
    preview(folder.path(), &["--count", "3", "--clip", "walk", "--seconds", "0.75", "-o", "crowd.gif"]);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::fs::File::open(folder.path().join("crowd.gif")).unwrap()).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let (mut screen, mut frames, mut hundredths) = (RgbaImage::new(64, 48), Vec::new(), 0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        image::imageops::overlay(&mut screen, &RgbaImage::from_raw(64, 48, frame.buffer.to_vec()).unwrap(), 0, 0);
        frames.push(screen.clone());
        hundredths += frame.delay;
    }
    assert_eq!((frames.len(), hundredths), (15, 75));
    let step = frames.windows(2).map(|pair| difference(&pair[0], &pair[1])).max().unwrap();
    let (seam, far) = (difference(&frames[14], &frames[0]), difference(&frames[4], &frames[0]));
    assert!(0 < seam && seam <= step * 5 / 4 && seam < far, "{seam} at the seam, {step} in a step, {far} in four");
}

#[test]
fn a_sheet_has_a_row_for_each_clip_with_the_poses_that_preview_draws() {
    let folder = tempfile::tempdir().unwrap();
    let open = || image::open(folder.path().join("crowd.png")).unwrap().into_rgba8();
    // Labels are at the top and the bottom.
    let middle =
        |picture: &RgbaImage, x: u32, y: u32| image::imageops::crop_imm(picture, x + 2, y + 2, 60, 28).to_image();
    preview(folder.path(), &["--sheet"]);
    let sheet = open();
    assert_eq!(sheet.dimensions(), (6 * 64, 5 * 48));
    // The second clip lasts a second.
    preview(folder.path(), &["--count", "1", "--clip", "walk", "--time", "0.4"]);
    let [same, next] = [2, 3].map(|pose| difference(&middle(&sheet, pose * 64, 48), &middle(&open(), 0, 0)));
    assert!(same == 0 && next > 0, "{same} and {next}");
}
