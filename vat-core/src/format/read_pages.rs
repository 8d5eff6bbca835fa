//! Reading a bake's image files into rows of texels.

use std::io::Cursor;
use std::ops::Range;

use super::read::Files;
use super::read_strips::{self, Line};
use super::{Layout, Manifest, StoredFile, Texel, Texels};
use crate::error::ensure;
use crate::memory::Buffer;
use crate::{Error, Result};

/// Deflate cannot shrink anything further, so a smaller file does not hold the texels that it claims.
const BEST_COMPRESSION: u64 = 1032;

pub(super) fn read_texels(manifest: &Manifest, files: Files, is_wanted: &dyn Fn(u32) -> bool) -> Result<Texels> {
    let (layout, count) = (manifest.layout(), manifest.animation.texel_count());
    let pages = (0..).map(|page| layout.page_lines(page)).zip(&manifest.texture.pages);
    for (lines, page) in pages.clone() {
        let (stored, texels) = (page.image.bytes, (lines.end - lines.start) * u64::from(layout.width));
        ensure!(texels / BEST_COMPRESSION <= stored / 8, InvalidBake, "{stored} bytes cannot hold {texels} texels");
    }

    if manifest.texture.format.is_packed() {
        let (mut texels, bits) = (Buffer::zeroed(count)?, manifest.texture.format.png_bits());
        for (lines, page) in pages {
            let mut read = |stored: &StoredFile| {
                let file = files.open(stored)?;
                let mut lines = split(&mut texels, layout, lines.clone(), is_wanted);
                match read_strips::read(file, stored, layout.width as usize, bits, &mut lines) {
                    Some(()) => Ok(()),
                    None => read_png(&files.read(stored)?, bits, layout.width, &mut lines),
                }
            };
            read(&page.image).map_err(|error| error.in_file(&page.image.file))?;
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
        let mut values = Buffer::zeroed(count * stride as u64)?;
        for (lines, page) in pages {
            for (plane, file) in [&page.image].into_iter().chain(&page.normals).enumerate() {
                let out = &mut values[plane * channels..];
                (files.read(file))
                    .and_then(|bytes| read_exr(&bytes, layout, lines.clone(), is_wanted, [channels, stride], out))
                    .map_err(|error| error.in_file(&file.file))?;
            }
        }
        Ok(Texels::Float(values))
    }
}

/// The place of each of some lines among all the texels.
fn split<'a>(
    mut texels: &'a mut [Texel],
    layout: Layout,
    lines: Range<u64>,
    is_wanted: &dyn Fn(u32) -> bool,
) -> Vec<Line<'a>> {
    let (mut places, mut passed): (Vec<Line>, _) = (lines.clone().map(|_| None).collect(), 0);
    let mut wanted: Vec<_> = lines.clone().filter(|&line| is_wanted(layout.line(line).0)).collect();
    wanted.sort_by_key(|&line| layout.texels(line).start);
    for line in wanted {
        let Range { start, end } = layout.texels(line);
        let (own, later) = texels[start - passed..].split_at_mut(end - start);
        (places[(line - lines.start) as usize], texels, passed) = (Some(own), later, end);
    }
    places
}

fn damaged(error: impl ToString) -> Error {
    Error::InvalidBake(error.to_string())
}

fn read_png(bytes: &[u8], bits: u8, width: u32, lines: &mut [Line]) -> Result<()> {
    let line_bytes = width as usize * size_of::<Texel>();
    let limits = png::Limits { bytes: png::Limits::default().bytes.max(2 * line_bytes) };
    let mut reader = png::Decoder::new_with_limits(Cursor::new(bytes), limits).read_info().map_err(damaged)?;
    let (info, width, height) = (reader.info(), width.saturating_mul((16 / bits).into()), lines.len() as u32);
    let plain = (info.color_type, info.bit_depth as u8, info.interlaced) == (png::ColorType::Rgba, bits, false);
    let expected = plain && info.size() == (width, height);
    ensure!(expected, InvalidBake, "it is not a {bits}-bit RGBA image of {width} by {height}");
    for line in lines {
        let row = reader.next_row().map_err(damaged)?.ok_or_else(|| damaged("the image ends early"))?;
        line.iter_mut().for_each(|line| read_strips::store(row.data(), line));
    }
    reader.finish().map_err(damaged)
}

#[cfg(feature = "exr")]
fn read_exr(
    bytes: &[u8],
    layout: Layout,
    lines: Range<u64>,
    is_wanted: &dyn Fn(u32) -> bool,
    [channels, stride]: [usize; 2],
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
        && header.channels.list.iter().all(|channel| channel.sample_type != SampleType::U32)
        && header.layer_size == size.into()
        && names.eq(["R", "G", "B", "A"].into_iter().take(channels));
    ensure!(expected, InvalidBake, "it is not an image of {} by {} with {channels} channels of floats", size.0, size.1);

    let (mut finite, mut filled) = (true, vec![false; size.1]);
    for block in reader.all_chunks(true).map_err(damaged)?.sequential_decompressor(true) {
        for line in block.map_err(damaged)?.lines(&header.channels) {
            let (y, channel) = (line.location.position.y(), line.location.channel);
            filled[y] = true;
            if !is_wanted(layout.line(lines.start + y as u64).0) {
                continue;
            }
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
        }
    }
    ensure!(finite && !filled.contains(&false), InvalidBake, "it lacks lines, or holds a number that is not finite");
    Ok(())
}
