//! The kinds of test that can be stubbed, and which one a spec calls for.

use std::str::FromStr;

use accord_formats::RepoPath;
use serde::Serialize;

use super::Survey;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    Pytest,
    Vitest,
}

const ALL: [Language; 3] = [Language::Rust, Language::Pytest, Language::Vitest];

/// A spec about such code gets no stubs unasked, though the repository has a `package.json`.
const OTHER_CODE: [&str; 12] =
    ["go", "java", "kt", "scala", "cs", "c", "cc", "cpp", "rb", "php", "swift", "ex"];

impl FromStr for Language {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known = ALL.into_iter().find(|language| language.name().eq_ignore_ascii_case(text));
        known.ok_or("the languages are rust, pytest and vitest")
    }
}

impl Language {
    fn name(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Pytest => "pytest",
            Self::Vitest => "vitest",
        }
    }

    pub(super) fn template(self) -> &'static str {
        match self {
            Self::Rust => "stub-rust.rs",
            Self::Pytest => "stub-pytest.py",
            Self::Vitest => "stub-vitest.ts",
        }
    }

    /// The files that make a folder a package.
    pub(super) fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Rust => &["Cargo.toml"],
            Self::Pytest => &["pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini"],
            Self::Vitest => &["package.json"],
        }
    }

    pub(super) fn of(path: &RepoPath) -> Option<Self> {
        match path.extension() {
            "rs" => Some(Self::Rust),
            "py" => Some(Self::Pytest),
            "js" | "jsx" | "mjs" | "ts" | "tsx" | "mts" => Some(Self::Vitest),
            _ => None,
        }
    }

    /// Whether `path` is one file, of the kind that holds this language's tests.
    pub(super) fn is_test_file(self, path: &RepoPath) -> bool {
        let stem = path.stem();
        let is_named_so = match self {
            Self::Rust => path.parent().file_name() == "tests",
            Self::Pytest => stem.starts_with("test_") || stem.ends_with("_test"),
            // What lies in `e2e` is for a browser's runner.
            Self::Vitest => {
                (stem.ends_with(".test") || stem.ends_with(".spec"))
                    && !path.parts().any(|part| part == "e2e")
            }
        };
        is_named_so && Self::of(path) == Some(self) && !path.as_str().contains(['*', '?', '{'])
    }

    pub(super) fn choose(asked: Option<Self>, survey: &Survey<'_>) -> Result<Self> {
        if let Some(out) = &survey.out {
            let fitting = Self::of(out).filter(|own| asked.is_none_or(|asked| asked == *own));
            return fitting.ok_or_else(|| {
                let kind = asked.map_or("rust, pytest or vitest", Self::name);
                Error::cannot(
                    format!("{out} is no file for {kind} tests"),
                    "give `--out` a name that ends in .rs for rust, .py for pytest, or .ts or .js \
                     for vitest",
                )
            });
        }
        asked.map_or_else(|| Self::detect(survey), Ok)
    }

    /// The most telling sign that points anywhere decides.
    fn detect(survey: &Survey<'_>) -> Result<Self> {
        let those = |fits: &dyn Fn(Self) -> bool| -> Vec<Self> {
            ALL.into_iter().filter(|language| fits(*language)).collect()
        };
        let around = |path: &RepoPath| {
            let mut found = super::package::upwards(path).map(|folder| {
                those(&|one| one.manifests().iter().any(|name| survey.has(&folder.join(name))))
            });
            found.find(|found| !found.is_empty()).unwrap_or_default()
        };
        let named = &survey.named;
        let files = &survey.files;
        let signs: [&dyn Fn(Self) -> bool; 6] = [
            &|one| named.iter().any(|path| one.is_test_file(path)),
            &|one| named.iter().any(|path| Self::of(path) == Some(one)),
            &|one| named.iter().any(|path| !path.is_markdown() && around(path).contains(&one)),
            &|one| around(&survey.folder).contains(&one),
            &|one| files.iter().any(|path| one.manifests().contains(&path.file_name())),
            &|one| files.iter().any(|path| Self::of(path) == Some(one)),
        ];
        let is_other = named.iter().any(|path| OTHER_CODE.contains(&path.extension()));
        let mut found = signs.into_iter().take(if is_other { 2 } else { signs.len() }).map(those);
        match &found.find(|found| !found.is_empty()).unwrap_or_default()[..] {
            [one] => Ok(*one),
            [] => Err(Error::cannot(
                "the spec's code does not seem to be Rust, Python or JavaScript",
                "name the kind of test with `--lang rust`, `--lang pytest` or `--lang vitest`",
            )),
            several => {
                let flags: Vec<_> =
                    several.iter().map(|one| format!("`--lang {}`", one.name())).collect();
                Err(Error::cannot(
                    "the tests could be in several languages",
                    format!("choose with {}", flags.join(" or ")),
                ))
            }
        }
    }
}
