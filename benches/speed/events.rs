//! What one event costs the watcher, beside what `cat` costs.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::{Agent, Sandbox, feed};
use crate::scene;
use crate::watcher::{field, pid};

const MEASURED_FOR: Duration = Duration::from_secs(20);

/// Milliseconds on a core: the process's own, threads that have ended included, and its finished children's.
pub fn cpu(pid: &str) -> [f64; 2] {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    #[allow(unsafe_code)]
    // SAFETY: both calls only write to the values that they are given.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::clock_getcpuclockid(pid.parse().unwrap(), &mut clock);
        libc::clock_gettime(std::mem::take(&mut clock), &mut time);
    }
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let ticks: u64 = stat.split(' ').skip(15).take(2).map(|word| word.parse::<u64>().unwrap()).sum();
    [time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6, ticks as f64 * 10.0]
}

/// Milliseconds on a core for one run of `cat`, at the same pace as the events.
fn floor(sandbox: &Sandbox, input: &str) -> f64 {
    let mut run = crate::harness::Running::start(
        sandbox.program("/bin/cat").stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::null()),
    );
    std::io::Write::write_all(&mut run.0.stdin.take().unwrap(), input.as_bytes()).unwrap();
    // It is left unreaped, so that its figures can still be read.
    let exited = rustix::process::WaitIdOptions::EXITED | rustix::process::WaitIdOptions::NOWAIT;
    rustix::process::waitid(rustix::process::WaitId::Pid(rustix::process::Pid::from_child(&run.0)), exited)
        .unwrap();
    let stat = fs::read_to_string(format!("/proc/{}/schedstat", run.pid())).unwrap();
    stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6
}

fn measure(title: &str, sandbox: &Sandbox, each_second: u32, mut event: impl FnMut(usize)) {
    let (gap, events) =
        (Duration::from_secs(1) / each_second, (MEASURED_FOR * each_second).as_secs() as usize);
    let pid = pid(sandbox).to_string();
    let written = || field(&fs::read_to_string(format!("/proc/{pid}/io")).unwrap(), "wchar:");
    std::thread::sleep(Duration::from_secs(2));
    let (before, written_before, began) = (cpu(&pid), written(), Instant::now());
    let mut floors = Vec::new();
    for number in 0..events {
        event(number);
        std::thread::sleep(gap / 2);
        floors.push(floor(sandbox, &"x".repeat(1000)));
        std::thread::sleep((gap * (number as u32 + 1)).saturating_sub(began.elapsed()));
    }
    let [own, children] = std::array::from_fn(|index| (cpu(&pid)[index] - before[index]) / events as f64);
    let kib = (written() - written_before) as f64 / 1024.0 / events as f64;
    floors.sort_by(f64::total_cmp);
    let floor = floors[events / 2];
    println!(
        "  {title:<34} {own:.2} ms, {:.2} x cat's {floor:.2} ms; git and tmux {:.2} x; {kib:.1} KiB written",
        own / floor,
        children / floor
    );
}

pub fn run() {
    println!("\nWatcher CPU for one event: ten a second, or four changes of state");
    for count in [20, 200] {
        let sandbox = Sandbox::unwatched();
        let tmux = sandbox.tmux("bench");
        let agents = scene::sessions(&sandbox, &tmux, count);
        let working: Vec<&Agent> = agents
            .iter()
            .enumerate()
            .filter(|(number, _)| [0, 2, 3].contains(&(number % 10)))
            .map(|(_, agent)| agent)
            .collect();
        let call = |number: usize| json!({"tool_name": "Read", "tool_use_id": format!("t{}", number / 2), "tool_input": {"file_path": format!("{}.rs", number / 2)}});
        let agent = |number: usize| working[number / 2 % working.len()];
        let tool =
            |number: usize| agent(number).hook(["PreToolUse", "PostToolUse"][number % 2], call(number));

        measure(&format!("tool event, {count} sessions"), &sandbox, 10, |number| _ = tool(number));
        measure(&format!("and a transcript line, {count}"), &sandbox, 10, |number| {
            _ = tool(number).log(scene::reply())
        });
        measure(&format!("status line, {count}"), &sandbox, 10, |number| {
            feed(
                &mut working[0].burgee(&["statusline"]),
                working[0].payload(scene::status(number)).to_string(),
            );
        });
        measure(&format!("change of state, {count}"), &sandbox, 4, |number| {
            agent(number).hook(["PermissionRequest", "PostToolUse"][number % 2], call(number));
        });
    }
}
