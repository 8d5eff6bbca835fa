//! The JSON file that describes a bake and names its other files.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use super::{Animation, Encoding, Layout};
use crate::error::ensure;
use crate::{Error, Result, files, limits};

/// The format version that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

/// The contents of a `.vat.json` file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format version.
    pub version: u32,
    /// The clip table and the size of the texture.
    #[serde(flatten)]
    pub animation: Animation,
    /// The `.glb` with the mesh.
    pub mesh: StoredFile,
    /// The image files.
    pub texture: Texture,
    /// What was added for another engine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub export: Option<Export>,
}

/// What a bake has for another engine. Reading the bake needs none of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// `three`, `godot` or `openvat`.
    pub target: String,
    /// Paths from the manifest's folder. They have no checksums, because engines rewrite some and bakes share others.
    pub files: Vec<String>,
    /// For our players, [`clip_table`](super::clip_table) as little-endian bytes in hexadecimal.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub clip_table: String,
}

/// How a texture's files store their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TextureFormat {
    /// Packed texels in a 16-bit PNG: 8 bytes each before compression.
    #[default]
    Png,
    /// Plain 32-bit floats in OpenEXR.
    Exr,
    /// Plain 16-bit floats in OpenEXR.
    ExrHalf,
    /// The bytes of `Png` in an 8-bit PNG that is twice as wide, for importers that round 16 bits to 8.
    PngBytes,
}

impl TextureFormat {
    /// The bits in a channel of its PNG.
    pub(crate) fn png_bits(self) -> u8 {
        if self == TextureFormat::PngBytes { 8 } else { 16 }
    }

    pub(crate) fn is_packed(self) -> bool {
        matches!(self, TextureFormat::Png | TextureFormat::PngBytes)
    }
}

/// A texture's files. `docs/format.md` says where a texel lies in them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    /// How numbers are stored.
    pub format: TextureFormat,
    /// The width of every page.
    pub width: u32,
    /// The height of every page but the last.
    pub page_height: u32,
    /// From the top.
    pub pages: Vec<Page>,
}

/// One part of a texture that fits the size limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// The packed texels, the float offsets or the float bones.
    #[serde(flatten)]
    pub image: StoredFile,
    /// The normals that go with float offsets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normals: Option<StoredFile>,
}

/// A file beside the manifest, and what tells it from another bake's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredFile {
    /// Its name, with no folder.
    pub file: String,
    /// Its length.
    pub bytes: u64,
    /// The CRC-32 of all of it, as zlib computes it.
    pub crc32: u32,
}

impl Manifest {
    /// Reads and checks a manifest, but not the files that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Manifest> {
        let bytes = files::read_regular(path.as_ref(), limits::MANIFEST_BYTES);
        bytes.and_then(|bytes| Manifest::parse(&bytes)).map_err(|error| error.in_file(path))
    }

    /// Parses and checks a manifest's bytes.
    pub fn parse(json: &[u8]) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        const ADVICE: &str = "name the bake's .vat.json file instead";
        ensure!(!json.starts_with(b"glTF"), InvalidOption, "this is a glb; {ADVICE}");
        ensure!(!files::is_texture(json), InvalidOption, "this is an image; {ADVICE}");
        let (text, invalid) = (files::text(json)?, |error: serde_json::Error| Error::InvalidBake(error.to_string()));
        // The version comes first because a newer manifest may have any shape.
        let Versioned { version } = serde_json::from_str(text).map_err(|error| {
            match serde_json::from_str::<serde_json::Value>(text).is_ok_and(|json| json["asset"].is_object()) {
                true => Error::InvalidOption(format!("this is a glTF model; {ADVICE}")),
                false => invalid(error),
            }
        })?;
        if version > VERSION.into() {
            return Err(Error::NewerVersion { found: version, supported: VERSION });
        }
        ensure!(version > 0, InvalidBake, "there is no format version 0");
        // A flattened part is parsed from a copy, so its errors point at the last line. Alone, it gives the right one.
        let located = |error| invalid(serde_json::from_str::<Animation>(text).err().unwrap_or(error));
        let manifest: Manifest = serde_json::from_str(text).map_err(located)?;
        manifest.validate()?;
        Ok(manifest)
    }

    /// Every other file of the bake.
    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        let pages = self.texture.pages.iter().flat_map(|page| [Some(&page.image), page.normals.as_ref()]);
        std::iter::once(&self.mesh).chain(pages.flatten())
    }

    /// The paths of the files that were added for another engine.
    pub fn exported(&self) -> &[String] {
        self.export.as_ref().map_or(&[], |export| &export.files)
    }

    /// Where texels lie in the pages.
    pub(crate) fn layout(&self) -> Layout {
        let (Animation { columns, rows, .. }, Texture { width, page_height, .. }) = (&self.animation, &self.texture);
        Layout { columns: *columns, rows: *rows, width: *width, page_height: *page_height }
    }

    fn validate(&self) -> Result<()> {
        self.animation.validate()?;
        let (layout, pages) = (self.layout(), &self.texture.pages);
        limits::PAGES.check(pages.len() as u64)?;
        let sized = (1..=layout.columns).contains(&layout.width)
            && (1..=limits::FRAMES.most).contains(&layout.page_height.into());
        ensure!(sized && layout.pages() == pages.len() as u64, InvalidBake, "its pages do not hold its texture");
        let paired = !self.texture.format.is_packed() && self.animation.encoding == Encoding::Vertices;
        let complete = pages.iter().all(|page| page.normals.is_some() == paired);
        ensure!(complete, InvalidBake, "its pages are not those of its format");
        // Twice what a page takes as floats, and room for the headers of any encoder.
        let most = (32 * u64::from(layout.width) + 64) * layout.lines().min(layout.page_height.into()) + (16 << 20);
        let modest = self.files().skip(1).all(|image| image.bytes <= most);
        ensure!(modest, InvalidBake, "an image is far larger than its texels");
        limits::SOURCE_BYTES.check(self.mesh.bytes)?;
        for StoredFile { file, .. } in self.files() {
            let beside = Path::new(file).file_name().is_some_and(|name| name == file.as_str());
            ensure!(beside, InvalidBake, "{file:?} is not the name of a file beside the manifest");
        }
        for path in self.exported() {
            ensure!(is_inside(path), InvalidBake, "{path:?} is not a path inside the manifest's folder");
        }
        Ok(())
    }
}

/// Whether a path names something below the folder that it starts from.
pub(crate) fn is_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}
