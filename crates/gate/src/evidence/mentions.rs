//! The files that a test or a script may mean by the strings in it.

use std::collections::HashSet;

use accord_formats::RepoPath;

/// Pages that build scripts and tools name, and that no program depends on.
const GUIDES: [&str; 4] = ["readme", "contributing", "agents", "claude"];

/// The characters with which a glob or a format string has something put in.
pub(super) const WILDCARDS: [char; 4] = ['*', '{', '%', '$'];

/// Strings from source code, as far as they could be paths.
pub(super) struct Mentions {
    /// The last part of each.
    names: HashSet<String>,
    /// Each as a path from the repository's root.
    paths: HashSet<RepoPath>,
    /// For each whose name is a pattern: its folder, if it has one, and its extension.
    patterns: HashSet<(Option<String>, String)>,
}

impl Mentions {
    pub(super) fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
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

    /// Whether one of them has the file name of `path`.
    pub(super) fn has_name_of(&self, path: &RepoPath) -> bool {
        self.names.contains(path.file_name())
    }

    /// Whether one of them is a pattern that fits `path`, or a folder that holds it.
    pub(super) fn may_include(&self, path: &RepoPath) -> bool {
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

/// Whether `path` is a README or the like.
pub(super) fn is_guide(path: &RepoPath) -> bool {
    GUIDES.iter().any(|guide| path.stem().eq_ignore_ascii_case(guide))
}

/// The text between the quotes of source code.
pub(super) fn quoted_strings(source: &str) -> Vec<&str> {
    // In comments, backticks mark any name. A template string has a value put in.
    let templates = source.split('`').filter(|piece| piece.contains("${"));
    let all = source.split(['"', '\'']).chain(templates);
    all.filter(|piece| !piece.is_empty() && !piece.contains('\n')).collect()
}

/// The words of a shell command or script.
pub(super) fn words(script: &str) -> Vec<&str> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let ends_word = |c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c);
    lines.flat_map(|line| line.split(ends_word)).filter(|word| !word.is_empty()).collect()
}
