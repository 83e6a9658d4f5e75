//! Carrying the receipts of a run from the clone in which one step was done to the next.

use std::collections::BTreeSet;

use accord_formats::Digest;
use accord_git::write_cache;
use serde::{Deserialize, Serialize};

use super::receipt::{self, Receipt};
use super::store;
use crate::{Project, Result};

/// How many of the newest receipts are carried.
const CARRIED: usize = 10;

/// A clone's newest receipts.
#[derive(Debug)]
pub struct Exported {
    /// What [`import`] takes.
    pub text: String,
    /// The tested trees, without which the receipts count for nothing.
    pub trees: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Carried {
    /// The receipt's file, which has its own version.
    text: String,
    breaks_landed: bool,
}

/// The newest receipts of this clone, the oldest of them first.
pub fn export(project: &Project) -> Exported {
    let mut carried = Vec::new();
    let mut trees = BTreeSet::new();
    for file in receipt::files(&project.repo).iter().take(CARRIED).rev() {
        let receipt = store::read::<Receipt>(file).filter(|it| it.trees(&project.repo).is_some());
        if let Some((receipt, text)) = receipt.zip(std::fs::read_to_string(file).ok()) {
            trees.extend([receipt.before, receipt.after]);
            carried.push(Carried { text, breaks_landed: receipt::breaks_landed(file) });
        }
    }
    Exported { text: serde_json::json!(carried).to_string(), trees }
}

/// Adds the receipts in `text` that this clone lacks. What cannot be read only costs another run.
pub fn import(project: &Project, text: &str) -> Result<()> {
    for Carried { text, breaks_landed } in serde_json::from_str::<Vec<_>>(text).unwrap_or_default()
    {
        let mark = Digest::of([&text]).cut(16).to_string();
        let all = receipt::files(&project.repo);
        if !all.iter().any(|file| file.to_string_lossy().contains(&mark)) {
            let file = receipt::next_file(&project.repo, &all, &mark, breaks_landed);
            write_cache(&file, text.as_bytes())?;
        }
    }
    store::drop_old(&receipt::files(&project.repo));
    Ok(())
}
