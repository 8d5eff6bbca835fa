//! A long list of texels in an array texture, whatever the device's limits.
//!
//! The list runs through square layers whose side is a power of two, so an address takes only shifts and masks, and
//! the upload needs no rearranging. The side is the smallest that fits, which wastes least in the last layer.

use bytemuck::Pod;

use crate::error::check_limit;
use crate::{Result, Stage, gpu};

/// Rows of this many texels need no padding in a copy.
const SMALLEST_SIDE: u32 = 32;
/// Every device has this many. More would only make the layers smaller.
const MOST_LAYERS: u32 = 256;
/// One write is staged in one buffer, and buffers have a size limit.
const WRITE_BYTES: usize = 32 << 20;

#[derive(Debug)]
pub struct Paged {
    pub view: wgpu::TextureView,
    /// The base-2 logarithm of a layer's side.
    pub shift: u32,
}

impl Paged {
    pub fn new<T: Pod>(stage: &Stage, label: &str, format: wgpu::TextureFormat, texels: &[T]) -> Result<Paged> {
        let (side, layers) = fit(texels.len() as u64, &stage.device.limits())?;
        // GL would take one layer for a plain texture, and six for a cube.
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let plain = gpu::texture(label, [side, side, layers], format);
        let texture = stage.texture(wgpu::TextureDescriptor { texture_binding_view_dimension: dimension, ..plain });
        let page = (side * side) as usize;
        let write = |layer: usize, texels: &[T]| {
            let size = [side, side, (texels.len() / page) as u32];
            gpu::write(&stage.queue, &texture, 0, [0, 0, layer as u32], size, bytemuck::cast_slice(texels));
        };
        let (whole, rest) = texels.split_at(texels.len() / page * page);
        let step = (WRITE_BYTES / size_of::<T>() / page).max(1);
        whole.chunks(step * page).enumerate().for_each(|(index, chunk)| write(index * step, chunk));
        if !rest.is_empty() {
            let mut last = rest.to_vec();
            last.resize(page, T::zeroed());
            write(whole.len() / page, &last);
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        Ok(Paged { view, shift: side.ilog2() })
    }

    pub fn bytes(&self) -> u64 {
        let texture = self.view.texture();
        let texels = u64::from(texture.depth_or_array_layers()) << (2 * self.shift);
        texels * u64::from(texture.format().block_copy_size(None).unwrap_or(0))
    }
}

/// The side and the number of layers.
pub fn fit(texels: u64, limits: &wgpu::Limits) -> Result<(u32, u32)> {
    let most_layers = limits.max_texture_array_layers.min(MOST_LAYERS);
    let holds = |side: u32| u64::from(side).pow(2) * u64::from(most_layers);
    let largest = 1 << limits.max_texture_dimension_2d.max(1).ilog2();
    let advice = "bake it with --encoding bones, a lower --fps or fewer clips";
    check_limit("texels in one texture", texels, holds(largest), advice)?;
    let mut side = SMALLEST_SIDE.min(largest);
    while holds(side) < texels {
        side *= 2;
    }
    Ok((side, texels.div_ceil(u64::from(side).pow(2)) as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_gibibytes_fit_webgl2_with_little_waste_and_more_is_refused() {
        let limits = wgpu::Limits::downlevel_webgl2_defaults();
        for texels in [70_000, 7_434 * 113, 7_024 * 2_756, 34_159 * 1_047, 1 << 30] {
            let (side, layers) = fit(texels, &limits).unwrap();
            let held = u64::from(side * side) * u64::from(layers);
            assert!(side <= 2048 && layers <= 256 && (texels..texels + texels / 30).contains(&held), "{texels}");
        }
        let message = fit((1 << 30) + 1, &limits).unwrap_err().to_string();
        assert!(message.contains("1073741825") && message.contains("1073741824"), "{message}");
    }
}
