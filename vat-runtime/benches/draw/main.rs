//! Times one lit pass over a field of characters, drawn in each way. Prints one JSON object.
//!
//! `scripts/bench draw` runs it as `draw MODEL COUNT ENCODINGS [PICTURES]` and lays the figures out.

mod field;
#[path = "../../tests/runtime/likeness.rs"]
mod likeness;
mod peers;
mod pictures;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::vat_core::{BakeOptions, Progress, Scene};
use vat_runtime::{Crowd, Culler, DeviceClass, Model, Profile, Sight, Stage, VERTEX_LAYOUTS, wgpu};

use field::{Field, SIZE, Shaders};
use peers::Peer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const NOW: Duration = Duration::from_millis(250);
/// A software adapter takes about ten seconds for this many, so larger draws are left out there.
const MOST_SOFTWARE_TRIANGLES: usize = 250_000_000;
/// No round begins after this many seconds: one of the first three, and a later one.
const PATIENCE: [u64; 2] = [30, 3];
const MOST_ROUNDS: usize = 101;

enum Way {
    Peer(Peer),
    Vat(Box<Crowd>, wgpu::RenderPipeline, Option<Box<Culler>>),
}

impl Way {
    /// Draws a frame and waits for it. A warm-up needs only one instance to have the shaders compiled.
    fn frame(&mut self, gpu: &Gpu, canvas: &Canvas, field: &Field, warm_up: bool) -> Result<f64> {
        let (start, most) = (Instant::now(), if warm_up { 1 } else { field.characters.len() as u32 });
        gpu.submit(|encoder| -> Result<()> {
            match self {
                Way::Peer(peer) => peer.draw(&mut canvas.pass(encoder), most),
                Way::Vat(crowd, pipeline, culler) => {
                    crowd.prepare();
                    let batches: Vec<_> = match culler {
                        Some(culler) => {
                            culler.cull(encoder, &Sight::new(field.world_to_clip, SIZE), &[crowd])?;
                            culler.batches().collect()
                        }
                        None => crowd.batches().collect(),
                    };
                    let mut pass = canvas.pass(encoder);
                    pass.set_pipeline(pipeline);
                    for mut batch in batches {
                        batch.count = batch.count.min(most);
                        batch.bind(&mut pass);
                        batch.model.parts().iter().for_each(|part| batch.draw(&mut pass, part));
                    }
                }
            }
            Ok(())
        })?;
        gpu.wait()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}

fn main() -> Result<()> {
    // `cargo bench` adds a flag of its own.
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [path, count, encodings, folder @ ..] = &arguments[..] else { Err("run this through scripts/bench draw")? };
    let (scene, count, gpu) = (Scene::open(path, &Default::default())?, count.parse::<usize>()?.max(1), Gpu::new()?);
    let bake = |name: &str| -> Result<_> {
        let options = BakeOptions { encoding: serde_json::from_value(name.into())?, ..Default::default() };
        Ok(scene.bake(&options, Progress::NONE)?.bake)
    };
    let bakes = encodings.split(',').map(bake).collect::<Result<Vec<_>>>()?;
    let (first, source, stage) = (&bakes[0], scene.source_primitives()?, Stage::new(&gpu.device, &gpu.queue));
    stage.set_time(NOW);
    let field = Field::new(first, count);
    let shaders = Shaders::new(&gpu, &stage, &field, source.iter().map(|primitive| primitive.columns.len()).sum());
    let (adapter, triangles) = (gpu.adapter.get_info(), count * first.mesh().triangle_count());
    let software = Profile::new(&adapter, Default::default()).class == DeviceClass::Software;
    let in_full = !software || triangles <= MOST_SOFTWARE_TRIANGLES;

    let mut ways = Vec::new();
    if in_full {
        ways.push(("still".into(), Way::Peer(Peer::still(&shaders, first, &field))));
        ways.push((
            "reference".into(),
            Way::Peer(Peer::reference(&shaders, first, &field, &source, NOW.as_secs_f32())?),
        ));
    }
    for (bake, name) in bakes.iter().zip(["vat", "bones"]) {
        let model = Model::new(&stage, bake)?;
        let way = |culler| -> Result<Way> {
            let crowd = field.crowd(&model)?;
            let features = crowd.batches().map(|batch| batch.features).sum();
            Ok(Way::Vat(crowd.into(), shaders.pipeline("vat", Some(stage.layout()), &VERTEX_LAYOUTS, features), culler))
        };
        if in_full {
            ways.push((name.to_owned(), way(None)?));
        }
        ways.push((format!("{name}_culled"), way(Some(Culler::new(&stage).into()))?));
    }

    // The ways take turns, so that a busy moment of the machine's falls on all of them.
    let (canvas, mut times) = (Canvas::new(&gpu.device, &field::target(), SIZE)?, vec![Vec::new(); ways.len()]);
    ways.iter_mut().try_for_each(|(_, way)| way.frame(&gpu, &canvas, &field, true).map(drop))?;
    let (start, mut drawn) = (Instant::now(), std::collections::HashMap::new());
    for round in (0..MOST_ROUNDS).take_while(|&round| start.elapsed().as_secs() < PATIENCE[usize::from(round >= 3)]) {
        for ((name, way), times) in ways.iter_mut().zip(&mut times) {
            times.push(way.frame(&gpu, &canvas, &field, false)?);
            if round == 0 {
                drawn.insert(name.clone(), canvas.picture(&gpu)?);
            }
        }
    }

    let ms = json!({ "still": null, "reference": null, "vat": null });
    let mut figures = json!({ "adapter": adapter.name, "count": count, "triangles": triangles, "ms": ms });
    for ((name, way), mut times) in ways.into_iter().zip(times) {
        times.sort_by(f64::total_cmp);
        figures["ms"][&name] = times[(times.len() - 1) / 2].into();
        figures["frames"] = times.len().into();
        if let Some(vat) = drawn.get("vat").filter(|_| name != "still" && name != "vat") {
            figures["beside_vat"][&name] = pictures::compare(vat, &drawn[&name]);
        }
        if let Way::Vat(.., Some(mut culler)) = way {
            let counted = culler.statistics().ok_or("no frame was counted")?;
            figures["drawn"][&name] = json!({ "triangles": counted.triangles, "levels": counted.instances });
        }
    }
    let written = folder.first().map(|folder| pictures::write(&gpu, &stage, first, &field, folder.as_ref()));
    figures["with_materials"] = written.transpose()?.unwrap_or(Value::Null);
    println!("{figures}");
    Ok(())
}
