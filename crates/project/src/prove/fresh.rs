//! `gate --prove`: the verdict, on evidence that has just been run.

use std::path::Path;

use accord_formats::config::Strictness;
use accord_gate::{LandedScope, Proof, Selection};
use accord_prove::TestResults;

use super::evidence::{JustRun, Results, Run, Tested};
use super::{receipt, red};
use crate::judge::gate::{Range, hearing_of_change};
use crate::judge::request::GateRequest;
use crate::{Error, GateResult, Project, Result};

pub fn judge(
    project: &Project,
    range: &Range<'_>,
    selection: &Selection,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(GateResult, TestResults)> {
    judge_heard(project, &|| hearing_of_change(project, range, selection.clone()), junit, progress)
}

pub(crate) fn judge_heard<'r>(
    project: &'r Project,
    hearing: &dyn Fn() -> Result<GateRequest<'r>>,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(GateResult, TestResults)> {
    let repo = &project.repo;
    let junit = junit.map(|path| project.folder.join(path));
    if let Some(path) = junit.as_ref().filter(|path| !path.is_file()) {
        let message = format!("--junit {} is not a file", path.display());
        return Err(Error::cannot(message, "run the tests first, and name the report they wrote"));
    }
    // Both are made before anything runs, so that what the tests leave behind is not judged.
    let first = hearing()?;
    let second = hearing()?;
    if first.head_commit != second.head_commit {
        return Err(Error::cannot("--head moved while it was read", "try again"));
    }
    let head = first.head.clone();
    let none = Results::default();
    let judgement =
        first.judge_by(repo, Some(Proof::Fresh(&JustRun(&none, LandedScope::Affected))))?;
    let report = &judgement.report;
    let needs = Vec::from_iter(report.needs.iter().chain(&report.replaced));
    let mut results = Results::default();
    if !needs.is_empty() {
        let tested = match judgement.head {
            Some(commit) => Tested::Commit(commit),
            None => Tested::WorkTree(project.top()?, repo.write_work_tree()?),
        };
        let base = judgement.landed_at;
        let junit = junit.as_deref();
        let run = Run { repo, report, tested, base, junit, progress };
        results = run.all(&needs)?;
        if report.policy.proof.red == Strictness::Block {
            red::run(repo, &head, report, &mut results.trials, junit.is_some(), progress)?;
        }
        // So that `status` and the hooks know. The verdict does not depend on it.
        let _ = receipt::keep(project, &run, &results);
    }
    let fresh = JustRun(&results, LandedScope::Affected);
    Ok((second.judge_by(repo, Some(Proof::Fresh(&fresh)))?, results.trials))
}
