//! The same bytes every time, and nothing lost.

use std::ops::ControlFlow;
use std::sync::Mutex;

use vat_core::Instructions;

use crate::support::*;

#[test]
fn bytes_are_the_same_at_every_thread_count_and_simd_level() {
    let mut large = stock::showcase();
    let ribbon = large.part("ribbon", &Shape::ribbon(1500));
    large.attach(ribbon, 1);
    let cases = [
        (large, fps(30.0)),
        (vat_testkit::random::rig(1), BakeOptions::default()),
        (vat_testkit::random::rig(2), within(0.01)),
    ];
    for ((model, options), (encoding, format)) in cases.iter().flat_map(|case| STORAGES.map(|storage| (case, storage)))
    {
        let files = |threads, instructions| {
            let options =
                BakeOptions { encoding, format, instructions, root_motion: RootMotion::Auto, ..options.clone() };
            let folder = Folder::new();
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| folder.bake(model, &options));
            folder.files()
        };
        let first = files(1, Instructions::Best);
        for (threads, instructions) in [(5, Instructions::Best), (2, Instructions::Avx2), (3, Instructions::Baseline)] {
            assert!(
                files(threads, instructions) == first,
                "{encoding:?}, {format:?}, {threads} threads, {instructions:?}"
            );
        }
    }
}

#[test]
fn a_rebake_removes_its_stale_pages_and_nothing_else() {
    let folder = Folder::new();
    let paged = BakeOptions { format: TextureFormat::Exr, max_texture_size: 32, ..fps(30.0) };
    assert!(folder.bake(&stock::lopsided(), &paged).manifest.texture.pages.len() > 2);
    folder.put("a.vat.99.png", "not named by the old manifest");
    folder.bake(&stock::lopsided(), &fps(30.0));
    assert!(folder.files().keys().eq(["a.vat.99.png", "a.vat.glb", "a.vat.json", "a.vat.png"]));
}

#[test]
fn a_copied_manifest_does_not_make_a_rebake_remove_the_other_bake() {
    let folder = Folder::new();
    let other =
        import(&stock::arm()).unwrap().bake_to_files(&fps(2.0), &Output::new(folder.join(""), "b"), Progress::NONE);
    folder.put("a.vat.json", folder.read("b.vat.json"));
    folder.bake(&stock::lopsided(), &fps(2.0));
    assert_eq!(Bake::open(other.unwrap().path).unwrap().animation().clips[0].name, "bend");
}

#[test]
fn a_bake_that_is_cancelled_at_any_point_leaves_the_previous_one_whole() {
    let (folder, scene) = (Folder::new(), import(&stock::arm()).unwrap());
    folder.bake(&stock::lopsided(), &fps(2.0));
    let (before, options) = (folder.files(), BakeOptions { max_texture_size: 32, ..fps(30.0) });
    for reports in 0.. {
        let shares = Mutex::new(Vec::new());
        let report = |share: f32| {
            let mut shares = shares.lock().unwrap();
            shares.push(share);
            if shares.len() > reports { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match scene.bake_to_files(&options, &folder.output(), Progress::new(&report)) {
            Err(error) => assert!(matches!(error, Error::Cancelled) && folder.files() == before, "{error}"),
            Ok(_) => {
                let shares = shares.into_inner().unwrap();
                assert!(reports > 4 && shares.contains(&1.0) && shares.iter().all(|share| (0.0..=1.0).contains(share)));
                return;
            }
        }
    }
}

#[test]
fn a_folder_in_the_way_of_one_file_stops_all_from_being_replaced() {
    let folder = Folder::new();
    folder.bake(&stock::lopsided(), &fps(2.0));
    folder.put("a.vat.exr/kept", "");
    let (before, options) = (folder.files(), BakeOptions { format: TextureFormat::Exr, ..fps(2.0) });
    assert_refused(
        import(&stock::arm()).unwrap().bake_to_files(&options, &folder.output(), Progress::NONE),
        &["a.vat.exr"],
    );
    assert!(folder.files() == before);
}

#[test]
fn a_bake_never_replaces_its_model_or_an_image_of_it() {
    let textured = crate::appearance::textured(json!({"uri": "a.vat.png"}));
    for (model, name) in [(stock::lopsided(), "a.vat.glb"), (textured, "a.gltf")] {
        let folder = Folder::new();
        folder.put("a.vat.png", stock::PNG);
        let (scene, before) = (open(&model.write(folder.join(name))).unwrap(), folder.files());
        assert_refused(scene.bake_to_files(&fps(2.0), &folder.output(), Progress::NONE), &["would replace its input"]);
        assert!(folder.files() == before);
    }
}

#[test]
fn a_bake_never_replaces_its_input_by_way_of_a_folder_that_it_would_make() {
    let folder = Folder::new();
    let scene = open(&stock::lopsided().write(folder.join("a.vat.glb"))).unwrap();
    let (before, roundabout) = (folder.files(), Output::new(folder.join("new/.."), "a"));
    assert_refused(scene.bake_to_files(&fps(2.0), &roundabout, Progress::NONE), &["would replace its input"]);
    assert!(folder.files() == before);
}

#[test]
#[cfg(unix)]
fn a_bake_neither_replaces_a_linked_input_nor_writes_through_a_link() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    symlink(stock::lopsided().write(folder.join("a.vat.glb")), folder.join("link.glb")).unwrap();
    let scene = open(&folder.join("link.glb")).unwrap();
    assert_refused(scene.bake_to_files(&fps(2.0), &folder.output(), Progress::NONE), &["would replace its input"]);

    symlink(folder.put("notes.txt", "kept"), folder.join("a.vat.png")).unwrap();
    folder.bake(&stock::arm(), &fps(2.0));
    assert_eq!(folder.read("notes.txt"), b"kept");
}
