//! `vat pose`.

use crate::support::*;

/// Asserts that an OBJ file is one counter-clockwise triangle with these corners and this normal.
#[track_caller]
fn assert_triangle(obj: &str, corners: [Vec3; 3], normal: Vec3) {
    let lines = |kind| obj.lines().filter_map(move |line: &str| line.strip_prefix(kind));
    let vector = |line: &str| Vec3::from_slice(&line.split(' ').map(|text| text.parse().unwrap()).collect::<Vec<_>>());
    let look_up = |kind, number: &str| vector(lines(kind).nth(number.parse::<usize>().unwrap() - 1).unwrap());
    let face = lines("f ").flat_map(|face| face.split(' ')).map(|corner| corner.split_once("//").unwrap());
    let (found, normals): (Vec<_>, Vec<_>) = face.map(|(v, vn)| (look_up("v ", v), look_up("vn ", vn))).unzip();
    let same = |turn: usize| (0..3).all(|corner| found[(corner + turn) % 3].distance(corners[corner]) < 1e-4);
    assert!(found.len() == 3 && (0..3).any(same) && normals.iter().all(|own| own.distance(normal) < 0.02), "{obj}");
}

#[test]
fn a_pose_comes_from_the_bake_alone_blended_and_clamped() {
    let folder = baked(&stock::sliding(&Shape::triangle()), "--fps 1");
    std::fs::remove_file(folder.join("a.glb")).unwrap();
    for (time, x) in [("0.3", 0.3), ("-2", 0.0), ("7", 1.0)] {
        assert_eq!(vat(&folder, &format!("pose baked/a.vat.json --clip slide --time {time} -o out/pose.obj")).ok(), "");
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| corner + Vec3::X * x);
        assert_triangle(std::str::from_utf8(&folder.read("out/pose.obj")).unwrap(), corners, Vec3::Z);
    }
}

#[test]
fn flat_faces_get_normals_and_root_motion_is_put_back_on_request() {
    let mut model = Model::new();
    model.part("part", &Shape { normals: Vec::new(), ..Shape::triangle() });
    model.clip("turn").turn(0, Vec3::Y, 90.0, 1.0);
    let folder = baked(&model, "--root-motion");
    let pose = |options: &str| vat(&folder, &format!("pose baked/a.vat.json --time 1 {options}")).ok();
    assert_triangle(&pose(""), [Vec3::ZERO, Vec3::X, Vec3::Y], Vec3::Z);
    assert_triangle(&pose("--with-root-motion"), [Vec3::ZERO, vec3(0.0, 0.0, -1.0), Vec3::Y], Vec3::X);
}

#[test]
fn a_wrong_clip_a_model_or_an_output_that_is_an_input_is_refused() {
    let folder = baked(&stock::arm(), "");
    let before = folder.files();
    vat(&folder, "pose baked/a.vat.json --clip swel -o pose.obj").fails(&["a.vat.json", "nearest are \"swell\""]);
    vat(&folder, "pose a.glb").fails(&["a.glb", ".vat.json"]);
    vat(&folder, "pose baked/a.vat.json -o baked/a.vat.png").fails(&["one of the inputs"]);
    assert!(folder.files() == before);
}
