//! Paths that cannot leave the repository.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A path from the repository's root, with `/` between its parts and no `.` or `..`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl RepoPath {
    /// Reads a path as a person typed it. `None` if it leads outside the work tree.
    pub fn parse(text: &str) -> Option<Self> {
        Self::default().resolve(text)
    }

    /// A path that git or the file system gave, and that so needs no checking.
    pub fn listed(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// `relative` as seen from this folder. `None` if it leads outside the work tree.
    pub fn resolve(&self, relative: &str) -> Option<Self> {
        if relative.starts_with(['/', '\\', '~']) || relative.contains('\0') {
            return None;
        }
        let mut parts: Vec<&str> = self.parts().collect();
        for part in relative.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ if is_git_folder(part) => return None,
                _ => parts.push(part),
            }
        }
        let path = parts.join("/");
        let has_drive = path.as_bytes().get(1) == Some(&b':');
        (!has_drive).then_some(Self(path))
    }

    /// The path as text, which is empty for the root.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is the repository's root folder.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The names of its folders, outermost first, and then its own.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    /// The path of `name` in this folder. `name` is not checked.
    pub fn join(&self, name: &str) -> Self {
        Self(if self.is_root() { name.to_owned() } else { format!("{}/{name}", self.0) })
    }

    /// The folder that holds it. The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map(|(parent, _)| parent).unwrap_or_default().to_owned())
    }

    /// The folders above it, the nearest first and the root last.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        let above = |path: &Self| (!path.is_root()).then(|| path.parent());
        std::iter::successors(above(self), above)
    }

    /// This path, and then its [`ancestors`](Self::ancestors).
    pub fn upwards(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::once(self.clone()).chain(self.ancestors())
    }

    /// Its path from `folder`. `None` if it does not lie below that.
    pub fn name_within(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(&folder.0)?;
        if folder.is_root() { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// The last part of the path.
    pub fn file_name(&self) -> &str {
        let start = memchr::memrchr(b'/', self.0.as_bytes()).map_or(0, |slash| slash + 1);
        self.0.get(start..).unwrap_or_default()
    }

    /// The file name up to its last dot.
    pub fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    /// The file name after its last dot; empty if it has none.
    pub fn extension(&self) -> &str {
        self.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// Whether the file name is that of a Markdown document.
    pub fn is_markdown(&self) -> bool {
        ["md", "markdown"].iter().any(|known| self.extension().eq_ignore_ascii_case(known))
    }

    /// Whether this is a package manager's lock file, which build tools update as they run.
    pub fn is_lockfile(&self) -> bool {
        const NAMES: [&str; 7] = [
            "package-lock.json",
            "npm-shrinkwrap.json",
            "pnpm-lock.yaml",
            "packages.lock.json",
            "go.sum",
            "go.work.sum",
            "Package.resolved",
        ];
        matches!(self.extension(), "lock" | "lockb" | "lockfile")
            || NAMES.contains(&self.file_name())
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_within(&self, folder: &RepoPath) -> bool {
        let rest = self.0.strip_prefix(&folder.0);
        folder.is_root() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// Whether some system takes `name` for `.git`. Windows drops dots at the end, and has short names.
fn is_git_folder(name: &str) -> bool {
    let name = name.trim_end_matches(['.', ' ']);
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a path inside the repository"))
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
