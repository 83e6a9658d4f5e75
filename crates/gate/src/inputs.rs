//! The files that the result of a test or check depends on.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use accord_formats::RepoPath;
use accord_formats::command::scripts_of;
use accord_formats::config::Config;
use accord_formats::source::{MAX_SOURCE_BYTES, has_test_finder};

use crate::parallel::{self, lock};
use crate::{Content, Layout, ReadError, Snapshot, Target};

/// Changelogs and licences, in any folder.
const NOTICES: [&str; 7] =
    ["changelog", "changes", "license", "licence", "unlicense", "copying", "notice"];
/// The same at the top alone: elsewhere these may be a test's data.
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
/// Pages that build scripts and tools name, and that no program depends on.
const GUIDES: [&str; 4] = ["readme", "contributing", "agents", "claude"];

/// Where a glob or a format string has something put in.
const WILDCARDS: [char; 4] = ['*', '{', '%', '$'];

pub struct TestInputs<'a> {
    pub policy: &'a Config,
    pub layout: &'a Layout,
    /// Where tests and scripts are read, to see what they name.
    files: &'a dyn Snapshot,
    /// The words of each test file and script that was read.
    words: Mutex<HashMap<RepoPath, Arc<Words>>>,
    /// The strings in all source files that end in `.md`.
    pages: OnceLock<Words>,
}

impl<'a> TestInputs<'a> {
    pub fn new(policy: &'a Config, layout: &'a Layout, files: &'a dyn Snapshot) -> Self {
        Self { policy, layout, files, words: Mutex::default(), pages: OnceLock::new() }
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

    /// Whether a program may load `path` by a name that it puts together, as it may a prompt or a
    /// template. Guides lie at the top, in `docs`, or in a tool's folder.
    pub(crate) fn may_be_loaded(&self, path: &RepoPath) -> bool {
        let top = path.parts().next().unwrap_or_default();
        self.is_page(path) && !path.parent().is_root() && !matches!(top, "doc" | "docs" | "wiki")
    }

    /// The first of `paths` that the result of `target` depends on.
    pub fn first_for<'p>(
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
                named = self.words_of(target)?;
            }
            if named.iter().any(|words| words.may_mean(path))
                || (self.is_page(path) && self.pages()?.may_mean(path))
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Those of a test's file, or of a check's command and scripts.
    fn words_of(&self, target: &Target) -> Result<Vec<Arc<Words>>, ReadError> {
        let command = match target {
            Target::Test { path, .. } => return Ok(vec![self.words_in(path, strings)?]),
            Target::Check(name) => self.policy.checks.get(name).map_or("", |it| &it.command),
        };
        let own = Ok(Arc::new(Words::of(words(command))));
        scripts_of(command).iter().map(|script| self.words_in(script, words)).chain([own]).collect()
    }

    fn words_in(
        &self,
        file: &RepoPath,
        split: fn(&str) -> Vec<&str>,
    ) -> Result<Arc<Words>, ReadError> {
        if let Some(known) = lock(&self.words).get(file) {
            return Ok(Arc::clone(known));
        }
        let read = Arc::new(Words::of(split(&self.text(file)?)));
        lock(&self.words).insert(file.clone(), Arc::clone(&read));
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

    /// A program may load a prompt or a template from Markdown.
    fn pages(&self) -> Result<&Words, ReadError> {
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
            let all = if text.contains(".md") { strings(&text) } else { Vec::new() };
            Ok(all.into_iter().filter(is_page).map(str::to_owned).collect())
        };
        let pages = Vec::from_iter(parallel::each(&sources, pages_in)?.flatten());
        Ok(self.pages.get_or_init(|| Words::of(pages.iter().map(String::as_str))))
    }

    fn text(&self, path: &RepoPath) -> Result<String, ReadError> {
        Ok(match self.files.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
            _ => String::new(),
        })
    }
}

fn is_guide(path: &RepoPath) -> bool {
    GUIDES.iter().any(|guide| path.stem().eq_ignore_ascii_case(guide))
}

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

/// What stands between the quotes of source code.
fn strings(source: &str) -> Vec<&str> {
    // In comments, backticks mark any name. A template string has a value put in.
    let templates = source.split('`').filter(|piece| piece.contains("${"));
    let all = source.split(['"', '\'']).chain(templates);
    all.filter(|piece| !piece.is_empty() && !piece.contains('\n')).collect()
}

/// The words of a command or a script.
fn words(script: &str) -> Vec<&str> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let ends_word = |c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c);
    lines.flat_map(|line| line.split(ends_word)).filter(|word| !word.is_empty()).collect()
}

/// Words, as far as they could be paths.
struct Words {
    /// The last part of each.
    names: HashSet<String>,
    /// Each as a path from the top.
    paths: HashSet<RepoPath>,
    /// The folder, if there is one, and the extension of each whose name is a pattern.
    patterns: HashSet<(Option<String>, String)>,
}

impl Words {
    fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names = HashSet::new();
        let mut paths = HashSet::new();
        let mut patterns = HashSet::new();
        for word in words {
            let parts = word.rsplit(['/', '\\']);
            let mut parts = parts.filter(|part| !matches!(*part, "" | "." | ".." | "**"));
            let Some(last) = parts.next() else { continue };
            names.insert(last.to_owned());
            paths.extend(RepoPath::parse(word.trim_end_matches('*')));
            if let Some((_, extension)) = last.rsplit_once('.').filter(|_| last.contains(WILDCARDS))
            {
                let folder = parts.find(|part| !part.contains(WILDCARDS));
                patterns.insert((folder.map(str::to_owned), extension.to_owned()));
            }
        }
        Self { names, paths, patterns }
    }

    /// Whether one may mean `path`: by its name, by a pattern, or by its folder.
    fn may_mean(&self, path: &RepoPath) -> bool {
        if self.names.contains(path.file_name()) || is_notice_or_setting(path) {
            return self.names.contains(path.file_name());
        }
        let folder = path.parent();
        let fits = |(within, extension): &(Option<String>, String)| {
            extension == path.extension()
                && within.as_ref().is_none_or(|name| folder.parts().any(|part| part == name))
        };
        let is_named = |above: RepoPath| !above.is_root() && self.paths.contains(&above);
        self.patterns.iter().any(fits)
            || (!is_guide(path)
                && (self.names.contains(folder.file_name()) || path.ancestors().any(is_named)))
    }
}
