//! Running commands in a test's folder.

use std::ffi::OsStr;
use std::process::Command;

pub use vat_testkit::glam::{Vec3, vec3};
pub use vat_testkit::{Folder, Model, Shape, Value, assert_says, json, stock};

pub const VAT: &str = env!("CARGO_BIN_EXE_vat");

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// Absent if it was killed.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(folder: &Folder, program: &str, arguments: &[impl AsRef<OsStr>]) -> Ran {
    let output = Command::new(program).args(arguments).current_dir(folder.join("")).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code(), stdout, stderr }
}

/// Runs `vat` with arguments that have no spaces in them.
pub fn vat(folder: &Folder, arguments: &str) -> Ran {
    run(folder, VAT, &arguments.split_whitespace().collect::<Vec<_>>())
}

impl Ran {
    /// Asserts success, and gives what was printed.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        self.ok().parse().unwrap()
    }

    /// Asserts status 1 and one line on stderr, which has all the words.
    #[track_caller]
    pub fn fails(&self, words: &[&str]) {
        assert!(
            self.status == Some(1) && self.stderr.starts_with("error: ") && self.stderr.lines().count() == 1,
            "{self:#?}"
        );
        assert_says(&self.stderr, words);
    }
}

/// A folder that holds the model as `a.glb`.
pub fn folder_with(model: &Model) -> Folder {
    let folder = Folder::new();
    model.write(folder.join("a.glb"));
    folder
}

/// The same, with its bake in `baked/`.
pub fn baked(model: &Model, options: &str) -> Folder {
    let folder = folder_with(model);
    vat(&folder, &format!("bake a.glb {options}")).ok();
    folder
}

/// A file of one clip with a stock name, which turns the elbow of [`stock::arm`].
pub fn elbow_clip() -> Model {
    let mut clips = Model::new();
    let elbow = clips.node("mixamorig:elbow");
    clips.clip("mixamo.com").turn(elbow, Vec3::X, 90.0, 1.0);
    clips
}

/// One property of each item in a list.
pub fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
