//! Writes the table of playback cases and its model, for the tests of the GLSL, TSL and Godot decoders.

mod cases;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use vat_core::format::Mode;
use vat_core::{BakeOptions, ImportOptions, Progress, Scene};

use self::cases::Step;

/// A step with the options that the players take.
fn step_to_json((at, step): &(Duration, Step)) -> Value {
    let play = match step {
        Step::SetSpeed(speed) => return json!({"at": at.as_secs_f64(), "speed": speed}),
        Step::Play(play) => play,
    };
    let mode = match play.mode {
        Mode::Loop => "loop",
        Mode::Once => "once",
        Mode::PingPong => "ping-pong",
    };
    let mut options = json!({"mode": mode, "speed": play.speed, "fade": play.fade.as_secs_f64()});
    let start = play.start.map(|start| start.as_secs_f64());
    for (key, value) in [("start", json!(start)), ("time", json!(play.time)), ("then", json!(play.then))] {
        if !value.is_null() {
            options[key] = value;
        }
    }
    json!({"at": at.as_secs_f64(), "clip": play.clip, "options": options})
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write to")?);
    let scene = Scene::open(cases::model().write(folder.join("lopsided.glb")), &ImportOptions::default())?;
    let table = cases::table(&scene.bake(&BakeOptions::default(), Progress::NONE)?.bake);
    let table = table.iter().map(|case| {
        json!({
            "steps": case.steps.iter().map(step_to_json).collect::<Vec<_>>(),
            "expected": case.expected.map(|at| json!({"position": at.position, "normal": at.normal, "finished": at.finished})),
        })
    });
    let json = json!({"clocks": cases::CLOCKS.map(|clock| clock.as_secs_f64()), "cases": table.collect::<Vec<_>>()});
    Ok(std::fs::write(folder.join("cases.json"), json.to_string())?)
}
