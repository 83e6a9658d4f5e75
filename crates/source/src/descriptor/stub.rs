//! The failing tests that `spec stubs` writes in a language, and the file that they go in.

use std::collections::BTreeMap;

use super::checkout::Checkout;
use crate::path::RepoPath;

/// The names of folders that hold only tests.
const TEST_FOLDERS: [&str; 4] = ["tests", "test", "__tests__", "spec"];

/// How stubs are written in one language.
pub struct Stub {
    /// The value of `--lang`, such as `pytest`.
    pub name: &'static str,
    /// The name under which a project can override the template.
    pub template_name: &'static str,
    /// The built-in template.
    pub template: &'static str,
    /// The extensions of the files in which the template's code is valid.
    pub(crate) extensions: &'static [&'static str],
    /// The usual ones among them, as a message lists them.
    pub usual_endings: &'static str,
    /// The files that make a folder a package.
    pub manifests: &'static [&'static str],
    /// What the runner wants a test's name to start with.
    pub name_prefix: &'static str,
    /// Whether a file is named and placed as the runner's test files are.
    pub(crate) is_named_as_test: fn(&RepoPath) -> bool,
    /// The function that declares tests, if the text of a file has imported one.
    pub imported_test_function: fn(&str) -> Option<&'static str>,
    /// How the file for the stubs is chosen.
    pub placement: Placement,
}

/// How the file for new stubs is chosen.
pub enum Placement {
    /// By asking cargo which targets a package has.
    Cargo,
    /// By looking at the package's other tests.
    Conventional(Conventions),
}

/// Where the packages of a language keep their tests.
pub struct Conventions {
    /// The name that the package in a folder gives itself.
    pub package_name: fn(Checkout<'_>, &RepoPath) -> Option<String>,
    /// The path of a new test file.
    pub new_file: fn(&StubSite<'_>) -> RepoPath,
    /// What may keep the stubs from running.
    pub obstacle: fn(&StubSite<'_>) -> Option<Obstacle>,
}

/// The package that is to get stubs.
pub struct StubSite<'a> {
    /// The files of the whole project.
    pub checkout: Checkout<'a>,
    /// Whether a file is absent, or else can be read as text.
    pub is_readable: &'a dyn Fn(&RepoPath) -> bool,
    /// The folder of the package.
    pub folder: &'a RepoPath,
    /// The test files that it has.
    pub tests: &'a [&'a RepoPath],
    /// One of its source files that the spec names.
    pub source: Option<&'a RepoPath>,
    /// The spec's slug, with underscores between its words.
    pub stem: &'a str,
}

/// Something in a project's settings that may keep stubs from running.
pub struct Obstacle {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: &'static str,
}

impl Stub {
    /// Whether stubs can be written to a file of this name.
    pub fn fits(&self, path: &RepoPath) -> bool {
        self.extensions.contains(&path.extension())
    }

    /// Whether `path` is one file, and no glob, of the kind that holds such tests.
    pub fn is_test_file(&self, path: &RepoPath) -> bool {
        self.fits(path) && (self.is_named_as_test)(path) && !path.as_str().contains(['*', '?', '{'])
    }
}

/// The folder with the most tests; in a project that keeps tests beside the code, that of `source`.
pub(crate) fn usual_folder(tests: &[&RepoPath], source: Option<&RepoPath>) -> Option<RepoPath> {
    let folder = commonest(tests.iter().map(|path| path.parent()))?;
    let is_apart = folder.parts().any(|part| TEST_FOLDERS.contains(&part));
    Some(source.filter(|_| !is_apart).map_or(folder, RepoPath::parent))
}

/// The value that occurs most often; of equally common ones, the least.
pub(crate) fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
