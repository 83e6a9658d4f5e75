//! The kinds of test that can be stubbed, and which one a spec calls for.

use std::borrow::Cow;
use std::str::FromStr;

use accord_source::stub::Stub;
use accord_source::{LANGUAGES, Language, RepoPath, is_code_without_stubs};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

use super::context::Context;
use crate::{Error, Result};

/// A value of `--lang`: a language that has stubs.
#[derive(Clone, Copy)]
pub struct StubKind {
    language: &'static Language,
    pub(super) stub: &'static Stub,
}

impl PartialEq for StubKind {
    fn eq(&self, other: &Self) -> bool {
        self.language == other.language
    }
}

impl FromStr for StubKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known = Self::all().find(|kind| kind.stub.name.eq_ignore_ascii_case(text));
        known.ok_or_else(|| format!("the languages are {}", Self::names("and")))
    }
}

impl Serialize for StubKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.stub.name)
    }
}

impl JsonSchema for StubKind {
    fn schema_name() -> Cow<'static, str> {
        "StubKind".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names = Vec::from_iter(Self::all().map(|kind| kind.stub.name));
        json_schema!({ "type": "string", "enum": names })
    }
}

/// Every kind as `describe` puts it, with commas between them and `last` before the last one.
fn list(describe: impl Fn(StubKind) -> String, last: &str) -> String {
    let mut items = Vec::from_iter(StubKind::all().map(describe));
    let end = items.pop().unwrap_or_default();
    [items.join(", "), end].join(last)
}

impl StubKind {
    fn all() -> impl Iterator<Item = Self> {
        LANGUAGES
            .iter()
            .filter_map(|language| Some(Self { language, stub: language.stub.as_ref()? }))
    }

    /// The values of `--lang` as a phrase, with `conjunction` before the last one.
    pub fn names(conjunction: &str) -> String {
        list(|kind| kind.stub.name.into(), &format!(" {conjunction} "))
    }

    fn flag(self) -> String {
        format!("`--lang {}`", self.stub.name)
    }

    /// The kind that `--out` or `--lang` asks for, or else the one that the project shows.
    pub(super) fn choose(asked: Option<Self>, context: &Context<'_>) -> Result<Self> {
        let Some(out) = &context.out else {
            return asked.map_or_else(|| Self::detect(context), Ok);
        };
        let fitting =
            Self::all().find(|kind| kind.stub.fits(out) && asked.is_none_or(|it| it == *kind));
        fitting.ok_or_else(|| {
            let wanted = asked.map_or_else(|| Self::names("or"), |kind| kind.stub.name.into());
            let endings = list(
                |Self { stub, .. }| format!("{} for {}", stub.usual_endings, stub.name),
                ", or ",
            );
            Error::invalid(
                format!("{out} is no file for {wanted} tests"),
                format!("give `--out` a name that ends in {endings}"),
            )
        })
    }

    /// Tries signs in order of strength. The first that points to any kind decides.
    fn detect(context: &Context<'_>) -> Result<Self> {
        let those = |fits: &dyn Fn(Self) -> bool| -> Vec<Self> {
            Self::all().filter(|kind| fits(*kind)).collect()
        };
        let around = |path: &RepoPath| {
            let mut found = path.upwards().map(|folder| {
                those(&|one| one.stub.manifests.iter().any(|name| context.has(&folder.join(name))))
            });
            found.find(|found| !found.is_empty()).unwrap_or_default()
        };
        let named = &context.named;
        let files = &context.files;
        let signs: [&dyn Fn(Self) -> bool; 6] = [
            &|one| named.iter().any(|path| one.stub.is_test_file(path)),
            &|one| named.iter().any(|path| one.stub.fits(path)),
            &|one| named.iter().any(|path| !path.is_markdown() && around(path).contains(&one)),
            &|one| around(&context.folder).contains(&one),
            &|one| files.iter().any(|path| one.stub.manifests.contains(&path.file_name())),
            &|one| files.iter().any(|path| one.stub.fits(path)),
        ];
        // A spec about Go gets no stubs unasked, even if the repository has a `package.json`.
        let is_other = named.iter().any(is_code_without_stubs);
        let mut found = signs.into_iter().take(if is_other { 2 } else { signs.len() }).map(those);
        match &found.find(|found| !found.is_empty()).unwrap_or_default()[..] {
            [one] => Ok(*one),
            [] => Err(Error::invalid(
                format!(
                    "the spec's code does not seem to be {}",
                    list(|kind| kind.language.name.into(), " or ")
                ),
                format!("name the kind of test with {}", list(Self::flag, " or ")),
            )),
            several => {
                let flags: Vec<_> = several.iter().map(|one| one.flag()).collect();
                Err(Error::invalid(
                    "the tests could be in several languages",
                    format!("choose with {}", flags.join(" or ")),
                ))
            }
        }
    }
}
