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
    /// The files that make a folder a package. `*.x` stands for any with that extension.
    pub(crate) manifests: &'static [&'static str],
    /// Words by which a manifest shows that this kind is in use, and not another with the same
    /// manifests. In lower case.
    pub signs: &'static [&'static str],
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
    /// What the stubs have around them in the file with this path and text.
    pub frame: fn(&StubSite<'_>, &RepoPath, &str) -> Frame,
}

impl Conventions {
    /// For packages that go by their folder's name, and stubs that stand alone.
    pub(crate) const fn with(new_file: fn(&StubSite<'_>) -> RepoPath) -> Self {
        Self {
            package_name: |_, _| None,
            new_file,
            obstacle: |_| None,
            frame: |_, _, _| Frame::default(),
        }
    }
}

/// What a template needs to know of the code around the stubs. What does not apply is empty.
#[derive(Default)]
pub struct Frame {
    /// The package or namespace of a new file.
    pub package: String,
    /// The class or suite that holds the stubs.
    pub class: String,
    /// The test library, or the helper that loads it.
    pub library: &'static str,
    /// The offset before which the stubs go, if that is not the end of the file.
    pub before: Option<usize>,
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
    /// The test file that the request or the spec names, if any.
    pub file: Option<&'a RepoPath>,
    /// The spec's slug, with underscores between its words.
    pub stem: &'a str,
}

impl StubSite<'_> {
    /// The spec's slug as the name of a class, such as `AccountLockout`.
    pub(crate) fn class_name(&self) -> String {
        let capital = |word: &str| {
            let mut letters = word.chars();
            String::from_iter(
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters),
            )
        };
        let name = String::from_iter(self.stem.split('_').map(capital));
        if name.starts_with(char::is_alphabetic) { name } else { format!("Spec{name}") }
    }

    /// What follows `keyword` on the line that it starts, in a file beside `file` of the same kind.
    pub(crate) fn declared_beside(&self, file: &RepoPath, keyword: &str) -> Option<String> {
        let is_beside =
            |it: &&RepoPath| it.parent() == file.parent() && it.extension() == file.extension();
        self.checkout.files.iter().filter(is_beside).find_map(|other| {
            let text = (self.checkout.read)(other);
            let mut lines = text.trim_start_matches('\u{feff}').lines();
            let rest = lines.find_map(|line| line.strip_prefix(keyword)?.strip_prefix(' '))?;
            Some(rest.trim().split([' ', ';', '{']).next()?.to_owned())
        })
    }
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

    /// Whether this file makes its folder a package.
    pub fn is_manifest(&self, path: &RepoPath) -> bool {
        self.manifests.iter().any(|name| match name.strip_prefix("*.") {
            Some(extension) => path.extension() == extension,
            None => path.file_name() == *name,
        })
    }

    /// Whether the same files make a package for both, so that only `signs` tell them apart.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.manifests == other.manifests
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
