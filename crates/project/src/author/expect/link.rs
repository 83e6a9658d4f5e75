//! `expect link`: sets the evidence that proves a wish.

use accord_formats::expectations::budget::Budget;
use accord_formats::expectations::edit::{self, NewProof};
use accord_formats::spec::Evidence;
use accord_formats::{TaskId, WishId};

use super::file::{Edited, open_wish};
use crate::author::evidence;
use crate::{Error, Project, Result};

/// Sets the evidence and budget of the wish `id`.
pub fn link(project: &Project, task: &TaskId, id: &WishId, new: &NewProof) -> Result<Edited> {
    check(new)?;
    evidence::require(project, &new.proof)?;
    let editor = project.editor()?;
    let (old, wish) = open_wish(&editor, task, id)?;
    let edited = old.text.spliced(edit::set_proof(&old.text, &wish, new));
    let saved = editor
        .save(&old, edited, |file| file.wish(id).is_some_and(|now| new.is_applied_to(now)))?;
    Ok(Edited::of(saved, &[wish.id]))
}

/// `new` with its paths taken from the folder where the user stands.
pub fn located(project: &Project, new: NewProof) -> NewProof {
    NewProof {
        proof: new.proof.into_iter().map(|it| evidence::locate(project, it)).collect(),
        ..new
    }
}

/// Fails for a budget or evidence that could never give a result.
pub(super) fn check(new: &NewProof) -> Result<()> {
    if let Some(Err(cause)) = new.budget.as_deref().map(Budget::parse) {
        let help = "write it like `< 100 ms`, `>= 99.5 %` or `p95 <= 2 s`";
        return Err(Error::invalid("the budget is unclear", help).because(cause));
    }
    match new.proof.iter().find(|item| matches!(item, Evidence::Manual(_) | Evidence::Outside(_))) {
        Some(item) => Err(Error::invalid(
            format!("`{item}` is nothing that accord can run or read"),
            "name `check:NAME`, `path::test` or a file, from the repository's root",
        )),
        None => Ok(()),
    }
}
