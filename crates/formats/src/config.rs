//! `accord.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::expectations::Labels;
use crate::{Globs, Problem, RepoPath, TaskId, Text};

pub const CONFIG_FILE: &str = "accord.toml";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Version,
    pub gate: Gate,
    pub paths: Paths,
    pub tasks: Tasks,
    pub review: Review,
    pub checks: BTreeMap<String, Check>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            VERSION => Ok(Self),
            _ => Err(format!("this accord reads version {VERSION}, not {version}; update accord")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    pub protected: Globs,
    pub mode: Mode,
    pub require_spec: Globs,
    pub planning_merges: bool,
    pub pending: Strictness,
    pub direct_commits: Strictness,
    pub markers: Markers,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            protected: Globs::of(["main", "master"]),
            mode: Mode::Enforce,
            require_spec: Globs::default(),
            planning_merges: false,
            pending: Strictness::Warn,
            direct_commits: Strictness::Warn,
            markers: Markers::Block,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Report,
    Enforce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strictness {
    Warn,
    Block,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Paths {
    #[serde(deserialize_with = "folder")]
    pub tasks: RepoPath,
    #[serde(deserialize_with = "folder")]
    pub plans: RepoPath,
    #[serde(deserialize_with = "folder")]
    pub specs: RepoPath,
}

impl Default for Paths {
    fn default() -> Self {
        Self {
            tasks: RepoPath::listed("datarim/tasks"),
            plans: RepoPath::listed("wiki/plans"),
            specs: RepoPath::listed("wiki/specs"),
        }
    }
}

fn folder<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<RepoPath, D::Error> {
    let path = RepoPath::deserialize(deserializer)?;
    if path.is_root() {
        return Err(serde::de::Error::custom("name a folder below the repository's root"));
    }
    Ok(path)
}

/// What the gate does about review markers and open review items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Markers {
    Off,
    Warn,
    Block,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub exclude: Globs,
    /// The page that `rule` items are appended to.
    #[serde(deserialize_with = "page")]
    pub rules: RepoPath,
}

impl Default for Review {
    fn default() -> Self {
        Self { exclude: Globs::default(), rules: RepoPath::listed("wiki/review-rules.md") }
    }
}

fn page<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<RepoPath, D::Error> {
    let path = RepoPath::deserialize(deserializer)?;
    if !path.is_markdown() {
        return Err(serde::de::Error::custom("name a Markdown file, like wiki/review-rules.md"));
    }
    Ok(path)
}

/// How new task files are written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tasks {
    #[serde(deserialize_with = "prefix")]
    pub prefix: Option<String>,
    pub labels: Labels,
}

fn prefix<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let prefix = String::deserialize(deserializer)?;
    if !TaskId::is_prefix(&prefix) {
        return Err(serde::de::Error::custom("a task prefix is 2 to 10 letters, like AUTH"));
    }
    Ok(Some(prefix.to_ascii_uppercase()))
}

/// A named command that evidence can cite as `check:NAME`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub command: String,
}

impl Config {
    pub fn parse(text: &Text) -> Result<Self, Problem> {
        toml_edit::de::from_str(text.as_str()).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = text.slice(&text.line_span(span.start));
            if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
                let message = "the file has unresolved merge conflict markers";
                return Problem::malformed(span, message, "resolve the conflict");
            }
            let help = "correct the line; a setting that accord cannot read is never ignored";
            Problem::malformed(span, error.message().replace("unknown field", "unknown key"), help)
        })
    }
}
