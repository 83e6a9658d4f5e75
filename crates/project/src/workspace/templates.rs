//! Rendering templates. A project's `.accord/templates/NAME` takes the place of the built-in one.

use std::collections::BTreeMap;

use accord_formats::markdown::{escape, escape_block, fenced};
use accord_formats::{RepoPath, Text, yaml_string};
use accord_gate::{Document, Format, Place, Snapshot, read_text};
use accord_git::Disk;
use accord_source::LANGUAGES;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use crate::{Error, Project, Result, Warning};

const OVERRIDES: &str = ".accord/templates";

/// The built-in templates, together with a work tree's overrides.
pub(crate) struct Templates<'a> {
    built_in: BTreeMap<&'static str, &'static str>,
    disk: &'a Disk,
    engine: Environment<'static>,
}

impl<'a> Templates<'a> {
    pub(crate) fn new(project: &Project, disk: &'a Disk) -> Self {
        let mut engine = Environment::new();
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build();
        engine.set_syntax(syntax.unwrap_or_default());
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        engine.add_filter("yaml", |text: &str| yaml_string(text));
        engine.add_filter("inline", |text: &str| escape(text));
        engine.add_filter("block", |text: &str| escape_block(text));
        engine.add_filter("fenced", |text: &str| fenced(text, "text"));
        let stubs = LANGUAGES.iter().flat_map(|language| language.stubs);
        let stubs = stubs.map(|stub| (stub.template_name, stub.template));
        let built_in = project.assets.templates.iter().copied().chain(stubs).collect();
        Self { built_in, disk, engine }
    }

    pub(crate) fn override_path(name: &str) -> RepoPath {
        RepoPath::listed(OVERRIDES).join(name)
    }

    /// A warning for each override that overrides nothing: most likely its name is mistyped.
    pub(crate) fn unused_overrides(&self) -> Result<Vec<Warning>> {
        let names: Vec<&str> = self.built_in.keys().copied().collect();
        let mut files = self.disk.list(&RepoPath::listed(OVERRIDES))?;
        files.retain(|path| {
            !path.file_name().starts_with('.')
                && !path.stem().eq_ignore_ascii_case("readme")
                && names.iter().all(|name| Self::override_path(name) != *path)
        });
        let warning = |path| {
            let message = format!("{path} is not used, because no template has that name");
            Warning::new(message, format!("the templates are {}", names.join(", ")))
        };
        Ok(files.iter().map(warning).collect())
    }

    /// The error for a template whose result is no usable `what`.
    pub(crate) fn unusable(name: &str, what: &str) -> Error {
        Error::invalid(
            format!("the template {name} gives {what}, so nothing was written"),
            format!("correct {}, or remove it to use the built-in one", Self::override_path(name)),
        )
    }

    fn source(&self, name: &str) -> Result<Text> {
        let path = Self::override_path(name);
        let own = read_text(self.disk, &path)?.transpose().map_err(|fault| {
            Error::invalid(fault.problem.message, fault.problem.help).at(Place::file(&path))
        })?;
        if own.is_some() {
            log::debug!("{path} overrides the built-in template");
        }
        let built_in = self.built_in.get(name);
        own.or_else(|| built_in.map(|text| Text::from(*text))).ok_or_else(|| {
            Error::failed(format!("there is no template {name}"), "reinstall accord")
        })
    }

    /// Renders the template `name` with `values` as its variables.
    pub(crate) fn render(&self, name: &str, values: &serde_json::Value) -> Result<String> {
        let source = self.source(name)?;
        let plain = source.as_str().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.engine.render_named_str(name, &plain, Serde(values)).map_err(|error| {
            let names: Vec<&str> = values
                .as_object()
                .into_iter()
                .flat_map(|map| map.keys())
                .map(String::as_str)
                .collect();
            let place = Place {
                line: error.line().unwrap_or(1),
                ..Place::file(&Self::override_path(name))
            };
            Error::invalid(
                "the template cannot be rendered",
                format!("correct it; it can use {}", names.join(", ")),
            )
            .because(error)
            .at(place)
        })
    }

    /// Renders the document for `path`. A malformed result is an error.
    pub(crate) fn document<T: Format>(
        &self,
        name: &str,
        path: &RepoPath,
        values: &serde_json::Value,
    ) -> Result<Document<T>> {
        let document = Document::<T>::new(path, self.render(name, values)?.into());
        if document.is_malformed() {
            return Err(
                Self::unusable(name, "a malformed document").with_findings(document.findings())
            );
        }
        Ok(document)
    }
}

impl Project {
    /// Renders the template `name`, or the project's override of it.
    pub fn render(&self, name: &str, values: &serde_json::Value) -> Result<String> {
        Templates::new(self, &Disk(self.top()?.to_owned())).render(name, values)
    }
}
