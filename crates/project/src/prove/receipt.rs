//! One run's results, and the content that they are for.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::config::Config;
use accord_formats::{Digest, RepoPath};
use accord_gate::{ClaimedBy, Layout, RequiredTest, Snapshot, Target, TestInputs, TestRun};
use accord_git::{Files, Repo};
use serde::{Deserialize, Serialize};

use super::evidence::{Results, Run, Tested};
use super::store;
use crate::workspace::policy::read_config;
use crate::{Error, Project, Result};

/// How many earlier runs are looked at when a receipt is written.
const RECENT: usize = 20;
/// Ends the name of a receipt in which landed evidence fails, so that hooks need open no other.
const BREAKS_LANDED: &str = "-breaks.json";

#[derive(Deserialize, Serialize)]
pub(super) struct Receipt {
    /// The work tree at the start and at the end of the run, as tree objects.
    before: String,
    after: String,
    /// What runs have left behind, and a commit may lack.
    made: BTreeSet<RepoPath>,
    /// A file that was edited during the run, whose results are then for no content at all.
    edited: Option<RepoPath>,
    /// In the order of their targets.
    results: Vec<Entry>,
    /// Of the base's version of edited tests, each with that version's digest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    old: Vec<(Digest, Entry)>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    target: Target,
    recipe: Digest,
    trial: TestRun,
}

#[derive(Clone)]
pub(super) enum Fit {
    /// These files differ, and only a test or check that names one depends on it.
    Holds(Vec<RepoPath>),
    Differs(RepoPath),
    /// Git has pruned its trees.
    Gone,
}

/// The settings that say how `target` is run.
fn recipe(policy: &Config, target: &Target) -> Digest {
    match target {
        Target::Check(name) => Digest::of(policy.checks.get(name).map(|check| &check.command)),
        Target::Test { .. } => {
            let proof = &policy.proof;
            let runner = [&proof.command, &proof.junit].map(|part| part.as_deref().unwrap_or(""));
            Digest::of(runner.into_iter().chain(proof.cargo_args.iter().map(String::as_str)))
        }
    }
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("receipts")
}

/// Every receipt's file, the newest first.
pub(super) fn files(repo: &Repo) -> Vec<PathBuf> {
    store::list(&folder(repo))
}

pub(super) fn breaks_landed(file: &Path) -> bool {
    file.to_string_lossy().ends_with(BREAKS_LANDED)
}

/// Writes the receipt of a run that has just ended. Returns a file that was edited meanwhile.
pub(super) fn keep(
    project: &Project,
    run: &Run<'_>,
    results: &Results,
) -> Result<Option<RepoPath>> {
    let repo = run.repo;
    let policy = &run.report.policy;
    let (before, after) = match run.tested {
        Tested::Commit(commit) => (repo.tree_of(commit)?, repo.tree_of(commit)?),
        Tested::WorkTree(_, before) => (before, repo.write_work_tree()?),
    };
    let given = run.junit.and_then(|path| project.path_of(path));
    let configured = policy.proof.junit.as_deref().and_then(RepoPath::parse);
    let mut receipt = Receipt {
        before: before.to_string(),
        after: after.to_string(),
        // Each run writes the runner's reports anew.
        made: given.into_iter().chain(configured).collect(),
        edited: None,
        results: Vec::new(),
        old: Vec::new(),
    };
    let (before, after) = receipt.trees(repo).ok_or_else(|| {
        Error::cannot("git pruned the record of the work tree during the run", "run it again")
    })?;
    let own = project.starter.clone().or(read_config(&before)?).unwrap_or_default();
    let layout = Layout::new([policy.paths.clone(), own.paths]);
    let inputs = TestInputs::new(policy, &layout, &before);
    let all = files(repo);
    let recent: Vec<(&PathBuf, Receipt)> =
        all.iter().take(RECENT).filter_map(|file| Some((file, store::read(file)?))).collect();
    receipt.note_writes(repo, &inputs, (&before, &after), &recent)?;
    let same_content: Vec<&Receipt> = (recent.iter().map(|(_, old)| old))
        .filter(|old| matches!(old.fit(repo, &inputs, &before), Fit::Holds(_)))
        .collect();
    // The output of a pass is kept too: the gate holds it against a wish's budget.
    let entry = |target: &Target, trial: &TestRun| {
        // A plain run does not undo what `--red` found out.
        let known = |old: &&Receipt| old.entry(target)?.trial_under(policy)?.passed_before;
        let passed_before = trial.passed_before.or_else(|| same_content.iter().find_map(known));
        let trial = TestRun { passed_before, ..trial.clone() };
        Entry { target: target.clone(), recipe: recipe(policy, target), trial }
    };
    receipt.results.extend(results.trials.iter().map(|(target, trial)| entry(target, trial)));
    let old = results.old.iter();
    receipt
        .old
        .extend(old.map(|((target, version), trial)| (version.clone(), entry(target, trial))));

    // Numbered, since a clock can be set back.
    let number = |file: &PathBuf| file.file_name()?.to_str()?.split('-').next()?.parse().ok();
    let last: u64 = all.iter().find_map(number).unwrap_or(0);
    let ending = if results.breaks_landed { BREAKS_LANDED } else { ".json" };
    let name = format!("{:020}-{}{ending}", last.saturating_add(1), std::process::id());
    store::write(&folder(repo).join(name), &receipt)?;
    for (file, _) in recent.iter().filter(|(_, old)| receipt.replaces(old)) {
        let _ = fs::remove_file(file);
    }
    store::drop_old(&files(repo));
    Ok(receipt.edited)
}

impl Entry {
    /// `None` if `policy` would run the target in another way.
    fn trial_under(&self, policy: &Config) -> Option<&TestRun> {
        (self.recipe == recipe(policy, &self.target)).then_some(&self.trial)
    }
}

impl Receipt {
    pub(super) fn trial(&self, policy: &Config, need: &RequiredTest) -> Option<&TestRun> {
        match &need.claim {
            ClaimedBy::Replaced(version) => self.old_entry(&need.target, &version.digest),
            _ => self.entry(&need.target),
        }?
        .trial_under(policy)
    }

    fn entry(&self, target: &Target) -> Option<&Entry> {
        self.results.get(self.results.binary_search_by(|entry| entry.target.cmp(target)).ok()?)
    }

    fn old_entry(&self, target: &Target, version: &Digest) -> Option<&Entry> {
        let place =
            self.old.binary_search_by(|(own, it)| (&it.target, own).cmp(&(target, version)));
        self.old.get(place.ok()?).map(|(_, entry)| entry)
    }

    fn trees<'r>(&self, repo: &'r Repo) -> Option<(Files<'r>, Files<'r>)> {
        let open = |hex: &str| Files::of_loose_tree(repo, repo.parse_oid(hex)?);
        open(&self.before).zip(open(&self.after))
    }

    pub(super) fn fit(&self, repo: &Repo, inputs: &TestInputs<'_>, content: &Files<'_>) -> Fit {
        let Some((before, after)) = self.trees(repo) else { return Fit::Gone };
        let compare = || -> Result<Fit> {
            let mut others = Vec::new();
            for path in content.changed_from(&after)? {
                let is_left_out = self.made.contains(&path) && !content.has(&path)?;
                if inputs.is_document(&path) || is_left_out || content.same_at(&before, &path)? {
                    continue;
                }
                if inputs.is_code(&path) {
                    return Ok(Fit::Differs(path));
                }
                others.push(path);
            }
            Ok(Fit::Holds(others))
        };
        match &self.edited {
            Some(path) => Fit::Differs(path.clone()),
            // A subtree can be pruned before its root is.
            None => compare().unwrap_or(Fit::Gone),
        }
    }

    /// Sorts what differs after the run into what it has made, and what was edited meanwhile.
    fn note_writes(
        &mut self,
        repo: &Repo,
        inputs: &TestInputs<'_>,
        (before, after): (&Files<'_>, &Files<'_>),
        recent: &[(&PathBuf, Self)],
    ) -> Result<()> {
        let [head] = repo.resolve(["HEAD"])?;
        let committed = head.map(|head| Files::of_commit(repo, head)).transpose()?;
        for (_, old) in recent {
            let Some((_, left)) = old.trees(repo) else { continue };
            for path in &old.made {
                let is_leftover = !self.made.contains(path)
                    && before.same_at(&left, path).unwrap_or(false)
                    && before.has(path)?
                    && !committed.as_ref().map_or(Ok(false), |files| files.has(path))?;
                self.made.extend(is_leftover.then(|| path.clone()));
            }
        }
        for path in after.changed_from(before)?.into_iter().filter(|it| !inputs.is_document(it)) {
            if !before.has(&path)? {
                self.made.insert(path);
            } else if inputs.is_code(&path) && !path.is_lockfile() && !self.made.contains(&path) {
                self.edited.get_or_insert(path);
            }
        }
        Ok(())
    }

    fn replaces(&self, old: &Self) -> bool {
        self.edited.is_none()
            && (&old.before, &old.after) == (&self.before, &self.after)
            && old.results.iter().all(|was| self.entry(&was.target).is_some())
            && old.old.iter().all(|(version, was)| self.old_entry(&was.target, version).is_some())
    }
}
