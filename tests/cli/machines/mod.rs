//! Other machines. Each is another throwaway home behind a `command`, or a script that sends what a test gives it.
//! `live/scenarios/machines.py` has the real sshd and the namespaces.

mod acting;
mod alerts;
mod history;
mod login;
mod seeing;
mod setup;
mod trust;

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{BURGEE, Sandbox, now_millis, wait_for};

const ANSWERS: &str = "[answers]\nenabled = true\n";

/// A script that runs its arguments in `far`, with a bare PATH. It fails while `far` has a file `down`, and notes
/// its pid in `pids`.
fn door(near: &Sandbox, name: &str, far: &Sandbox) -> String {
    // A real login shell would read this machine's own profile.
    let shell = far.script("login-shell", "PATH=$HOME/from-profile:/usr/bin:/bin; shift 2; exec sh \"$@\"");
    let home = far.home().display();
    let script = format!(
        "[ ! -e {home}/down ] || {{ echo 'no route to host' >&2; exit 255; }}\necho $$ >> {home}/pids\ncd {home}\n\
         exec env -i HOME={home} TMUX_TMPDIR={home} PATH=/usr/bin:/bin SHELL={} TERM=\"$TERM\" BURGEE_AUTOSTART=0 \"$@\"",
        shell.display()
    );
    near.script(&format!("to-{name}"), &script).display().to_string()
}

/// The config's entry for `far`, which gets burgee.
fn entry(near: &Sandbox, name: &str, far: &Sandbox) -> String {
    std::fs::create_dir_all(far.path(".cargo/bin")).unwrap();
    _ = std::os::unix::fs::symlink(BURGEE, far.path(".cargo/bin/burgee"));
    format!("[[machines]]\nname = '{name}'\ncommand = ['{}']\n", door(near, name, far))
}

fn link_pids(far: &Sandbox) -> Vec<rustix::process::Pid> {
    far.read("pids").lines().filter_map(|pid| rustix::process::Pid::from_raw(pid.parse().ok()?)).collect()
}

fn cut(near: &Sandbox, far: &Sandbox) {
    far.write("down", "");
    rustix::process::kill_process(*link_pids(far).last().unwrap(), rustix::process::Signal::KILL).unwrap();
    wait_for("the link is lost", || machine(near), |machine| machine["error"] == "no route to host");
}

fn restore(near: &Sandbox, far: &Sandbox) {
    std::fs::remove_file(far.path("down")).unwrap();
    near.burgee(&["doctor"]).output().unwrap();
    is_online(near);
}

fn machine(near: &Sandbox) -> Value {
    near.view()["machines"][0].take()
}

#[track_caller]
fn is_online(near: &Sandbox) {
    wait_for("the link is up", || machine(near), |machine| machine["online"] == true);
}

fn rows(near: &Sandbox) -> Vec<Value> {
    near.view()["sessions"].as_array().unwrap().iter().filter(|row| row["closed"] == false).cloned().collect()
}

/// Waits for exactly these rows, in order, each as `label state`.
#[track_caller]
fn lists(near: &Sandbox, expected: &[&str]) -> Vec<Value> {
    let brief =
        |row: &Value| format!("{} {}", row["label"].as_str().unwrap(), row["state"].as_str().unwrap());
    wait_for(
        &format!("the rows are {expected:?}"),
        || rows(near),
        |rows| rows.iter().map(brief).eq(expected.iter().copied()),
    )
}

/// A machine called `box` that sends whatever is appended to a file.
struct Puppet<'a> {
    near: &'a Sandbox,
    /// How far its clock is ahead, in seconds.
    ahead: i64,
}

impl<'a> Puppet<'a> {
    fn new(near: &'a Sandbox, ahead: i64, config: &str) -> Self {
        near.write("sent", "");
        near.script("puppet", "exec tail -s 0.05 -c +1 -f \"$HOME/sent\"");
        near.config(&format!("{config}\n[[machines]]\nname = 'box'\ncommand = ['puppet']"));
        Self { near, ahead }
    }

    fn now(&self) -> i64 {
        now_millis() / 1000 + self.ahead
    }

    fn row(&self, id: &str, state: &str, mut fields: Value) -> Value {
        let usual = json!({"id": id, "ref": format!("claude/{id}"), "agent": "claude", "account": "default",
            "state": state, "project": id, "since": self.now(), "active_at": self.now()});
        for (name, value) in usual.as_object().unwrap() {
            fields.as_object_mut().unwrap().entry(name).or_insert(value.clone());
        }
        fields
    }

    fn send(&self, mut frame: Value) {
        (frame["burgee_link"], frame["now"]) = (1.into(), (now_millis() + self.ahead * 1000).into());
        frame["about"] = json!({"identity": "puppet"});
        self.print(format!("{frame}\n"));
    }

    fn print(&self, bytes: impl AsRef<[u8]>) {
        let mut file = std::fs::OpenOptions::new().append(true).open(self.near.path("sent")).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }
}
