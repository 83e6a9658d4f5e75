//! Reading a corpus's table of cases, and counting how many give the right result.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;

use anyhow::{Context, Result, ensure};

#[derive(Default)]
pub(super) struct Tally {
    pub(super) passed: usize,
    pub(super) failed: usize,
}

impl Tally {
    /// Runs `check` on each of `cases`, and reports how many gave what is wanted.
    pub(super) fn each<T>(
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

pub(super) fn same<T: PartialEq + Debug>(what: &str, found: T, wanted: T) -> Result<()> {
    ensure!(found == wanted, "{what}: found {found:?}, wanted {wanted:?}");
    Ok(())
}

/// A row of a table, by column name.
pub(super) struct Row(HashMap<String, String>);

impl Row {
    pub(super) fn get(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }
}

pub(super) fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn table(path: &Path) -> Result<Vec<Row>> {
    let text = read(path)?;
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let header: Vec<String> = lines.next().into_iter().flatten().collect();
    Ok(lines.map(|cells| Row(header.iter().cloned().zip(cells).collect())).collect())
}
