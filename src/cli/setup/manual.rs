//! Completions and man pages, made from the command line's own definition.

use std::path::Path;

use anyhow::{Context, Result};
use clap::Command;

use crate::cli::{help, print};

pub fn completions(mut burgee: Command, shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut burgee, "burgee", &mut script);
    print(String::from_utf8(script)?)
}

pub fn man(burgee: Command, folder: Option<&Path>) -> Result<()> {
    let Some(folder) = folder else {
        return Ok(clap_mangen::Man::new(help::for_man_page(burgee)).render(&mut std::io::stdout().lock())?);
    };
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(help::for_man_page(burgee), folder))
        .with_context(|| format!("cannot write man pages in {}", folder.display()))
}
