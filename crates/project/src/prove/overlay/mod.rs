//! Runs the tests and test helpers of one commit on the code of another.

pub(super) mod compile_errors;
mod manifest;

use std::collections::BTreeMap;

use accord_formats::config::Config;
use accord_formats::{Globs, RepoPath};
use accord_gate::{Content, Outcome, Snapshot, Target};
use accord_git::{Files, Repo, Scratch};
use accord_source::{
    LANGUAGES, Language, MAX_SOURCE_BYTES, TestState, Transplant, definitions, is_run_by_cargo,
    rust,
};

use super::commands::CommandResults;
use super::scratch::ScratchRunner;
use crate::Result;

/// The folders and files that belong to tests in any language.
const TEST_PATHS: &str = "tests test __tests__ __mocks__ __snapshots__ __fixtures__ testdata \
                          fixtures *.snap e2e testutil* test_util* test-util* test_helper* \
                          test-helper* test_support* test-support* *.test.* *.spec.*";

/// A file that differs between the two commits, and that the tests need.
struct OverlayFile {
    /// Its content in the commit that has the code.
    old: Option<Vec<u8>>,
    /// Its content for the run; `None` if it is removed.
    new: Option<Vec<u8>>,
    is_executable: bool,
    /// Whether all of it is test code, as opposed to code with tests in it.
    is_test_file: bool,
}

/// The files that are written over a checkout to give it the tests of another commit.
pub(super) struct Overlay(BTreeMap<RepoPath, OverlayFile>);

/// `policy` without `--locked` and `--frozen`, since one commit's lock file never fits another's
/// manifests exactly.
pub(super) fn unlocked(policy: &Config) -> Config {
    let mut policy = policy.clone();
    policy.proof.cargo_args.retain(|arg| arg != "--locked" && arg != "--frozen");
    policy
}

impl Overlay {
    /// The tests of `head`, for the code of `base`.
    pub(super) fn new(
        repo: &Repo,
        base: &Files<'_>,
        head: &Files<'_>,
        cited: &[&RepoPath],
    ) -> Result<Self> {
        let test_paths = test_paths();
        let mut files = BTreeMap::new();
        for path in head.changed_from(base)? {
            let is_test_file = is_test_file(head, &path, &test_paths, cited)?
                || builds_new_test(base, head, &path, cited)?;
            let is_cargo_file =
                is_run_by_cargo(&path) || ["Cargo.toml", "Cargo.lock"].contains(&path.file_name());
            if !is_test_file && !is_cargo_file {
                continue;
            }
            let old = bytes(base, &path)?;
            let new = match (&old, bytes(head, &path)?) {
                (_, None) if is_test_file && !head.has(&path)? => None,
                (_, Some(new)) if is_test_file || path.is_lockfile() => {
                    let rewrite = transplant_of(&path).and_then(|it| it.lenient_imports);
                    Some(rewrite.map(|rewrite| rewrite(&new)).unwrap_or(new))
                }
                (Some(old), Some(new)) if is_run_by_cargo(&path) => {
                    Some(rust::with_tests_of(old, &new))
                }
                // What is left is a `Cargo.toml`.
                (Some(old), Some(new)) => {
                    let has_package = |folder: &str| {
                        let manifest =
                            path.parent().resolve(folder).map(|it| it.join("Cargo.toml"));
                        manifest.is_none_or(|it| {
                            test_paths.matches_path(&it) || base.has(&it).is_ok_and(|has| has)
                        })
                    };
                    manifest::with_test_settings_of(old, &new, &has_package).or(Some(old.clone()))
                }
                _ => continue,
            };
            let is_executable = head.is_executable(repo, &path)?;
            files.insert(path, OverlayFile { old, new, is_executable, is_test_file });
        }
        Ok(Self(files))
    }

    /// Fits the overlay to older tests on newer code, which needs its own lock files. Files with
    /// other tests than the `cited` ones stay as they are, unless they are built together with
    /// them.
    pub(super) fn for_newer_code(mut self, cited: &[&RepoPath]) -> Self {
        self.0.retain(|path, file| {
            let stands_alone = transplant_of(path).is_some_and(|it| !it.is_built_together)
                && !cited.contains(&path);
            let is_other =
                stands_alone && file.old.is_some() && has_tests(path, file.new.as_deref());
            !path.is_lockfile() && !is_other
        });
        self
    }

    /// Keeps only the files of `tests` that their language can rewrite for a second try, so that
    /// each import fails by itself.
    pub(super) fn with_lenient_imports(mut self, tests: &[Target]) -> Self {
        self.0.retain(|path, file| {
            let is_cited = tests.iter().any(|test| test.file() == Some(path));
            let rewrite =
                transplant_of(path).and_then(|it| it.lenient_imports_on_retry).filter(|_| is_cited);
            let lenient = rewrite.zip(file.new.as_deref()).map(|(rewrite, new)| rewrite(new));
            let differs = lenient.is_some() && lenient != file.new;
            file.new = lenient;
            differs
        });
        self
    }

    /// The files that it writes or removes.
    pub(super) fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.keys()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Writes the overlay and runs `targets`. A test that got no result may have been taken down by
    /// another, so it gets a second try without that one.
    pub(super) fn run(
        &mut self,
        runner: &ScratchRunner<'_>,
        policy: &Config,
        targets: &[Target],
    ) -> Result<CommandResults> {
        let keep_going = Vec::from_iter(LANGUAGES.iter().filter_map(|it| it.transplant.keep_going));
        let run = |targets: &[Target]| runner.run(policy, None, &keep_going, targets);
        self.write(&runner.checkout)?;
        let CommandResults { mut test_runs, by_suite } = run(targets)?;
        let (in_cargo, others): (Vec<Target>, Vec<Target>) = (test_runs.iter())
            .filter(|(_, result)| result.outcome != Outcome::Passed)
            .filter(|(target, result)| {
                let transplant = target.file().and_then(transplant_of);
                result.outcome != Outcome::Failed
                    || transplant.is_some_and(|it| it.reports_build_errors_as_failures)
            })
            .map(|(target, _)| target.clone())
            .partition(|target| target.file().is_some_and(is_run_by_cargo));
        if self.drop_uncompilable_tests(runner, policy, &in_cargo)? {
            // One that was taken out keeps the compiler's errors.
            test_runs.extend(
                run(&in_cargo)?
                    .test_runs
                    .into_iter()
                    .filter(|(_, it)| it.outcome != Outcome::Absent),
            );
        }
        for in_one_file in others.chunk_by(|a, b| a.file() == b.file()) {
            if let Some(file) = in_one_file.first().and_then(Target::file)
                && self.write_alone(&runner.checkout, file)?
            {
                test_runs.extend(run(in_one_file)?.test_runs);
            }
        }
        Ok(CommandResults { test_runs, by_suite })
    }

    fn write(&self, checkout: &Scratch<'_>) -> Result<()> {
        // Removals go first: a folder may stand where a removed file was.
        let (written, removed): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, file)| file.new.is_some());
        for (path, file) in removed.into_iter().chain(written) {
            checkout.put(path, file.new.as_deref(), file.is_executable)?;
        }
        Ok(())
    }

    /// Undoes the overlay for every other file with tests in the language of `kept`. False if there
    /// is none.
    fn write_alone(&self, checkout: &Scratch<'_>, kept: &RepoPath) -> Result<bool> {
        let mut has_others = false;
        for (path, file) in
            self.0.iter().filter(|(path, _)| Language::of(path) == Language::of(kept))
        {
            let is_other = has_tests(path, file.new.as_deref()) && path != kept;
            let content = if is_other { &file.old } else { &file.new };
            checkout.put(path, content.as_deref(), file.is_executable)?;
            has_others |= is_other;
        }
        Ok(has_others)
    }

    /// Takes out the Rust tests that do not compile, so that the others can run. It builds until the
    /// compiler points at no test code. False if nothing was taken out.
    fn drop_uncompilable_tests(
        &mut self,
        runner: &ScratchRunner<'_>,
        policy: &Config,
        targets: &[Target],
    ) -> Result<bool> {
        let packages = compile_errors::packages_of(runner, targets.iter().filter_map(Target::file));
        let mut has_dropped = false;
        for package in &packages {
            while self
                .drop_tests_at(&runner.checkout, compile_errors::find(runner, policy, package)?)?
            {
                has_dropped = true;
            }
        }
        Ok(has_dropped)
    }

    /// Blanks out the Rust test code around these byte offsets. False if there is none.
    fn drop_tests_at(
        &mut self,
        checkout: &Scratch<'_>,
        errors: BTreeMap<RepoPath, Vec<usize>>,
    ) -> Result<bool> {
        let mut has_dropped = false;
        for (path, offsets) in errors {
            let Some(OverlayFile { new: Some(new), is_test_file, .. }) = self.0.get_mut(&path)
            else {
                continue;
            };
            let rest = rust::without_tests_at(new, &offsets, *is_test_file);
            if rest != *new {
                *new = rest;
                checkout.put(&path, Some(new), false)?;
                has_dropped = true;
            }
        }
        Ok(has_dropped)
    }
}

/// The folders and files that belong to tests.
pub(super) fn test_paths() -> Globs {
    let of_languages = LANGUAGES.iter().flat_map(|it| it.transplant.test_paths).copied();
    Globs::from_valid(TEST_PATHS.split_whitespace().chain(of_languages))
}

/// Whether all of the file is test code.
pub(super) fn is_test_file(
    files: &Files<'_>,
    path: &RepoPath,
    test_paths: &Globs,
    cited: &[&RepoPath],
) -> Result<bool> {
    if !is_run_by_cargo(path) {
        return Ok(test_paths.matches_path(path) || cited.contains(&path));
    }
    // Below `src`, a name tells nothing: `src/fixtures/` may be the product.
    let above = path.parts().take_while(|part| *part != "src").collect::<Vec<_>>();
    Ok(test_paths.matches_path(&RepoPath::listed(above.join("/")))
        || rust::is_in_test_module(path, |file| bytes(files, file))?)
}

/// Whether `path` is a build's file that names one of the `cited` files, which `base` lacks.
fn builds_new_test(
    base: &Files<'_>,
    head: &Files<'_>,
    path: &RepoPath,
    cited: &[&RepoPath],
) -> Result<bool> {
    for test in cited {
        if transplant_of(test).is_some_and(|it| it.build_files.contains(&path.file_name()))
            && !base.has(test)?
            && bytes(head, path)?
                .is_some_and(|it| String::from_utf8_lossy(&it).contains(test.stem()))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_tests(path: &RepoPath, content: Option<&[u8]>) -> bool {
    let defined = content.and_then(|content| definitions(path, content));
    defined.iter().flatten().any(|it| it.state != TestState::NotATest)
}

/// How tests are moved in the language of `path`.
fn transplant_of(path: &RepoPath) -> Option<&'static Transplant> {
    Language::of(path).map(|language| &language.transplant)
}

/// The content of a file. `None` also for a link, or for one that is too large to read.
pub(super) fn bytes(files: &Files<'_>, path: &RepoPath) -> Result<Option<Vec<u8>>> {
    Ok(match files.read(path, MAX_SOURCE_BYTES)? {
        Some(Content::Bytes(bytes)) => Some(bytes),
        _ => None,
    })
}
