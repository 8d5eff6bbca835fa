//! The build-script helper, with the compiler as the judge of what it generates.

use std::process::Command;

use vat_runtime::glam::Vec3;
use vat_runtime::vat_core::build::Embed;
use vat_testkit::{Shape, stock};

#[test]
fn awkward_names_compile_a_misspelt_clip_does_not_and_every_file_is_watched() {
    let (folder, mut model) = (tempfile::tempdir().unwrap(), stock::sliding(&Shape::cube()));
    for name in ["Slide", "\"\n*/ fn\\", "\u{202e}歩く", "9 lives"] {
        model.clip(name).translate(0, &[(0.0, Vec3::ZERO)]);
    }
    let [source, buffer, main] = ["my {box}.gltf", "box.bin", "main.rs"].map(|name| folder.path().join(name));
    std::fs::write(&source, model.document(Some("box.bin")).to_string()).unwrap();
    std::fs::write(&buffer, &model.bin).unwrap();

    let directives = Embed::new(&source).generate(&folder.path().join("out")).unwrap();
    let lines: Vec<_> = directives.lines().collect();
    let watches = |line: &str, name| line.starts_with("cargo::rerun-if-changed=") && line.ends_with(name);
    assert!(watches(lines[0], "my {box}.gltf") && watches(lines[1], "box.bin"), "{directives}");
    assert!(lines.len() == 3 && lines[2].starts_with("cargo::warning=") && lines[2].contains("nothing moves"));

    let compiles = |clip: &str| {
        let check = format!("const _: () = assert!(bake::clips::{clip} == 4);");
        std::fs::write(&main, format!("//! Test.\npub mod bake {{ include!(\"out/my {{box}}.rs\"); }}\n{check}"))
            .unwrap();
        let args = ["--edition=2024", "--crate-type=lib", "--emit=metadata", "-Dwarnings", "--out-dir"];
        Command::new("rustc").args(args).arg(folder.path()).arg(&main).output().unwrap().status.success()
    };
    assert!(compiles("CLIP_9_LIVES") && !compiles("CLIP_9_LIFES"));
}
