//! A place for one test's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

/// A folder that is removed at the end of a test.
#[derive(Debug)]
pub struct Folder(tempfile::TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self::new()
    }
}

impl Folder {
    /// An empty one.
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// The path of something in it.
    pub fn join(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, making the folders above it. Returns its path.
    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.join(name).with_file_name("")).unwrap();
        fs::write(self.join(name), contents).unwrap();
        self.join(name)
    }

    /// A file's contents.
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.join(name)).unwrap()
    }

    /// Every file at any depth, hidden ones too, by its relative path.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.join(&folder)).unwrap().map(Result::unwrap) {
                let name = folder.clone() + entry.file_name().to_str().unwrap();
                if entry.path().is_dir() {
                    folders.push(name + "/");
                } else {
                    files.insert(name.clone(), self.read(&name));
                }
            }
        }
        files
    }
}
