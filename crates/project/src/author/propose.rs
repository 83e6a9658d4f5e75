//! An agent proposes criteria that a test can show, for a person to approve.

use accord_formats::markdown::PLACEHOLDER;
use accord_formats::spec::{CriterionStatus, Spec, edit};
use accord_formats::{CriterionId, RepoPath, one_line};
use accord_gate::Document;

use super::{generate, progress};
use crate::judge::gate;
use crate::workspace::editor::malformed;
use crate::workspace::lookup::open_spec;
use crate::{Error, Project, Result};

/// One criterion that is proposed.
pub struct Proposal {
    /// What must be true.
    pub requirement: String,
    /// The criterion whose place it takes.
    pub replaces: Option<CriterionId>,
}

/// Writes `proposals` into the spec `name`, and returns its path and their IDs. Placeholders are
/// filled first. Whatever was submitted or approved before still binds until a person approves this.
pub fn write(
    project: &Project,
    name: &str,
    proposals: &[Proposal],
) -> Result<(RepoPath, Vec<CriterionId>)> {
    let editor = project.editor()?;
    let old = open_spec(&editor.layout, &editor.disk, name)?;
    let is_replaced = |id| proposals.iter().any(|it| it.replaces == Some(id));
    let mut blanks = old
        .parsed
        .criteria
        .iter()
        .filter(|row| row.requirement.starts_with(PLACEHOLDER) && !is_replaced(row.id));
    let mut splices = Vec::new();
    let mut reworded = Vec::new();
    let mut added = Vec::new();
    for Proposal { requirement, replaces } in proposals {
        let requirement = one_line(requirement);
        let row = match replaces {
            Some(id) => Some(
                old.parsed
                    .criterion(*id)
                    .filter(|_| reworded.iter().all(|(it, _)| it != id))
                    .ok_or_else(|| {
                        let message = format!(
                            "{} has no criterion {id}, or it is replaced twice",
                            old.slug()
                        );
                        Error::invalid(
                            message,
                            "give `replaces` only to the first one that takes its place",
                        )
                    })?,
            ),
            None => blanks.next(),
        };
        let Some(row) = row else {
            added.push(requirement);
            continue;
        };
        splices.push(edit::set_requirement(&old.text, row, &requirement));
        splices.extend(edit::set_status(&old.text, row, CriterionStatus::NotImplemented));
        splices.extend(edit::set_evidence(&old.text, row, &[]));
        reworded.push((row.id, requirement));
    }
    let used =
        generate::highest_id(project, &old.path, gate::base_of_work(project, &editor.settings)?)?;
    let (ids, rows) =
        edit::add_rows(&old.text, &old.parsed, &added, used).ok_or_else(|| malformed(&old))?;
    splices.push(rows);
    let all = Vec::from_iter(reworded.into_iter().chain(ids.into_iter().zip(added)));
    let has_all = |new: &Spec| all.iter().all(|(id, _)| new.criterion(*id).is_some());
    let saved: Document<Spec> = editor.save(&old, old.text.spliced(splices), has_all)?;
    progress::update(&editor, &[&saved.path], &[])?;
    Ok((saved.path, all.into_iter().map(|(id, _)| id).collect()))
}
