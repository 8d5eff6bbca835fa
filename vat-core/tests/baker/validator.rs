//! The Khronos glTF validator accepts every mesh file. It needs `npm ci`, which `scripts/test` runs.

use std::process::Command;

use crate::support::*;

#[test]
fn the_khronos_validator_finds_no_error_in_any_mesh() {
    let gameplay = BakeOptions { sockets: strings(&["hand"]), root_motion: RootMotion::Auto, ..fps(4.0) };
    let mut collapsed = stock::sliding(&Shape::cube());
    collapsed.node_mut(0)["scale"] = json!([0, 0, 0]);
    let mut bakes = vec![
        (stock::showcase(), fps(4.0)),
        (stock::showcase(), gameplay),
        (collapsed, fps(1.0)),
        (crate::appearance::textured(json!({"uri": "missing.png"})), fps(1.0)),
        (crate::appearance::untidy(), fps(1.0)),
        (crate::specification::overbright(), fps(1.0)),
    ];
    bakes.extend(crate::appearance::needing_tangents().map(|(model, _)| (model, fps(1.0))));
    // The last mesh with 16-bit indices, and the first without.
    bakes.extend(
        [65535, 65536].map(|vertices| (stock::sliding(&Shape::ribbon(vertices)), BakeOptions { lods: 0, ..fps(1.0) })),
    );
    bakes.extend((0..8).map(|seed| (vat_testkit::random::rig(seed), fps(1.0))));

    let (folder, mut validator) = (Folder::new(), Command::new("node"));
    validator.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/validate-gltf.mjs"));
    for (number, (model, options)) in bakes.iter().enumerate() {
        for encoding in ENCODINGS {
            folder.bake(model, &BakeOptions { encoding, ..options.clone() });
            validator.arg(folder.put(&format!("{number}-{encoding:?}.glb"), folder.read("a.vat.glb")));
        }
    }
    // One that is wrong shows that the validator is looking.
    let mut wrong = stock::lopsided();
    wrong.node_mut(0)["mesh"] = json!(9);
    let output = validator.arg(wrong.write(folder.join("wrong.glb"))).output().expect("node is installed");
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(report.lines().count() == 1 && report.contains("wrong.glb: UNRESOLVED_REFERENCE"), "{report}");
}
