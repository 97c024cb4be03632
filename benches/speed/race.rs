//! Runs commands in turn on the same input, and compares their medians.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const MOST_ROUNDS: usize = 200;
/// A slow runner sits out the rest once it has used this much time.
const TIME_EACH: Duration = Duration::from_secs(8);
/// Lets the watcher finish with one run before the next is timed.
const PAUSE: Duration = Duration::from_millis(25);

pub type Runner = (&'static str, Command);

pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// From before the spawn to after the exit, with the input through a pipe.
pub fn time(command: &mut Command, input: &[u8]) -> Duration {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    let mut child = command.spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input);
    let status = child.wait().unwrap();
    let took = began.elapsed();
    assert!(status.success(), "{command:?} failed");
    took
}

/// The first runner is the floor. `input` is asked for each round's.
pub fn race(title: &str, mut runners: Vec<Runner>, mut input: impl FnMut(usize) -> String) {
    let mut times = vec![Vec::new(); runners.len()];
    for round in 0..MOST_ROUNDS {
        let input = input(round);
        for ((_, command), times) in runners.iter_mut().zip(&mut times) {
            if times.iter().sum::<Duration>() < TIME_EACH {
                std::thread::sleep(PAUSE);
                times.push(time(command, input.as_bytes()));
            }
        }
    }
    println!("\n{title}");
    let floor = median(times[0].clone());
    for ((name, _), times) in runners.iter().zip(times) {
        let (runs, took) = (times.len(), median(times));
        println!("  {name:<16} {took:>8.2} ms {:>7.2} x floor  ({runs} runs)", took / floor);
    }
}
