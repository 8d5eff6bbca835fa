//! Materials' images as textures with mipmaps.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use image::RgbaImage;
use serde_json::Value;
use vat_core::format::{Appearance, Image};

use crate::{Stage, gpu};

/// A map that could not be used. The material's factors stand in for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaterialWarning {
    /// The material's name.
    pub material: String,
    /// glTF's name for the map, such as `baseColorTexture`.
    pub map: &'static str,
    /// Why.
    pub reason: String,
}

impl fmt::Display for MaterialWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "material {:?} is drawn without its {}: {}", self.material, self.map, self.reason)
    }
}

pub type Map = (wgpu::TextureView, wgpu::Sampler);

/// Uploads each image once for each colour space, however many materials use it.
pub struct Maps<'a> {
    /// Fills the slot of a map that is absent, and is never sampled.
    pub blank: Map,
    pub warnings: Vec<MaterialWarning>,
    stage: &'a Stage,
    appearance: &'a Appearance,
    uploaded: HashMap<(usize, bool), Result<wgpu::TextureView, String>>,
}

/// An index or a code. glTF lets `3` be written as `3.0`.
pub fn whole(json: &Value) -> Option<u32> {
    json.as_f64().filter(|&number| f64::from(number as u32) == number).map(|number| number as u32)
}

fn lookup<'a, T>(list: &'a [T], index: &Value) -> Option<(usize, &'a T)> {
    let index = whole(index)? as usize;
    Some((index, list.get(index)?))
}

/// The images that a texture offers, its own first.
fn sources<'a>(texture: &'a Value, images: &'a [Image]) -> impl Iterator<Item = (usize, &'a Image)> {
    let extended = texture["extensions"].as_object().into_iter().flat_map(|extensions| extensions.values());
    [texture].into_iter().chain(extended).filter_map(|json| lookup(images, &json["source"]))
}

/// What the maps of all materials will take with their mipmaps, from the images' headers alone.
#[cfg(feature = "budget")]
pub fn map_bytes(Appearance { materials, textures, images, .. }: &Appearance, largest_side: u32) -> u64 {
    let bytes = |image: &Image| {
        let reader = image::ImageReader::new(std::io::Cursor::new(&image.bytes)).with_guessed_format().ok()?;
        let (width, height) = reader.into_dimensions().ok()?;
        let side = width.max(height);
        let levels = (0..=side.checked_ilog2()?).filter(|level| side >> level <= largest_side);
        Some(
            levels
                .map(|level| 4 * u64::from((width >> level).max(1)) * u64::from((height >> level).max(1)))
                .sum::<u64>(),
        )
    };
    let used = materials.iter().flat_map(super::material::slots).filter_map(|(owner, key, srgb)| {
        let (_, texture) = lookup(textures, &owner[key]["index"])?;
        sources(texture, images).find_map(|(index, image)| Some(((index, srgb), bytes(image)?)))
    });
    used.collect::<HashMap<_, _>>().values().sum()
}

impl<'a> Maps<'a> {
    pub fn new(stage: &'a Stage, appearance: &'a Appearance) -> Maps<'a> {
        let blank = (upload(stage, RgbaImage::new(1, 1), false), sampler(stage, &Value::Null));
        Maps { blank, warnings: Vec::new(), stage, appearance, uploaded: HashMap::new() }
    }

    pub fn get(&mut self, texture: &Value, srgb: bool) -> Result<Map, String> {
        let Appearance { textures, images, samplers, .. } = self.appearance;
        let (_, texture) = lookup(textures, texture).ok_or("there is no such texture")?;
        let mut found = Err("the texture has no image".to_owned());
        for (index, image) in sources(texture, images) {
            let load = || decode(image).map(|image| upload(self.stage, image, srgb));
            found = found.or_else(|_| self.uploaded.entry((index, srgb)).or_insert_with(load).clone());
        }
        let settings = lookup(samplers, &texture["sampler"]).map_or(&Value::Null, |(_, json)| json);
        Ok((found?, sampler(self.stage, settings)))
    }
}

fn decode(image: &Image) -> Result<RgbaImage, String> {
    let decoded = image::load_from_memory(&image.bytes).map(image::DynamicImage::into_rgba8);
    let kind = &image.mime_type;
    decoded.map_err(|error| format!("its {kind:?} image cannot be decoded ({error}); use PNG, JPEG or WebP"))
}

fn sampler(stage: &Stage, json: &Value) -> wgpu::Sampler {
    use wgpu::{AddressMode, FilterMode, MipmapFilterMode};
    // OpenGL's numbers, as glTF has them.
    const NEAREST: [u32; 3] = [9728, 9984, 9986];
    const ONE_MIPMAP: [u32; 2] = [9984, 9985];
    const NO_MIPMAPS: [u32; 2] = [9728, 9729];
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    let code = |key| whole(&json[key]).unwrap_or(0);
    let filter = |key| if NEAREST.contains(&code(key)) { FilterMode::Nearest } else { FilterMode::Linear };
    let wrap = |key| match code(key) {
        CLAMP_TO_EDGE => AddressMode::ClampToEdge,
        MIRRORED_REPEAT => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    };
    stage.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("vat map"),
        address_mode_u: wrap("wrapS"),
        address_mode_v: wrap("wrapT"),
        mag_filter: filter("magFilter"),
        min_filter: filter("minFilter"),
        mipmap_filter: if ONE_MIPMAP.contains(&code("minFilter")) {
            MipmapFilterMode::Nearest
        } else {
            MipmapFilterMode::Linear
        },
        // Just above 0, since a sampler that cannot pass level 0 never uses its minifying filter.
        lod_max_clamp: if NO_MIPMAPS.contains(&code("minFilter")) { 1e-3 } else { 32.0 },
        ..Default::default()
    })
}

fn upload(stage: &Stage, mut image: RgbaImage, srgb: bool) -> wgpu::TextureView {
    let side = |image: &RgbaImage| image.width().max(image.height());
    while side(&image) > stage.device.limits().max_texture_dimension_2d {
        image = halve(&image, srgb);
    }
    let format = if srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let plain = gpu::texture("vat map", [image.width(), image.height(), 1], format);
    let mip_level_count = side(&image).ilog2() + 1;
    let texture = stage.device.create_texture(&wgpu::TextureDescriptor { mip_level_count, ..plain });
    for level in 0..mip_level_count {
        gpu::write(&stage.queue, &texture, level, [0; 3], [image.width(), image.height(), 1], &image);
        image = halve(&image, srgb);
    }
    texture.create_view(&Default::default())
}

/// Bytes as 12-bit linear light, and back. Twelve bits tell every sRGB byte from the next.
struct Curve {
    to_linear: [u16; 256],
    to_byte: [u8; 4096],
}

impl Curve {
    fn new(decode: impl Fn(f32) -> f32) -> Curve {
        let to_linear = std::array::from_fn(|byte| (decode(byte as f32 / 255.0) * 4095.0).round() as u16);
        let between: Vec<u16> = to_linear.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let to_byte = std::array::from_fn(|linear| between.partition_point(|&step| usize::from(step) < linear) as u8);
        Curve { to_linear, to_byte }
    }
}

static LINEAR: LazyLock<Curve> = LazyLock::new(|| Curve::new(|value| value));
static SRGB: LazyLock<Curve> = LazyLock::new(|| {
    Curve::new(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
});

/// The next mipmap. Colours are averaged as light, or distant characters would darken.
fn halve(image: &RgbaImage, srgb: bool) -> RgbaImage {
    let color: &Curve = if srgb { &SRGB } else { &LINEAR };
    let curves = [color, color, color, &LINEAR];
    let (width, height, texels) = (image.width() as usize, image.height() as usize, image.as_chunks::<4>().0);
    let mut half = RgbaImage::new((image.width() / 2).max(1), (image.height() / 2).max(1));
    for (y, line) in half.as_chunks_mut::<4>().0.chunks_exact_mut((width / 2).max(1)).enumerate() {
        let [upper, lower] = [2 * y, (2 * y + 1).min(height - 1)].map(|y| &texels[y * width..][..width]);
        for (x, out) in line.iter_mut().enumerate() {
            let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
            let four = [upper[left], upper[right], lower[left], lower[right]];
            for (channel, curve) in curves.iter().enumerate() {
                let sum: u16 = four.iter().map(|texel| curve.to_linear[usize::from(texel[channel])]).sum();
                out[channel] = curve.to_byte[usize::from((sum + 2) / 4)];
            }
        }
    }
    half
}
