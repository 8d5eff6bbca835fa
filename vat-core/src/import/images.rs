//! The kinds of image that a bake carries, known by how they start, whatever the model calls them.

use crate::format::Image;

pub struct ImageKind {
    /// Where the signature lies.
    at: usize,
    signature: &'static [u8],
    pub mime_type: &'static str,
    /// The extension through which a texture must name it, unless glTF itself allows it.
    pub extension: Option<&'static str>,
}

const KINDS: &[ImageKind] = &[
    ImageKind { at: 0, signature: b"\x89PNG\r\n\x1a\n", mime_type: "image/png", extension: None },
    ImageKind { at: 0, signature: b"\xff\xd8\xff", mime_type: "image/jpeg", extension: None },
    ImageKind { at: 8, signature: b"WEBP", mime_type: "image/webp", extension: Some("EXT_texture_webp") },
    ImageKind { at: 0, signature: b"\xabKTX 20\xbb", mime_type: "image/ktx2", extension: Some("KHR_texture_basisu") },
    ImageKind { at: 4, signature: b"ftypavi", mime_type: "image/avif", extension: Some("EXT_texture_avif") },
    ImageKind { at: 0, signature: b"DDS |", mime_type: "image/vnd-ms.dds", extension: Some("MSFT_texture_dds") },
];

pub fn kind(bytes: &[u8]) -> Result<&'static ImageKind, &'static str> {
    let fits = |kind: &&ImageKind| bytes.get(kind.at..).is_some_and(|rest| rest.starts_with(kind.signature));
    KINDS.iter().find(fits).ok_or("it is not a PNG, JPEG, WebP, KTX2, AVIF or DDS image")
}

/// A normal map of one texel that points straight out.
pub fn flat_normal_map() -> Image {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::NoCompression);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&[128, 128, 255]));
    written.expect("one texel fits in memory");
    Image { name: Some("flat".into()), mime_type: "image/png".into(), bytes: bytes.into() }
}
