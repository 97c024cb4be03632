//! A stand-in for an agent: a sleeping process, and the hooks and files that the real one would produce.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::{Running, Sandbox, feed, now_millis};

pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    agent: &'static str,
    pub id: String,
    pub cwd: PathBuf,
    pub config_dir: PathBuf,
    pub process: Running,
    started_at: i64,
    variables: Vec<(String, String)>,
}

impl<'a> Agent<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, agent: &'static str, id: &str, project: &str) -> Self {
        let cwd = sandbox.path("src").join(project);
        fs::create_dir_all(&cwd).unwrap();
        let process = Running::start(sandbox.program("sleep").arg("600"));
        let variables = vec![("CLAUDE_PID".into(), process.pid().to_string())];
        let config_dir = sandbox.path(&format!(".{agent}"));
        fs::create_dir_all(&config_dir).unwrap();
        sandbox.ensure_watcher();
        Self { sandbox, agent, id: id.into(), cwd, config_dir, process, started_at: now_millis(), variables }
    }

    /// Adds a variable to the environment of its hooks and status line.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        if matches!(name, "CLAUDE_CONFIG_DIR" | "CODEX_HOME") {
            self.config_dir = value.to_string().into();
            fs::create_dir_all(&self.config_dir).unwrap();
        }
        self.variables.push((name.into(), value.to_string()));
        self
    }

    pub fn in_pane(self, tmux: &super::Tmux, pane: &str) -> Self {
        self.with("TMUX", tmux.variable()).with("TMUX_PANE", pane)
    }

    pub fn transcript(&self) -> PathBuf {
        let folder = self.cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.config_dir.join("projects").join(folder).join(format!("{}.jsonl", self.id))
    }

    /// burgee, as this agent would start it.
    pub fn burgee(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.burgee(args);
        command.envs(self.variables.iter().cloned());
        command
    }

    /// `fields` with the ones that every hook and status line input has.
    pub fn payload(&self, fields: Value) -> Value {
        merged(json!({"session_id": self.id, "cwd": self.cwd, "transcript_path": self.transcript()}), fields)
    }

    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> &Self {
        let payload = merged(self.payload(fields), json!({"hook_event_name": event}));
        let output = feed(&mut self.burgee(&["hook", self.agent]), payload.to_string());
        assert!(
            output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
            "{output:?}"
        );
        self
    }

    pub fn prompt(&self, text: &str) -> &Self {
        self.hook("UserPromptSubmit", json!({"prompt": text}))
    }

    pub fn ask_to_run(&self, command: &str) -> &Self {
        self.ask_to_run_as(command, command)
    }

    pub fn ask_to_run_as(&self, call_id: &str, command: &str) -> &Self {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        self.hook("PreToolUse", merged(call.clone(), json!({"tool_use_id": call_id})))
            .hook("PermissionRequest", call)
    }

    pub fn finish_running(&self, command: &str) -> &Self {
        self.hook(
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}),
        )
    }

    pub fn stop(&self) -> &Self {
        self.hook("Stop", json!({}))
    }

    /// Runs the status line and returns what it printed.
    pub fn statusline(&self, fields: Value) -> String {
        let output = feed(&mut self.burgee(&["statusline"]), self.payload(fields).to_string());
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn registry_file(&self) -> PathBuf {
        self.config_dir.join(format!("sessions/{}.json", self.process.pid()))
    }

    /// Writes its entry in Claude Code's registry.
    pub fn register(&self, status: &str, fields: Value) -> &Self {
        let now = now_millis();
        let entry = json!({
            "pid": self.process.pid(), "sessionId": self.id, "cwd": self.cwd, "kind": "interactive",
            "entrypoint": "cli", "startedAt": self.started_at, "status": status, "statusUpdatedAt": now, "updatedAt": now,
        });
        fs::create_dir_all(self.config_dir.join("sessions")).unwrap();
        fs::write(self.registry_file(), merged(entry, fields).to_string()).unwrap();
        self
    }

    /// Appends a line to its transcript, timed now unless it has a timestamp.
    pub fn log(&self, line: Value) -> &Self {
        let path = self.transcript();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let line = merged(json!({"timestamp": jiff::Timestamp::now().to_string()}), line);
        let mut file = fs::OpenOptions::new().append(true).create(true).open(path).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
        self
    }

    pub fn row(&self) -> Value {
        self.sandbox.row(&self.id)
    }

    /// Waits for the state, since some only show once a short delay has ruled out a false edge.
    #[track_caller]
    pub fn becomes(&self, state: &str) -> Value {
        super::wait_for(&format!("{} is {state}", self.id), || self.row(), |row| row["state"] == state)
    }
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}
