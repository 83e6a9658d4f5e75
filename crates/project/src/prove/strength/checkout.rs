//! The scratch checkout in which wrong versions are written, run and taken back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_gate::{Outcome, Snapshot, Target, TestRun, WrongVersion};
use accord_git::{Files, Oid};
use accord_source::{Applied, LANGUAGES, Language, Version, WrongVersions, is_run_by_cargo};

use super::compiler_output;
use super::observe::{Observed, observe};
use super::test::CitedTest;
use crate::Result;
use crate::prove::commands::CommandResults;
use crate::prove::context::RunContext;
use crate::prove::overlay::{self, Overlay, bytes, compile_errors};
use crate::prove::scratch::ScratchRunner;

/// A test is cut off after this many times what it took on the real code, but never sooner than
/// [`MIN_TIME`].
const TIME_FACTOR: u32 = 5;
const MIN_TIME: Duration = Duration::from_secs(10);
/// How often a version is written anew because a value in it does not compile.
const MAX_REWRITES: usize = 4;

/// Python's cached bytecode can miss an edit that is made within the same second.
const NO_BYTECODE: &str = "PYTHONDONTWRITEBYTECODE=1";

/// How each test did on one version.
pub(super) type Observations = BTreeMap<Target, Observed>;

/// A checkout of the change. Between two versions it has the real code.
pub(super) struct Checkout<'a> {
    run: &'a RunContext<'a>,
    runner: ScratchRunner<'a>,
    policy: Config,
    old: &'a Files<'a>,
    new: &'a Files<'a>,
    /// The product's changed files.
    product: &'a [RepoPath],
    cited_test_files: &'a [RepoPath],
    real: BTreeMap<&'a Target, &'a TestRun>,
    /// How many wrong versions have been started.
    count: usize,
}

impl<'a> Checkout<'a> {
    /// A wrong version can do harm where the real code would not, so it always gets the sandbox.
    pub(super) fn new(
        run: &'a RunContext<'a>,
        commit: Oid,
        (old, new): (&'a Files<'a>, &'a Files<'a>),
        product: &'a [RepoPath],
        cited_test_files: &'a [RepoPath],
        tests: &[CitedTest<'a>],
    ) -> Result<Self> {
        let confined = RunContext { is_confined: true, ..*run };
        let mut runner = confined.scratch(commit, "the change, to try wrong versions of it")?;
        let slowest = tests.iter().map(|test| test.real.millis).max().unwrap_or(0);
        runner.time_limit = Some(limit_for(slowest));
        runner.shows_commands = false;
        let real = tests.iter().map(|test| (test.target, test.real)).collect();
        let policy = overlay::unlocked(&run.report.policy);
        Ok(Self { run, runner, policy, old, new, product, cited_test_files, real, count: 0 })
    }

    /// Whether it has all the files of the work tree that a test could need.
    pub(super) fn is_complete(&self) -> bool {
        !self.runner.lacks_files.get()
    }

    /// How long a test may take on a wrong version.
    pub(super) fn time_limit(&self) -> Option<Duration> {
        self.runner.time_limit
    }

    /// Runs `targets` on the real code, with all the time that the settings allow.
    pub(super) fn run_real_code(&mut self, targets: &[Target]) -> Result<Observations> {
        (self.run.progress)("the real code there, to compare");
        let limit = self.runner.time_limit.take();
        let results = self.run_tests(targets)?;
        // With cold caches it can take longer here than in the work tree.
        let passed = results.test_runs.values().filter(|it| it.outcome == Outcome::Passed);
        self.runner.time_limit = limit.max(passed.map(|it| limit_for(it.millis)).max());
        Ok(self.observe(&results))
    }

    /// Runs `targets` on `version`. `None` if no way to write it compiles.
    pub(super) fn run_version(
        &mut self,
        versions: &mut WrongVersions,
        version: &Version,
        targets: &[Target],
    ) -> Result<Option<(WrongVersion, Observations)>> {
        self.count += 1;
        for _ in 0..=MAX_REWRITES {
            let Some(Applied { files, what, place: (path, line), diff }) = versions.apply(version)
            else {
                break;
            };
            (self.run.progress)(&format!("wrong version {}: {what}", self.count));
            for (path, content) in &files {
                self.put(path, Some(content), self.new)?;
            }
            let results = self.run_tests(targets)?;

            let is_rewritten = versions.avoid(version, &self.compile_errors(&results, &files)?);
            self.restore(files.iter().map(|(path, _)| path))?;
            if !is_rewritten {
                return Ok(Some((WrongVersion { what, path, line, diff }, self.observe(&results))));
            }
        }
        Ok(None)
    }

    /// Where `files` do not compile, if that may be why a test had no result.
    fn compile_errors(
        &self,
        results: &CommandResults,
        files: &[(RepoPath, Vec<u8>)],
    ) -> Result<BTreeMap<RepoPath, Vec<usize>>> {
        let is_unbuilt = |run: &TestRun| {
            run.outcome == Outcome::Broken || run.output.contains("could not compile")
        };
        let mut errors = BTreeMap::new();
        let outputs = results.test_runs.values().filter(|run| run.outcome != Outcome::Passed);
        for output in BTreeSet::from_iter(outputs.map(|run| &run.output)) {
            errors.extend(compiler_output::errors(output, files));
        }
        if results.test_runs.values().any(is_unbuilt) {
            let rust = files.iter().map(|(path, _)| path).filter(|it| is_run_by_cargo(it));
            for package in compile_errors::packages_of(&self.runner, rust) {
                errors.extend(compile_errors::find(&self.runner, &self.policy, &package)?);
            }
        }
        Ok(errors)
    }

    /// Runs `targets` on the old code, which gets the tests of the change. If `targets`
    /// `are_old`, and those new tests keep them from building, they are run without them.
    pub(super) fn run_old_code(
        &mut self,
        targets: &[Target],
        are_old: bool,
    ) -> Result<Observations> {
        self.count += 1;
        (self.run.progress)(&format!("wrong version {}: the old code", self.count));
        let mut is_whole = true;
        for path in self.product {
            if !is_plain(self.old, path)? || !is_plain(self.new, path)? {
                is_whole = false;
                continue;
            }
            // That a new file is there at all is not what a test should rest on. An empty file can
            // break a build, though.
            let is_built = Language::of(path).is_some_and(|it| it.transplant.is_built_together);
            let is_empty = bytes(self.new, path)?.is_none_or(|content| content.is_empty());
            let emptied = (!is_built && !is_empty).then(Vec::new);
            match bytes(self.old, path)? {
                Some(content) => self.put(path, Some(&content), self.old)?,
                None => self.put(path, emptied.as_deref(), self.new)?,
            }
        }
        let cited = Vec::from_iter(self.cited_test_files);
        let mut overlay = Overlay::new(self.run.repo, self.old, self.new, &cited)?;
        self.runner.exports = selection(targets);
        let results = overlay.run(&self.runner, &self.policy, targets)?;
        let mut observed = self.observe(&results);
        let unbuilt = observed.iter().filter(|(_, it)| are_old && **it == Observed::NoResult);
        let unbuilt = Vec::from_iter(unbuilt.map(|(test, _)| test.clone()));
        if !unbuilt.is_empty() {
            for path in overlay.paths() {
                self.put(path, bytes(self.old, path)?.as_deref(), self.old)?;
            }
            let results = self.run_tests(&unbuilt)?;
            observed.extend(self.observe(&results));
        }
        self.restore(self.product.iter().chain(overlay.paths()))?;
        // A test may have passed because of the part that is still new.
        observed.retain(|_, it| is_whole || *it != Observed::Passed);
        Ok(observed)
    }

    /// Runs `targets`. One test's crash can end a whole process, so those that it kept from running
    /// get another try.
    fn run_tests(&mut self, targets: &[Target]) -> Result<CommandResults> {
        let mut all = CommandResults::default();
        let mut left = targets.to_vec();
        while !left.is_empty() {
            self.runner.exports = selection(&left);
            let results = self.runner.run(&self.policy, None, &[], &left)?;
            let observed = self.observe(&results);
            let has_failure = observed.values().any(|it| matches!(it, Observed::Failed { .. }));
            let is_built_together = |test: &Target| {
                let language = test.file().filter(|it| !is_run_by_cargo(it)).and_then(Language::of);
                language.is_some_and(|it| it.transplant.is_built_together)
            };
            left.retain(|test| {
                has_failure
                    && is_built_together(test)
                    && observed.get(test) == Some(&Observed::NoResult)
            });
            all.test_runs.extend(results.test_runs);
            all.by_suite.extend(results.by_suite);
        }
        Ok(all)
    }

    fn observe(&self, results: &CommandResults) -> Observations {
        let observed = |(test, run): (&Target, &TestRun)| {
            let observed =
                observe(test, self.real.get(test)?, run, results.by_suite.contains(test));
            log::debug!("{test}: {observed:?}\n{}", run.output);
            Some((test.clone(), observed))
        };
        results.test_runs.iter().filter_map(observed).collect()
    }

    /// Writes a file with the mode that it has in `files`.
    fn put(&self, path: &RepoPath, content: Option<&[u8]>, files: &Files<'_>) -> Result<()> {
        let is_executable = content.is_some() && files.is_executable(self.run.repo, path)?;
        Ok(self.runner.checkout.put(path, content, is_executable)?)
    }

    fn restore<'p>(&self, paths: impl Iterator<Item = &'p RepoPath>) -> Result<()> {
        for path in BTreeSet::from_iter(paths) {
            if is_plain(self.new, path)? {
                self.put(path, bytes(self.new, path)?.as_deref(), self.new)?;
            }
        }
        Ok(())
    }
}

/// Whether `path` can be written as `files` have it. A link, a submodule or a huge file cannot.
fn is_plain(files: &Files<'_>, path: &RepoPath) -> Result<bool> {
    Ok(bytes(files, path)?.is_some() || !files.has(path)?)
}

fn limit_for(millis: u64) -> Duration {
    Duration::from_millis(millis).saturating_mul(TIME_FACTOR).max(MIN_TIME)
}

/// The shell assignments that make each runner leave out the tests that are not `targets`. A check
/// gets the same variables and must run whole, as must a test that no finder sees.
fn selection(targets: &[Target]) -> Vec<String> {
    let titles = |test: &'_ Target, language| match test {
        Target::Test { path, scope, name } if Language::of(path) == Some(language) => {
            Some(Vec::from_iter(scope.iter().chain([name]).cloned()))
        }
        _ => None,
    };
    let of_language = |&language: &&'static Language| {
        let own = Vec::from_iter(targets.iter().filter_map(|test| titles(test, language)));
        let own =
            Vec::from_iter(own.iter().map(|it| Vec::from_iter(it.iter().map(String::as_str))));
        (language.wrong_code.select_tests)(&own).filter(|_| !own.is_empty())
    };
    let has_check = targets.iter().any(|test| !matches!(test, Target::Test { .. }));
    let selections = LANGUAGES.iter().filter(|_| !has_check).filter_map(of_language);
    selections.chain([NO_BYTECODE.to_owned()]).collect()
}
