//! `cargo xtask corpus`: inputs with their right results, run through the real commands.

mod cases;
mod expectations;
mod plans;
mod remarks;

use std::path::Path;

use accord_os::RealPath;
use anyhow::{Context, Result, ensure};

use cases::Tally;

pub(crate) fn run(folder: &Path) -> Result<()> {
    let folder =
        folder.real_path().with_context(|| format!("no corpus at {}", folder.display()))?;
    let mut tally = Tally::default();
    expectations::run(&folder.join("expectations"), &mut tally)?;
    remarks::run(&folder.join("remarks"), &mut tally)?;
    plans::run(&folder.join("plans"), &mut tally)?;
    println!("corpus: {} passed, {} failed", tally.passed, tally.failed);
    ensure!(tally.failed == 0, "accord disagrees with the corpus");
    Ok(())
}
