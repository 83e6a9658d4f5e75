//! The files that the result of a test or check depends on.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use accord_formats::command::scripts_of;
use accord_formats::config::Config;
use accord_formats::source::{MAX_SOURCE_BYTES, has_test_finder};
use accord_formats::{RepoPath, entry_covers};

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

pub struct Inputs<'a> {
    pub policy: &'a Config,
    pub layout: &'a Layout,
    /// Where tests and scripts are read, to see what they name.
    files: &'a dyn Snapshot,
    /// Whether the first file names the second.
    named: Mutex<HashMap<(RepoPath, RepoPath), bool>>,
    /// The strings in all source files that end in `.md`.
    pages: OnceLock<Vec<String>>,
}

impl<'a> Inputs<'a> {
    pub fn new(policy: &'a Config, layout: &'a Layout, files: &'a dyn Snapshot) -> Self {
        Self { policy, layout, files, named: Mutex::default(), pages: OnceLock::new() }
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

    /// The first of `paths` that the result of `target` depends on.
    pub fn first_for<'p>(
        &self,
        target: &Target,
        paths: &'p [RepoPath],
    ) -> Result<Option<&'p RepoPath>, ReadError> {
        for path in paths.iter().filter(|path| !self.is_document(path)) {
            if self.is_code(path) || self.names(target, path)? || self.is_named_in_code(path)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn names(&self, target: &Target, path: &RepoPath) -> Result<bool, ReadError> {
        let command = match target {
            Target::Test { path: file, .. } => return self.file_names(file, path, strings),
            Target::Check(name) => self.policy.checks.get(name).map_or("", |it| &it.command),
        };
        let mut is_named = words(command).into_iter().any(|word| stands_for(word, path));
        for script in scripts_of(command) {
            is_named = is_named || self.file_names(&script, path, words)?;
        }
        Ok(is_named)
    }

    fn file_names(
        &self,
        file: &RepoPath,
        path: &RepoPath,
        split: fn(&str) -> Vec<&str>,
    ) -> Result<bool, ReadError> {
        let key = (file.clone(), path.clone());
        if let Some(known) = lock(&self.named).get(&key) {
            return Ok(*known);
        }
        let is_named = split(&self.text(file)?).into_iter().any(|word| stands_for(word, path));
        lock(&self.named).insert(key, is_named);
        Ok(is_named)
    }

    /// A program may load a prompt or a template from Markdown, which is ignored by default.
    fn is_named_in_code(&self, path: &RepoPath) -> Result<bool, ReadError> {
        if !path.is_markdown()
            || is_notice_or_setting(path)
            || GUIDES.contains(&path.stem().to_lowercase().as_str())
            || path.as_str().starts_with('.')
            || self.policy.proof.ignore != Config::default().proof.ignore
        {
            return Ok(false);
        }
        if self.pages.get().is_none() {
            let mut sources = self.files.list(&RepoPath::default())?;
            sources.retain(has_test_finder);
            let pages_in = |source: &RepoPath| -> Result<Vec<String>, ReadError> {
                let text = self.text(source)?;
                let all = if text.contains(".md") { strings(&text) } else { Vec::new() };
                Ok(all.into_iter().filter(|it| it.ends_with(".md")).map(str::to_owned).collect())
            };
            let _ = self.pages.set(parallel::each(&sources, pages_in)?.flatten().collect());
        }
        // A bare pattern is more often a tool's filter than the name of what it loads.
        let is_particular = |page: &&String| page.contains('/') || *page == path.file_name();
        let pages = self.pages.get().into_iter().flatten();
        Ok(pages.filter(is_particular).any(|page| stands_for(page, path)))
    }

    fn text(&self, path: &RepoPath) -> Result<String, ReadError> {
        Ok(match self.files.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
            _ => String::new(),
        })
    }
}

fn is_notice_or_setting(path: &RepoPath) -> bool {
    let name = path.file_name().to_lowercase();
    let texts = [".md", ".txt", ".rst", ".adoc"];
    let name = texts.iter().find_map(|kind| name.strip_suffix(kind)).unwrap_or(&name);
    // `LICENSE-APACHE-2.0` has no extension either, and `license-check.sh` has one.
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    let is_variant = rest.rsplit_once('.').is_none_or(|(_, end)| end.parse::<u32>().is_ok());
    let is_top = path.parent().is_root();
    // Below the top, a script may go by such a name.
    let is_text = is_top
        || name.len() < path.file_name().len()
        || !path.file_name().contains(char::is_lowercase);
    (is_text && is_variant && (NOTICES.contains(&first) || is_top && TOP_NOTICES.contains(&name)))
        || path.parts().any(|part| SETTINGS.contains(&part))
        || matches!(path.extension(), "code-workspace" | "iml")
}

/// What stands between the quotes of source code.
fn strings(source: &str) -> Vec<&str> {
    source.split(['"', '\'']).filter(|piece| !piece.is_empty() && !piece.contains('\n')).collect()
}

/// The words of a command or a script.
fn words(script: &str) -> Vec<&str> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let ends_word = |c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c);
    lines.flat_map(|line| line.split(ends_word)).filter(|word| !word.is_empty()).collect()
}

/// Whether `word` may mean `path`: by its name, by a pattern, or by its folder.
fn stands_for(word: &str, path: &RepoPath) -> bool {
    let mut parts =
        word.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".." | "**"));
    let (Some(last), folder) = (parts.next(), parts.next()) else { return false };
    if last == path.file_name() || is_notice_or_setting(path) {
        return last == path.file_name();
    }
    let is_folder = |name: &str| path.parent().parts().any(|part| part == name);
    let is_pattern = last.contains(['*', '{', '%', '$'])
        && RepoPath::listed(last).extension() == path.extension();
    let covers = |entry: RepoPath| !entry.is_root() && entry_covers(&entry, path);
    (is_pattern && folder.is_none_or(is_folder))
        || (!GUIDES.contains(&path.stem().to_lowercase().as_str())
            && (last == path.parent().file_name() || RepoPath::parse(word).is_some_and(covers)))
}
