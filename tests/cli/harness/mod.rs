//! Every program that a test starts comes from [`Sandbox::program`]: a throwaway home, a cleared environment,
//! and tmux only on a private socket. As for users, a watcher runs from the first session on.

mod agent;
mod native;
mod tmux;

use std::ffi::OsStr;
use std::fmt::Debug;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

pub use agent::Agent;
use serde_json::Value;
pub use tmux::Tmux;

/// `.ci/smoke` names a release build.
pub const BURGEE: &str = match option_env!("BURGEE_TEST_BINARY") {
    Some(path) => path,
    None => env!("CARGO_BIN_EXE_burgee"),
};

/// Whether burgee keeps macOS's ways, on a Mac or in the imitation.
pub const IS_MACOS: bool = cfg!(any(target_os = "macos", feature = "darwin-rules"));

const SILENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/harness/silent");

pub struct Sandbox {
    home: PathBuf,
    /// `None` if the test starts its own, or none.
    watcher: Option<OnceLock<Running>>,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let mut sandbox = Self::unwatched();
        sandbox.watcher = Some(OnceLock::new());
        sandbox
    }

    /// For tests of what happens with no watcher, and those that start and stop their own.
    pub fn unwatched() -> Self {
        // Short, because it holds sockets.
        let folder = tempfile::Builder::new().prefix("burgee").tempdir_in("/tmp").unwrap();
        Self { home: folder.path().canonicalize().unwrap(), watcher: None, _folder: folder }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.join(relative)
    }

    pub fn state(&self, relative: &str) -> PathBuf {
        self.path(".local/state/burgee").join(relative)
    }

    pub fn config_dir(&self) -> PathBuf {
        self.path(".config/burgee")
    }

    /// Writes a file in the home, creating its folders. A stored file appears whole, as burgee's own do.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if path.starts_with(self.state("")) {
            let draft = path.with_extension("draft");
            fs::write(&draft, contents).unwrap();
            fs::rename(draft, &path).unwrap();
        } else {
            fs::write(&path, contents).unwrap();
        }
        path
    }

    /// A file's text; empty if there is none.
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_default()
    }

    /// The stored files that hold a text, one a line.
    pub fn files_with(&self, text: &str) -> String {
        let found = self.program("grep").args(["-rlF", text]).arg(self.state("")).output().unwrap();
        String::from_utf8(found.stdout).unwrap()
    }

    /// Replaces the config with one that has settled, so that all of it is in force at once.
    pub fn config(&self, toml: &str) {
        let draft = self.write(".config/burgee/.draft", if toml.is_empty() { "#" } else { toml });
        let earlier = SystemTime::now() - Duration::from_secs(60);
        fs::File::open(&draft).unwrap().set_modified(earlier).unwrap();
        fs::rename(draft, self.config_dir().join("config.toml")).unwrap();
    }

    /// Puts a shell script at the front of PATH.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // Copied by another process: a file that this one had open for writing can be "busy" when run.
        let source = self.write(&format!("bin/.{name}"), format!("#!/bin/sh\n{body}\n"));
        let path = self.path("bin").join(name);
        assert!(self.program("cp").arg(source).arg(&path).status().unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Any program, confined. It starts no watcher unless `BURGEE_AUTOSTART` is changed.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        // burgee reads the keychain only from a home that has this.
        assert!(!(cfg!(target_os = "macos") && self.path("Library/Keychains").exists()));
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.home).stdin(Stdio::null());
        command.env("HOME", &self.home).env("TMUX_TMPDIR", &self.home).env("BURGEE_AUTOSTART", "0");
        let mut silent = format!("{SILENT}/any:{SILENT}/{}", if IS_MACOS { "macos" } else { "linux" });
        // A folder that holds another version of tmux.
        silent.extend(std::env::var("BURGEE_TEST_TMUX").map(|folder| format!(":{folder}")));
        command
            .env("PATH", format!("{}:{silent}:/usr/bin:/bin:/opt/homebrew/bin", self.path("bin").display()));
        // The discard port, so that no test can reach the real usage endpoint by accident.
        command.env("BURGEE_USAGE_URL", "http://127.0.0.1:9/").env("TZ", "UTC").env("LANG", "C.UTF-8");
        command
    }

    pub fn burgee(&self, args: &[&str]) -> Command {
        // Another build, for the benchmark to compare with.
        let mut command = self.program(std::env::var_os("BURGEE_TEST_BIN").unwrap_or(BURGEE.into()));
        command.args(args);
        command
    }

    /// Runs burgee, requires success, and returns what it printed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.burgee(args).output().unwrap();
        assert!(output.status.success(), "burgee {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs burgee, requires failure, and returns its message.
    #[track_caller]
    pub fn fail(&self, args: &[&str]) -> String {
        let output = self.burgee(args).output().unwrap();
        assert!(!output.status.success(), "burgee {args:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn view(&self) -> Value {
        serde_json::from_str(&self.run(&["status", "--json"])).unwrap()
    }

    /// A session's row; null if it has none.
    pub fn row(&self, id: &str) -> Value {
        let view = self.view();
        view["sessions"].as_array().unwrap().iter().find(|row| row["id"] == id).cloned().unwrap_or_default()
    }

    /// Starts the watcher, and returns once it is running.
    pub fn watch(&self) -> Running {
        self.watch_with(self.burgee(&["watch"]))
    }

    pub fn watch_with(&self, command: Command) -> Running {
        assert!(self.watcher.is_none(), "a test that starts a watcher needs Sandbox::unwatched");
        self.start_watcher(command)
    }

    fn ensure_watcher(&self) {
        self.watcher
            .iter()
            .for_each(|cell| _ = cell.get_or_init(|| self.start_watcher(self.burgee(&["watch"]))));
    }

    fn start_watcher(&self, mut command: Command) -> Running {
        let watcher = Running::start(&mut command);
        let lock = ".local/state/burgee/watcher.lock";
        wait_until("the watcher starts", || self.read(lock).contains(&format!("\"pid\":{},", watcher.pid())));
        watcher
    }

    /// A made-up Claude Code session in `~/src/PROJECT`, with a live process.
    pub fn claude(&self, id: &str, project: &str) -> Agent<'_> {
        Agent::new(self, "claude", id, project)
    }

    pub fn agent(&self, agent: &'static str, id: &str, project: &str) -> Agent<'_> {
        Agent::new(self, agent, id, project)
    }

    pub fn tmux(&self, name: &str) -> Tmux<'_> {
        Tmux::start(self, name)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if self.state("watcher.lock").exists() || self.state("watcher.starting").exists() {
            _ = self.burgee(&["watch", "--stop"]).output();
        }
    }
}

/// A child that is killed when dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn kill(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Runs a command with `input` on its standard input.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || (), |()| condition());
}

/// Polls `look` until `accept` likes the result, and returns that. The limit only guards against a hang.
#[track_caller]
pub fn wait_for<T: Debug>(what: &str, mut look: impl FnMut() -> T, mut accept: impl FnMut(&T) -> bool) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        let seen = look();
        if accept(&seen) {
            return seen;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}; last saw {seen:#?}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub fn now_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
