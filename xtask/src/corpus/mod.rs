//! `cargo xtask corpus`: inputs with their right results, run through the real commands.

mod expectations;
mod plans;
mod remarks;

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub(crate) fn run(folder: &Path) -> Result<()> {
    let folder =
        folder.canonicalize().with_context(|| format!("no corpus at {}", folder.display()))?;
    let mut tally = Tally::default();
    expectations::run(&folder.join("expectations"), &mut tally)?;
    remarks::run(&folder.join("remarks"), &mut tally)?;
    plans::run(&folder.join("plans"), &mut tally)?;
    println!("corpus: {} passed, {} failed", tally.passed, tally.failed);
    ensure!(tally.failed == 0, "accord disagrees with the corpus");
    Ok(())
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    /// Runs `check` on each of `cases`, and reports how many gave what is wanted.
    fn each<T>(
        &mut self,
        title: &str,
        cases: &[T],
        check: impl Fn(&T) -> Result<()>,
    ) -> Result<()> {
        ensure!(!cases.is_empty(), "the corpus has no {title}");
        let failures: Vec<_> = cases.iter().filter_map(|case| check(case).err()).collect();
        failures.iter().for_each(|failure| println!("FAILED {failure:#}"));
        println!("{title}: {} of {}", cases.len() - failures.len(), cases.len());
        self.passed += cases.len() - failures.len();
        self.failed += failures.len();
        Ok(())
    }
}

fn same<T: PartialEq + Debug>(what: &str, found: T, wanted: T) -> Result<()> {
    ensure!(found == wanted, "{what}: found {found:?}, wanted {wanted:?}");
    Ok(())
}

/// A row of a table, by column name.
struct Row(HashMap<String, String>);

impl Row {
    fn get(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn table(path: &Path) -> Result<Vec<Row>> {
    let text = read(path)?;
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let header: Vec<String> = lines.next().into_iter().flatten().collect();
    Ok(lines.map(|cells| Row(header.iter().cloned().zip(cells).collect())).collect())
}
