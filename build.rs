//! Lists the shipped templates and themes.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=templates");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("templates");
    let mut files = Vec::new();
    for entry in fs::read_dir(&root)? {
        let path = entry?.path();
        match fs::read_dir(&path) {
            Ok(folder) => files.extend(folder.flatten().map(|entry| entry.path())),
            Err(_) => files.push(path),
        }
    }
    files.sort();

    let (mut templates, mut themes) = (String::new(), String::new());
    for path in files {
        let file = path.strip_prefix(&root)?.to_string_lossy();
        if let Some(name) = file.strip_suffix(".hbs") {
            let source = fs::read_to_string(&path)?;

            writeln!(templates, "Shipped {{ name: {name:?}, source: {source:?} }},")?;
        } else if let Some(name) = file.strip_prefix("themes/").and_then(|file| file.strip_suffix(".toml")) {
            writeln!(themes, "({name:?}, {:?}),", fs::read_to_string(&path)?)?;
        }
    }
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("templates.rs"), format!("&[{templates}]"))?;
    fs::write(Path::new(&out).join("themes.rs"), format!("&[{themes}]"))?;
    Ok(())
}
