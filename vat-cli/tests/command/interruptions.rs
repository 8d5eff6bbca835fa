//! A bake that fills the disk or is killed loses nothing.

use crate::support::*;

/// Bakes again, to an image far larger than the limit on a file's size, after some words for the shell.
fn bake_under_limit(folder: &Folder, setup: &str) -> Ran {
    run(
        folder,
        "sh",
        &["-c", &format!("ulimit -c 0; ulimit -f 128; {setup} exec \"$0\" bake a.glb --fps 300 --format exr"), VAT],
    )
}

#[test]
fn a_full_disk_is_an_error_that_leaves_the_previous_bake_and_nothing_else() {
    let folder = baked(&stock::lopsided(), "--fps 2");
    let before = folder.files();
    bake_under_limit(&folder, "trap '' XFSZ;").fails(&["a.vat.exr", "cannot write"]);
    assert!(folder.files() == before);
}

#[test]
fn a_killed_bake_leaves_the_previous_one_and_the_next_clears_up_after_it() {
    let folder = baked(&stock::lopsided(), "--fps 2");
    let before = folder.files();
    // The system kills it in the middle of a write, with no chance to clean up.
    assert_eq!(bake_under_limit(&folder, "").status, None);
    let after = folder.files();
    assert!(after.len() > before.len() && before.iter().all(|(name, bytes)| after[name] == *bytes));
    vat(&folder, "bake a.glb --fps 2").ok();
    assert!(folder.files() == before);
}

#[test]
fn a_bake_that_was_half_moved_into_place_is_refused_by_every_reader() {
    let (folder, newer) = (baked(&stock::lopsided(), "--fps 2"), baked(&stock::lopsided(), "--fps 3"));
    folder.put("baked/a.vat.png", newer.read("baked/a.vat.png"));
    for command in ["inspect baked/a.vat.json", "pose baked/a.vat.json", "verify baked/a.vat.json a.glb"] {
        vat(&folder, command).fails(&["a.vat.png", "does not match its manifest"]);
    }
}
