//! One run's results, and the content that they are for.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use accord_formats::config::Config;
use accord_formats::{Digest, RepoPath};
use accord_gate::{Snapshot, Target, Trial};
use accord_git::{Files, Oid, Repo};
use accord_prove::Trials;
use serde::{Deserialize, Serialize};

use super::content::Binding;
use super::store;
use crate::{Error, Result};

/// How many earlier runs are looked at when a receipt is written.
const RECENT: usize = 20;

#[derive(Deserialize, Serialize)]
pub(super) struct Receipt {
    /// The work tree at the start and at the end of the run, as tree objects.
    before: String,
    after: String,
    /// What runs have left behind, and a commit may lack.
    made: BTreeSet<RepoPath>,
    /// A file that was edited during the run, whose results are then for no content at all.
    pub(super) edited: Option<RepoPath>,
    results: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    target: Target,
    recipe: Digest,
    trial: Trial,
}

pub(super) enum Fit {
    Holds,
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

/// A run that has just ended.
pub(super) struct Run<'a> {
    /// The work tree when it began.
    pub(super) before: Oid,
    pub(super) trials: &'a Trials,
    /// The runner's reports, which each run writes anew.
    pub(super) reports: Vec<RepoPath>,
}

impl Receipt {
    pub(super) fn trial(&self, policy: &Config, target: &Target) -> Option<&Trial> {
        let entry = self.results.iter().find(|entry| entry.target == *target)?;
        (entry.recipe == recipe(policy, target)).then_some(&entry.trial)
    }

    fn trees<'r>(&self, repo: &'r Repo) -> Option<(Files<'r>, Files<'r>)> {
        let open = |hex: &str| Files::of_loose_tree(repo, repo.parse_oid(hex)?);
        open(&self.before).zip(open(&self.after))
    }

    pub(super) fn fit(&self, repo: &Repo, binding: Binding<'_>, content: &Files<'_>) -> Fit {
        let Some((before, after)) = self.trees(repo) else { return Fit::Gone };
        let compare = || -> Result<Fit> {
            for path in binding.differences(content, &after)? {
                let is_left_out = self.made.contains(&path) && !content.has(&path)?;
                if !is_left_out && !content.same_at(&before, &path)? {
                    return Ok(Fit::Differs(path));
                }
            }
            Ok(Fit::Holds)
        };
        match &self.edited {
            Some(path) => Fit::Differs(path.clone()),
            // A subtree can be pruned before its root is.
            None => compare().unwrap_or(Fit::Gone),
        }
    }

    pub(super) fn write(repo: &Repo, binding: Binding<'_>, run: &Run<'_>) -> Result<Self> {
        let files = files(repo);
        let recent: Vec<(&PathBuf, Self)> =
            files.iter().take(RECENT).filter_map(|file| Some((file, store::read(file)?))).collect();
        let receipt = Self::of(repo, binding, run, &recent)?;

        // Numbered, since a clock can be set back.
        let number = |file: &PathBuf| file.file_name()?.to_str()?.split('-').next()?.parse().ok();
        let last: u64 = files.iter().find_map(number).unwrap_or(0);
        let name = format!("{:020}-{}.json", last.saturating_add(1), std::process::id());
        store::write(&folder(repo).join(name), &receipt)?;
        for (file, _) in recent.iter().filter(|(_, old)| receipt.replaces(old)) {
            let _ = fs::remove_file(file);
        }
        store::drop_old(&self::files(repo));
        Ok(receipt)
    }

    fn of(
        repo: &Repo,
        binding: Binding<'_>,
        run: &Run<'_>,
        recent: &[(&PathBuf, Self)],
    ) -> Result<Self> {
        let mut receipt = Self {
            before: run.before.to_string(),
            after: repo.write_work_tree()?.to_string(),
            made: run.reports.iter().cloned().collect(),
            edited: None,
            results: Vec::new(),
        };
        let (before, after) = receipt.trees(repo).ok_or_else(|| {
            Error::cannot("git pruned the record of the work tree during the run", "run it again")
        })?;
        let [head] = repo.resolve(["HEAD"])?;
        let committed = head.map(|head| Files::of_commit(repo, head)).transpose()?;
        for (_, old) in recent {
            let Some((_, left)) = old.trees(repo) else { continue };
            for path in &old.made {
                let is_leftover = !receipt.made.contains(path)
                    && before.same_at(&left, path).unwrap_or(false)
                    && before.has(path)?
                    && !committed.as_ref().map_or(Ok(false), |files| files.has(path))?;
                receipt.made.extend(is_leftover.then(|| path.clone()));
            }
        }
        for path in binding.differences(&after, &before)? {
            if !before.has(&path)? {
                receipt.made.insert(path);
            } else if !path.is_lockfile() && !receipt.made.contains(&path) {
                receipt.edited.get_or_insert(path);
            }
        }
        let same_content: Vec<&Self> = (recent.iter().map(|(_, old)| old))
            .filter(|old| matches!(old.fit(repo, binding, &before), Fit::Holds))
            .collect();
        for (target, trial) in run.trials {
            // The output of a pass is kept too: the gate holds it against a wish's budget.
            let mut trial = trial.clone();
            // A plain run does not undo what `--red` found out.
            let known = |old: &&Self| old.trial(binding.policy, target)?.passed_before;
            trial.passed_before =
                trial.passed_before.or_else(|| same_content.iter().find_map(known));
            let recipe = recipe(binding.policy, target);
            receipt.results.push(Entry { target: target.clone(), recipe, trial });
        }
        Ok(receipt)
    }

    fn replaces(&self, old: &Self) -> bool {
        let is_rerun = |was: &Entry| self.results.iter().any(|now| now.target == was.target);
        self.edited.is_none()
            && (&old.before, &old.after) == (&self.before, &self.after)
            && old.results.iter().all(is_rerun)
    }
}
