//! Choosing clips and parts by name.

use crate::support::*;

/// A body with a sword, and a shield that has a boss.
fn knight() -> Model {
    let mut model = stock::sliding(&Shape::cube());
    for (name, parent) in [("Sword", 0), ("Round_Shield", 0), ("Boss", 2)] {
        let part = model.part(name, &Shape::triangle());
        model.attach(part, parent);
    }
    for name in ["Walk_A", "Walk_B", "Walk*", "Run"] {
        model.clip(name).turn(0, Vec3::Y, 90.0, 1.0);
    }
    model
}

fn choose(clips: &[&str], exclude: &[&str], root: Option<&str>) -> Result<Scene> {
    let (clips, exclude, root) = (strings(clips), strings(exclude), root.map(String::from));
    Scene::from_bytes(knight().glb(), &ImportOptions { clips, exclude, root, ..ImportOptions::default() })
}

#[test]
fn clips_are_chosen_by_name_or_pattern_and_stay_in_the_sources_order() {
    assert_eq!(clip_names(&choose(&["Run", "Walk_?", "Walk_A"], &[], None).unwrap()), ["Walk_A", "Walk_B", "Run"]);
}

#[test]
fn a_name_with_a_star_in_it_chooses_only_its_own_clip() {
    assert_eq!(clip_names(&choose(&["Walk*"], &[], None).unwrap()), ["Walk*"]);
}

#[test]
fn an_excluded_node_takes_its_children_with_it() {
    assert_eq!(choose(&[], &["*Shield"], None).unwrap().summary().parts, ["part", "Sword"]);
}

#[test]
fn a_subtree_keeps_the_motion_of_the_nodes_above_it() {
    assert_slides(&bake_scene(&choose(&[], &["Boss"], Some("Round_Shield")).unwrap()), &Shape::triangle());
}

#[test]
fn a_name_that_matches_nothing_is_refused_with_the_nearest_first() {
    assert_refused(choose(&["Run", "run"], &[], None), &[r#"no clip matches "run"; the nearest are "Run""#]);
    assert_refused(choose(&[], &["shield"], None), &[r#"nearest are "Round_Shield""#]);
    assert_refused(choose(&[], &[], Some("Swrod")), &[r#"nearest are "Sword""#]);
}

#[test]
fn a_choice_that_is_ambiguous_or_leaves_nothing_is_refused() {
    assert_refused(choose(&[], &[], Some("*o*")), &["3 nodes match"]);
    assert_refused(choose(&[], &["part"], None), &["leave no mesh"]);
}

#[test]
fn missing_and_repeated_clip_names_become_unique_without_taking_anothers() {
    let mut model = stock::sliding(&Shape::cube());
    for name in ["slide", "slide_2", "", "clip_3"] {
        model.clip(name).turn(0, Vec3::Y, 90.0, 1.0);
    }
    assert_eq!(clip_names(&import(&model).unwrap()), ["slide", "slide_3", "slide_2", "clip_3_2", "clip_3"]);
}
