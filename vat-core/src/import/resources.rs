//! What a model's URIs may name. A model is a stranger's file, and whatever it names can end up in the output.

use std::fs;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bytes::Bytes;
use percent_encoding::percent_decode_str;

use crate::{Error, Result, files, limits};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The endings that the specification gives to buffer files.
const BUFFER_ENDINGS: [&str; 3] = ["bin", "glbin", "glbuf"];

/// Reads the files that one model names, and remembers which.
pub struct Resources {
    /// The model's folder. A model given as bytes has none, and so can name no file.
    folder: Option<PathBuf>,
    pub files: Vec<PathBuf>,
}

enum Location {
    Embedded(Bytes),
    File(PathBuf),
}

impl Resources {
    pub fn beside(model: Option<&Path>) -> Resources {
        Resources {
            folder: model.map(|model| model.parent().unwrap_or(model).to_owned()),
            files: model.into_iter().map(Path::to_owned).collect(),
        }
    }

    /// Any bytes pass for vertex data, so a buffer has to look like the model's own from outside.
    pub fn buffer(&mut self, uri: &str, declared_length: usize) -> Result<Bytes> {
        let path = match self.locate(uri)? {
            Location::Embedded(bytes) => return Ok(bytes),
            Location::File(path) => path,
        };
        let (file, length) = files::open_regular(&path).map_err(|error| error.in_file(&path))?;
        let real = fs::canonicalize(&path).map_err(|error| Error::Read(error).in_file(&path))?;
        let named =
            real.extension().is_some_and(|found| BUFFER_ENDINGS.iter().any(|end| found.eq_ignore_ascii_case(end)));
        let own = || length == declared_length as u64 && self.is_in_plain_sight(&real);
        if !named && !own() {
            return Err(refused(
                uri,
                "a buffer must end in .bin, or lie in the model's folder with its declared length",
            ));
        }
        self.read(path, file, length.min(declared_length as u64))
    }

    /// The caller checks that the bytes are an image before it copies them.
    pub fn image(&mut self, uri: &str) -> Result<Bytes> {
        match self.locate(uri)? {
            Location::Embedded(bytes) => Ok(bytes),
            Location::File(path) => {
                // So that a build bakes again when the image turns up.
                self.files.extend((!path.exists()).then(|| path.clone()));
                let (file, length) = files::open_regular(&path)?;
                self.read(path, file, length)
            }
        }
    }

    fn read(&mut self, path: PathBuf, file: fs::File, length: u64) -> Result<Bytes> {
        let bytes = limits::SOURCE_BYTES.check(length).and_then(|()| files::read_up_to(file, length));
        let bytes = bytes.map_err(|error| error.in_file(&path))?;
        self.files.push(path);
        Ok(bytes.into())
    }

    /// Whether a file is under the model's folder, and not hidden as `.env` and `.git` are.
    fn is_in_plain_sight(&self, real: &Path) -> bool {
        let folder = self.folder.as_ref().and_then(|folder| fs::canonicalize(folder.join(".")).ok());
        let inside = folder.and_then(|folder| real.strip_prefix(folder).ok());
        inside.is_some_and(|inside| inside.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
    }

    fn locate(&self, uri: &str) -> Result<Location> {
        if is_embedded(uri) {
            return decode_data_uri(uri).map(|bytes| Location::Embedded(bytes.into()));
        }
        if uri.contains("://") {
            return Err(refused(uri, "remote files and URLs are never fetched; save it beside the model"));
        }
        // Exporters on Windows write its separators.
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let has_drive = relative.get(1..3) == Some(":/");
        if has_drive
            || Path::new(&relative).components().any(|c| matches!(c, Component::Prefix(_) | Component::RootDir))
        {
            return Err(refused(uri, "it is an absolute path; make it relative to the model"));
        }
        let folder = self.folder.as_ref();
        let folder =
            folder.ok_or_else(|| refused(uri, "a model given as bytes must embed its data, as a .glb does"))?;
        Ok(Location::File(folder.join(relative)))
    }
}

/// Whether a URI holds its data. A scheme has no case.
pub fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// RFC 2397.
fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let invalid = |reason: &dyn ToString| Error::InvalidGltf(format!("a data URI: {}", reason.to_string()));
    let (kind, data) = uri.split_once(',').ok_or_else(|| invalid(&"it has no comma"))?;
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(percent_decode_str(data).collect());
    }
    // Base64 may be percent-encoded too, and some encoders break it into lines. Both are rare, so they come second.
    let cleaned = || percent_decode_str(data).filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    BASE64.decode(data).or_else(|_| BASE64.decode(cleaned())).map_err(|error| invalid(&error))
}

fn refused(uri: &str, reason: &'static str) -> Error {
    Error::RefusedUri { uri: uri.into(), reason }
}
