//! Which branches are protected, and the policy that they carry.

use std::fs;
use std::path::PathBuf;

use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::{Globs, RepoPath};
use accord_gate::{Code, Finding, Place, Snapshot, read_text};
use accord_git::hooks::recorded_patterns;
use accord_git::{Branch, Files, Oid, Repo, write_cache};

use crate::{Error, Result};

/// The path of `accord.toml`.
pub(crate) fn config_path() -> RepoPath {
    RepoPath::listed(CONFIG_FILE)
}

/// The `accord.toml` among `files`, or `None` if there is none. A broken one is an error with a
/// place.
pub(crate) fn read_config(files: &dyn Snapshot) -> Result<Option<Config>> {
    let path = config_path();
    let (text, problem) = match read_text(files, &path)? {
        None => return Ok(None),
        Some(Err(fault)) => (fault.readable, fault.problem),
        Some(Ok(text)) => match Config::parse(&text) {
            Ok(config) => return Ok(Some(config)),
            Err(problem) => (text, problem),
        },
    };
    let place = Place::at_span(&path, &text, &problem.span);
    Err(Error::invalid(format!("{CONFIG_FILE} cannot be used: {}", problem.message), problem.help)
        .at(place))
}

/// The settings that a change is judged by.
#[derive(Default)]
pub(crate) struct Policy {
    pub(crate) config: Config,
    /// False if these are the built-in defaults.
    pub(crate) is_written: bool,
    /// The finding to report if the newest `accord.toml` is broken and an older one applies.
    pub(crate) fallback: Option<Finding>,
    /// The commit of the protected branch that the policy was asked for.
    pub(crate) tip: Option<Oid>,
}

impl Policy {
    /// The policy at `tip`, or at its newest ancestor whose config can be read.
    pub(crate) fn at(repo: &Repo, tip: Option<Oid>) -> Result<Self> {
        let mut next = tip;
        let mut fallback = None;
        while let Some(commit) = next {
            match read_config(&Files::of_commit(repo, commit)?) {
                Ok(config) => {
                    return Ok(Self {
                        is_written: config.is_some(),
                        config: config.unwrap_or_default(),
                        fallback,
                        tip,
                    });
                }
                Err(Error { place: Some(place), message, .. }) => {
                    log::debug!("at {commit}, {message}; trying its parent");
                    let message =
                        format!("on the protected branch, {message}; an earlier version applies");
                    fallback.get_or_insert(Finding::new(
                        Code::PolicyFallback,
                        *place,
                        message,
                        "merge a change that fixes it",
                    ));
                }
                Err(unreadable) => return Err(unreadable),
            }
            next = repo.commit(commit)?.parents.first().copied();
        }
        Ok(Self { fallback, tip, ..Self::default() })
    }

    /// Takes the document folders from `own`, and the commands that only `own` has. Nothing is
    /// loosened.
    pub(crate) fn filled_from(mut self, own: Option<&Config>) -> Self {
        let (config, Some(own)) = (&mut self.config, own) else { return self };
        config.paths = own.paths.clone();
        for (name, check) in &own.checks {
            config.checks.entry(name.clone()).or_insert_with(|| check.clone());
        }
        if config.proof.command.is_none() {
            config.proof.command.clone_from(&own.proof.command);
            config.proof.junit.clone_from(&own.proof.junit);
        }
        self
    }

    /// Whether these settings protect the branch of this name.
    pub(crate) fn protects(&self, branch: &str) -> bool {
        self.config.gate.protected.matches_branch(branch)
    }
}

/// The patterns that name the protected branches.
///
/// They are written in `accord.toml` on a protected branch. To break that circle, the search starts
/// from the default names and from the patterns that this clone last saw.
pub(crate) struct Protection(Vec<Globs>);

impl Protection {
    /// Finds the patterns. `hint` is the change's own config, which counts only if no known
    /// protected branch exists.
    pub(crate) fn find(repo: &Repo, hint: Option<&Config>) -> Result<Self> {
        let known = [Config::default().gate.protected, Globs::from_valid(recorded_patterns(repo))];
        let mut any_branch = false;
        for globs in &known {
            let mut written = Vec::new();
            for branch in Self(vec![globs.clone()]).branches(repo)? {
                any_branch = true;
                let policy = Policy::at(repo, Some(branch.tip))?;
                written.extend(policy.is_written.then_some(policy.config.gate.protected));
            }
            if !written.is_empty() {
                return Ok(Self(written));
            }
        }
        let hinted = hint.filter(|_| !any_branch).map(|config| config.gate.protected.clone());
        Ok(Self(known.into_iter().chain(hinted).collect()))
    }

    /// Whether the branch of this name is protected.
    pub(crate) fn covers(&self, branch: &str) -> bool {
        self.0.iter().any(|globs| globs.matches_branch(branch))
    }

    /// The patterns as they are written, sorted.
    pub(crate) fn patterns(&self) -> Vec<String> {
        let mut patterns: Vec<String> =
            self.0.iter().flat_map(Globs::written).map(str::to_owned).collect();
        patterns.sort();
        patterns.dedup();
        patterns
    }

    /// The protected branches: local ones, and those of the team's remote.
    pub(crate) fn branches<'r>(&self, repo: &'r Repo) -> Result<Vec<&'r Branch>> {
        let mut found = Vec::new();
        for branch in repo.branches()?.iter().filter(|branch| self.covers(&branch.name)) {
            if branch
                .remote
                .as_ref()
                .map_or(Ok(true), |remote| repo.is_team_remote(remote, &branch.name))?
            {
                found.push(branch);
            }
        }
        Ok(found)
    }
}

/// The one of `branches` that `head` forked from most recently, with their merge base.
pub(crate) fn nearest<'b>(
    repo: &Repo,
    branches: &[&'b Branch],
    head: Oid,
) -> Result<Option<(&'b Branch, Option<Oid>)>> {
    let mut best: Option<(&Branch, Option<Oid>)> = None;
    for &branch in branches {
        let base = repo.merge_base(branch.tip, head)?;
        let is_better = match (best, base) {
            (None, _) | (Some((_, None)), Some(_)) => true,
            (Some((other, theirs)), ours) if theirs == ours => {
                other.name == branch.name
                    && other.tip != branch.tip
                    && repo.contains(branch.tip, other.tip)?
            }
            (Some((_, Some(theirs))), Some(ours)) => repo.contains(ours, theirs)?,
            (Some(_), None) => false,
        };
        if is_better {
            best = Some((branch, base));
        }
    }
    Ok(best)
}

fn seen_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("tips")
}

/// Each protected branch with its tip when a hook last saw it, so that deleting a branch does not
/// delete its policy.
pub(crate) fn tips_seen(repo: &Repo) -> Vec<(String, Oid)> {
    let entry = |line: &str| {
        let (tip, name) = line.split_once(' ')?;
        Some((name.to_owned(), repo.parse_oid(tip).filter(|tip| repo.has_commit(*tip))?))
    };
    fs::read_to_string(seen_file(repo)).unwrap_or_default().lines().filter_map(entry).collect()
}

/// Records a tip for [`tips_seen`]. Errors are ignored: a read-only git directory must not stop a
/// hook.
pub(crate) fn remember_tip(repo: &Repo, branch: &str, tip: Oid) {
    let others = tips_seen(repo).into_iter().filter(|(name, _)| name != branch);
    let lines: String = [(branch.to_owned(), tip)]
        .into_iter()
        .chain(others)
        .map(|(name, tip)| format!("{tip} {name}\n"))
        .collect();
    let _ = write_cache(&seen_file(repo), lines.as_bytes());
}

/// Whether `branch` is protected: by `at_tip`, the policy at its own tip, or by the repository's.
pub(crate) fn is_protected(repo: &Repo, branch: &str, at_tip: &Policy) -> Result<bool> {
    Ok((at_tip.is_written && at_tip.protects(branch))
        || Protection::find(repo, None)?.covers(branch))
}

/// As [`nearest`], among all protected branches. `hint` is as for [`Protection::find`].
pub(crate) fn nearest_protected<'r>(
    repo: &'r Repo,
    hint: Option<&Config>,
    head: Oid,
) -> Result<Option<(&'r Branch, Option<Oid>)>> {
    nearest(repo, &Protection::find(repo, hint)?.branches(repo)?, head)
}
