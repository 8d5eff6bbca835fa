//! Replacing a bake without ever leaving a damaged one.
//!
//! Files are written in a hidden folder and then moved into place, the manifest last. Until that last move the old
//! manifest stands, and its checksums refuse any new file. So nothing needs to be flushed to the disk either.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crc32fast::Hasher;
use tempfile::TempDir;

use super::Output;
use crate::format::{Manifest, StoredFile};
use crate::{Error, Result};

const PREFIX: &str = ".vat-partial-";
/// Locked for as long as its bake is running. It is no file of the bake's, since on Windows a lock also stops readers.
const LOCK: &str = "lock";
const MANIFEST: &str = "manifest";

pub struct Staging<'a> {
    output: &'a Output,
    /// Before the folder, so that it is closed before that is removed.
    _lock: File,
    folder: TempDir,
}

/// A file being written, with its running length and checksum.
pub struct StagedFile {
    writer: BufWriter<File>,
    stored: StoredFile,
    crc: Hasher,
    /// Where it will end up, for messages.
    destination: PathBuf,
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Write(error).in_file(path)
}

impl<'a> Staging<'a> {
    pub fn new(output: &'a Output) -> Result<Staging<'a>> {
        let start = || {
            fs::create_dir_all(&output.folder)?;
            // A hash, because the stem may already be as long as a name can be.
            let prefix = format!("{PREFIX}{:08x}-", crc32fast::hash(output.stem.as_bytes()));
            remove_abandoned(&output.folder, &prefix)?;
            let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(&output.folder)?;
            let lock = File::create_new(folder.path().join(LOCK))?;
            // Where locks are not supported, no folder is ever taken for abandoned either.
            _ = lock.lock();
            Ok(Staging { output, _lock: lock, folder })
        };
        start().map_err(cannot_write(&output.folder))
    }

    pub fn create(&self, name: &str) -> Result<StagedFile> {
        let destination = self.output.folder.join(name);
        let staged = self.folder.path().join(name);
        let file =
            make_parent(&staged, name).and_then(|()| File::create_new(&staged)).map_err(cannot_write(&destination))?;
        let stored = StoredFile { file: name.into(), bytes: 0, crc32: 0 };
        Ok(StagedFile { writer: BufWriter::with_capacity(1 << 15, file), stored, crc: Hasher::new(), destination })
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<StoredFile> {
        let mut file = self.create(name)?;
        file.write(bytes)?;
        file.finish()
    }

    /// Moves the files into place, and removes those of the bake that they replace.
    pub fn commit(self, manifest: &Manifest) -> Result<()> {
        let (folder, path) = (&self.output.folder, self.output.manifest_path());
        let mut text = serde_json::to_vec_pretty(manifest).map_err(|error| cannot_write(&path)(error.into()))?;
        text.push(b'\n');
        fs::write(self.folder.path().join(MANIFEST), text).map_err(cannot_write(&path))?;

        let moves = names(manifest).map(|name| (name, folder.join(name)));
        let moves: Vec<_> = moves.chain([(MANIFEST, path.clone())]).collect();
        if let Some((_, blocked)) = moves.iter().find(|(_, to)| to.is_dir()) {
            return Err(cannot_write(blocked)(io::ErrorKind::IsADirectory.into()));
        }
        for (name, to) in &moves {
            make_parent(to, name).map_err(cannot_write(to))?;
        }
        let old = Manifest::open(&path).ok();
        if let Some((_, foreign)) = moves.iter().find(|(name, _)| self.output.is_foreign(old.as_ref(), name)) {
            return Err(Error::WouldOverwrite(format!("{} is not from an earlier bake", foreign.display())));
        }
        swap_in(self.folder.path(), &moves)?;

        // A manifest that was copied or edited can name files that are not this bake's.
        for file in left_over(old.iter().flat_map(names), names(manifest)) {
            let is_ours = self.output.owns_name(file) || self.output.owns_export(file);
            if is_ours && !self.output.is_edited(old.as_ref(), file) {
                // The bake is whole either way.
                _ = fs::remove_file(folder.join(file));
                // An export's own folder goes with its last file.
                _ = file.split_once('/').map(|(own, _)| fs::remove_dir(folder.join(own)));
            }
        }
        Ok(())
    }
}

fn names(manifest: &Manifest) -> impl Iterator<Item = &str> {
    manifest.files().map(|stored| &stored.file).chain(manifest.exported()).map(String::as_str)
}

/// The old names that no new file has. On Windows and macOS, one that differs only in case is the new file's name too.
fn left_over<'a, 'b>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'b str>) -> Vec<&'a str> {
    let new: HashSet<_> = new.map(str::to_lowercase).collect();
    old.filter(|name| !new.contains(&name.to_lowercase())).collect()
}

/// Makes the folder that `path` is in, if `name` has one.
fn make_parent(path: &Path, name: &str) -> io::Result<()> {
    path.parent().filter(|_| name.contains('/')).map_or(Ok(()), fs::create_dir_all)
}

/// Removes what a killed bake of the same name left behind.
fn remove_abandoned(folder: &Path, prefix: &str) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            let lock = crate::files::open_regular(&entry.path().join(LOCK));
            // A bake that has only just begun has not taken its lock yet, and has no other file.
            let begun = fs::read_dir(entry.path()).is_ok_and(|files| files.count() > 1);
            if begun && lock.is_ok_and(|(file, _)| file.try_lock().is_ok()) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
    Ok(())
}

/// Moves staged files to their places, or puts back the old ones if any move fails.
///
/// An old file steps aside first, because ext4 starts writing a file to the disk when it is renamed over another,
/// and that takes a third as long as the bake.
fn swap_in(staging: &Path, moves: &[(&str, PathBuf)]) -> Result<()> {
    let mut done = Vec::new();
    for (number, (name, to)) in moves.iter().enumerate() {
        let aside = staging.join(format!("old-{number}"));
        // The manifest never goes missing: the next bake needs it to know which files are its own.
        let had_old = *name != MANIFEST && fs::rename(to, &aside).is_ok();
        let moved = fs::rename(staging.join(name), to);
        done.extend((had_old || moved.is_ok()).then_some((to, had_old.then_some(aside))));
        if let Err(error) = moved {
            for (to, aside) in done {
                _ = aside.map_or_else(|| fs::remove_file(to), |aside| fs::rename(aside, to));
            }
            return Err(cannot_write(to)(error));
        }
    }
    Ok(())
}

impl StagedFile {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.crc.update(bytes);
        self.append(bytes)
    }

    /// For bytes whose checksum another thread has already taken.
    pub fn write_hashed(&mut self, bytes: &[u8], crc: &Hasher) -> Result<()> {
        self.crc.combine(crc);
        self.append(bytes)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.stored.bytes += bytes.len() as u64;
        self.writer.write_all(bytes).map_err(cannot_write(&self.destination))
    }

    pub fn finish(mut self) -> Result<StoredFile> {
        self.writer.flush().map_err(cannot_write(&self.destination))?;
        Ok(StoredFile { crc32: self.crc.finalize(), ..self.stored })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_has_changed_only_in_case_is_not_removed() {
        let (old, new) = (["Ü.vat.glb", "Ü.vat.exr"], ["ü.vat.glb", "ü.vat.png"]);
        assert_eq!(left_over(old.into_iter(), new.into_iter()), ["Ü.vat.exr"]);
    }
}
