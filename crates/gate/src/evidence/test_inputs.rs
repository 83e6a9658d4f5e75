//! The files that the result of a test or check depends on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use accord_formats::RepoPath;
use accord_formats::command::scripts_of;
use accord_formats::config::Config;
use accord_parallel::{self as parallel, lock};
use accord_source::{MAX_SOURCE_BYTES, has_test_finder};

use super::mentions::{Mentions, WILDCARDS, is_guide, quoted_strings, words};
use super::test_run::Target;
use crate::documents::{Content, Layout, ReadError, Snapshot};

/// Changelogs and licences, in any folder.
const NOTICES: [&str; 7] =
    ["changelog", "changes", "license", "licence", "unlicense", "copying", "notice"];
/// Names that are notices only at the top: elsewhere they may be a test's data.
const TOP_NOTICES: [&str; 4] = ["history", "news", "authors", "contributors"];
/// Settings of editors and of git: files or folders.
const SETTINGS: [&str; 11] = [
    ".editorconfig",
    ".vscode",
    ".idea",
    ".zed",
    ".helix",
    ".dir-locals.el",
    ".gitignore",
    ".gitattributes",
    ".gitkeep",
    ".mailmap",
    ".git-blame-ignore-revs",
];

/// Says which changed files make an earlier test result stale.
pub struct TestInputs<'a> {
    /// The settings, which say what to ignore and what each check runs.
    pub policy: &'a Config,
    /// Where accord's own documents are.
    pub layout: &'a Layout,
    /// Where tests and scripts are read, to see which files they name.
    files: &'a dyn Snapshot,
    /// What each test file and script names, once it has been read.
    mentions: Mutex<HashMap<RepoPath, Arc<Mentions>>>,
    /// The Markdown files that any source file names.
    pages: OnceLock<Mentions>,
}

impl<'a> TestInputs<'a> {
    /// The inputs of the tests and checks in `files`.
    pub fn new(policy: &'a Config, layout: &'a Layout, files: &'a dyn Snapshot) -> Self {
        Self { policy, layout, files, mentions: Mutex::default(), pages: OnceLock::new() }
    }

    /// Whether `path` is one of accord's own documents or records, which no result depends on.
    pub fn is_document(&self, path: &RepoPath) -> bool {
        // A script may be kept under `.accord/` too.
        let is_record = path.is_markdown() || path.extension() == "json";
        (is_record && self.layout.is_document(path)) || *path == self.policy.review.rules
    }

    /// Whether every result depends on `path`.
    pub fn is_code(&self, path: &RepoPath) -> bool {
        !self.is_document(path)
            && !self.policy.proof.ignore.matches_path(path)
            && !is_notice_or_setting(path)
    }

    /// Whether `path` is Markdown that a program may load, such as a prompt or a template.
    /// Documentation lies at the top, in `docs`, or in a tool's folder.
    pub(crate) fn may_be_loaded(&self, path: &RepoPath) -> bool {
        let top = path.parts().next().unwrap_or_default();
        self.is_page(path) && !path.parent().is_root() && !matches!(top, "doc" | "docs" | "wiki")
    }

    /// The first of `paths` that the result of `target` depends on.
    pub fn first_dependency<'p>(
        &self,
        target: &Target,
        paths: &'p [RepoPath],
    ) -> Result<Option<&'p RepoPath>, ReadError> {
        let mut named = Vec::new();
        for path in paths.iter().filter(|path| !self.is_document(path)) {
            if self.is_code(path) {
                return Ok(Some(path));
            }
            if named.is_empty() {
                named = self.mentions_of(target)?;
            }
            if named.iter().any(|mentions| may_mean(mentions, path))
                || (self.is_page(path) && may_mean(self.pages()?, path))
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// What a test's file names, or a check's command and scripts.
    fn mentions_of(&self, target: &Target) -> Result<Vec<Arc<Mentions>>, ReadError> {
        let command = match target {
            Target::Test { path, .. } | Target::Case { path: Some(path), .. } => {
                return Ok(vec![self.mentions_in(path, quoted_strings)?]);
            }
            Target::Case { path: None, .. } => self.policy.proof.command.as_deref().unwrap_or(""),
            Target::Check(name) => self.policy.checks.get(name).map_or("", |it| &it.command),
        };
        let own = Ok(Arc::new(Mentions::new(words(command))));
        scripts_of(command)
            .iter()
            .map(|script| self.mentions_in(script, words))
            .chain([own])
            .collect()
    }

    /// What `file` names. `split` cuts its text into the pieces that could be paths.
    fn mentions_in(
        &self,
        file: &RepoPath,
        split: fn(&str) -> Vec<&str>,
    ) -> Result<Arc<Mentions>, ReadError> {
        if let Some(known) = lock(&self.mentions).get(file) {
            return Ok(Arc::clone(known));
        }
        let read = Arc::new(Mentions::new(split(&self.text(file)?)));
        lock(&self.mentions).insert(file.clone(), Arc::clone(&read));
        Ok(read)
    }

    /// Whether `path` is Markdown that is ignored only by default, and is no guide.
    fn is_page(&self, path: &RepoPath) -> bool {
        path.is_markdown()
            && !is_notice_or_setting(path)
            && !is_guide(path)
            && !path.as_str().starts_with('.')
            && self.policy.proof.ignore.written().eq(["**/*.md"])
    }

    /// The Markdown files that any source file names, since a program may load those.
    fn pages(&self) -> Result<&Mentions, ReadError> {
        if let Some(known) = self.pages.get() {
            return Ok(known);
        }
        let mut sources = self.files.list(&RepoPath::default())?;
        sources.retain(has_test_finder);
        // A bare pattern is more often a tool's filter than the name of what it loads.
        let is_page =
            |it: &&str| it.ends_with(".md") && (it.contains('/') || !it.contains(WILDCARDS));
        let pages_in = |source: &RepoPath| -> Result<Vec<String>, ReadError> {
            let text = self.text(source)?;
            let all = if text.contains(".md") { quoted_strings(&text) } else { Vec::new() };
            Ok(all.into_iter().filter(is_page).map(str::to_owned).collect())
        };
        let pages = Vec::from_iter(parallel::each(&sources, pages_in)?.flatten());
        Ok(self.pages.get_or_init(|| Mentions::new(pages.iter().map(String::as_str))))
    }

    fn text(&self, path: &RepoPath) -> Result<String, ReadError> {
        Ok(match self.files.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
            _ => String::new(),
        })
    }
}

/// A notice or a setting is meant only by its own name, never by its folder or a pattern.
fn may_mean(mentions: &Mentions, path: &RepoPath) -> bool {
    mentions.has_name_of(path) || (!is_notice_or_setting(path) && mentions.may_include(path))
}

/// Whether `path` is a changelog, a licence, or a setting of an editor or of git.
fn is_notice_or_setting(path: &RepoPath) -> bool {
    let name = path.file_name().to_lowercase();
    let texts = [".md", ".txt", ".rst", ".adoc"];
    let name = texts.iter().find_map(|kind| name.strip_suffix(kind)).unwrap_or(&name);
    // `LICENSE-APACHE-2.0` is a licence, and `license-expired.txt` is not.
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    let is_capital = path.file_name().starts_with(char::is_uppercase);
    let is_variant =
        is_capital && rest.rsplit_once('.').is_none_or(|(_, end)| end.parse::<u32>().is_ok());
    // Below the top, a script or a template may go by such a name.
    let is_top = path.parent().is_root();
    let is_notice = NOTICES.contains(&first) && (is_variant || (is_top && rest.is_empty()));
    is_notice
        || (is_top && TOP_NOTICES.contains(&name))
        || path.parts().any(|part| SETTINGS.contains(&part))
        || matches!(path.extension(), "code-workspace" | "iml")
}
