//! Streams a bake's texture to its image files, a strip at a time.

use std::ops::Range;

use crc32fast::Hasher;

use super::png::{self, Adler};
use super::staging::{StagedFile, Staging};
use super::{Output, exr, ordered};
use crate::bake::{Baker, Plane};
use crate::format::{Animation, Encoding, Layout, Page, Pose, Texel, Texture, TextureFormat};
use crate::{BakeOptions, Progress, Result, limits};

/// One image file.
struct Image {
    name: String,
    lines: Range<u64>,
    /// Absent for a PNG.
    floats: Option<(Plane, exr::Image)>,
}

#[derive(Default)]
struct Scratch {
    texels: Vec<Texel>,
    compressor: png::Compressor,
    poses: Vec<Pose>,
}

/// Some lines of an image, encoded.
#[derive(Default)]
struct Strip {
    /// Only the first `length` count.
    bytes: Vec<u8>,
    length: usize,
    crc: Hasher,
    adler: Adler,
}

pub fn layout(baker: &Baker, options: &BakeOptions) -> Layout {
    let (&Animation { columns, rows, .. }, most) = (&baker.animation, options.max_texture_size);
    let widest = if options.format == TextureFormat::PngBytes { (most / 2).max(1) } else { most };
    Layout::fit(columns, rows, [widest, most])
}

pub fn write(
    baker: &Baker,
    options: &BakeOptions,
    output: &Output,
    staging: &Staging,
    progress: Progress,
) -> Result<Texture> {
    let (layout, bits) = (layout(baker, options), options.format.png_bits());
    limits::PAGES.check(layout.pages())?;
    let images = images(layout, options, output);
    // The strips depend on nothing but the model, so the bytes are the same at any thread count.
    let height = baker.task_rows(layout.width) as u64;
    let mut strips = Vec::new();
    for image in &images {
        let starts = image.lines.clone().step_by(height as usize);
        strips.extend(starts.map(|start| (image, start..image.lines.end.min(start + height))));
    }

    let stage = baker.texture_stage(progress, strips.len());
    let make = |index: usize, scratch: &mut Scratch, strip: &mut Strip| {
        encode(baker, layout, bits, strips[index].0, strips[index].1.clone(), scratch, strip);
        stage.advance(1)
    };
    let (mut stored, mut open) = (Vec::new(), None::<(StagedFile, Adler)>);
    let take = |index: usize, strip: &Strip| {
        let (image, lines) = &strips[index];
        let (mut file, adler) = match open.take() {
            Some(open) => open,
            None => {
                let (mut file, height) = (staging.create(&image.name)?, (image.lines.end - image.lines.start) as u32);
                file.write(
                    &image
                        .floats
                        .map_or_else(|| png::header(layout.width, height, bits), |(_, exr)| exr.header(height)),
                )?;
                (file, Adler::default())
            }
        };
        file.write_hashed(&strip.bytes[..strip.length], &strip.crc)?;
        let adler = adler.then(strip.adler);
        if lines.end < image.lines.end {
            open = Some((file, adler));
            return Ok(());
        }
        if image.floats.is_none() {
            file.write(&png::trailer(adler))?;
        }
        stored.push(file.finish()?);
        Ok(())
    };
    ordered::for_each(strips.len(), make, take)?;

    let files_in_page = images.len() / layout.pages() as usize;
    let pages =
        stored.chunks(files_in_page).map(|files| Page { image: files[0].clone(), normals: files.get(1).cloned() });
    Ok(Texture { format: options.format, width: layout.width, page_height: layout.page_height, pages: pages.collect() })
}

fn images(layout: Layout, options: &BakeOptions, output: &Output) -> Vec<Image> {
    let half = options.format == TextureFormat::ExrHalf;
    let floats = |plane, channels| Some((plane, exr::Image { width: layout.width, channels, half }));
    let kinds = match (options.format, options.encoding) {
        (TextureFormat::Png | TextureFormat::PngBytes, _) => vec![("png", None)],
        (_, Encoding::Vertices) => vec![("exr", floats(Plane::Offsets, 3)), ("normals.exr", floats(Plane::Normals, 3))],
        (_, Encoding::Bones) => vec![("exr", floats(Plane::Bones, 4))],
    };
    let image = |page: u64, &(ending, floats): &(&str, _)| {
        let name = output.file_name(&if page == 0 { ending.into() } else { format!("{page}.{ending}") });
        Image { name, lines: layout.page_lines(page), floats }
    };
    (0..layout.pages()).flat_map(|page| kinds.iter().map(move |kind| image(page, kind))).collect()
}

/// Cuts lines where one band ends and the next begins, into rows and the columns of them.
fn bands(layout: Layout, mut lines: Range<u64>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    std::iter::from_fn(move || {
        let (row, columns) = (!lines.is_empty()).then(|| layout.line(lines.start))?;
        let count = (lines.end - lines.start).min((layout.rows - row).into());
        lines.start += count;
        Some((row as usize..row as usize + count as usize, columns.start as usize..columns.end as usize))
    })
}

fn encode(
    baker: &Baker,
    layout: Layout,
    bits: u8,
    image: &Image,
    lines: Range<u64>,
    scratch: &mut Scratch,
    strip: &mut Strip,
) {
    let (width, height) = (layout.width as usize, (lines.end - lines.start) as usize);
    if let Some((plane, exr)) = image.floats {
        strip.length = height * exr.line_bytes();
        strip.bytes.resize(strip.length, 0);
        let mut outs = ((lines.start - image.lines.start) as u32..).zip(strip.bytes.chunks_exact_mut(exr.line_bytes()));
        for (rows, columns) in bands(layout, lines) {
            baker.floats(plane, rows, columns, &mut scratch.poses, |pixels| {
                outs.next().into_iter().for_each(|(y, out)| exr.line(y, pixels, out));
            });
        }
    } else {
        if scratch.texels.len() < width * height {
            scratch.texels = bytemuck::allocation::zeroed_vec(width * height);
        }
        let mut done = 0;
        for (rows, columns) in bands(layout, lines) {
            let out = &mut scratch.texels[done..done + rows.len() * width];
            done += out.len();
            out.chunks_exact_mut(width).for_each(|line| line[columns.len()..].fill([0; 4]));
            baker.pack(rows, columns, out, width);
        }
        (strip.length, strip.adler) =
            scratch.compressor.strip(baker.level(), &scratch.texels[..done], width, bits, &mut strip.bytes);
    }
    strip.crc.reset();
    strip.crc.update(&strip.bytes[..strip.length]);
}
