//! Running all that a change rests on, for `prove` and `gate --prove` alike.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use accord_formats::{Digest, RepoPath};
use accord_gate::{
    ClaimedBy, LandedScope, NotRun, Outcome, ReadError, Report, RequiredTest, Rerun, Target,
    TestRun,
};
use accord_git::{Oid, Repo};
use accord_prove::{Job, TestResults};

use super::commands::{self, Ran};
use super::scratch::Bench;
use super::{old_tests, suites};
use crate::Result;

/// The content that is tested.
#[derive(Clone, Copy)]
pub(super) enum Tested<'a> {
    Commit(Oid),
    /// With the tree object that it was written as.
    WorkTree(&'a Path, Oid),
}

pub(super) struct Run<'a> {
    pub(super) repo: &'a Repo,
    pub(super) report: &'a Report,
    pub(super) tested: Tested<'a>,
    /// The state of the protected branch that landed evidence is said to pass on.
    pub(super) base: Option<Oid>,
    pub(super) junit: Option<&'a Path>,
    pub(super) progress: &'a dyn Fn(&str),
}

#[derive(Default)]
pub(super) struct Results {
    pub(super) trials: TestResults,
    /// Of the base's version of each landed test that the change edits, by that version's digest.
    pub(super) old: BTreeMap<(Target, Digest), TestRun>,
    /// What was not run, each with the edited script that it would have started.
    pub(super) held: BTreeMap<Target, RepoPath>,
    /// Whether landed evidence fails that did not fail on the base.
    pub(super) breaks_landed: bool,
}

/// Results as the gate asks for them.
pub(super) struct JustRun<'a>(pub(super) &'a Results, pub(super) LandedScope);

impl accord_gate::TestRuns for JustRun<'_> {
    fn trial(&self, need: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError> {
        let trial = match &need.claim {
            ClaimedBy::Replaced(version) => {
                self.0.old.get(&(need.target.clone(), version.digest.clone()))
            }
            _ => self.0.trials.get(&need.target),
        };
        Ok(trial.cloned().ok_or(NotRun::Never))
    }

    fn reach(&self) -> Result<LandedScope, ReadError> {
        Ok(self.1)
    }
}

/// The needs of landed work, by their target.
type Landed<'n> = BTreeMap<&'n Target, Vec<&'n RequiredTest>>;

fn fails(landed: &Landed<'_>, target: &Target, trial: &TestRun) -> bool {
    landed.get(target).is_some_and(|needs| needs.iter().any(|need| !need.is_met_by(trial)))
}

/// The words of a failure, without what differs from run to run: order, numbers and folders.
pub(super) fn gist(trial: &TestRun) -> BTreeSet<&str> {
    let is_steady = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || c == '/');
    trial.output.split_whitespace().filter(is_steady).collect()
}

impl<'a> Run<'a> {
    pub(super) fn all(&self, needs: &[&RequiredTest]) -> Result<Results> {
        let mut results = Results::default();
        let mut targets = BTreeSet::new();
        let mut landed = Landed::new();
        let mut replaced = BTreeMap::<Option<&str>, Vec<_>>::new();
        for &need in needs {
            if let Some(script) = self.report.unallowed_script(&need.target) {
                results.held.insert(need.target.clone(), script.clone());
            } else if let ClaimedBy::Replaced(version) = &need.claim {
                let own = replaced.entry(version.commit.as_deref()).or_default();
                own.push((need.target.clone(), version.digest.clone()));
            } else {
                targets.insert(need.target.clone());
                if need.claim == ClaimedBy::Landed {
                    landed.entry(&need.target).or_default().push(need);
                }
            }
        }
        let mut ran = self.on_tested(&Vec::from_iter(targets), &landed)?;
        self.compare_with_base(&mut ran, &landed)?;
        let Ran { mut trials, by_suite } = ran;
        suites::check_reach(self, &by_suite, |test| landed.contains_key(test), &mut trials)?;
        results.breaks_landed = trials.iter().any(|(target, trial)| {
            fails(&landed, target, trial)
                && trial.is_of_the_code()
                && trial.rerun != Some(Rerun::FailsOnBase)
        });
        for (commit, tests) in replaced {
            let base = commit.and_then(|hex| self.repo.parse_oid(hex)).or(self.base);
            results.old.extend(old_tests::run(&Run { base, ..*self }, &tests, &trials)?);
        }
        Ok(Results { trials, ..results })
    }

    /// A report that was handed in cannot be had again.
    fn can_rerun(&self, target: &Target) -> bool {
        self.junit.is_none() || target.file().is_none_or(|file| file.extension() == "rs")
    }

    fn on_tested(&self, targets: &[Target], landed: &Landed<'_>) -> Result<Ran> {
        let policy = &self.report.policy;
        let junit = self.junit;
        let progress = self.progress;
        match self.tested {
            _ if targets.is_empty() => Ok(Ran::default()),
            Tested::Commit(commit) => {
                let bench = Bench::at(self.repo, commit, progress)?;
                self.with_retry(|targets| bench.run(policy, junit, &[], targets), targets, landed)
            }
            Tested::WorkTree(root, _) => {
                let job = Job { root, policy, junit, target_dir: None, progress };
                self.with_retry(|targets| commands::run(&job, "", targets), targets, landed)
            }
        }
    }

    fn with_retry(
        &self,
        run: impl Fn(&[Target]) -> Result<Ran>,
        targets: &[Target],
        landed: &Landed<'_>,
    ) -> Result<Ran> {
        let mut ran = run(targets)?;
        let may_be_flaky = |(target, trial): &(&Target, &TestRun)| {
            trial.is_of_the_code() && fails(landed, target, trial) && self.can_rerun(target)
        };
        let again =
            Vec::from_iter(ran.trials.iter().filter(may_be_flaky).map(|(it, _)| it.clone()));
        if !again.is_empty() {
            (self.progress)("the landed evidence that failed, once more");
            let mut second = run(&again)?.trials;
            second.retain(|target, trial| !fails(landed, target, trial));
            second.values_mut().for_each(|trial| trial.rerun = Some(Rerun::PassesOnRetry));
            ran.trials.extend(second);
        }
        Ok(ran)
    }

    fn compare_with_base(&self, ran: &mut Ran, landed: &Landed<'_>) -> Result<()> {
        let Ran { trials, by_suite } = ran;
        let failing =
            trials.iter().filter(|(it, trial)| fails(landed, it, trial) && self.can_rerun(it));
        let failing: Vec<Target> = failing.map(|(target, _)| target.clone()).collect();
        if failing.is_empty() || !self.report.changes_work {
            return Ok(());
        }
        let is_reported =
            |target: &Target| target.file().is_some_and(|file| file.extension() != "rs");
        let has_runner = trials.iter().any(|(target, trial)| {
            is_reported(target) && matches!(trial.outcome, Outcome::Passed | Outcome::Failed)
        });
        let mut doubted = Vec::new();
        for (target, before) in self.on_base(&failing)? {
            let Some(now) = trials.get_mut(&target) else { continue };
            // A runner that is not installed fails on any code, and so shows nothing.
            let says_nothing = now.outcome == Outcome::Broken
                && if is_reported(&target) { !has_runner } else { now.exit_code.is_none() };
            now.rerun = if !fails(landed, &target, &before) {
                Some(Rerun::PassesOnBase)
            } else if before.outcome != now.outcome || says_nothing {
                None
            } else if by_suite.contains(&target) {
                suites::compare(&target, &before, now)
            } else if gist(&before) == gist(now) {
                Some(Rerun::FailsOnBase)
            } else {
                doubted.push(target);
                None
            };
        }
        if doubted.is_empty() {
            return Ok(());
        }
        // It fails there in another way: for another fault, or since a scratch checkout lacks
        // something. In that case today's code fails there in another way too.
        let bench = self.scratch(self.commit()?, "the change, to compare")?;
        for (target, control) in bench.run(&self.report.policy, None, &[], &doubted)?.trials {
            if let Some(now) = trials.get_mut(&target).filter(|now| gist(now) == gist(&control)) {
                now.rerun = Some(Rerun::FailsOnBase);
            }
        }
        Ok(())
    }

    /// Nothing, if there is no base.
    pub(super) fn on_base(&self, targets: &[Target]) -> Result<TestResults> {
        let Some(base) = self.base else { return Ok(TestResults::new()) };
        let what = format!("the base, {:.10}, to compare", base.to_string());
        Ok(self.scratch(base, &what)?.run(&self.report.policy, None, &[], targets)?.trials)
    }

    /// The tested content as a commit.
    pub(super) fn commit(&self) -> Result<Oid> {
        Ok(match self.tested {
            Tested::Commit(commit) => commit,
            Tested::WorkTree(_, tree) => {
                let [head] = self.repo.resolve(["HEAD"])?;
                let parent = head.map(|head| head.to_string());
                self.repo.commit_of_tree(tree, &Vec::from_iter(parent.as_deref()))?
            }
        })
    }

    /// A checkout of `commit` with the work tree's ignored files, to compare results.
    pub(super) fn scratch(&self, commit: Oid, what: &str) -> Result<Bench<'a>> {
        let bench = Bench::of(self.repo, commit, what, self.progress)?;
        // Without `.env` or generated data, the tests would fail there on any code.
        bench.copy_ignored(self.repo, &|_| true)?;
        Ok(bench)
    }
}
