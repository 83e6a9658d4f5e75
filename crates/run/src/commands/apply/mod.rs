//! `apply`: the one moment at which a run writes to the user's checkout.

mod advance;
mod cleanup;
mod combine;

use std::path::PathBuf;

use accord_engine::{Event, RunId, State};
use accord_gate::{Remedy, Selection, Verdict};
use accord_git::Checkout;
use accord_project::judge::gate::{self, Range};
use accord_project::{Error, GateResult, Project, Result, prove};
use schemars::JsonSchema;
use serde::Serialize;

pub use cleanup::Saved;

use super::late_decisions;
use crate::local::{Driver, Journal, refused};
use crate::worktree::Worktree;

/// What `apply` has done.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Applied {
    /// The run.
    pub run: RunId,
    /// The branch that has the result.
    pub branch: String,
    /// The tip of that branch.
    pub commit: String,
    /// False if the branch had the result already.
    pub changed: bool,
    /// The files that changed on the branch.
    pub files: Vec<String>,
    /// What the gate said, if the branch is protected.
    pub verdict: Option<Verdict>,
    /// The folder of the run's worktree.
    pub worktree: PathBuf,
    /// Why the worktree is still there, if it is.
    pub worktree_kept: Option<String>,
    /// The worktree's ignored files, if it had any worth keeping.
    pub ignored: Option<Saved>,
}

/// Brings the approved result to the current branch, or leaves the checkout as it is.
pub fn apply(project: &Project, journal: &Journal) -> Result<Applied> {
    let driver = Driver::open(project, journal)?;
    let state = driver.state()?.at_rest();
    state.check_deliverable().map_err(refused)?;
    let checkout = Checkout::new(project.top()?);
    let branch = branch_to_apply_to(project, &state)?;
    let head = checkout.head()?;
    let state = late_decisions::add_to_result(project, &driver, state)?;
    let tree = driver.worktree(&state);
    let mut commit = head.clone();
    let mut verdict = None;
    if !checkout.contains(&head, &state.commit)? {
        let combined = combine::combine(checkout, journal, &state, &branch, &head)?;
        verdict = pass_gate(project, tree, &branch, &combined.commit)?;
        advance::advance(checkout, journal, &branch, &head, &combined)?;
        commit = combined.commit;
    }
    if commit != head || !state.delivery.is_applied {
        driver.record(&Event::Applied { branch: branch.clone(), commit: commit.clone() })?;
    }
    let cleanup = cleanup::remove_worktree(project, tree, state.has_ended());
    Ok(Applied {
        run: journal.id.clone(),
        changed: commit != head,
        files: checkout.changed_between(&head, &commit)?,
        worktree: journal.worktree().to_owned(),
        worktree_kept: cleanup.kept_because,
        ignored: cleanup.saved,
        branch,
        commit,
        verdict,
    })
}

/// The branch that is checked out, if it can take the result.
pub fn branch_to_apply_to(project: &Project, state: &State) -> Result<String> {
    let checkout = Checkout::new(project.top()?);
    let id = &state.start.run;
    let nowhere = |place: &str| {
        Error::refused(
            format!("this checkout is {place}, so there is nowhere to apply {id}"),
            "run this in your own checkout, on the branch that is to get the result",
        )
    };
    let branch = checkout.current_branch()?.ok_or_else(|| nowhere("on no branch"))?;
    if branch == state.start.branch {
        return Err(nowhere("the run's own"));
    }
    if checkout.is_merging()? {
        return Err(Error::refused(
            "a merge, pick or revert is under way in this checkout",
            format!("finish or abort it, then: accord apply {id}"),
        ));
    }
    Ok(branch)
}

/// The gate's verdict on `commit`, if `branch` is protected. Hooks would judge the update too, but
/// they may not be installed.
fn pass_gate(
    project: &Project,
    tree: Worktree<'_>,
    branch: &str,
    commit: &str,
) -> Result<Option<Verdict>> {
    let project = project.open_checkout(project.top()?)?;
    if !gate::protects(&project, branch)? {
        return Ok(None);
    }
    let base = format!("refs/heads/{branch}");
    let range = Range { base: Some(&base), head: Some(commit) };
    let mut judgement = gate::judge(&project, &range, Selection::InScope)?;
    if lacks_proof(&judgement) && cleanup::is_as_approved(tree) {
        prove_again(&project, tree)?;
        judgement = gate::judge(&project, &range, Selection::InScope)?;
    }
    let report = judgement.report;
    if !report.refuses() {
        return Ok(Some(report.verdict()));
    }
    let mut findings = report.into_data().findings;
    findings.retain(accord_gate::Finding::is_error);
    let id = &tree.start.run;
    let refusal = Error::refused(
        format!("the gate refuses {id} for {branch}, which is protected; nothing was changed"),
        format!("apply it on another branch and fix it there, or: accord apply {id} --pr"),
    );
    Err(refusal.with_findings(findings))
}

fn lacks_proof(GateResult { report, .. }: &GateResult) -> bool {
    report.refuses() && report.findings.iter().any(|finding| finding.code.remedy() == Remedy::Prove)
}

/// Runs the tests again. Receipts are local, and can be gone by the time of delivery.
fn prove_again(project: &Project, tree: Worktree<'_>) -> Result<()> {
    let name = tree.start.goal.spec().map(|slug| slug.as_str());
    let request = prove::Request {
        name,
        all: false,
        red: false,
        tries_wrong_versions: true,
        junit: None,
        progress: &|_| {},
    };
    prove::prove_matching(&project.open_checkout(tree.git.top())?, &request, &|_, _| true).map(drop)
}
