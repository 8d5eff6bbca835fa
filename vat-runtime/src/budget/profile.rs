//! What kind of device this is, and what it can afford.

use crate::error::check_setting;
use crate::{Error, Result};

/// The kind of GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceClass {
    /// One with memory of its own.
    Discrete,
    /// One that shares the CPU's memory, and any that does not say what it is.
    #[default]
    Integrated,
    /// The CPU.
    Software,
}

/// What the game knows and the adapter does not. Each can only lower a budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// A phone, a tablet, or a headset with a phone's processor.
    pub phone: bool,
    /// The battery is to be spared.
    pub low_power: bool,
    /// Two eyes are drawn, 90 times a second.
    pub headset: bool,
}

/// A device, as far as it matters to crowds. The default is an ordinary one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The kind of GPU.
    pub class: DeviceClass,
    /// The rest.
    pub hints: Hints,
}

/// What a device affords: vertices in a frame, mebibytes, and pixels in a frame.
const DISCRETE: [u64; 3] = [24_000_000, 2048, 3840 * 2160];
const INTEGRATED: [u64; 3] = [6_000_000, 768, 2560 * 1440];
const PHONE: [u64; 3] = [1_500_000, 256, 1920 * 1080];
const SOFTWARE: [u64; 3] = [500_000, 512, 1280 * 720];

impl Profile {
    /// From `Adapter::get_info` or `Device::adapter_info`.
    pub fn new(adapter: &wgpu::AdapterInfo, hints: Hints) -> Profile {
        // Browsers and virtual machines often give no type, but still the name of a software renderer.
        const RENDERERS: [&str; 4] = ["llvmpipe", "softpipe", "swiftshader", "microsoft basic render"];
        let name = adapter.name.to_lowercase();
        let class = match adapter.device_type {
            wgpu::DeviceType::DiscreteGpu => DeviceClass::Discrete,
            wgpu::DeviceType::Cpu => DeviceClass::Software,
            _ if RENDERERS.iter().any(|known| name.contains(known)) => DeviceClass::Software,
            _ => DeviceClass::Integrated,
        };
        Profile { class, hints }
    }

    fn affords(&self) -> [u64; 3] {
        let own = match self.class {
            DeviceClass::Discrete => DISCRETE,
            DeviceClass::Integrated => INTEGRATED,
            DeviceClass::Software => SOFTWARE,
        };
        let [vertices, mebibytes, pixels] =
            if self.hints.phone { std::array::from_fn(|at| own[at].min(PHONE[at])) } else { own };
        let pace = if self.hints.low_power { 2 } else { 1 };
        [vertices / pace, mebibytes, pixels / pace]
    }

    /// What crowds may take on this device.
    pub fn budget(&self) -> Budget {
        let ([vertices, mebibytes, _], stereo) = (self.affords(), self.hints.headset);
        Budget { vertices: if stereo { vertices * 60 / 90 } else { vertices }, memory: mebibytes << 20, stereo }
    }

    /// The highest share of a surface's width and height that is worth drawing, from a half to 1.
    ///
    /// For a headset, give the size of one eye.
    pub fn max_render_scale(&self, [width, height]: [u32; 2]) -> f32 {
        let pixels = width as f32 * height as f32 * if self.hints.headset { 2.0 } else { 1.0 };
        (self.affords()[2] as f32 / pixels).sqrt().clamp(0.5, 1.0)
    }
}

/// The game's say in one part of a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// This, whatever the device.
    Exactly(u64),
    /// The device's own, or this if it is less.
    AtMost(u64),
}

impl Limit {
    fn applied(self, own: u64, what: &'static str) -> Result<u64> {
        let (Limit::Exactly(value) | Limit::AtMost(value)) = self;
        check_setting(value > 0, what, value, "at least 1")?;
        Ok(if self == Limit::AtMost(value) { own.min(value) } else { value })
    }
}

/// What all of a game's crowds may take together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    vertices: u64,
    memory: u64,
    stereo: bool,
}

impl Budget {
    /// The vertices that one view may draw: a value for `Sight::max_vertices`.
    pub fn vertices(&self) -> u64 {
        if self.stereo { self.vertices.div_ceil(2) } else { self.vertices }
    }

    /// Bytes of GPU memory.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// Overrides or caps the vertices. In stereo that is for both eyes together.
    pub fn with_vertices(self, limit: Limit) -> Result<Budget> {
        Ok(Budget { vertices: limit.applied(self.vertices, "the vertex budget")?, ..self })
    }

    /// Overrides or caps the bytes of GPU memory.
    pub fn with_memory(self, limit: Limit) -> Result<Budget> {
        Ok(Budget { memory: limit.applied(self.memory, "the memory budget")?, ..self })
    }

    /// Shares the vertices between two eyes. A headset's budget does so already.
    #[must_use]
    pub fn stereo(self) -> Budget {
        Budget { stereo: true, ..self }
    }

    /// Fails if these would not fit together.
    pub fn check_memory(&self, estimates: &[super::Memory]) -> Result<()> {
        let needed = estimates.iter().map(super::Memory::total).fold(0, u64::saturating_add);
        if needed > self.memory { Err(Error::OverBudget { needed, budget: self.memory }) } else { Ok(()) }
    }
}
