//! Prints the time of each stage of a bake on one thread, as JSON, for `scripts/bench`.
//!
//! Arguments: a model, and any of `bones`, `avx2` and `auto` (the default rate instead of 30 frames a second).

use vat_core::format::Encoding;
use vat_core::{BakeOptions, ImportOptions, Instructions, Rate, Scene, StageTimes};

const RUNS: u32 = 9;

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let has = |word: &str| args.iter().any(|arg| arg == word);
    let model = args.first().map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb"), String::as_str);
    let options = BakeOptions {
        rate: if has("auto") { Rate::Auto } else { Rate::Fps(30.0) },
        encoding: if has("bones") { Encoding::Bones } else { Encoding::Vertices },
        instructions: if has("avx2") { Instructions::Avx2 } else { Instructions::Best },
        ..BakeOptions::default()
    };
    let times = StageTimes::measure(&Scene::open(model, &ImportOptions::default())?, &options, RUNS)?;
    let [kernel, error, plan] = [times.kernel, times.error, times.plan].map(|time| time.as_secs_f64() * 1000.0);
    println!("{}", serde_json::json!({"kernel": kernel, "error": error, "plan": plan}));
    Ok(())
}
