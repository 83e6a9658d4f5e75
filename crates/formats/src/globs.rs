//! Glob patterns over paths and branch names.

use glob::{MatchOptions, Pattern};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RepoPath;

/// A list of glob patterns. The last one that matches decides, and a leading `!` makes an
/// exception.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>")]
pub struct Globs(Vec<Glob>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Glob {
    written: String,
    negated: bool,
    pattern: Pattern,
}

/// A glob pattern with a syntax error.
#[derive(Debug, thiserror::Error)]
#[error("`{written}` is not a valid glob: {}", source.msg)]
pub struct InvalidGlob {
    written: String,
    source: glob::PatternError,
}

impl Serialize for Globs {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.written())
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = InvalidGlob;

    fn try_from(patterns: Vec<String>) -> Result<Self, InvalidGlob> {
        let compile = |written: String| {
            let bare = written.strip_prefix('!').unwrap_or(&written);
            let pattern = Pattern::new(bare.trim_start_matches("./").trim_matches('/'))
                .map_err(|source| InvalidGlob { written: written.clone(), source })?;
            Ok(Glob { negated: written.starts_with('!'), written, pattern })
        };
        patterns.into_iter().map(compile).collect::<Result<_, _>>().map(Self)
    }
}

const WITHIN_ONE_FOLDER: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

impl Globs {
    /// The valid ones among `patterns`. Use it for lists that accord itself wrote, and `try_from`
    /// for a user's.
    pub fn from_valid<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Self {
        let each = patterns.into_iter().map(|one| Self::try_from(vec![one.as_ref().to_owned()]));
        Self(each.flatten().flat_map(|globs| globs.0).collect())
    }

    /// Whether the list has no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The patterns as the user wrote them.
    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|glob| glob.written.as_str())
    }

    /// Whether the list matches a branch's name. Here `*` also matches `/`.
    pub fn matches_branch(&self, branch: &str) -> bool {
        self.last_match(|glob| glob.pattern.matches(branch))
    }

    /// Whether the list matches a path, by the rules of `.gitignore`: a folder matches everything
    /// below it, and a pattern with no `/` matches at any depth.
    pub fn matches_path(&self, path: &RepoPath) -> bool {
        self.last_match(|glob| {
            let anywhere = !glob.written.trim_end_matches('/').contains('/');
            (anywhere && path.parts().any(|part| glob.pattern.matches(part)))
                || matches_self_or_folder(&glob.pattern, path)
        })
    }

    fn last_match(&self, matches: impl Fn(&Glob) -> bool) -> bool {
        self.0.iter().rev().find(|glob| matches(glob)).is_some_and(|glob| !glob.negated)
    }
}

fn matches_self_or_folder(pattern: &Pattern, path: &RepoPath) -> bool {
    let text = path.as_str();
    let ends = text.match_indices('/').map(|(at, _)| at).chain([text.len()]);
    ends.into_iter().any(|end| pattern.matches_with(&text[..end], WITHIN_ONE_FOLDER))
}

/// Whether an entry of a spec's file list (a file, a folder or a glob) covers `path`.
pub fn entry_covers(entry: &RepoPath, path: &RepoPath) -> bool {
    entry_covers_any(entry, std::slice::from_ref(path))
}

/// Whether it covers one of `paths`, which are sorted. Each push asks this of every spec's entries.
pub fn entry_covers_any(entry: &RepoPath, paths: &[RepoPath]) -> bool {
    let text = entry.as_str();
    let from_entry = &paths[paths.partition_point(|path| path < entry)..];
    let mut alike = from_entry.iter().take_while(|path| path.as_str().starts_with(text));
    // Tried as a plain path first: route folders such as `[id]` are not character classes.
    alike.any(|path| path.is_within(entry))
        || (memchr::memchr2(b'*', b'?', text.as_bytes()).is_some()
            && Pattern::new(text)
                .is_ok_and(|glob| paths.iter().any(|path| matches_self_or_folder(&glob, path))))
}
