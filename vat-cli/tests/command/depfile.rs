//! Depfiles, as the real Make and Ninja read them.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::*;

/// What people and downloads call files.
const NAMES: [&str; 7] = ["plain", "two words", "copy (1)", "#1 $5", "take [2]", "rig:a", "héros 日本"];

/// A model `NAME.gltf` with a buffer, an image and a file of clips, all with that name in theirs. Returns all four.
fn project(folder: &Folder, name: &str) -> [String; 4] {
    let [gltf, buffer, image, clips] = ["gltf", "bin", "png", "clips.glb"].map(|ending| format!("{name}.{ending}"));
    let (mut model, uri) = (stock::arm(), |name: &str| name.replace('%', "%25"));
    model.primitive_mut(3)["material"] = json!(model.textured_material(json!({"uri": uri(&image)})));
    folder.put(&gltf, model.document(Some(&uri(&buffer))).to_string());
    folder.put(&buffer, &model.bin);
    folder.put(&image, stock::PNG);
    folder.put(&clips, elbow_clip().glb());
    // Through a script, so that only the depfile has to quote the names.
    let arguments = format!("\"{gltf}\" --clips-from \"{clips}\"").replace('$', "\\$");
    folder.put("bake.sh", format!("echo >>runs && exec '{VAT}' bake {arguments} --fps 1 -q --depfile bake.d"));
    folder.put("runs", "");
    [gltf, buffer, image, clips]
}

/// A project under a build tool.
struct Build {
    folder: Folder,
    inputs: [String; 4],
    tool: &'static str,
    target: String,
}

impl Build {
    fn new(name: &str, tool: &'static str, file: &str, rules: &str) -> Build {
        let folder = Folder::new();
        folder.put(file, rules);
        Build { inputs: project(&folder, name), folder, tool, target: format!("baked/{name}.vat.json") }
    }

    fn make(name: &str) -> Build {
        Build::new(name, "make", "Makefile", "baked/%.vat.json:\n\tsh bake.sh\n-include bake.d\n")
    }

    fn ninja(name: &str, setting: &str) -> Build {
        let name_in_rule = name.replace('$', "$$").replace(' ', "$ ").replace(':', "$:");
        let rule = format!("rule vat\n command = sh bake.sh\n depfile = bake.d\n {setting}\n");
        Build::new(name, "ninja", "build.ninja", &format!("{rule}build baked/{name_in_rule}.vat.json: vat\n"))
    }

    fn expect(&self, bakes: bool, why: &str) {
        let before = self.folder.read("runs").len();
        run(&self.folder, self.tool, &[&self.target]).ok();
        assert_eq!(self.folder.read("runs").len() > before, bakes, "{} {:?}, {why}", self.tool, self.target);
    }

    fn assert_bakes_exactly_when_an_input_is_newer(&self) {
        let (now, hour) = (SystemTime::now(), Duration::from_secs(3600));
        let date = |input: &str, time| File::open(self.folder.join(input)).unwrap().set_modified(time).unwrap();
        self.inputs.iter().for_each(|input| date(input, now - hour));
        self.expect(true, "at first");
        self.expect(false, "with nothing changed");
        for input in &self.inputs {
            date(input, now + hour);
            self.expect(true, input);
            date(input, now - hour);
            self.expect(false, "with nothing newer");
        }
    }

    fn assert_bakes_when_an_input_is_newer_or_gone(&self) {
        self.assert_bakes_exactly_when_an_input_is_newer();
        fs::remove_file(self.folder.join(&self.inputs[2])).unwrap();
        self.expect(true, "without the image");
        assert_says(String::from_utf8(self.folder.read("bake.d")).unwrap(), &[".png"]);
    }
}

#[test]
fn make_bakes_again_exactly_when_an_input_has_changed() {
    // Ninja 1.11 cannot read the last name, however it is quoted, and bakes it every time.
    for name in NAMES.into_iter().chain(["Tom & Jerry's"]) {
        Build::make(name).assert_bakes_when_an_input_is_newer_or_gone();
    }
}

#[test]
fn ninja_bakes_again_exactly_when_an_input_has_changed() {
    for name in NAMES {
        Build::ninja(name, "").assert_bakes_when_an_input_is_newer_or_gone();
    }
}

/// The two tools spell a target with `%` differently, so it gets no empty rule, and Ninja must not compare targets.
#[test]
fn a_name_with_a_percent_sign_is_followed_by_make_and_by_ninja_with_its_own_log() {
    Build::make("50%").assert_bakes_exactly_when_an_input_is_newer();
    Build::ninja("50%", "deps = gcc").assert_bakes_exactly_when_an_input_is_newer();
}

#[test]
fn a_batch_has_a_rule_for_each_model() {
    let folder = folder_with(&stock::arm());
    stock::lopsided().write(folder.join("b.glb"));
    vat(&folder, "bake a.glb b.glb --depfile deps/all.d").ok();
    assert_eq!(folder.read("deps/all.d"), b"baked/a.vat.json: a.glb\nbaked/b.vat.json: b.glb\n");
}

#[test]
fn a_name_that_make_would_run_or_assign_is_refused_before_baking() {
    for name in ["a;b.glb", "a=b.glb", "a\nb.glb"] {
        let folder = Folder::new();
        stock::arm().write(folder.join(name));
        run(&folder, VAT, &["bake", name, "--depfile", "a.d"]).fails(&["depfile cannot hold"]);
        assert!(folder.files().keys().eq([name]));
    }
}

#[test]
fn a_depfile_replaces_neither_an_input_nor_the_bake() {
    let folder = Folder::new();
    project(&folder, "a");
    let before = folder.files();
    vat(&folder, "bake a.gltf --depfile ./a.bin").fails(&["a.bin", "one of the inputs"]);
    vat(&folder, "bake a.gltf --depfile new/../a.bin").fails(&["a.bin", "one of the inputs"]);
    vat(&folder, "bake a.gltf --depfile baked/a.vat.json").fails(&["a.vat.json", "would replace"]);
    assert!(folder.files() == before);
}
