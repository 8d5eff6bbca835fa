//! The playback rule, against times that can be worked out by hand.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use glam::{Vec3, vec3};

use super::*;

const MONTH: u64 = 30 * 24 * 3600 * 1000;

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Clips of 1, 2 and 0 seconds. The first two have two rows, and events at their start, a quarter in and their end.
fn clips() -> Vec<Clip> {
    let still = Animation::still(1, Bounds::around([Vec3::ZERO])).clips.remove(0);
    let event = |name: &str, time| Event { name: name.into(), time };
    let moving = |first_frame, duration: f64| {
        let events = vec![event("a", 0.0), event("b", duration / 4.0), event("c", duration)];
        Clip { first_frame, frames: 2, duration, events, ..still.clone() }
    };
    vec![moving(0, 1.0), moving(2, 2.0), Clip { events: vec![event("z", 0.0)], ..still.clone() }]
}

fn begin(play: Play) -> Playback {
    Playback::new(&clips(), play.start(Duration::ZERO), Duration::ZERO, 7).unwrap()
}

#[track_caller]
fn assert_shows(playback: &Playback, now: u64, expected: &[(usize, f64, f32)]) {
    let shown: Vec<_> = playback.shown(&clips(), ms(now)).collect();
    let close = |(shown, &(clip, time, weight)): (&Shown, &(usize, f64, f32))| {
        shown.clip == clip && (shown.time - time).abs() < 1e-6 && (shown.weight - weight).abs() < 1e-6
    };
    assert!(shown.len() == expected.len() && shown.iter().zip(expected).all(close), "at {now} ms: {shown:?}");
}

fn events(playback: &Playback, from: u64, to: u64) -> String {
    playback.events(&clips(), ms(from), ms(to)).map(|(_, event)| event.name.as_str()).collect()
}

#[test]
fn each_mode_runs_forwards_and_backwards() {
    let cases = [
        (Play::looping(0), [0.0, 0.25, 0.0, 0.25, 0.75]),
        (Play::once(0), [0.0, 0.25, 1.0, 1.0, 1.0]),
        (Play::ping_pong(0), [0.0, 0.25, 1.0, 0.75, 0.75]),
        (Play::looping(0).speed(-1.0), [1.0, 0.75, 1.0, 0.75, 0.25]),
        (Play::once(0).speed(-1.0), [1.0, 0.75, 0.0, 0.0, 0.0]),
        (Play::ping_pong(0).speed(-1.0), [1.0, 0.75, 0.0, 0.25, 0.25]),
        (Play::looping(0).speed(0.0).time(0.5), [0.5; 5]),
    ];
    for (play, times) in cases {
        for (now, time) in [0, 250, 1000, 1250, MONTH + 750].into_iter().zip(times) {
            assert_shows(&begin(play), now, &[(0, time, 1.0)]);
        }
    }
}

#[test]
fn after_a_month_every_microsecond_still_moves_a_microsecond() {
    let time = |micros| begin(Play::looping(1)).current(&clips(), ms(MONTH + 300) + Duration::from_micros(micros)).time;
    assert!((0..100).all(|tick| (time(tick + 1) - time(tick) - 1e-6).abs() < 1e-9));
}

#[test]
fn loops_start_out_of_step_and_one_shots_at_their_start() {
    let time = |play, seed| Playback::new(&clips(), play, ms(5), seed).unwrap().current(&clips(), ms(5)).time;
    let mut times: Vec<_> = (0..50).map(|seed| time(Play::looping(0), seed)).collect();
    times.sort_by(f64::total_cmp);
    assert!(times.windows(2).all(|pair| (0.005..0.05).contains(&(pair[1] - pair[0]))));
    assert_eq!(time(Play::once(0), 3), 0.0);
}

#[test]
fn a_crossfade_starts_from_the_old_pose_and_an_interrupted_one_keeps_its_heavier_clip() {
    let mut playback = begin(Play::looping(0));
    playback.play(&clips(), Play::once(1), ms(300), 0).unwrap();
    assert_shows(&playback, 300, &[(0, 0.3, 1.0)]);
    assert_shows(&playback, 350, &[(1, 0.05, 0.25), (0, 0.35, 0.75)]);
    assert_shows(&playback, 500, &[(1, 0.2, 1.0)]);
    for (now, kept) in [(350, (0, 0.35, 1.0)), (450, (1, 0.15, 1.0))] {
        let mut interrupted = playback;
        interrupted.play(&clips(), Play::looping(2), ms(now), 0).unwrap();
        assert_shows(&interrupted, now, &[kept]);
    }
}

#[test]
fn a_change_of_speed_keeps_the_pose_and_the_fade_and_moves_the_follower() {
    let mut playback = begin(Play::looping(0));
    playback.play(&clips(), Play::once(1).then(0), ms(0), 0).unwrap();
    playback.set_speed(&clips(), 2.0, ms(100)).unwrap();
    assert_shows(&playback, 100, &[(1, 0.1, 0.5), (0, 0.1, 0.5)]);
    assert_shows(&playback, 150, &[(1, 0.2, 0.75), (0, 0.15, 0.25)]);
    assert!(!playback.has_finished(ms(1049)) && playback.has_finished(ms(1051)));
    assert!((playback.current(&clips(), ms(1350)).time - 0.6).abs() < 1e-5);
}

#[test]
fn a_one_shot_is_followed_on_the_tick_that_it_ends() {
    let playback = begin(Play::once(0).then(1));
    assert!(!playback.has_finished(ms(1000) - Duration::from_micros(1)) && playback.has_finished(ms(1000)));
    assert_shows(&playback, 1100, &[(1, 0.1, 0.5), (0, 1.0, 0.5)]);
    assert_shows(&playback, MONTH + 1500, &[(1, 0.5, 1.0)]);
    assert!(begin(Play::once(2)).has_finished(ms(1)) && !begin(Play::looping(0)).has_finished(ms(MONTH)));
}

#[test]
fn each_event_fires_once_however_the_clock_is_cut_into_frames() {
    let cases = [
        (Play::looping(0), "abcabca"),
        (Play::looping(0).speed(-1.0), "cbacbac"),
        (Play::once(0), "abc"),
        (Play::once(0).speed(-1.0), "cba"),
        (Play::ping_pong(0), "abcba"),
        (Play::once(0).then(1), "abcab"),
        (Play::once(2), "z"),
        (Play::looping(0).speed(0.0), ""),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (play, expected) in cases {
        let playback = begin(play);
        assert_eq!(events(&playback, 2100, 0), expected.chars().rev().collect::<String>());
        for _ in 0..20 {
            // Many of these cuts fall exactly on an event.
            let mut cuts: Vec<_> = (0..random.u8(..12)).map(|_| random.u64(..42) * 50).chain([0, 2100]).collect();
            cuts.sort_unstable();
            assert_eq!(cuts.windows(2).map(|cut| events(&playback, cut[0], cut[1])).collect::<String>(), expected);
        }
    }
}

#[test]
fn events_are_neither_lost_nor_repeated_by_changes() {
    let (mut playback, mut fired) = (begin(Play::once(0)), String::new());
    for frame in 1..40 {
        playback.set_speed(&clips(), 1.0 + (frame % 2) as f32, ms(frame * 50)).unwrap();
        if frame == 30 {
            playback.play(&clips(), Play::once(1), ms(frame * 50), 0).unwrap();
        }
        fired += &events(&playback, frame * 50 - 50, frame * 50);
    }
    assert_eq!(fired, "abcab");
}

#[test]
fn travel_adds_up_across_loops_backwards_and_in_crossfades() {
    let pose = |z, yaw| RootPose { translation: Vec3::Z * z, yaw };
    let tracks =
        Tracks { root: vec![pose(0.0, 0.0), pose(1.0, FRAC_PI_2), pose(0.0, 0.0), pose(6.0, 0.0)], sockets: vec![] };
    let check = |playback: Playback, from, to, translation: Vec3, quarter_turns: f32| {
        let found = playback.travel(&clips(), &tracks, ms(from), ms(to));
        let close =
            found.translation.distance(translation) < 1e-4 && (found.yaw - quarter_turns * FRAC_PI_2).abs() < 1e-4;
        assert!(close, "from {from} to {to}: {found:?}");
    };
    // The first clip walks one side of a square.
    check(begin(Play::looping(0)), 0, 2500, vec3(1.0, 0.0, 0.5), 2.5);
    check(begin(Play::looping(0)), 0, 4000, Vec3::ZERO, 4.0);
    check(begin(Play::once(0)), 0, 4000, Vec3::Z, 1.0);
    check(begin(Play::ping_pong(1)), 0, 3000, Vec3::Z * 3.0, 0.0);
    check(begin(Play::looping(1)), MONTH - 100, MONTH + 100, Vec3::Z * 0.6, 0.0);
    check(begin(Play::looping(1)), 5000, 0, Vec3::Z * -15.0, 0.0);
    check(begin(Play::looping(1).speed(-1.0)), 0, 5000, Vec3::Z * -15.0, 0.0);

    let mut starting = begin(Play::looping(1).speed(0.0));
    starting.play(&clips(), Play::looping(1).fade(ms(1000)), ms(0), 3).unwrap();
    check(starting, 0, 2000, Vec3::Z * 4.5, 0.0);
}

#[test]
fn a_loop_is_not_restarted_by_asking_again_and_fades_in_from_a_past_start() {
    let bounds = super::Bounds::around([glam::Vec3::ZERO]);
    let clips = vec![Clip { duration: 1.0, ..super::Animation::still(1, bounds).clips.remove(0) }; 2];
    let at = Duration::from_millis;
    let mut playback = Playback::new(&clips, Play::looping(0).time(2.25), at(0), 0).unwrap();
    assert!((playback.current(&clips, at(0)).time - 0.25).abs() < 1e-6, "a time past the end wraps");

    playback.play(&clips, Play::looping(1).start(at(0)), at(10_500), 1).unwrap();
    let shown = playback.current(&clips, at(10_600));
    assert!((shown.time - 0.6).abs() < 1e-6 && (shown.weight - 0.5).abs() < 1e-3, "{shown:?}");

    let before = playback;
    playback.play(&clips, Play::looping(1), at(10_600), 2).unwrap();
    assert_eq!(playback, before);
}
