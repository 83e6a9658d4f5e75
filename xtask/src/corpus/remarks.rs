//! The classifier against labelled remarks.

use std::path::Path;

use accord_formats::review::guess;
use anyhow::{Result, ensure};

use super::cases::{Tally, table};

const FLOOR_PERCENT: usize = 70;

/// Prints counts and never a remark, so that nobody tunes on the held-out half by accident.
pub(super) fn run(folder: &Path, tally: &mut Tally) -> Result<()> {
    let rows = table(&folder.join("remarks.tsv"))?;
    let halves = [("development", 1), ("held-out", 0)];
    tally.each("halves of the remarks above the floor", &halves, |(name, skipped)| {
        let half = rows.iter().skip(*skipped).step_by(2);
        let all = half.len();
        ensure!(all > 0, "the corpus has no {name} remarks");
        let right = half.filter(|row| guess(row.get("text")).as_str() == row.get("class")).count();
        let percent = right * 100 / all;
        println!("{name} remarks: {right} of {all} ({percent}%)");
        ensure!(percent >= FLOOR_PERCENT, "{name} remarks: below {FLOOR_PERCENT}%");
        Ok(())
    })
}
