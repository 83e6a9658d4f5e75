//! `--red`: runs the tests of new criteria on the code from before the change, where they must
//! fail.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::RepoPath;
use accord_formats::spec::Spec;
use accord_gate::{CitedBy, ClaimedBy, Document, Outcome, Place, Target};
use accord_git::{Files, Oid, Repo};
use accord_prove::TestResults;

use super::context::RunContext;
use super::overlay::{self, Overlay};
use super::scratch::ScratchRunner;
use crate::{Error, Result};

/// Fills `passed_before` for each test of a new criterion that passed in `test_runs`.
pub(super) fn run(
    run: &RunContext<'_>,
    head: &Files<'_>,
    test_runs: &mut TestResults,
) -> Result<()> {
    let RunContext { repo, report, progress, .. } = *run;
    let policy = overlay::unlocked(&report.policy);
    let mut by_base: BTreeMap<Oid, BTreeSet<Target>> = BTreeMap::new();
    for required in
        report.required_tests.iter().filter(|required| required.claimed_by != ClaimedBy::Landed)
    {
        if let (
            Target::Test { .. } | Target::Case { .. },
            CitedBy::Criterion { spec, is_new: true, .. },
        ) = (&required.target, &required.cited_by)
        {
            let base = base_of(repo, head, spec)?;
            let passes =
                test_runs.get(&required.target).is_some_and(|now| now.outcome == Outcome::Passed);
            // A report from elsewhere says nothing of the base, and having no runner is not red.
            if passes
                && (!required.target.is_reported()
                    || policy.proof.command.is_some()
                    || run.junit.is_none())
            {
                by_base.entry(base).or_default().insert(required.target.clone());
            }
        }
    }
    for (base, targets) in by_base {
        let runner = run.confine(ScratchRunner::at(repo, base, progress)?)?;
        let targets = Vec::from_iter(targets);
        let cited: Vec<&RepoPath> = targets.iter().filter_map(Target::file).collect();
        let mut overlay = Overlay::new(repo, &Files::of_commit(repo, base)?, head, &cited)?;
        let before = overlay.run(&runner, &policy, &targets)?.test_runs;
        for (target, then) in before {
            if let Some(now) = test_runs.get_mut(&target) {
                let passed = then.outcome == Outcome::Passed;
                now.passed_before = Some(passed || now.passed_before == Some(true));
            }
        }
    }
    Ok(())
}

/// The commit that the spec at `path` names as its `base_sha`.
fn base_of(repo: &Repo, head: &Files<'_>, path: &RepoPath) -> Result<Oid> {
    // A spec that git ignores is in no snapshot.
    let spec = match (Document::<Spec>::read(head, path)?, repo.work_tree()) {
        (None, Some(top)) => Document::read(&accord_git::Disk(top.to_owned()), path)?,
        (found, _) => found,
    };
    let invalid = |message, help: &str| Error::invalid(message, help).at(Place::file(path));
    let rebase = format!("set it: accord spec rebase {}", path.stem());
    let Some(hex) = spec.and_then(|spec| spec.parsed.base_sha) else {
        let message = format!("{path} has no base_sha, so there is no older code to test against");
        return Err(invalid(message, &rebase));
    };
    repo.commit_with_id(&hex)?.ok_or_else(|| {
        let help = if repo.is_shallow() {
            "this clone is shallow; run `git fetch --unshallow`".to_owned()
        } else {
            format!("fetch that commit, or {rebase}")
        };
        invalid(format!("the base_sha of {path}, `{hex}`, is not a commit here"), &help)
    })
}
