//! `token_source = "keyring"` against a real Secret Service, on a bus of its own in the throwaway home.
#![cfg(all(target_os = "linux", not(feature = "darwin-rules")))]

use std::process::{Child, Command, Stdio};

use sha2::{Digest, Sha256};

use super::*;
use crate::harness::{Running, feed, wait_for, wait_until};

const SERVICE: &str = "Claude Code-credentials";
/// It names no folder of services, so the bus starts nothing by itself.
const BUS_CONFIG: &str = r#"<busconfig><type>session</type><listen>unix:path=@SOCKET@</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

struct SecretService<'a> {
    home: &'a OptedIn,
    bus: Child,
    daemon: Option<Running>,
}

impl<'a> SecretService<'a> {
    fn start(home: &'a OptedIn) -> Self {
        let sandbox = &home.sandbox;
        home.configure("token_source = 'keyring'");
        std::fs::remove_file(sandbox.path(".claude/.credentials.json")).unwrap();
        sandbox.write("bus.conf", BUS_CONFIG.replace("@SOCKET@", sandbox.path("bus").to_str().unwrap()));
        // The session lasts until `cat` meets the end of its input.
        let mut bus = sandbox.program("dbus-run-session");
        let bus = bus.args(["--config-file=bus.conf", "cat"]).stdin(Stdio::piped()).stderr(Stdio::null());
        let mut service = Self { home, bus: bus.spawn().unwrap(), daemon: None };
        wait_until("the bus listens", || sandbox.path("bus").exists());

        let mut daemon = service.join(sandbox.program("gnome-keyring-daemon"));
        daemon
            .args(["--foreground", "--unlock", "--components=secrets"])
            .env("XDG_RUNTIME_DIR", sandbox.home());
        daemon.stdin(std::fs::File::open(sandbox.write("password", "made-up")).unwrap());
        service.daemon = Some(Running::start(daemon.stdout(Stdio::null()).stderr(Stdio::null())));
        service
    }

    fn join(&self, mut command: Command) -> Command {
        let address = format!("unix:path={}", self.home.sandbox.path("bus").display());
        command.env("DBUS_SESSION_BUS_ADDRESS", address).env("USER", "dev");
        command
    }

    fn store(&self, service: &str, user: &str, secret: &Value) {
        let mut store = self.join(self.home.sandbox.program("secret-tool"));
        store.args(["store", "--label=test", "service", service, "username", user]);
        wait_for("it is stored", || feed(&mut store, secret.to_string()), |output| output.status.success());
    }

    fn refresh(&self) -> Value {
        usage_from(&mut self.join(self.home.burgee(&["usage", "--refresh", "--json"])))
    }
}

impl Drop for SecretService<'_> {
    fn drop(&mut self) {
        drop((self.daemon.take(), self.bus.stdin.take()));
        _ = self.bus.wait();
    }
}

#[test]
#[ignore = "needs dbus, gnome-keyring and secret-tool"]
fn each_account_reads_its_own_item_and_leaves_no_trace() {
    let home = OptedIn::new(five_hours(42.0));
    let keyring = SecretService::start(&home);
    let spelled = format!("{}/", home.sandbox.path("work").display());
    let session = home.sandbox.claude("a", "api").with("CLAUDE_CONFIG_DIR", &spelled);
    session.prompt("go");
    home.log_in(".claude-other", "only-in-a-file");
    let suffix = hex::encode(&Sha256::digest(spelled)[..4]);
    keyring.store(SERVICE, "unknown", &json!({"mcpOAuth": {}}));
    keyring.store(SERVICE, "dev", &credentials(TOKEN));
    keyring.store(&format!("{SERVICE}-{suffix}"), "dev", &credentials("for-work"));

    let all = keyring.refresh();
    assert_eq!(home.server.tokens(), [TOKEN, "for-work"]);
    assert_eq!([0, 1, 2].map(|index| figures(&all[index])), ["5h 42", "", "5h 42"]);
    assert!(error(&all[1]).contains("no subscription login in the keyring's item 'Claude Code-credentials-"));
    assert!(!token::every_output(&home).contains(TOKEN));
    assert!(files_with(home.sandbox.home(), TOKEN).is_empty());
}

#[test]
#[ignore = "needs dbus, gnome-keyring and secret-tool"]
fn a_keyring_that_hangs_is_given_up_on_and_not_asked_again_by_the_timer() {
    use rustix::process::{Pid, Signal, kill_process};
    let home = OptedIn::new(five_hours(42.0));
    let keyring = SecretService::start(&home);
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    keyring.store(SERVICE, "dev", &credentials(TOKEN));
    let daemon = Pid::from_child(&keyring.daemon.as_ref().unwrap().0);

    kill_process(daemon, Signal::STOP).unwrap();
    home.configure("token_source = 'keyring'\ntimeout_seconds = 1");
    assert!(error(&keyring.refresh()[0]).contains("the keyring did not answer in time"));
    kill_process(daemon, Signal::CONT).unwrap();
    home.configure("token_source = 'keyring'");
    home.let_pass(HOUR);
    assert!(keyring.join(home.burgee(&["usage", "--due"])).status().unwrap().success());
    assert_eq!(home.requests(), 0);
    assert_eq!(figures(&keyring.refresh()[0]), "5h 42");
}

#[test]
fn with_no_keyring_it_says_so_and_takes_no_other_token() {
    let home = OptedIn::new(five_hours(42.0));
    home.configure("token_source = 'keyring'");
    let mut refresh = home.burgee(&["usage", "--refresh", "--json"]);
    refresh.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", home.sandbox.path("no-bus").display()));
    assert!(error(&usage_from(&mut refresh)[0]).contains("no keyring is running"));
    assert_eq!(home.requests(), 0);
}
