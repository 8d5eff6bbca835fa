// Culling and the choice of level. `culling/choice.rs` is the reference, and gives the reasons.

struct Rule {
    rows: mat4x4f,
    half_size: vec2f,
    pixel_error: f32,
    stepped_error: f32,
    errors: array<f32, 8>,
    costs: array<u32, 8>,
    levels: u32,
    max_vertices: f32,
}

struct Job {
    rule: Rule,
    instances: u32,
    // The room for each level in `lists`.
    room: u32,
    // Where its counts begin in `work.words`. Its draws follow them, a level after a level.
    first_word: u32,
    draws_per_level: u32,
    // The lowest and the highest corner in each clip.
    corners: array<vec4f>,
}

struct Work {
    // The lower half of each sum, and then the upper.
    savings: array<atomic<u32>, 512>,
    step: u32,
    words: array<atomic<u32>>,
}

@group(1) @binding(0) var<storage> job: Job;
@group(1) @binding(1) var<storage> numbers: array<u32>;
@group(1) @binding(2) var<storage, read_write> work: Work;
@group(1) @binding(3) var<storage, read_write> lists: array<u32>;

const HUGE = 1e30;
const LAST_STEP = 255u;
const STEPS_PER_DOUBLING = 16.0;
const LEAST_OVER_COARSEST = 1.0625;

var<private> centre: vec4f;
var<private> reach: vec4f;

fn find_box(instance: u32) {
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var index = 0u; index < 3u; index++) {
        let head = vat_playhead_at(vat_entry(instance), index, vat_clock.xy);
        if head.share > 0.0 || index == 2u {
            low = min(low, job.corners[head.clip * 2u].xyz);
            high = max(high, job.corners[head.clip * 2u + 1u].xyz);
        }
        if head.share >= 1.0 { break; }
    }
    centre = vec4f((low + high) / 2.0, 1.0);
    reach = vec4f((high - low) / 2.0, 0.0);
}

fn highest(row: vec4f) -> f32 {
    return dot(row, centre) + dot(abs(row), reach);
}

fn gradient(row: vec4f, w: vec4f, nearest: f32, half_size: f32) -> vec3f {
    let outermost = select(-highest(-row), highest(row), dot(row, centre) > 0.0);
    return (row - w * clamp(outermost / nearest, -1.0, 1.0)).xyz * (half_size / nearest);
}

// Negative for an instance that is out of sight.
fn pixels_per_unit(instance: u32) -> f32 {
    find_box(instance);
    let transform = vat_transform(instance);
    let rows = mat4x4f(transform[0], transform[1], transform[2], vec4f(0.0, 0.0, 0.0, 1.0)) * job.rule.rows;
    let w = rows[3];
    let lower = vec3f(highest(w + rows[0]), highest(w + rows[1]), highest(rows[2]));
    let upper = vec3f(highest(w - rows[0]), highest(w - rows[1]), highest(w - rows[2]));
    if any(min(lower, upper) < vec3f()) { return -1.0; }
    let nearest = -highest(-w);
    if nearest <= 0.0 { return HUGE; }
    let across = gradient(rows[0], w, nearest, job.rule.half_size.x);
    let up = gradient(rows[1], w, nearest, job.rule.half_size.y);
    let wide = dot(across, across);
    let tall = dot(up, up);
    return min(sqrt((wide + tall) / 2.0 + length(vec2f((wide - tall) / 2.0, dot(across, up)))), HUGE);
}

fn step_for(level: u32, pixels: f32) -> u32 {
    let error = job.rule.errors[level] * pixels;
    let step = log2(max(error / job.rule.stepped_error, 1.0)) * STEPS_PER_DOUBLING + 1.0;
    return select(u32(min(step, f32(LAST_STEP))), 0u, error < job.rule.pixel_error);
}

fn save(step: u32, vertices: u32) {
    if atomicAdd(&work.savings[step * 2u], vertices) > ~vertices { atomicAdd(&work.savings[step * 2u + 1u], 1u); }
}

fn saved(step: u32) -> f32 {
    return f32(atomicLoad(&work.savings[step * 2u])) + f32(atomicLoad(&work.savings[step * 2u + 1u])) * VAT_LAP;
}

// A dispatch is at most 1,024 groups wide.
fn thread(id: vec3u) -> u32 {
    return id.y * 65536u + id.x;
}

@compute @workgroup_size(64)
fn weigh(@builtin(global_invocation_id) id: vec3u) {
    if thread(id) >= job.instances { return; }
    let pixels = pixels_per_unit(numbers[thread(id)]);
    if pixels < 0.0 { return; }
    save(0u, job.rule.costs[job.rule.levels - 1u]);
    for (var level = 1u; level < job.rule.levels; level++) {
        let step = step_for(level, pixels);
        if step > 0u { save(step, job.rule.costs[level - 1u] - job.rule.costs[level]); }
    }
}

@compute @workgroup_size(1)
fn settle() {
    var vertices = saved(0u);
    let allowed = max(job.rule.max_vertices, vertices * LEAST_OVER_COARSEST);
    var step = LAST_STEP;
    for (; step > 0u; step--) {
        vertices += saved(step);
        if vertices > allowed { break; }
    }
    work.step = step;
}

@compute @workgroup_size(64)
fn choose(@builtin(global_invocation_id) id: vec3u) {
    if thread(id) >= job.instances { return; }
    let instance = numbers[thread(id)];
    let pixels = pixels_per_unit(instance);
    if pixels < 0.0 { return; }
    var level = 0u;
    while level + 1u < job.rule.levels && step_for(level + 1u, pixels) <= work.step { level++; }
    lists[level * job.room + atomicAdd(&work.words[job.first_word + level], 1u)] = instance;
}

// Gives each draw its level's count, which is the second of its five arguments.
@compute @workgroup_size(64)
fn publish(@builtin(global_invocation_id) id: vec3u) {
    let level = thread(id) / job.draws_per_level;
    if level >= job.rule.levels { return; }
    let count = atomicLoad(&work.words[job.first_word + level]);
    atomicStore(&work.words[job.first_word + job.rule.levels + thread(id) * 5u + 1u], count);
}
