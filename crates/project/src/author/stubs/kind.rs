//! The kinds of test that can be stubbed, and which one a spec calls for.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::str::FromStr;

use accord_gate::read_or_empty;
use accord_source::stub::Stub;
use accord_source::{LANGUAGES, RepoPath, is_code_without_stubs};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

use super::context::Context;
use crate::workspace::templates::Templates;
use crate::{Error, Result};

/// A value of `--lang`: a language, or one of its runners.
#[derive(Clone, Copy)]
pub struct StubKind {
    pub(super) stub: &'static Stub,
}

impl PartialEq for StubKind {
    fn eq(&self, other: &Self) -> bool {
        self.stub.name == other.stub.name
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

impl StubKind {
    fn all() -> impl Iterator<Item = Self> + Clone {
        LANGUAGES.iter().flat_map(|language| language.stubs.iter().map(move |stub| Self { stub }))
    }

    /// The values of `--lang` as a phrase, with `conjunction` before the last one.
    pub fn names(conjunction: &str) -> String {
        let mut names = Vec::from_iter(Self::all().map(|kind| kind.stub.name));
        let last = names.pop().unwrap_or_default();
        format!("{} {conjunction} {last}", names.join(", "))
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
            Self::all().filter(|kind| kind.stub.fits(out) && asked.is_none_or(|it| it == *kind));
        let named = Vec::from_iter(fitting.clone().filter(|kind| kind.stub.is_test_file(out)));
        let fitting = if named.is_empty() { fitting.collect() } else { named };
        Self::without_rivals(fitting, context).first().copied().ok_or_else(|| {
            let wanted = asked.map_or_else(|| Self::names("or"), |kind| kind.stub.name.into());
            let mut endings = Vec::from_iter(
                Self::all()
                    .filter(|kind| asked.is_none_or(|it| it == *kind))
                    .map(|kind| kind.stub.usual_endings),
            );
            endings.dedup();
            let endings = endings.join(", ");
            Error::invalid(
                format!("{out} is no file for {wanted} tests"),
                format!("give `--out` a name that ends in {endings}"),
            )
        })
    }

    /// Of the `kinds` that share their manifests, keeps one: that whose template the project has
    /// overridden, or that the nearest manifest mentions, or else the usual one.
    fn without_rivals(mut kinds: Vec<Self>, context: &Context<'_>) -> Vec<Self> {
        let near = context.out.iter().chain(&context.named).chain([&context.folder]);
        let rank = |kind: &Self| {
            let mentions = |file: &&RepoPath| {
                let text = read_or_empty(&context.editor.disk, file).to_lowercase();
                kind.stub.signs.iter().any(|sign| text.contains(sign))
            };
            let manifests = context.files.iter().filter(|file| kind.stub.is_manifest(file));
            let depth = |file: &RepoPath| {
                let folder = file.parent();
                near.clone().any(|it| it.is_within(&folder)).then(|| folder.parts().count())
            };
            let is_overridden = context.has(&Templates::override_path(kind.stub.template_name));
            Reverse((is_overridden, manifests.filter(mentions).map(depth).max()))
        };
        let mut ranked = kinds.clone();
        ranked.sort_by_cached_key(rank);
        kinds.retain(|kind| ranked.iter().find(|it| it.stub.is_rival_of(kind.stub)) == Some(kind));
        kinds
    }

    /// Tries signs in order of strength. The first that points to any kind decides.
    fn detect(context: &Context<'_>) -> Result<Self> {
        let those = |fits: &dyn Fn(Self) -> bool| -> Vec<Self> {
            Self::all().filter(|kind| fits(*kind)).collect()
        };
        let around = |path: &RepoPath| {
            let mut found = path.upwards().map(|folder| {
                let own = Vec::from_iter(context.files.iter().filter(|it| it.parent() == folder));
                those(&|one| own.iter().any(|file| one.stub.is_manifest(file)))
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
            &|one| files.iter().any(|path| one.stub.is_manifest(path)),
            &|one| files.iter().any(|path| one.stub.fits(path)),
        ];
        // A spec about Swift gets no stubs unasked, even if the repository has a `package.json`.
        let is_other = named.iter().any(is_code_without_stubs);
        let mut found = signs.into_iter().take(if is_other { 2 } else { signs.len() }).map(those);
        let found = found.find(|found| !found.is_empty()).unwrap_or_default();
        match &Self::without_rivals(found, context)[..] {
            [one] => Ok(*one),
            [] => Err(Error::invalid(
                "the spec's code is in no language that has stubs",
                format!("name the kind of test with `--lang`: {}", Self::names("or")),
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
