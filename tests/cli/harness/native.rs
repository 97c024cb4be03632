//! A stand-in that is a real executable.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Sandbox;

impl Sandbox {
    /// Puts a program on PATH that runs `script` as its child, and then each line of its input until an empty one.
    pub fn native(&self, name: &str, script: &str) -> PathBuf {
        static BUILT: OnceLock<PathBuf> = OnceLock::new();
        let built = BUILT.get_or_init(|| {
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/harness/stand_in.c");
            let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stand-in");
            let draft = built.with_extension(std::process::id().to_string());
            assert!(self.program("cc").arg(source).arg("-o").arg(&draft).status().unwrap().success());
            std::fs::rename(draft, &built).unwrap();
            built
        });
        self.write(&format!("bin/.{name}"), script);
        let path = self.path("bin").join(name);
        assert!(self.program("cp").arg(built).arg(&path).status().unwrap().success());
        path
    }
}
