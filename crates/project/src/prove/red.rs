//! The red run: a test that is to show a change must fail against the code from before it.

mod compile;
mod manifest;
mod overlay;

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::spec::Spec;
use accord_gate::{Document, Outcome, Owner, Place, Report, Target};
use accord_git::{Files, Oid, Repo};
use accord_prove::Trials;

use super::scratch::Bench;
use crate::{Error, Result};
use overlay::Overlay;

/// Without this, one file that cannot be imported ends pytest's whole run.
const KEEP_GOING: &str = r#"PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors""#;

/// Fills `passed_before` for each test of a new criterion that passed in `trials`.
pub(super) fn run(
    repo: &Repo,
    head: &Files<'_>,
    report: &Report,
    trials: &mut Trials,
    progress: &dyn Fn(&str),
) -> Result<()> {
    let mut policy = report.policy.clone();
    // Today's lock file never fits the older manifests exactly.
    policy.proof.cargo_args.retain(|arg| arg != "--locked" && arg != "--frozen");
    let mut by_base: BTreeMap<Oid, BTreeSet<Target>> = BTreeMap::new();
    for need in &report.needs {
        if let (Target::Test { path, .. }, Owner::Criterion { spec, is_new: true, .. }) =
            (&need.target, &need.owner)
        {
            let base = base_of(repo, head, spec)?;
            let passes = trials.get(&need.target).is_some_and(|now| now.outcome == Outcome::Passed);
            // A report from elsewhere says nothing of the base, and having no runner is not red.
            if passes && (is_rust(path) || policy.proof.command.is_some()) {
                by_base.entry(base).or_default().insert(need.target.clone());
            }
        }
    }
    for (base, targets) in by_base {
        let bench = Bench::at(repo, base, progress)?;
        let targets = Vec::from_iter(targets);
        let cited: Vec<&RepoPath> = targets.iter().filter_map(file_of).collect();
        let overlay = Overlay::new(repo, &Files::of_commit(repo, base)?, head, &cited)?;
        let before = run_before(&bench, overlay, &policy, &targets)?;
        for (target, then) in before {
            if let Some(now) = trials.get_mut(&target) {
                let passed = then.outcome == Outcome::Passed;
                now.passed_before = Some(passed || now.passed_before == Some(true));
            }
        }
    }
    Ok(())
}

/// A test that got no result may have been taken down by another, so it gets a second try.
fn run_before(
    bench: &Bench<'_>,
    mut overlay: Overlay,
    policy: &Config,
    targets: &[Target],
) -> Result<Trials> {
    let run = |targets: &[Target]| bench.run(policy, None, &[KEEP_GOING], targets);
    overlay.lay(&bench.checkout)?;
    let mut trials = run(targets)?;
    let (rust, others): (Vec<Target>, Vec<Target>) = (trials.iter())
        .filter(|(_, trial)| trial.outcome != Outcome::Passed)
        .filter(|(target, trial)| {
            trial.outcome != Outcome::Failed || file_of(target).is_some_and(is_go)
        })
        .map(|(target, _)| target.clone())
        .partition(|target| file_of(target).is_some_and(is_rust));
    if compile::drop_faulty_tests(bench, &mut overlay, policy, &rust)? {
        trials.extend(run(&rust)?);
    }
    for in_one_file in others.chunk_by(|a, b| file_of(a) == file_of(b)) {
        if let Some(file) = in_one_file.first().and_then(file_of)
            && overlay.lay_alone(&bench.checkout, file)?
        {
            trials.extend(run(in_one_file)?);
        }
    }
    Ok(trials)
}

fn base_of(repo: &Repo, head: &Files<'_>, path: &RepoPath) -> Result<Oid> {
    // A spec that git ignores is in no snapshot.
    let spec = match (Document::<Spec>::read(head, path)?, repo.work_tree()) {
        (None, Some(top)) => Document::read(&accord_git::Disk(top.to_owned()), path)?,
        (found, _) => found,
    };
    let cannot = |message, help: &str| Error::cannot(message, help).at(Place::file(path));
    let rebase = format!("set it: accord spec rebase {}", path.stem());
    let Some(hex) = spec.and_then(|spec| spec.parsed.base_sha) else {
        let message = format!("{path} has no base_sha, so there is no older code to test against");
        return Err(cannot(message, &rebase));
    };
    repo.commit_with_id(&hex)?.ok_or_else(|| {
        let help = if repo.is_shallow() {
            "this clone is shallow; run `git fetch --unshallow`".to_owned()
        } else {
            format!("fetch that commit, or {rebase}")
        };
        cannot(format!("the base_sha of {path}, `{hex}`, is not a commit here"), &help)
    })
}

fn file_of(target: &Target) -> Option<&RepoPath> {
    match target {
        Target::Test { path, .. } => Some(path),
        Target::Check(_) => None,
    }
}

fn is_rust(path: &RepoPath) -> bool {
    path.extension() == "rs"
}

/// Some of Go's reporters give a package that does not build as failures of its tests.
fn is_go(path: &RepoPath) -> bool {
    path.extension() == "go"
}
