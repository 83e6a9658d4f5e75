//! Tries one wrong version after another, until each criterion has noticed one.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use accord_formats::RepoPath;
use accord_gate::{Obstacle, StrengthCheck, Target, Tried, WrongVersion};
use accord_git::{Files, Oid};
use accord_prove::TestResults;
use accord_source::{TestFile, TestSource, Version, VersionKind, WrongVersions};

use super::change::ProductChange;
use super::checkout::{Checkout, Observations};
use super::observe::Observed;
use super::test::CitedTest;
use crate::Result;
use crate::prove::context::RunContext;
use crate::prove::overlay::bytes;

/// Each test that was tried, with its result and a version that no test noticed.
type Found = Vec<(Target, Tried, Option<WrongVersion>)>;

/// Tries the tests of `checks` that are not `known`, on wrong versions of the change since `old`.
pub(super) fn run(
    run: &RunContext<'_>,
    old: Oid,
    checks: &[&StrengthCheck],
    real: &TestResults,
    known: BTreeMap<Target, Tried>,
) -> Result<Found> {
    let has_noticed = |test: &Target| matches!(known.get(test), Some(Tried::Noticed(_)));
    let checks =
        Vec::from_iter(checks.iter().copied().filter(|it| !it.tests.iter().any(has_noticed)));
    let mut targets = Vec::from_iter(checks.iter().flat_map(|check| &check.tests));
    targets.retain(|test| !known.contains_key(test));
    targets.sort();
    targets.dedup();
    if targets.is_empty() {
        return Ok(Found::new());
    }
    let commit = run.commit()?;
    let (old, new) = (Files::of_commit(run.repo, old)?, Files::of_commit(run.repo, commit)?);
    let mut change = ProductChange::read(run, &old, &new, &targets)?;
    if change.is_empty() {
        return Ok(targets.into_iter().map(|test| (test.clone(), Tried::NoCode, None)).collect());
    }
    let mut named = HashSet::new();
    for test in &targets {
        named.extend(source_of(&new, test, &|_| false)?.into_iter().flat_map(|it| it.names));
    }
    let edited = Vec::from_iter(change.edited.iter().map(|file| file.path.clone()));
    let versions = WrongVersions::new(std::mem::take(&mut change.edited), &named);
    let mut tests = Vec::new();
    for target in targets {
        let Some(real) = real.get(target) else { continue };
        let source = source_of(&new, target, &|name| versions.is_changed_function(name))?;
        let uses_new_name = match (target, &source) {
            (Target::Check(name), _) => (run.report.policy.checks.get(name)).is_some_and(|check| {
                check
                    .command
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|it| versions.is_changed_function(it) && versions.is_new_name(it))
            }),
            (_, source) => {
                source.iter().flat_map(|it| &it.names).any(|it| versions.is_new_name(it))
            }
        };
        let is_beside_code = target
            .file()
            .is_some_and(|file| edited.contains(file) && !accord_source::is_run_by_cargo(file));
        tests.push(CitedTest {
            target,
            real,
            asserts: source.is_none_or(|source| source.asserts),
            uses_new_name,
            is_old: !is_beside_code && is_unchanged(&old, &new, target)?,
            settled: None,
            so_far: Tried::Unknown(Obstacle::NoVersionRan),
            passes_in_scratch: false,
        });
    }
    let product = [edited, change.others].concat();
    let mut search = Search {
        checkout: Checkout::new(
            run,
            commit,
            (&old, &new),
            &product,
            &change.cited_test_files,
            &tests,
        )?,
        deadline: Instant::now()
            + Duration::from_secs(run.report.policy.proof.timeout.get().into()),
        checks,
        versions,
        tests,
        survivor: None,
    };
    search.try_all()?;
    Ok(search.finish())
}

fn source_of(
    files: &Files<'_>,
    test: &Target,
    is_product: &dyn Fn(&str) -> bool,
) -> Result<Option<TestSource>> {
    let Target::Test { path, scope, name } = test else { return Ok(None) };
    Ok(bytes(files, path)?.and_then(|it| TestSource::read(path, &it, (scope, name), is_product)))
}

/// Whether `old` has the test as `new` has it, with the same cases and helpers.
fn is_unchanged(old: &Files<'_>, new: &Files<'_>, test: &Target) -> Result<bool> {
    let Target::Test { path, scope, name } = test else { return Ok(false) };
    let read = |files, path: &RepoPath| {
        Ok::<_, crate::Error>(bytes(files, path)?.map(|it| TestFile::read(path, &it)))
    };
    let Some((old, new)) = read(old, path)?.zip(read(new, path)?) else { return Ok(false) };
    let bodies = old.test(scope, name).zip(new.test(scope, name));
    Ok(bodies.is_some_and(|(a, b)| a.digest == b.digest) && new.keeps_surroundings_of(&old))
}

struct Search<'a> {
    checkout: Checkout<'a>,
    /// No further version is started after this.
    deadline: Instant,
    checks: Vec<&'a StrengthCheck>,
    versions: WrongVersions,
    tests: Vec<CitedTest<'a>>,
    /// The first version that all the tests passed on.
    survivor: Option<WrongVersion>,
}

impl Search<'_> {
    fn try_all(&mut self) -> Result<()> {
        let (old_code, edits): (Vec<_>, Vec<_>) =
            self.versions.in_order().into_iter().partition(|it| it.kind == VersionKind::OldCode);
        self.try_each(&self.versions.in_order(), false)?;
        // An old test is judged by the old code, unless it cannot be run there.
        self.try_each(&old_code, true)?;
        self.try_each(&edits, true)
    }

    /// Tries `versions` on the old tests, or on the others.
    fn try_each(&mut self, versions: &[Version], is_old: bool) -> Result<()> {
        let mut tried = HashSet::new();
        for (index, version) in versions.iter().enumerate() {
            // The first three say the most, and are tried however long they take.
            if index >= 3 && Instant::now() > self.deadline {
                break;
            }
            let is_repeated = self.versions.apply(version).is_none_or(|it| !tried.insert(it.files));
            if is_repeated && version.kind != VersionKind::OldCode {
                continue;
            }
            let limit = self.checkout.time_limit();
            let observed = self.try_version(version, is_old)?;
            // The real code has shown that the time was too short for a first build.
            if self.checkout.time_limit() > limit
                && observed.values().any(|it| *it == Observed::TimedOut)
            {
                self.try_version(version, is_old)?;
            }
        }
        Ok(())
    }

    fn try_version(&mut self, version: &Version, is_old: bool) -> Result<Observations> {
        let open = self.open_tests(is_old);
        if open.is_empty() {
            return Ok(Observations::new());
        }
        let targets = Vec::from_iter(open.iter().map(|&at| self.tests[at].target.clone()));
        let (shown, observed) = match version.kind {
            VersionKind::OldCode => (None, self.checkout.run_old_code(&targets, is_old)?),
            _ => match self.checkout.run_version(&mut self.versions, version, &targets)? {
                Some((shown, observed)) => (Some(shown), observed),
                None => return Ok(Observations::new()),
            },
        };
        let has_survived =
            open.len() == self.tests.len() && observed.values().all(|it| *it == Observed::Passed);
        if has_survived && self.survivor.is_none() {
            self.survivor.clone_from(&shown);
        }
        for &at in &open {
            let test = &mut self.tests[at];
            test.observe(
                version.kind,
                shown.as_ref(),
                observed.get(test.target).copied().unwrap_or(Observed::NoResult),
            );
        }
        self.rule_out_the_checkout(&open, &observed)?;
        Ok(observed)
    }

    /// The indices of the unsettled tests that a criterion still needs.
    fn open_tests(&self, is_old: bool) -> Vec<usize> {
        let noticed = HashSet::<&Target>::from_iter(
            self.tests.iter().filter(|it| it.has_noticed()).map(|it| it.target),
        );
        let open =
            self.checks.iter().filter(|check| !check.tests.iter().any(|it| noticed.contains(it)));
        let needed = HashSet::<&Target>::from_iter(open.flat_map(|check| &check.tests));
        let is_open = |test: &CitedTest<'_>| {
            test.is_old == is_old && test.settled.is_none() && needed.contains(test.target)
        };
        (0..self.tests.len()).filter(|&at| is_open(&self.tests[at])).collect()
    }

    /// A test may have failed only because the checkout lacks something. Those of `open` for which
    /// that is possible are run on the real code there.
    fn rule_out_the_checkout(&mut self, open: &[usize], observed: &Observations) -> Result<()> {
        let is_doubtful = |test: &CitedTest<'_>| match observed.get(test.target) {
            _ if test.passes_in_scratch => false,
            Some(Observed::Failed { is_due_to_code, .. }) => {
                !(*is_due_to_code && self.checkout.is_complete())
            }
            _ => true,
        };
        let doubtful =
            Vec::from_iter(open.iter().copied().filter(|&at| is_doubtful(&self.tests[at])));
        if doubtful.is_empty() {
            return Ok(());
        }
        let targets = Vec::from_iter(doubtful.iter().map(|&at| self.tests[at].target.clone()));
        let on_real_code = self.checkout.run_real_code(&targets)?;
        for at in doubtful {
            let test = &mut self.tests[at];
            test.passes_in_scratch = on_real_code.get(test.target) == Some(&Observed::Passed);
            if !test.passes_in_scratch {
                test.settled = Some(Tried::Unknown(Obstacle::FailsInScratch));
            }
        }
        Ok(())
    }

    /// A test that was left alone because another noticed a version first has no result.
    fn finish(self) -> Found {
        let exhausted = [self.open_tests(false), self.open_tests(true)].concat();
        let result = |(at, test): (usize, CitedTest<'_>)| {
            let survivor = self.survivor.clone().filter(|_| test.has_noticed());
            let result = test.settled.or(exhausted.contains(&at).then_some(test.so_far))?;
            Some((test.target.clone(), result, survivor))
        };
        self.tests.into_iter().enumerate().filter_map(result).collect()
    }
}
