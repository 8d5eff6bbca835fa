//! The GPU memory that a crowd will take, known before anything is uploaded.

use vat_core::Bake;
use vat_core::format::Texel;

use crate::constants::{Constants, Words};
use crate::{Crowd, Result, StageOptions, geometry, paged, table};

/// Bytes of GPU memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// The animation, the clip table, sockets and skinning.
    pub animation: u64,
    /// Vertices, and the indices of every level.
    pub mesh: u64,
    /// The ready renderer's textures, with mipmaps. Set it to 0 for a model that is drawn with the game's own.
    pub maps: u64,
    /// The crowd, and the lists of the views that cull it.
    pub instances: u64,
}

impl Memory {
    /// For one crowd of a bake that `views` cullers look at. Fails if the bake is too large for these limits.
    pub fn estimate(
        bake: &Bake,
        instances: u32,
        views: u32,
        options: StageOptions,
        limits: &wgpu::Limits,
    ) -> Result<Memory> {
        let paged = |texels: u64, bytes: usize| {
            paged::fit(texels, limits).map(|(side, layers)| u64::from(side).pow(2) * u64::from(layers) * bytes as u64)
        };
        let animation = bake.animation();
        let texels = u64::from(animation.columns) * u64::from(animation.rows);
        let constants = Constants::new(&animation.clips, bake.tracks(), bake.skinning()).words.len() as u64;

        let tables = Crowd::table_bytes(options) as u64 * table::room(instances.into());
        let lists = 1 + u64::from(views) * (1 + geometry::drawn_lods(&animation.lods).len() as u64);
        let list = u64::from(instances).next_power_of_two() * size_of::<u32>() as u64;
        Ok(Memory {
            animation: paged(texels, size_of::<Texel>())? + paged(constants, size_of::<Words>())?,
            mesh: geometry::bytes(bake.mesh(), &animation.lods) as u64,
            #[cfg(feature = "renderer")]
            maps: crate::renderer::map_bytes(&bake.mesh().appearance, limits.max_texture_dimension_2d),
            #[cfg(not(feature = "renderer"))]
            maps: 0,
            instances: lists.saturating_mul(list).saturating_add(tables),
        })
    }

    /// All of it.
    pub fn total(&self) -> u64 {
        [self.animation, self.mesh, self.maps, self.instances].into_iter().fold(0, u64::saturating_add)
    }
}
