//! The evidence that a criterion or a wish cites, and how one item of it is recognized.

mod list;

use std::fmt;

pub use list::parse_evidence;

use crate::RepoPath;
use crate::markdown::{code_span, code_span_content, typed_name};
use crate::text::split_at_mark;

/// One thing that a criterion or wish cites as proof: a test, a check, a file or a note.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
#[schemars(with = "String")]
pub enum Evidence {
    /// A test in a file, written `path::name`.
    Test {
        /// The file.
        path: RepoPath,
        /// The test's name or title.
        name: String,
    },
    /// A test name with no path, or a file with no extension.
    Name(String),
    /// A command from `accord.toml`, written `check:NAME`.
    Check(String),
    /// A case of the runner's report, written `junit:NAME`.
    Case(String),
    /// A file or folder of the repository.
    File(RepoPath),
    /// A person's own observation, written `manual: what was seen`.
    Manual(String),
    /// A path or address outside the repository.
    Outside(String),
}

impl Evidence {
    /// The file that it refers to, if it is a test or a file.
    pub fn path(&self) -> Option<&RepoPath> {
        match self {
            Self::Test { path, .. } | Self::File(path) => Some(path),
            _ => None,
        }
    }

    /// The item as it is written in a cell. It gets backticks if Markdown or the list's separators
    /// would change it.
    pub(crate) fn to_markdown(&self) -> String {
        let text = self.to_string();
        let plain = !text.contains([',', ';', '*', '[', ']', '<', '\\', '`', '&', '(', ')', '"'])
            && crate::markdown::github_marks(&text).is_empty()
            && crate::markdown::inline_text(&text) == text;
        let written = if plain { text } else { code_span(&text) };
        written.replace('|', "\\|")
    }

    /// Recognizes one item, which has no Markdown around it.
    fn classify(item: &str) -> Self {
        if let Some(name) = after_label(item, "check") {
            return Self::Check(name.trim_matches('`').to_owned());
        }
        if let Some(name) = after_label(item, "junit") {
            return Self::Case(name.trim_matches('`').to_owned());
        }
        if let Some(doc_test) = Self::from_rustdoc(item) {
            return doc_test;
        }
        if let Some(seen) = after_label(item, "manual") {
            return Self::Manual(seen.to_owned());
        }
        // Vitest prints `file > suite > title`, and people type `file#name` and `file: name`.
        let splits = [" > ", "#", ":"].into_iter().filter_map(|mark| split_at_mark(item, mark));
        let reported = splits.min_by_key(|(path, _)| path.len()).filter(|(path, _)| {
            let rest = item[path.len() + 1..].trim_start_matches('L');
            !rest.starts_with(|c: char| c == ':' || c.is_ascii_digit())
                && RepoPath::parse(path).is_some_and(|path| accord_source::has_test_finder(&path))
        });
        let (first, name) = reported
            .or_else(|| split_at_mark(item, "::"))
            .map_or((item, None), |(path, name)| (path, Some(name)));
        let first = without_line(first.trim());
        let has_extension = first.rsplit_once('.').is_some_and(|(_, extension)| {
            (1..=8).contains(&extension.len())
                && extension.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        });
        let spaced = first.contains(' ');
        let is_subtest = name.is_none() && first.starts_with("Test");
        let has_folder = first.contains(['/', '\\']) && !spaced && !is_subtest;
        if !has_extension && !has_folder {
            return Self::Name(item.trim_end_matches("()").to_owned());
        }
        match RepoPath::parse(first).filter(|_| !first.contains("://")) {
            Some(path) => Self::in_file(path, name),
            None => Self::Outside(item.to_owned()),
        }
    }

    /// Reads `src/lib.rs - Lock::open (line 12)`. The line is dropped, since it changes so readily.
    fn from_rustdoc(item: &str) -> Option<Self> {
        let (rest, _) = item.strip_suffix(')')?.rsplit_once("(line ")?;
        let (path, name) = rest.split_once(" - ")?;
        let path = RepoPath::parse(path).filter(accord_source::is_run_by_cargo)?;
        let name = Some(name.trim()).filter(|it| !it.is_empty());
        Some(Self::in_file(path, name.or(Some(accord_source::rust::OWN_DOCS))))
    }

    fn in_file(path: RepoPath, name: Option<&str>) -> Self {
        let Some(name) = name.map(str::trim) else { return Self::File(path) };
        let quoted = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Self::Test { path, name: quoted.unwrap_or(name).to_owned() }
    }

    /// Reads `[text](target)`. The text may hold the whole reference, or just the test's name.
    fn from_link(text: &str, target: &str, folder: &RepoPath) -> Self {
        let shown = Self::classify(&without_marks(text));
        let (file, name) =
            target.split_once("::").map_or((target, None), |(file, name)| (file, Some(name)));
        match (shown, link_target(file, folder)) {
            (_, Some(path)) if name.is_some() => Self::in_file(path, name),
            (Self::Test { path: short, name }, Some(path))
                if path.as_str().ends_with(short.as_str()) =>
            {
                let whole = RepoPath::parse(file)
                    .is_some_and(|from_root| from_root == short && short.as_str().contains('/'));
                Self::Test { path: if whole { short } else { path }, name }
            }
            (Self::Name(name), Some(path))
                if accord_source::has_test_finder(&path) && name.to_lowercase().ne("test") =>
            {
                Self::Test { path, name }
            }
            (shown @ (Self::Test { .. } | Self::Check(_) | Self::Case(_) | Self::Manual(_)), _) => {
                shown
            }
            (_, Some(path)) => Self::File(path),
            (shown @ Self::File(_), None) => shown,
            (_, None) => Self::Outside(target.to_owned()),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test { path, name } => write!(f, "{path}::{name}"),
            Self::Name(text) | Self::Outside(text) => f.write_str(text),
            Self::Check(name) => write!(f, "check:{name}"),
            Self::Case(name) => write!(f, "junit:{name}"),
            Self::File(path) => path.fmt(f),
            Self::Manual(seen) => write!(f, "manual: {seen}"),
        }
    }
}

impl serde::Serialize for Evidence {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The item without the backticks, bold marks or escapes around it.
fn without_marks(item: &str) -> String {
    let item = item.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or(item);
    match code_span_content(item) {
        Some(code) if item.starts_with("``") => code.to_owned(),
        Some(code) => code.replace("`::`", "::"),
        None => typed_name(item),
    }
}

/// What follows `label:`, which is not the module path `label::`.
fn after_label<'a>(item: &'a str, label: &str) -> Option<&'a str> {
    let (first, rest) = split_at_mark(item, ":")?;
    (first.trim().eq_ignore_ascii_case(label) && !rest.starts_with(':')).then(|| rest.trim())
}

/// A path without a trailing `:12`, `:12-20` or `#L12`.
fn without_line(path: &str) -> &str {
    let is_line = |text: &str| {
        text.chars().any(|c| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || "L-:".contains(c))
    };
    path.split_once(['#', ':']).filter(|(_, suffix)| is_line(suffix)).map_or(path, |(path, _)| path)
}

/// The text, the target and what follows, if `item` opens with a link.
pub(super) fn split_link(item: &str) -> Option<(&str, &str, &str)> {
    let (text, rest) = item.strip_prefix('[')?.split_once("](")?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })?;
    Some((text, rest[..end].trim_matches(['<', '>']), &rest[end + 1..]))
}

/// The file that a link points to. One that starts with `..` is relative to `folder`, and any other
/// to the repository's root.
pub(super) fn link_target(target: &str, folder: &RepoPath) -> Option<RepoPath> {
    let target = typed_name(without_line(target).split('#').next()?).replace("%20", " ");
    match target.starts_with("..") {
        _ if target.contains("://") => None,
        true => folder.resolve(&target),
        false => RepoPath::parse(target.trim_start_matches('/')),
    }
}
