//! accord's git settings live in files of its own, which the repository's config includes. The
//! user's settings then stay as they are, and a tool that writes one does not replace ours.

use super::Outcome;
use crate::{Repo, Result};

const KEY: &str = "include.path";

/// `text` as a value or a subsection's name in a git config file.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', r"\n").replace('\t', r"\t"))
}

/// Whether the repository's config includes `file`. The path is relative to the git directory, so
/// that the repository can be moved.
fn has(repo: &Repo, file: &str) -> Result<bool> {
    Ok(repo.git_optional(&["config", "--local", "--fixed-value", "--get", KEY, file])?.is_some())
}

pub(super) fn add(repo: &Repo, file: &str, outcome: &mut Outcome) -> Result<()> {
    if !has(repo, file)? {
        repo.git(&["config", "--local", "--add", KEY, file])?;
        outcome.changed = true;
    }
    Ok(())
}

/// Stops including `file`, and returns whether it was included.
pub(super) fn remove(repo: &Repo, file: &str, outcome: &mut Outcome) -> Result<bool> {
    let was_included = has(repo, file)?;
    if was_included {
        repo.git(&["config", "--local", "--fixed-value", "--unset-all", KEY, file])?;
        outcome.changed = true;
    }
    Ok(was_included)
}
