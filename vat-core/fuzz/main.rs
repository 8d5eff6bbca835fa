//! A mutation fuzzer for the importer, the baker and the bake reader. Run it with `scripts/fuzz`.
//!
//! A case follows from its number and the seed files alone. Cases run in a worker process, so that a hang, a stack
//! overflow or running out of memory is reported like a panic, and the run goes on.

mod cases;
mod mutate;

use std::io::{BufRead, BufReader};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const USAGE: &str = "usage: fuzz MINUTES|FIRST..END [SEED.glb]...";
const WORKER: &str = "VAT_FUZZ_WORKER";
/// Twice the limit on decoded data.
const MEMORY_BYTES: u64 = 4 << 30;
/// For one case. Processor time, so that a busy machine does not look like a hang.
const CPU_SECONDS: u64 = 30;
/// A deadlock uses no processor time.
const SILENCE: Duration = Duration::from_secs(900);

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (extent, files) = arguments.split_first().expect(USAGE);
    let (cases, allowed) = match extent.split_once("..") {
        Some((first, end)) => (first.parse().expect(USAGE)..end.parse().expect(USAGE), Duration::MAX),
        None => {
            (fastrand::u64(..1 << 40)..u64::MAX, Duration::from_secs_f64(extent.parse::<f64>().expect(USAGE) * 60.0))
        }
    };
    if std::env::var_os(WORKER).is_some() {
        let fuzzer = cases::Fuzzer::new(files);
        for case in cases {
            limit_resources();
            println!("{case}");
            fuzzer.run(case);
        }
        return ExitCode::SUCCESS;
    }

    let (start, mut next, mut failures) = (Instant::now(), cases.start, 0);
    let scratch = tempfile::tempdir().unwrap();
    while next < cases.end && start.elapsed() < allowed {
        let mut worker = Command::new(std::env::current_exe().unwrap());
        worker.arg(format!("{next}..{}", cases.end)).args(files).env(WORKER, scratch.path());
        let (last, failure) = watch(worker, || start.elapsed() >= allowed);
        let last = last.expect("the worker failed before its first case");
        next = last + 1;
        if let Some(failure) = failure {
            eprintln!("case {last} FAILED ({failure}); repeat it with {last}..{next} and the same seed files\n");
            failures += 1;
        }
    }
    let minutes = start.elapsed().as_secs_f64() / 60.0;
    println!("{} cases ({}..{next}) in {minutes:.1} minutes, {failures} failed", next - cases.start, cases.start);
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Runs a worker until it ends or time is up. Returns the last case that it ran, and how that failed.
fn watch(mut worker: Command, time_is_up: impl Fn() -> bool) -> (Option<u64>, Option<String>) {
    let mut worker = worker.stdout(Stdio::piped()).spawn().unwrap();
    let (lines, (sender, begun)) = (BufReader::new(worker.stdout.take().unwrap()).lines(), mpsc::channel());
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line.parse().unwrap())));
    let mut last = None;
    let failure = loop {
        match begun.recv_timeout(SILENCE) {
            Ok(_) if last.is_some() && time_is_up() => break None,
            Ok(case) => last = Some(case),
            Err(RecvTimeoutError::Timeout) => break Some("deadlock".to_owned()),
            Err(RecvTimeoutError::Disconnected) => {
                break Some(worker.wait().unwrap()).filter(|status| !status.success()).map(|status| status.to_string());
            }
        }
    };
    worker.kill().unwrap();
    worker.wait().unwrap();
    (last, failure)
}

/// Gives the next case its allowance. The system ends a process that takes more.
fn limit_resources() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let used = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).tv_sec as u64;
        for (resource, most) in
            [(Resource::Cpu, used + CPU_SECONDS), (Resource::Data, MEMORY_BYTES), (Resource::Core, 0)]
        {
            setrlimit(resource, Rlimit { current: Some(most), ..getrlimit(resource) }).unwrap();
        }
    }
}
