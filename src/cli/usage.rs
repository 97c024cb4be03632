use anyhow::Result;

use crate::store::Home;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_home: &Home, _args: Args) -> Result<()> {
    Ok(())
}
