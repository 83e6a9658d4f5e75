//! [`Receipt`]: one run's results and the content that they are valid for, and how it is saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::config::Config;
use accord_formats::{Digest, RepoPath};
use accord_gate::{
    ClaimedBy, Layout, Obstacle, Report, RequiredTest, Snapshot, Target, TestInputs, TestRun,
    TestStrength, Tried,
};
use accord_git::{Files, Oid, Repo};
use accord_prove::TestResults;
use serde::{Deserialize, Serialize};

use super::store;
use crate::workspace::policy::read_config;
use crate::{Error, Project, Result};

/// How many earlier runs are looked at when a receipt is written.
const RECENT: usize = 20;
/// The end of a receipt's file name if landed evidence fails in it. A hook opens only these to find
/// such a failure.
const BREAKS_LANDED: &str = "-breaks.json";

/// The results of one run of `prove`. The field names are part of the stored format.
#[derive(Deserialize, Serialize)]
pub(super) struct Receipt {
    /// The work tree at the start and at the end of the run, as tree objects.
    pub(super) before: String,
    pub(super) after: String,
    /// The files that test runs have created, which a commit may lack.
    made: BTreeSet<RepoPath>,
    /// A source file that was edited during the run. The results are then valid for no content.
    edited: Option<RepoPath>,
    /// In the order of their targets.
    results: Vec<Entry>,
    /// Of the base's version of edited tests, each with that version's digest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    old: Vec<(Digest, Entry)>,
    /// False in a receipt of the first release, which tried no wrong versions.
    #[serde(default)]
    has_strength: bool,
}

/// The result of one test or check.
#[derive(Deserialize, Serialize)]
struct Entry {
    target: Target,
    /// The [`settings_digest`] that it was run under.
    recipe: Digest,
    #[serde(rename = "trial")]
    test_run: TestRun,
}

/// Whether a receipt's results hold for some content.
#[derive(Clone)]
pub(super) enum Validity {
    /// They hold. These files differ, but are not code: only a test or check that names one is
    /// affected.
    Valid(Vec<RepoPath>),
    /// This source file differs.
    Stale(RepoPath),
    /// Git has pruned the receipt's trees, so nothing can be compared.
    Pruned,
}

/// A digest of the settings that say how `target` is run.
fn settings_digest(policy: &Config, target: &Target) -> Digest {
    match target {
        Target::Check(name) => Digest::of(policy.checks.get(name).map(|check| &check.command)),
        Target::Test { .. } | Target::Case { .. } => {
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

/// The file for a receipt that is newer than `all`. `mark` keeps it apart from another's.
pub(super) fn next_file(repo: &Repo, all: &[PathBuf], mark: &str, breaks_landed: bool) -> PathBuf {
    // Numbered, since a clock can be set back.
    let number = |file: &PathBuf| file.file_name()?.to_str()?.split('-').next()?.parse().ok();
    let last: u64 = all.iter().find_map(number).unwrap_or(0);
    let ending = if breaks_landed { BREAKS_LANDED } else { ".json" };
    folder(repo).join(format!("{:020}-{mark}{ending}", last.saturating_add(1)))
}

/// Whether the receipt in `file` has a failure of landed evidence.
pub(super) fn breaks_landed(file: &Path) -> bool {
    file.to_string_lossy().ends_with(BREAKS_LANDED)
}

/// What a receipt is made from.
pub(crate) struct FinishedRun<'a> {
    /// The settings that the tests were run under.
    pub(crate) policy: &'a Config,
    /// The tested content at the start of the run, as a tree object.
    pub(crate) before: Oid,
    /// The same at its end.
    pub(crate) after: Oid,
    /// The report that was given with `--junit`.
    pub(crate) junit: Option<&'a Path>,
    pub(crate) results: &'a TestResults,
    /// The results of the base's version of edited tests, by that version's digest.
    pub(crate) old: &'a BTreeMap<(Target, Digest), TestRun>,
    /// Whether landed evidence fails that did not fail on the base.
    pub(crate) breaks_landed: bool,
}

/// Writes the receipt of `run`. Returns a source file that was edited during the run, if any.
pub(crate) fn save(project: &Project, run: &FinishedRun<'_>) -> Result<Option<RepoPath>> {
    let repo = &project.repo;
    let FinishedRun { policy, before, after, .. } = *run;
    let given = run.junit.map(accord_prove::report_files).unwrap_or_default();
    let given = given.iter().filter_map(|path| project.path_of(path));
    let configured = policy.proof.junit.as_deref().and_then(RepoPath::parse);
    let mut receipt = Receipt {
        before: before.to_string(),
        after: after.to_string(),
        // Each run writes the runner's reports anew.
        made: given.chain(configured).collect(),
        edited: None,
        results: Vec::new(),
        old: Vec::new(),
        has_strength: true,
    };
    let (before, after) = receipt.trees(repo).ok_or_else(|| {
        Error::failed("git pruned the record of the work tree during the run", "run it again")
    })?;
    let own = project.run_settings.clone().or(read_config(&before)?).unwrap_or_default();
    let layout = Layout::new([policy.paths.clone(), own.paths]);
    let inputs = TestInputs::new(policy, &layout, &before);
    let all = files(repo);
    let recent: Vec<(&PathBuf, Receipt)> =
        all.iter().take(RECENT).filter_map(|file| Some((file, store::read(file)?))).collect();
    receipt.classify_writes(project, &inputs, (&before, &after), &recent)?;
    let same_content: Vec<&Receipt> = (recent.iter().map(|(_, old)| old))
        .filter(|old| matches!(old.validity(repo, &inputs, &before), Validity::Valid(_)))
        .collect();
    // The output of a pass is kept too: the gate holds it against a wish's budget.
    let entry = |target: &Target, test_run: &TestRun| {
        // A run without `--red` or wrong versions keeps what an earlier one with them found.
        let earlier =
            || same_content.iter().filter_map(|old| old.entry(target)?.result_under(policy));
        let passed_before =
            test_run.passed_before.or_else(|| earlier().find_map(|it| it.passed_before));
        let strength =
            test_run.strength.clone().or_else(|| earlier().find_map(|it| it.strength.clone()));
        let test_run = TestRun { passed_before, strength, ..test_run.clone() };
        Entry { target: target.clone(), recipe: settings_digest(policy, target), test_run }
    };
    receipt.results.extend(run.results.iter().map(|(target, test_run)| entry(target, test_run)));
    let old = run.old.iter();
    receipt.old.extend(
        old.map(|((target, version), test_run)| (version.clone(), entry(target, test_run))),
    );

    let file = next_file(repo, &all, &std::process::id().to_string(), run.breaks_landed);
    log::debug!("writing the receipt {}", file.display());
    store::write(&file, &receipt)?;
    for (file, _) in recent.iter().filter(|(_, old)| receipt.replaces(old)) {
        let _ = fs::remove_file(file);
    }
    store::drop_old(&files(repo));
    Ok(receipt.edited)
}

/// What recent runs on `content`, a tree object, found out about the strength of the tests that
/// `report` wants tried.
pub(crate) fn known_strengths(
    project: &Project,
    report: &Report,
    content: Oid,
) -> Result<BTreeMap<Target, TestStrength>> {
    let mut known = BTreeMap::new();
    let Some(content) = Files::of_loose_tree(&project.repo, content) else { return Ok(known) };
    let inputs = TestInputs::new(&report.policy, &report.layout, &content);
    for receipt in
        files(&project.repo).iter().take(RECENT).filter_map(|it| store::read::<Receipt>(it))
    {
        let Validity::Valid(others) = receipt.validity(&project.repo, &inputs, &content) else {
            continue;
        };
        for test in report.strength_checks.iter().flat_map(|check| &check.tests) {
            let result = receipt.entry(test).and_then(|it| it.result_under(&report.policy));
            if let Some(strength) = result.and_then(|it| it.strength.as_deref())
                && inputs.first_dependency(test, &others)?.is_none()
            {
                known.entry(test.clone()).or_insert_with(|| strength.clone());
            }
        }
    }
    Ok(known)
}

impl Entry {
    /// `None` if `policy` would run the target in another way.
    fn result_under(&self, policy: &Config) -> Option<&TestRun> {
        (self.recipe == settings_digest(policy, &self.target)).then_some(&self.test_run)
    }
}

impl Receipt {
    /// Work that the first release has proven may still merge, with a warning that it was not tried.
    pub(super) fn migrated(mut self) -> Self {
        for entry in self.results.iter_mut().filter(|_| !self.has_strength) {
            entry.test_run.strength = Some(Box::new(TestStrength {
                old_code: String::new(),
                criteria: Vec::new(),
                result: Tried::Unknown(Obstacle::EarlierRelease),
                survivor: None,
            }));
        }
        self
    }

    /// The result that `required` asks for, if it was run the way that `policy` would run it.
    pub(super) fn result_of(&self, policy: &Config, required: &RequiredTest) -> Option<&TestRun> {
        match &required.claimed_by {
            ClaimedBy::Replaced(version) => self.old_entry(&required.target, &version.digest),
            _ => self.entry(&required.target),
        }?
        .result_under(policy)
    }

    fn entry(&self, target: &Target) -> Option<&Entry> {
        self.results.get(self.results.binary_search_by(|entry| entry.target.cmp(target)).ok()?)
    }

    fn old_entry(&self, target: &Target, version: &Digest) -> Option<&Entry> {
        let index =
            self.old.binary_search_by(|(own, it)| (&it.target, own).cmp(&(target, version)));
        self.old.get(index.ok()?).map(|(_, entry)| entry)
    }

    pub(super) fn trees<'r>(&self, repo: &'r Repo) -> Option<(Files<'r>, Files<'r>)> {
        let open = |hex: &str| Files::of_loose_tree(repo, repo.parse_oid(hex)?);
        open(&self.before).zip(open(&self.after))
    }

    /// Compares the tested content with `content`.
    pub(super) fn validity(
        &self,
        repo: &Repo,
        inputs: &TestInputs<'_>,
        content: &Files<'_>,
    ) -> Validity {
        let Some((before, after)) = self.trees(repo) else { return Validity::Pruned };
        let compare = || -> Result<Validity> {
            let mut others = Vec::new();
            for path in content.changed_from(&after)? {
                let is_left_out = self.made.contains(&path) && !content.has(&path)?;
                if inputs.is_document(&path) || is_left_out || content.same_at(&before, &path)? {
                    continue;
                }
                if inputs.is_code(&path) {
                    return Ok(Validity::Stale(path));
                }
                others.push(path);
            }
            Ok(Validity::Valid(others))
        };
        match &self.edited {
            Some(path) => Validity::Stale(path.clone()),
            // A subtree can be pruned before its root is.
            None => compare().unwrap_or(Validity::Pruned),
        }
    }

    /// Sorts the files that differ after the run into `made` and `edited`.
    fn classify_writes(
        &mut self,
        project: &Project,
        inputs: &TestInputs<'_>,
        (before, after): (&Files<'_>, &Files<'_>),
        recent: &[(&PathBuf, Self)],
    ) -> Result<()> {
        let repo = &project.repo;
        let committed = project.committed()?;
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

    /// Whether this receipt has all that `old` has, for the same content.
    fn replaces(&self, old: &Self) -> bool {
        self.edited.is_none()
            && (&old.before, &old.after) == (&self.before, &self.after)
            && old.results.iter().all(|was| self.entry(&was.target).is_some())
            && old.old.iter().all(|(version, was)| self.old_entry(&was.target, version).is_some())
    }
}
