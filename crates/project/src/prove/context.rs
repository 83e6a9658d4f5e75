//! What one run of `prove` is about, and the scratch checkouts that it compares results in.

use std::path::Path;

use accord_formats::RepoPath;
use accord_gate::{Report, Target};
use accord_git::{Oid, Repo};
use accord_prove::TestResults;

use super::results::Results;
use super::scratch::ScratchRunner;
use crate::judge::receipts::{self, FinishedRun};
use crate::{Project, Result};

/// The content that is tested.
#[derive(Clone, Copy)]
pub(super) enum Tested<'a> {
    Commit(Oid),
    /// The work tree's top folder, and its content as a tree object.
    WorkTree(&'a Path, Oid),
}

/// What one run tests, and how.
pub(super) struct RunContext<'a> {
    pub(super) repo: &'a Repo,
    /// The gate's report from before the run, which says what to run.
    pub(super) report: &'a Report,
    pub(super) tested: Tested<'a>,
    /// The state of the protected branch that landed evidence is said to pass on.
    pub(super) base: Option<Oid>,
    /// A report to read in place of running `proof.command`.
    pub(super) junit: Option<&'a Path>,
    /// Whether all evidence is run in the sandbox, as it is for an agent's run.
    pub(super) is_confined: bool,
    pub(super) progress: &'a dyn Fn(&str),
}

impl<'a> RunContext<'a> {
    /// Saves `results` as a receipt. Returns a source file that was edited during the run, if any.
    pub(super) fn save_receipt(
        &self,
        project: &Project,
        results: &Results,
    ) -> Result<Option<RepoPath>> {
        let (before, after) = match self.tested {
            Tested::Commit(commit) => self.repo.tree_of(commit).map(|tree| (tree, tree))?,
            Tested::WorkTree(_, before) => (before, self.repo.write_work_tree()?),
        };
        let run = FinishedRun {
            policy: &self.report.policy,
            before,
            after,
            junit: self.junit,
            results: &results.test_runs,
            old: &results.old,
            breaks_landed: results.breaks_landed,
        };
        receipts::save(project, &run)
    }

    /// Runs `targets` on the base. With no base there are no results.
    pub(super) fn run_on_base(&self, targets: &[Target]) -> Result<TestResults> {
        let Some(base) = self.base else { return Ok(TestResults::new()) };
        let what = format!("the base, {:.10}, to compare", base.to_string());
        Ok(self.scratch(base, &what)?.run(&self.report.policy, None, &[], targets)?.test_runs)
    }

    /// `runner`, in the sandbox if all evidence is run there.
    pub(super) fn confine(&self, runner: ScratchRunner<'a>) -> Result<ScratchRunner<'a>> {
        if self.is_confined { runner.confined(self.repo, &self.report.policy) } else { Ok(runner) }
    }

    /// The tested content as a commit.
    pub(super) fn commit(&self) -> Result<Oid> {
        Ok(match self.tested {
            Tested::Commit(commit) => commit,
            Tested::WorkTree(_, tree) => {
                let head = self.repo.head_commit()?;
                let parent = head.map(|head| head.to_string());
                self.repo.commit_of_tree(tree, &Vec::from_iter(parent.as_deref()))?
            }
        })
    }

    /// A checkout of `commit` with the work tree's ignored files. `what` describes it in the
    /// progress line.
    pub(super) fn scratch(&self, commit: Oid, what: &str) -> Result<ScratchRunner<'a>> {
        let runner = self.confine(ScratchRunner::of(self.repo, commit, what, self.progress)?)?;
        // Without `.env` or generated data, the tests would fail there on any code.
        runner.copy_ignored(self.repo, &|_| true)?;
        Ok(runner)
    }
}
