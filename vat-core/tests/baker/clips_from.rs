//! Clips kept in other files.

use crate::support::*;

/// A cube that follows `Spine`, under `Hips`, with no clips.
fn hero(namespace: &str) -> Model {
    let mut model = Model::new();
    let hips = model.node(&format!("{namespace}Hips"));
    let spine = model.joint(&format!("{namespace}Spine"), hips, Vec3::ZERO);
    let body = model.part("body", &Shape::cube().weighted(|_| vec![(1, 1.0)]));
    model.skin(body, &[(hips, Mat4::IDENTITY), (spine, Mat4::IDENTITY)]);
    model
}

/// Nodes and no mesh. Its one clip moves the first node by X, the second by Y and any others by Z.
fn moves(clip: &str, nodes: &[&str]) -> Model {
    let mut model = Model::new();
    nodes.iter().for_each(|name| _ = model.node(name));
    let mut clip = model.clip(clip);
    for node in 0..nodes.len() {
        clip.translate(node, &[(0.0, Vec3::ZERO), (1.0, Vec3::AXES[node.min(2)])]);
    }
    model
}

fn join(model: &Model, files: &[(&str, &Model)]) -> Result<Scene> {
    let folder = Folder::new();
    let clips_from = files.iter().map(|(name, clips)| clips.write(folder.join(name))).collect();
    Scene::open(model.write(folder.join("hero.glb")), &ImportOptions { clips_from, ..ImportOptions::default() })
}

#[test]
fn clips_join_by_node_name_whatever_the_namespaces() {
    for (own, other) in
        [("", ""), ("mixamorig:", "mixamorig1:"), ("", "rig:"), ("mixamorig", "mixamorig:"), ("mixamorig_", "")]
    {
        let clips = moves("walk", &[&format!("{other}Spine"), &format!("{other}Hips")]);
        let scene = join(&hero(own), &[("clips.glb", &clips)]).unwrap();
        assert_eq!(scene.warnings(), []);
        assert_shows(&bake_scene(&scene), "walk", 1.0, &Shape::cube().moved(vec3(1.0, 1.0, 0.0)));
    }
}

#[test]
fn a_namespace_is_not_dropped_where_that_is_ambiguous() {
    let two_rigs = moves("walk", &["a:Hips", "b:Hips"]);
    assert_refused(join(&hero(""), &[("two.glb", &two_rigs)]), &["two.glb", "\"a:Hips\", \"b:Hips\""]);
    let scene = join(&hero("b:"), &[("two.glb", &moves("walk", &["a:Hips", "b:Hips", "b:Spine"]))]).unwrap();
    assert_shows(&bake_scene(&scene), "walk", 1.0, &Shape::cube().moved(vec3(0.0, 1.0, 1.0)));
}

#[test]
fn a_files_only_clip_takes_the_files_name_if_its_own_is_a_stock_one() {
    let clips =
        ["mixamo.com", "Take 001", "Armature|mixamo.com|Layer0", "Jump", "Jump"].map(|name| moves(name, &["Hips"]));
    let files: Vec<_> = ["Walk.glb", "Run.gltf", "Slow Idle.glb", "a.glb", "b.glb"].into_iter().zip(&clips).collect();
    assert_eq!(clip_names(&join(&hero(""), &files).unwrap()), ["Walk", "Run", "Slow Idle", "Jump", "Jump_2"]);
}

#[test]
fn the_models_own_stock_clip_is_renamed_only_as_one_of_a_set() {
    let mut model = hero("");
    model.clip("mixamo.com").turn(0, Vec3::Y, 90.0, 1.0);
    for (other, names) in [("mixamo.com", ["hero", "Walk"]), ("Run", ["mixamo.com", "Run"])] {
        assert_eq!(clip_names(&join(&model, &[("Walk.glb", &moves(other, &["Hips"]))]).unwrap()), names);
    }
}

#[test]
fn a_clip_for_another_rig_is_refused_with_the_names_that_do_not_match() {
    let clips = moves("walk", &["Hips", "pelvis", "thigh_l"]);
    assert_refused(
        join(&hero(""), &[("other.glb", &clips)]),
        &["other.glb", "\"walk\"", "1 of its 3", "pelvis", "thigh_l"],
    );
}

#[test]
fn a_clip_that_would_be_frozen_is_refused_although_most_names_match() {
    let mut clips = Model::new();
    let [hips, spine, tail] = ["Hips", "Spine", "Tail"].map(|name| clips.node(name));
    clips.clip("wag").scale(hips, &[(0.0, Vec3::ONE)]).scale(spine, &[(0.0, Vec3::ONE)]).turn(tail, Vec3::Y, 90.0, 1.0);
    assert_refused(join(&hero(""), &[("wag.glb", &clips)]), &["\"Tail\""]);
}

#[test]
fn a_clip_with_fingers_fits_a_model_without_them_with_a_warning() {
    let scene =
        join(&hero(""), &[("clips.glb", &moves("walk", &["Hips", "Spine", "Index", "Ring", "Thumb"]))]).unwrap();
    let [Warning::UnmatchedNodes { nodes, .. }] = scene.warnings() else { panic!("{:?}", scene.warnings()) };
    assert_eq!(nodes, &["Index", "Ring", "Thumb"]);
}

#[test]
fn a_clip_from_an_armature_in_other_units_gets_a_warning() {
    let mut clips = moves("walk", &["Hips"]);
    let armature = clips.add("nodes", json!({"scale": [0.01, 0.01, 0.01]}));
    clips.attach(0, armature);
    let scene = join(&hero(""), &[("clips.glb", &clips)]).unwrap();
    assert!(
        matches!(scene.warnings(), [Warning::OtherRestPose { node, .. }] if node == "Hips"),
        "{:?}",
        scene.warnings()
    );
}

#[test]
fn morph_weights_join_by_the_names_of_their_targets() {
    let face = |names: [&str; 2]| {
        let mut model = crate::rigs::drawing(&Shape::cube().morphed(|_| Vec3::X).morphed(|_| Vec3::Y));
        model.json["meshes"][0]["extras"] = json!({"targetNames": names});
        model
    };
    let mut clips = face(["frown", "smile"]);
    clips.clip("talk").morph(0, &[(0.0, [0.0; 2]), (1.0, [1.0, 3.0])]);
    let scene = join(&face(["smile", "frown"]), &[("talk.glb", &clips)]).unwrap();
    assert_shows(&bake_scene(&scene), "talk", 1.0, &Shape::cube().moved(vec3(3.0, 1.0, 0.0)));
}

#[test]
fn a_model_or_a_file_of_clips_on_its_own_points_to_the_option() {
    assert_refused(try_bake(&hero(""), &fps(30.0)), &["no animation", "--clips-from"]);
    assert_refused(try_bake(&moves("walk", &["Hips"]), &fps(30.0)), &["no mesh", "--clips-from"]);
    assert_refused(join(&hero(""), &[("empty.glb", &hero(""))]), &["empty.glb", "no animation"]);
}
