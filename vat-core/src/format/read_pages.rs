//! Reading a bake's image files into rows of texels.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::Range;

use super::{Layout, Manifest, StoredFile, Texel, Texels, TextureFormat};
use crate::error::ensure;
use crate::{Error, Result};

/// Deflate cannot shrink anything further, so a smaller file does not hold the texels that it claims.
const BEST_COMPRESSION: u64 = 1032;

pub(super) fn read_texels<'a>(
    manifest: &Manifest,
    read: impl Fn(&StoredFile) -> Result<Cow<'a, [u8]>>,
) -> Result<Texels> {
    let (layout, count) = (manifest.layout(), manifest.animation.texel_count());
    let stored = manifest.texture.pages.iter().fold(0u64, |sum, page| sum.saturating_add(page.image.bytes));
    let plausible = manifest.animation.texture_bytes() / BEST_COMPRESSION <= stored;
    ensure!(plausible, InvalidBake, "{stored} bytes of images cannot hold {count} texels");
    let pages = (0..).map(|page| layout.page_lines(page)).zip(&manifest.texture.pages);

    if manifest.texture.format.is_packed() {
        let mut texels = zeroed(count)?;
        for (lines, page) in pages {
            read(&page.image)
                .and_then(|bytes| read_png(&bytes, manifest.texture.format, layout, lines, &mut texels))
                .map_err(|error| error.in_file(&page.image.file))?;
        }
        return Ok(Texels::Packed(texels));
    }

    #[cfg(not(feature = "exr"))]
    return Err(Error::ExrDisabled);
    #[cfg(feature = "exr")]
    {
        let (channels, stride) = match manifest.animation.encoding {
            super::Encoding::Vertices => (3, 6),
            super::Encoding::Bones => (4, 4),
        };
        let mut values = zeroed(count * stride as u64)?;
        for (lines, page) in pages {
            for (plane, file) in [&page.image].into_iter().chain(&page.normals).enumerate() {
                let out = &mut values[plane * channels..];
                read(file)
                    .and_then(|bytes| read_exr(&bytes, layout, lines.clone(), channels, stride, out))
                    .map_err(|error| error.in_file(&file.file))?;
            }
        }
        Ok(Texels::Float(values))
    }
}

/// Memory that costs nothing until it is written, or an error where there is too little.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(count: u64) -> Result<Vec<T>> {
    let values = usize::try_from(count).ok().and_then(|count| bytemuck::allocation::try_zeroed_vec(count).ok());
    values.ok_or_else(|| Error::OutOfMemory { bytes: count.saturating_mul(size_of::<T>() as u64) })
}

fn damaged(error: impl ToString) -> Error {
    Error::InvalidBake(error.to_string())
}

fn read_png(
    bytes: &[u8],
    format: TextureFormat,
    layout: Layout,
    lines: Range<u64>,
    texels: &mut [Texel],
) -> Result<()> {
    let line_bytes = layout.width as usize * size_of::<Texel>();
    let limits = png::Limits { bytes: png::Limits::default().bytes.max(2 * line_bytes) };
    let mut reader = png::Decoder::new_with_limits(Cursor::new(bytes), limits).read_info().map_err(damaged)?;
    let (info, height) = (reader.info(), (lines.end - lines.start) as u32);
    let (bits, width) = if format == TextureFormat::PngBytes { (8, 2 * layout.width) } else { (16, layout.width) };
    let plain = (info.color_type, info.bit_depth as u8, info.interlaced) == (png::ColorType::Rgba, bits, false);
    let expected = plain && info.size() == (width, height);
    ensure!(expected, InvalidBake, "it is not a {bits}-bit RGBA image of {width} by {height}");
    for line in lines {
        let row = reader.next_row().map_err(damaged)?.ok_or_else(|| damaged("the image ends early"))?;
        let channels = texels[layout.texels(line)].as_flattened_mut();
        channels.iter_mut().zip(row.data().as_chunks().0).for_each(|(out, &raw)| *out = u16::from_be_bytes(raw));
    }
    reader.finish().map_err(damaged)
}

#[cfg(feature = "exr")]
fn read_exr(
    bytes: &[u8],
    layout: Layout,
    lines: Range<u64>,
    channels: usize,
    stride: usize,
    out: &mut [f32],
) -> Result<()> {
    use exr::block::reader::ChunksReader;
    use exr::meta::BlockDescription;
    use exr::prelude::{SampleType, f16};

    let reader = exr::block::read(Cursor::new(bytes), true).map_err(damaged)?;
    let header = reader.headers()[0].clone();
    let size = (layout.width as usize, (lines.end - lines.start) as usize);
    // A file lists its channels by name, which is the reverse of RGBA.
    let names = header.channels.list.iter().rev().map(|channel| channel.name.to_string());
    let expected = reader.headers().len() == 1
        && header.blocks == BlockDescription::ScanLines
        && header.layer_size == size.into()
        && names.eq(["R", "G", "B", "A"].into_iter().take(channels));
    ensure!(expected, InvalidBake, "it is not an image of {} by {} with {channels} channels", size.0, size.1);

    let (mut finite, mut filled) = (true, vec![false; size.1]);
    for block in reader.all_chunks(true).map_err(damaged)?.sequential_decompressor(true) {
        for line in block.map_err(damaged)?.lines(&header.channels) {
            let (y, channel) = (line.location.position.y(), line.location.channel);
            let texels = layout.texels(lines.start + y as u64);
            let slots = out[texels.start * stride + channels - 1 - channel..].iter_mut().step_by(stride);
            let store = |(slot, value): (&mut f32, exr::error::Result<f32>)| {
                *slot = value.unwrap_or(f32::NAN);
                finite &= slot.is_finite();
            };
            let slots = slots.take(texels.len());
            match header.channels.list[channel].sample_type {
                SampleType::F16 => slots.zip(line.read_samples().map(|half| half.map(f16::to_f32))).for_each(store),
                _ => slots.zip(line.read_samples()).for_each(store),
            }
            filled[y] = true;
        }
    }
    ensure!(finite && !filled.contains(&false), InvalidBake, "it lacks lines, or holds a number that is not finite");
    Ok(())
}
