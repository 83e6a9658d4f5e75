//! `apply`: the one moment at which a run writes to the user's checkout.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_gate::{Remedy, Selection, Verdict};
use accord_project::inspect::bundle;
use accord_project::judge::gate::{self, Range};
use accord_project::{Error, GateResult, Project, Result, prove};
use serde::Serialize;

use super::advance::advance;
use super::combine::combine;
use crate::engine::{Event, RunId, State};
use crate::ignored;
use crate::journal::Journal;
use crate::worktree::Checkout;

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Applied {
    pub run: RunId,
    /// The branch that has the result, and its tip.
    pub branch: String,
    pub commit: String,
    /// False if the branch had the result already.
    pub changed: bool,
    pub files: Vec<String>,
    /// What the gate said, if the branch is protected.
    pub verdict: Option<Verdict>,
    pub worktree: PathBuf,
    /// Why the worktree is still there. `None` if it is gone.
    pub worktree_kept: Option<String>,
    pub ignored: Option<Saved>,
}

/// The files of the worktree that git ignores, which were moved before it was removed.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Saved {
    pub folder: PathBuf,
    pub names: Vec<String>,
}

/// Brings the approved result to the current branch, or leaves the checkout as it is.
pub fn apply(project: &Project, journal: &Journal) -> Result<Applied> {
    let _seat = journal.take_seat()?;
    let state = super::approved(journal)?;
    let here = Checkout(project.top()?);
    let branch = current_branch(here, &state)?;
    let head = here.head()?;
    let state = crate::records::take_in_late(project, journal, state)?;
    let mut commit = head.clone();
    let mut verdict = None;
    if !here.contains(&head, &state.commit)? {
        let combined = combine(here, journal, &state, (&branch, &head))?;
        verdict = pass_gate(project, &state, &branch, &combined.commit)?;
        advance(here, journal, (&branch, &head), &combined)?;
        commit = combined.commit;
    }
    if commit != head || !state.is_applied {
        journal.append(&Event::Applied { branch: branch.clone(), commit: commit.clone() })?;
    }
    let (ignored, removed) = match prepare_removal(project, &state) {
        Ok(saved) => (saved, remove_worktree(here, &state.start.worktree)),
        Err(why) => (None, Err(why)),
    };
    Ok(Applied {
        ignored,
        run: journal.id.clone(),
        changed: commit != head,
        files: here.between(&head, &commit)?,
        worktree_kept: removed.err().map(|error| error.message),
        worktree: state.start.worktree,
        branch,
        commit,
        verdict,
    })
}

impl Saved {
    pub fn describe(&self) -> String {
        let names = self.names.join(", ");
        let folder = self.folder.display();
        format!("what git ignores and so was not applied, in {folder}: {names}")
    }
}

fn current_branch(here: Checkout<'_>, state: &State) -> Result<String> {
    let id = &state.start.run;
    let branch = here.git(&["branch", "--show-current"])?;
    if branch.is_empty() || branch == state.start.branch {
        let place = if branch.is_empty() { "on no branch" } else { "the run's own" };
        return Err(Error::refused(
            format!("this checkout is {place}, so there is nowhere to apply {id}"),
            "run this in your own checkout, on the branch that is to get the result",
        ));
    }
    for name in ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"] {
        if here.git_path(name)?.exists() {
            return Err(Error::refused(
                "a merge, pick or revert is under way in this checkout",
                format!("finish or abort it, then: accord apply {id}"),
            ));
        }
    }
    Ok(branch)
}

/// Hooks would judge the update too, but need not be installed.
fn pass_gate(
    project: &Project,
    state: &State,
    branch: &str,
    commit: &str,
) -> Result<Option<Verdict>> {
    let project = project.at(project.top()?)?;
    if !gate::protects(&project, branch)? {
        return Ok(None);
    }
    let base = format!("refs/heads/{branch}");
    let range = Range { base: Some(&base), head: Some(commit) };
    let mut judgement = gate::judge(&project, &range, Selection::InScope)?;
    if lacks_proof(&judgement) && is_as_approved(state) {
        prove_again(&project, state)?;
        judgement = gate::judge(&project, &range, Selection::InScope)?;
    }
    let report = judgement.report;
    if !report.refuses() {
        return Ok(Some(report.verdict()));
    }
    let mut findings = report.into_data().findings;
    findings.retain(accord_gate::Finding::is_error);
    let id = &state.start.run;
    let refusal = Error::refused(
        format!("the gate refuses {id} for {branch}, which is protected; nothing was changed"),
        format!("apply it on another branch and mend it there, or: accord apply {id} --pr"),
    );
    Err(refusal.with_findings(findings))
}

fn lacks_proof(GateResult { report, .. }: &GateResult) -> bool {
    report.refuses() && report.findings.iter().any(|finding| finding.code.remedy() == Remedy::Prove)
}

/// Receipts are local, and can be gone by the time of delivery.
fn prove_again(project: &Project, state: &State) -> Result<()> {
    let name = state.start.goal.spec().map(|slug| slug.as_str());
    let request = prove::Request { name, all: false, red: false, junit: None, progress: &|_| {} };
    prove::prove_those(&project.at(&state.start.worktree)?, &request, &|_, _| true).map(drop)
}

fn is_as_approved(state: &State) -> bool {
    let tree = Checkout(&state.start.worktree);
    tree.0.join(".git").exists()
        && tree.head().is_ok_and(|head| head == state.commit)
        && tree.unsaved().is_ok_and(|paths| paths.is_empty())
}

/// Saves what would be lost with the worktree. The error says why it has to stay.
fn prepare_removal(project: &Project, state: &State) -> Result<Option<Saved>> {
    let stays = |why: &str| Err(Error::refused(why, ""));
    if !state.start.worktree.exists() {
        Ok(None)
    } else if state.end.is_none() {
        stays("the run has a pull request still to open")
    } else if !is_as_approved(state) {
        stays("it has changes from after the approval, which were not applied")
    } else if let Some(path) = undelivered_document(project, state)? {
        stays(&format!("git ignores {path}, so the run's version of it is only there"))
    } else {
        save_ignored(project.top()?, state)
    }
}

fn save_ignored(home: &Path, state: &State) -> Result<Option<Saved>> {
    let tree = Checkout(&state.start.worktree);
    let is_in_checkout = |file: &PathBuf| {
        let own = tree.0.join(file);
        let theirs = home.join(file);
        let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        size(&own).is_some_and(|bytes| size(&theirs) == Some(bytes))
            && fs::read(own).is_ok_and(|own| fs::read(theirs).is_ok_and(|theirs| theirs == own))
    };
    let mut found = ignored::list(tree)?;
    found.retain(|it| !it.files.iter().all(is_in_checkout));
    found.extend(ignored::histories_of(tree, &tree.between(&state.start.base, &state.commit)?));
    if found.is_empty() {
        return Ok(None);
    }
    Ok(Some(Saved { folder: ignored::save(tree, &found)?, names: ignored::names(&found) }))
}

/// Its branch stays.
fn remove_worktree(here: Checkout<'_>, folder: &Path) -> Result<()> {
    if folder.exists() {
        here.git(&["worktree".as_ref(), "remove".as_ref(), folder.as_os_str()])?;
    }
    Ok(())
}

fn undelivered_document(project: &Project, state: &State) -> Result<Option<RepoPath>> {
    let Some(name) = state.start.goal.document() else { return Ok(None) };
    let work = project.at(&state.start.worktree)?;
    let found = bundle::find(&work, name)?;
    for path in found.task_files.into_iter().chain([found.spec_path]) {
        let is_tracked = !Checkout(work.top()?).git(&["ls-files", "--", path.as_str()])?.is_empty();
        if !is_tracked && work.read(&path)? != project.read(&path)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}
