//! `gate --prove`: the verdict, on evidence that has just been run.

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::config::Strictness;
use accord_gate::{Proof, ReadError, Selection, Target, Trial, Untried};
use accord_prove::{Job, Trials};

use super::red;
use super::scratch::Bench;
use crate::gate::{Range, hearing_of_change};
use crate::hearing::Hearing;
use crate::{Error, Judgement, Project, Result};

struct JustRun<'a>(&'a Trials);

impl accord_gate::Trials for JustRun<'_> {
    fn trial(&self, target: &Target) -> Result<Result<Trial, Untried>, ReadError> {
        Ok(self.0.get(target).cloned().ok_or(Untried::Never))
    }
}

pub fn judge(
    project: &Project,
    range: &Range<'_>,
    selection: &Selection,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(Judgement, Trials)> {
    judge_heard(project, &|| hearing_of_change(project, range, selection.clone()), junit, progress)
}

pub(crate) fn judge_heard<'r>(
    project: &'r Project,
    hearing: &dyn Fn() -> Result<Hearing<'r>>,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(Judgement, Trials)> {
    let repo = &project.repo;
    let junit = junit.map(|path| project.folder.join(path));
    if let Some(path) = junit.as_ref().filter(|path| !path.is_file()) {
        let message = format!("--junit {} is not a file", path.display());
        return Err(Error::cannot(message, "run the tests first, and name the report they wrote"));
    }
    // Both are made before anything runs, so that what the tests leave behind is not judged.
    let (first, second) = (hearing()?, hearing()?);
    if first.head_commit != second.head_commit {
        return Err(Error::cannot("--head moved while it was read", "try again"));
    }
    let head = first.head.clone();
    let Judgement { report, head: commit, .. } =
        first.judge_by(repo, Some(Proof::Fresh(&JustRun(&Trials::new()))))?;
    let targets: BTreeSet<Target> = report.needs.iter().map(|need| need.target.clone()).collect();
    let targets = Vec::from_iter(targets);
    let (policy, junit) = (&report.policy, junit.as_deref());
    let mut trials = match commit {
        _ if targets.is_empty() => Trials::new(),
        Some(commit) => Bench::at(repo, commit, progress)?.run(policy, junit, &[], &targets)?,
        None => {
            let job = Job { root: project.top()?, policy, junit, target_dir: None, progress };
            accord_prove::run(&job, &targets)?
        }
    };
    if policy.proof.red == Strictness::Block {
        red::run(repo, &head, &report, &mut trials, progress)?;
    }
    Ok((second.judge_by(repo, Some(Proof::Fresh(&JustRun(&trials))))?, trials))
}
