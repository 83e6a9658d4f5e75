//! `accord.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;

use crate::delivery::{Agent, Budget, Delivery, Human};
use crate::expectations::Labels;
use crate::signature::Approver;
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
    pub proof: Proof,
    pub approval: Approval,
    /// If there are any, a decision counts only if one of them signed it.
    pub approvers: Vec<Approver>,
    pub agent: Agent,
    pub human: Human,
    pub budget: Budget,
    pub delivery: Delivery,
    #[serde(rename = "try")]
    pub try_it: TryIt,
}

/// How a person starts the work to try it. accord shows these, and runs neither.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TryIt {
    pub command: Option<String>,
    pub url: Option<String>,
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
    pub require_approval: bool,
    pub require_proof: bool,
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
            require_approval: false,
            require_proof: false,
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
    /// In seconds; by default `proof.timeout`.
    pub timeout: Option<NonZeroU32>,
}

/// How evidence is run.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Proof {
    /// Files that no receipt depends on.
    pub ignore: Globs,
    /// In seconds, for each command.
    pub timeout: NonZeroU32,
    /// Runs the tests that are not Rust's, and writes JUnit XML.
    pub command: Option<String>,
    /// Where `command` writes, if it does not take `{junit}`.
    pub junit: Option<String>,
    /// More arguments for `cargo test`, such as `--all-features`.
    pub cargo_args: Vec<String>,
    /// What becomes of a test that passes without the change.
    pub red: Strictness,
}

impl Default for Proof {
    fn default() -> Self {
        Self {
            ignore: Globs::of(["**/*.md"]),
            timeout: const { NonZeroU32::new(600).unwrap() },
            command: None,
            junit: None,
            cargo_args: Vec::new(),
            red: Strictness::Warn,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Approval {
    /// How often a spec may be returned before the next return escalates.
    pub max_reworks: u32,
}

impl Default for Approval {
    fn default() -> Self {
        Self { max_reworks: 2 }
    }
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
