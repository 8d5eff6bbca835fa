//! For `scripts/bench interfaces`: the library's calls, each beside reading its input and filling as many bytes.
//!
//! `MODEL FOLDER` prints their times as JSON. `floor FOLDER LIST` is the floor of a command: it reads each file that
//! the JSON file LIST names under `read`, and writes one of each length under `write`.

use std::fs;
use std::hint::black_box;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use vat_core::build::Embed;
use vat_core::{Bake, Progress, Scene};

fn floor(inputs: &[PathBuf], folder: &Path, lengths: &[u64]) -> Result<()> {
    let mut buffer = vec![1; 1 << 16];
    for input in inputs {
        let mut file = fs::File::open(input)?;
        while file.read(&mut buffer)? > 0 {}
    }
    for (number, &length) in lengths.iter().enumerate() {
        fs::create_dir_all(folder)?;
        let mut file = fs::File::create(folder.join(number.to_string()))?;
        for start in (0..length as usize).step_by(buffer.len()) {
            file.write_all(&buffer[..buffer.len().min(length as usize - start)])?;
        }
    }
    Ok(())
}

/// The median in milliseconds, of runs that each find no `folder`.
fn time(folder: &Path, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let (mut times, start) = (Vec::new(), Instant::now());
    while times.len() < 3 || start.elapsed().as_millis() < 300 {
        _ = fs::remove_dir_all(folder);
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

fn measure(model: &str, folder: &Path) -> Result<Value> {
    let (kept, scratch, embed) = (folder.join("kept"), &folder.join("scratch"), Embed::new(model));
    embed.generate(&kept)?;
    let files = fs::read_dir(&kept)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let lengths = files.iter().map(|file| Ok(file.metadata()?.len())).collect::<io::Result<Vec<_>>>()?;
    let (manifest, open) = (kept.join(embed.name.clone() + ".vat.json"), || Scene::open(model, &embed.import));
    let (sources, texels) = (open()?.files().to_vec(), Bake::open(&manifest)?.animation().texture_bytes());
    let fill = |inputs| floor(inputs, scratch, &[]).map(|()| drop(black_box(vec![1u8; texels as usize])));
    let pair = |ms: f64, floor: f64| json!({ "ms": ms, "floor": floor });
    let bake = time(scratch, || Ok(open()?.bake(&embed.options, Progress::NONE).map(drop)?))?;
    let load = time(scratch, || Ok(Bake::open(&manifest).map(drop)?))?;
    let build = time(scratch, || Ok(embed.generate(scratch).map(drop)?))?;
    Ok(json!({
        "Scene::bake": pair(bake, time(scratch, || fill(&sources))?),
        "Bake::open": pair(load, time(scratch, || fill(&files))?),
        "build::embed": pair(build, time(scratch, || floor(&sources, scratch, &lengths))?),
    }))
}

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match &args[..] {
        [_floor, folder, list] => {
            let mut list: Value = serde_json::from_slice(&fs::read(list)?)?;
            let inputs: Vec<_> = serde_json::from_value(list["read"].take())?;
            floor(&inputs, folder.as_ref(), &serde_json::from_value::<Vec<_>>(list["write"].take())?)
        }
        [model, folder] => Ok(writeln!(io::stdout(), "{}", measure(model, folder.as_ref())?)?),
        _ => bail!("run this through scripts/bench interfaces"),
    }
}
