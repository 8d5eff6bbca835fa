//! Damage, both blind and aimed at what a parser believes.

use fastrand::Rng;
use serde_json::{Value, json};
use vat_testkit::Model;

/// Edges of number types and of the stated limits, and glTF's component types.
#[rustfmt::skip]
const NUMBERS: &[f64] = &[
    0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 12.0, 16.0, -1.0, 0.5, -0.0, 255.0, 256.0, 1024.0, 5120.0, 5121.0, 5122.0,
    5123.0, 5125.0, 5126.0, 65535.0, 65536.0, 1048576.0, 8388609.0, 2147483648.0, 4294967295.0, 4294967296.0, 1e-45,
    1e-38, 1e-20, 1e-7, 1e-3, 1e9, 1e18, 1e19, 3.4e38, -3.4e38, 1e300, 1e-320,
];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "", "*", "STEP", "LINEAR", "CUBICSPLINE", "SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT4", "translation",
    "rotation", "scale", "weights", "/nodes/0/weights/1", "/meshes/0/weights", "/nodes/1/scale", "ATTRIBUTES",
    "TRIANGLES", "INDICES", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", "bones", "vertices", "png", "exr",
    "data:,", "data:;base64,AAAA", "é:/", "\u{1b}[2J", "mixamorig:n0",
];
/// Optional properties that a seed may lack.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "byteOffset", "byteStride", "normalized", "mode", "skin", "mesh", "material", "indices", "filter", "jump_rows",
    "texCoord", "WEIGHTS_1", "JOINTS_1", "TEXCOORD_2", "COLOR_0", "NORMAL", "root_motion", "uri",
];

/// One to a few changes to a glb, most of which leave it one.
pub fn glb(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut model = Model::from_glb(file);
    for _ in 0..rng.choice([1, 1, 1, 2, 3, 6]).unwrap() {
        match rng.u8(..5) {
            0..=2 => json(&mut model.json, rng),
            _ => view(&mut model, rng),
        }
    }
    let mut file = model.glb();
    if rng.u8(..12) == 0 {
        bytes(&mut file, rng);
    }
    file
}

/// Changes the data in one buffer view, so that a few keys are hit as often as many vertices.
fn view(model: &mut Model, rng: &mut Rng) {
    let Some(view) = model.json["bufferViews"].as_array().and_then(|views| rng.choice(views)) else { return };
    let view = view["extensions"].as_object().and_then(|extensions| extensions.values().next()).unwrap_or(view);
    let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as u32 as usize);
    if let Some(data) = model.bin.get_mut(start..start + length) {
        overwrite(data, rng);
    }
}

/// Changes a file anywhere, or cuts it short.
pub fn bytes(file: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=file.len());
    match rng.u8(..8) {
        0 => file.truncate(at),
        1 => file.insert(at, rng.u8(..)),
        // Headers are where lengths and types are.
        2..=4 => overwrite(&mut file[..at.min(400)], rng),
        _ => overwrite(file, rng),
    }
}

fn overwrite(data: &mut [u8], rng: &mut Rng) {
    if data.is_empty() {
        return;
    }
    let (at, kind, number) = (rng.usize(..data.len()), rng.u8(..10), *rng.choice(NUMBERS).unwrap());
    if kind < 3 {
        data[at] = [data[at] ^ 1 << rng.u8(..8), rng.u8(..), number as u8][usize::from(kind)];
        return;
    }
    let words = data.as_chunks_mut::<4>().0;
    let at = at / 4;
    let Some(old) = words.get(at).copied().map(f32::from_le_bytes) else { return };
    match kind {
        3 => words[at] = (number as u32).to_le_bytes(),
        4 => words[at] = words[at.saturating_sub(1)],
        5 => words[at] = rng.choice([-old, old.next_up(), f32::NAN]).unwrap().to_le_bytes(),
        // Scaling them all keeps key times in order.
        6 | 7 => words.iter_mut().for_each(|word| *word = (f32::from_le_bytes(*word) * number as f32).to_le_bytes()),
        _ => words[at] = (number as f32).to_le_bytes(),
    }
}

/// Changes one value somewhere in a document.
pub fn json(value: &mut Value, rng: &mut Rng) {
    let deeper = rng.u8(..10) > 0;
    match value {
        Value::Object(map) if !map.is_empty() => {
            let key = rng.choice(map.keys()).unwrap().clone();
            match (deeper, rng.u8(..3)) {
                (true, _) => json(&mut map[&key], rng),
                (_, 0) => _ = map.remove(&key),
                _ => _ = map.insert(rng.choice(KEYS).unwrap().to_string(), any(rng)),
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let (at, other) = (rng.usize(..items.len()), rng.usize(..items.len()));
            match (deeper, rng.u8(..4)) {
                (true, _) => json(&mut items[at], rng),
                (_, 0) => _ = items.remove(at),
                (_, 1) => items.truncate(at),
                (_, 2) => items.swap(at, other),
                _ => items.push(items[at].clone()),
            }
        }
        Value::Number(old) if deeper => {
            let old = old.as_f64().unwrap();
            let (edge, index) = (*rng.choice(NUMBERS).unwrap(), f64::from(rng.u8(..24)));
            *value = number(rng.choice([old + 1.0, old - 1.0, old * 2.0, -old, index, edge, edge]).unwrap());
        }
        Value::String(_) if deeper => *value = json!(rng.choice(WORDS)),
        Value::Bool(old) => *old = !*old,
        _ => *value = any(rng),
    }
}

fn any(rng: &mut Rng) -> Value {
    match rng.u8(..10) {
        0 => rng.choice([json!(null), json!([]), json!({}), json!(true)]).unwrap(),
        1 => json!(rng.choice(WORDS)),
        2..=5 => json!(rng.u8(..8)),
        _ => number(*rng.choice(NUMBERS).unwrap()),
    }
}

/// An integer where it can be one, since most readers refuse `3.0` for `3`.
fn number(number: f64) -> Value {
    if number as u64 as f64 == number { json!(number as u64) } else { json!(number) }
}

/// Gives a PNG's chunks the checksums of what they now hold.
pub fn repair_png(file: &mut [u8]) {
    let mut at = 8;
    while let Some(length) = file.get(at..at + 4) {
        let end = at + 8 + u32::from_be_bytes(length.try_into().unwrap()) as usize;
        if end + 4 > file.len() {
            return;
        }
        let crc = crc32fast::hash(&file[at + 4..end]);
        file[end..end + 4].copy_from_slice(&crc.to_be_bytes());
        at = end + 4;
    }
}
