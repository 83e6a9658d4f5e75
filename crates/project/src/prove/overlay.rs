//! The tests and test helpers of one commit, laid over the code of another and run there.

mod compile;
mod manifest;

use std::collections::BTreeMap;

use accord_formats::config::Config;
use accord_formats::source::{self, MAX_SOURCE_BYTES, TestState, transplant};
use accord_formats::{Globs, RepoPath};
use accord_gate::{Content, Outcome, Snapshot, Target};
use accord_git::{Files, Repo, Scratch};

use super::commands::CommandResults;
use super::scratch::ScratchRunner;
use super::suites::is_script;
use crate::Result;

/// Without this, one file that cannot be imported ends pytest's whole run.
const KEEP_GOING: &str = r#"PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors""#;

const TEST_PATHS: &str = "tests test __tests__ __mocks__ __snapshots__ __fixtures__ testdata \
                          fixtures *.snap e2e testutil* test_util* test-util* test_helper* \
                          test-helper* test_support* test-support* test_*.py *_test.py \
                          conftest.py pytest.ini *_test.go *.test.* *.spec.* jest.config.* \
                          jest.setup.* vitest.config.* vitest.setup.* setupTests.*";

struct Laid {
    old: Option<Vec<u8>>,
    new: Option<Vec<u8>>,
    is_executable: bool,
    /// As opposed to code with tests in it.
    is_test_file: bool,
}

pub(super) struct Overlay(BTreeMap<RepoPath, Laid>);

/// One commit's lock file never fits another's manifests exactly.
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
        let test_paths = Globs::of(TEST_PATHS.split_whitespace());
        let mut files = BTreeMap::new();
        for path in head.changed_from(base)? {
            let is_test_file = if is_rust(&path) {
                // Below `src`, a name tells nothing: `src/fixtures/` may be the product.
                let above = path.parts().take_while(|part| *part != "src").collect::<Vec<_>>();
                test_paths.matches_path(&RepoPath::listed(above.join("/")))
                    || is_test_module(head, &path)?
            } else {
                test_paths.matches_path(&path) || cited.contains(&&path)
            };
            let name = path.file_name();
            if !is_test_file && !is_rust(&path) && !["Cargo.toml", "Cargo.lock"].contains(&name) {
                continue;
            }
            let old = bytes(base, &path)?;
            let today = bytes(head, &path)?;
            let new = match (&old, today) {
                (_, None) if is_test_file && !head.has(&path)? => None,
                (_, Some(today)) if is_test_file && path.extension() == "py" => {
                    Some(transplant::with_lenient_imports(&today))
                }
                (_, Some(today)) if is_test_file || name == "Cargo.lock" => Some(today),
                (Some(old), Some(today)) if is_rust(&path) => {
                    Some(transplant::with_tests_of(old, &today))
                }
                (Some(old), Some(today)) => {
                    let exists = |folder: &str| {
                        let folder = path.parent().resolve(folder);
                        folder.is_none_or(|folder| {
                            let manifest = folder.join("Cargo.toml");
                            test_paths.matches_path(&manifest)
                                || base.has(&manifest).is_ok_and(|has| has)
                        })
                    };
                    manifest::with_test_settings_of(old, &today, &exists).or(Some(old.clone()))
                }
                _ => continue,
            };
            let is_executable = head.is_executable(repo, &path)?;
            files.insert(path, Laid { old, new, is_executable, is_test_file });
        }
        Ok(Self(files))
    }

    /// For older tests on newer code, which needs its own packages. Files with other tests than
    /// the `cited` ones stay as they are, unless they are built together with them.
    pub(super) fn for_newer_code(mut self, cited: &[&RepoPath]) -> Self {
        self.0.retain(|path, file| {
            let is_apart = (is_script(path) || path.extension() == "py") && !cited.contains(&path);
            let is_other = is_apart && file.old.is_some() && has_tests(path, file.new.as_deref());
            !path.is_lockfile() && !is_other
        });
        self
    }

    /// Only the JavaScript files of `tests`, each with imports that may fail one by one.
    pub(super) fn with_lenient_script_imports(mut self, tests: &[Target]) -> Self {
        self.0.retain(|path, file| {
            let is_cited = is_script(path) && tests.iter().any(|test| test.file() == Some(path));
            let lenient = file.new.as_deref().filter(|_| is_cited);
            let lenient = lenient.map(transplant::with_lenient_script_imports);
            let differs = lenient.is_some() && lenient != file.new;
            file.new = lenient;
            differs
        });
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A test that got no result may have been taken down by another, so it gets a second try.
    pub(super) fn run(
        &mut self,
        bench: &ScratchRunner<'_>,
        policy: &Config,
        targets: &[Target],
    ) -> Result<CommandResults> {
        let run = |targets: &[Target]| bench.run(policy, None, &[KEEP_GOING], targets);
        self.lay(&bench.checkout)?;
        let CommandResults { mut trials, by_suite } = run(targets)?;
        let (rust, others): (Vec<Target>, Vec<Target>) = (trials.iter())
            .filter(|(_, trial)| trial.outcome != Outcome::Passed)
            .filter(|(target, trial)| {
                trial.outcome != Outcome::Failed || target.file().is_some_and(is_go)
            })
            .map(|(target, _)| target.clone())
            .partition(|target| target.file().is_some_and(is_rust));
        if compile::drop_faulty_tests(bench, self, policy, &rust)? {
            // One that was taken out keeps the compiler's errors.
            trials.extend(
                run(&rust)?.trials.into_iter().filter(|(_, it)| it.outcome != Outcome::Absent),
            );
        }
        for in_one_file in others.chunk_by(|a, b| a.file() == b.file()) {
            if let Some(file) = in_one_file.first().and_then(Target::file)
                && self.lay_alone(&bench.checkout, file)?
            {
                trials.extend(run(in_one_file)?.trials);
            }
        }
        Ok(CommandResults { trials, by_suite })
    }

    fn lay(&self, checkout: &Scratch<'_>) -> Result<()> {
        // Removals go first: a folder may stand where a removed file was.
        let (written, removed): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, file)| file.new.is_some());
        for (path, file) in removed.into_iter().chain(written) {
            checkout.put(path, file.new.as_deref(), file.is_executable)?;
        }
        Ok(())
    }

    /// Takes back every other file with tests in the language of `kept`. False if there is none.
    fn lay_alone(&self, checkout: &Scratch<'_>, kept: &RepoPath) -> Result<bool> {
        let mut has_others = false;
        for (path, file) in self.0.iter().filter(|(path, _)| path.extension() == kept.extension()) {
            let is_other = has_tests(path, file.new.as_deref()) && path != kept;
            let content = if is_other { &file.old } else { &file.new };
            checkout.put(path, content.as_deref(), file.is_executable)?;
            has_others |= is_other;
        }
        Ok(has_others)
    }

    /// Blanks out the Rust test code around these byte offsets. False if there is none.
    fn drop_faults(
        &mut self,
        checkout: &Scratch<'_>,
        path: &RepoPath,
        faults: &[usize],
    ) -> Result<bool> {
        let Some(Laid { new: Some(new), is_test_file, .. }) = self.0.get_mut(path) else {
            return Ok(false);
        };
        let rest = transplant::without_faults(new, faults, *is_test_file);
        if rest == *new {
            return Ok(false);
        }
        *new = rest;
        checkout.put(path, Some(new), false)?;
        Ok(true)
    }
}

fn has_tests(path: &RepoPath, content: Option<&[u8]>) -> bool {
    let defined = content.and_then(|content| source::definitions(path, content));
    defined.iter().flatten().any(|it| it.state != TestState::NotATest)
}

fn is_rust(path: &RepoPath) -> bool {
    path.extension() == "rs"
}

/// Some of Go's reporters give a package that does not build as failures of its tests.
fn is_go(path: &RepoPath) -> bool {
    path.extension() == "go"
}

fn bytes(files: &Files<'_>, path: &RepoPath) -> Result<Option<Vec<u8>>> {
    Ok(match files.read(path, MAX_SOURCE_BYTES)? {
        Some(Content::Bytes(bytes)) => Some(bytes),
        _ => None,
    })
}

/// Whether the Rust file is, or lies in, a module that is declared under `#[cfg(test)]`.
fn is_test_module(head: &Files<'_>, path: &RepoPath) -> Result<bool> {
    let mut module = path.parent().join(path.stem());
    while !module.is_root() {
        let folder = module.parent();
        let beside = RepoPath::listed(format!("{folder}.rs"));
        for parent in
            ["mod.rs", "lib.rs", "main.rs"].map(|name| folder.join(name)).iter().chain([&beside])
        {
            let declared = bytes(head, parent)?.map(|source| transplant::test_modules(&source));
            if declared.iter().flatten().any(|name| name == module.file_name()) {
                return Ok(true);
            }
        }
        module = folder;
    }
    Ok(false)
}
