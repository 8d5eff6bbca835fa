// The playback rule. vat-core's `format/playback.rs` is the reference, and describes the fields.

struct VatPlayhead {
    clip: u32,
    // From 0 at the clip's start to 0xffffffff at its end.
    phase: u32,
    // How much of the older playheads it hides.
    share: f32,
}

const VAT_LAP = 4294967296.0;
const VAT_ONCE = 1u;
const VAT_PING_PONG = 2u;

// The upper half of a 64-bit product.
fn vat_multiply_high(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let carried = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (carried >> 16u);
}

// `timing` is the start and the rate, and `rest` the other fields. 64-bit numbers have their lower half first.
fn vat_playhead(timing: vec4u, rest: vec4u, now: vec2u) -> VatPlayhead {
    let begun = now.y > timing.y || (now.y == timing.y && now.x >= timing.x);
    let elapsed = select(vec2u(), now - timing.xy - vec2u(0u, u32(now.x < timing.x)), begun);
    let ticks = f32(elapsed.y) * VAT_LAP + f32(elapsed.x);
    let rate = timing.zw;
    let place = rest.x + vat_multiply_high(rate.x, elapsed.x) + rate.x * elapsed.y + rate.y * elapsed.x;

    // Floats cannot give the place in a lap, but beside the exact place they tell which lap it is.
    let laps_per_tick = (f32(bitcast<i32>(rate.y)) + f32(rate.x) / VAT_LAP) / VAT_LAP;
    let lap = (f32(rest.x) - f32(place)) / VAT_LAP + laps_per_tick * ticks;
    let held = select(select(place, 0u, lap < -0.5), 0xffffffffu, lap > 0.5);
    let folded = select(place << 1u, ~(place << 1u), place >= 0x80000000u);
    let mode = rest.y >> 16u;
    let phase = select(select(place, held, mode == VAT_ONCE), folded, mode == VAT_PING_PONG);

    let share = min(bitcast<f32>(rest.z) + bitcast<f32>(rest.w) * ticks, 1.0);
    return VatPlayhead(rest.y & 0xffffu, phase, select(0.0, share, begun));
}
