//! The clip table as shaders read it.

use glam::Vec3;

use super::Clip;

/// Three entries a clip, and then the spans of the clips that jump.
///
/// A clip's entries are its box's lowest corner and its first row; the box's size and its number of intervals; and
/// where its spans begin and end in this table. A span is its first phase, its length, and the two rows that it blends.
pub fn clip_table(clips: &[Clip]) -> Vec<[u32; 4]> {
    let with_word = |vector: Vec3, word: u32| [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word];
    let (mut table, mut all_spans) = (Vec::new(), Vec::new());
    for clip in clips {
        let (first, range) = (3 * clips.len() + all_spans.len(), clip.bone_bounds.unwrap_or(clip.bounds));
        all_spans.extend(spans(clip));
        table.extend([
            with_word(range.min, clip.first_frame),
            with_word(range.size(), clip.frames - 1),
            [first as u32, (3 * clips.len() + all_spans.len()) as u32, 0, 0],
        ]);
    }
    table.append(&mut all_spans);
    table
}

/// A clip with jumps as spans of phase that each blend two rows, so that shaders need not know the rule for jumps.
fn spans(clip: &Clip) -> Vec<[u32; 4]> {
    if clip.jumps.is_empty() || clip.frames == 1 {
        return Vec::new();
    }
    let frames = (0..clip.frames).map(|frame| f64::from(frame) / f64::from(clip.frames - 1) * clip.duration);
    let times = frames.chain(clip.jumps.iter().map(|jump| jump.time));
    let mut knots: Vec<u32> = times.map(|time| clip.phase_at(time)).collect();
    knots.sort_unstable();
    knots.dedup();
    let span = |pair: &[u32]| {
        let blend = clip.blend(clip.time_at(pair[0].midpoint(pair[1])));
        [pair[0], pair[1] - pair[0], blend.from, blend.to]
    };
    let end = clip.blend(clip.duration);
    let last = if end.weight > 0.5 { end.to } else { end.from };
    knots.windows(2).map(span).chain([[u32::MAX, 1, last, last]]).collect()
}
