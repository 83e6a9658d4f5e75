//! The settings in `accord.toml`.
//!
//! The comments on the types and fields become the descriptions in the file's JSON Schema, which
//! editors show. Write them for users.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::delivery::{Agent, Budget, Delivery, Engine, Human};
use super::sandbox::SandboxSettings;
use super::signature::Approver;
use crate::expectations::Labels;
use crate::{Globs, InvalidValue, Problem, RepoPath, TaskId, Text};

/// The name of the settings file at the repository's root.
pub const CONFIG_FILE: &str = "accord.toml";
const VERSION: u32 = 1;

/// accord's settings for a repository. Every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "accord.toml")]
pub struct Config {
    /// The version of this file's format.
    #[schemars(with = "u32", extend("const" = VERSION, "default" = VERSION))]
    version: Version,
    /// What the gate refuses, and on which branches.
    pub gate: Gate,
    /// The folders that hold tasks, PRDs and specs.
    pub paths: Paths,
    /// How new task files are written.
    pub tasks: Tasks,
    /// Where review markers are looked for, and where review rules are kept.
    pub review: Review,
    /// Named commands that a criterion or wish can cite as `check:NAME`.
    pub checks: BTreeMap<String, Check>,
    /// How `accord prove` runs tests and checks.
    pub proof: Proof,
    /// How specs are approved.
    pub approval: Approval,
    /// The people who may sign decisions. If there are any, a new decision counts only if one of
    /// them signed it.
    pub approvers: Vec<Approver>,
    /// Which coding agent `accord run` uses, and how.
    pub agent: Agent,
    /// What confines the agents and checks of a run.
    pub sandbox: SandboxSettings,
    /// When a run stops to wait for a person.
    pub human: Human,
    /// How much a run may spend.
    pub budget: Budget,
    /// How a finished run becomes a pull request.
    pub delivery: Delivery,
    /// Where runs are kept, and who does their steps.
    pub engine: Engine,
    /// How a person starts the work to try it out.
    #[serde(rename = "try")]
    pub try_it: TryIt,
}

/// What `accord ui` shows under "Try it" when code waits for approval. accord runs neither.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TryIt {
    /// The command that starts the work. By default it is guessed from `Cargo.toml` or
    /// `package.json`.
    pub command: Option<String>,
    /// The address at which the work then answers. By default it is guessed in the same way.
    pub url: Option<String>,
}

/// Proof that the file's `version` is the one that this program reads.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = InvalidValue;

    fn try_from(version: u32) -> Result<Self, InvalidValue> {
        match version {
            VERSION => Ok(Self),
            _ => Err(InvalidValue::new(format!(
                "this accord reads version {VERSION}, not {version}; update accord"
            ))),
        }
    }
}

/// What the gate refuses, and on which branches.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// Glob patterns of the branches that take only finished work. Here `*` also matches `/`.
    pub protected: Globs,
    /// Whether the gate refuses a change or only reports on it.
    pub mode: Mode,
    /// Refuse a spec unless a person has approved it as it is now.
    pub require_approval: bool,
    /// Count a cited test or check only once it has passed on this code.
    pub require_proof: bool,
    /// Files that may change only together with a new or open spec or task, as `.gitignore`
    /// patterns.
    pub require_spec: Globs,
    /// Let a change that touches only documents merge an unfinished spec.
    pub planning_merges: bool,
    /// What to do about a wish that nobody has checked, unless it waits for a later phase.
    pub pending: Strictness,
    /// What the hooks do about a plain commit of unfinished work on a protected branch.
    pub direct_commits: Strictness,
    /// What to do about review markers and open review items.
    pub markers: Markers,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            protected: Globs::from_valid(["main", "master"]),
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

/// Whether the gate refuses a change or only reports on it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Print the same findings and verdict, but refuse nothing.
    Report,
    /// Refuse a change that has a blocking finding.
    Enforce,
}

/// How strictly a rule is applied.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Strictness {
    /// Print a warning.
    Warn,
    /// Refuse the change.
    Block,
}

/// Whether the tests of new criteria must notice a wrong version of the change.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum StrengthRule {
    /// Try no wrong version.
    Off,
    /// Print a warning if they notice none.
    Warn,
    /// Refuse the change if they notice none.
    Block,
}

/// The folders that hold accord's documents. Their subfolders count too.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paths {
    /// The folder of task requests, descriptions and expectations. `backlog.md` and `tasks.md` are
    /// read from its parent.
    #[serde(deserialize_with = "folder")]
    pub tasks: RepoPath,
    /// The folder of PRDs.
    #[serde(deserialize_with = "folder")]
    pub plans: RepoPath,
    /// The folder of specs.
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Markers {
    /// Say nothing.
    Off,
    /// Print a warning.
    Warn,
    /// Refuse the change.
    Block,
}

/// Where review markers are looked for, and where review rules are kept.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// Files that are not searched for review markers, as `.gitignore` patterns.
    pub exclude: Globs,
    /// The Markdown file that review items of the class `rule` are appended to.
    #[serde(deserialize_with = "markdown_file")]
    #[schemars(pattern(r"\.([Mm][Dd]|[Mm][Aa][Rr][Kk][Dd][Oo][Ww][Nn])$"))]
    pub rules: RepoPath,
}

impl Default for Review {
    fn default() -> Self {
        Self { exclude: Globs::default(), rules: RepoPath::listed("wiki/review-rules.md") }
    }
}

fn markdown_file<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<RepoPath, D::Error> {
    let path = RepoPath::deserialize(deserializer)?;
    if !path.is_markdown() {
        return Err(serde::de::Error::custom("name a Markdown file, like wiki/review-rules.md"));
    }
    Ok(path)
}

/// How new task files are written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tasks {
    /// The 2 to 10 letters that start the IDs which `accord new` picks. By default the most used
    /// prefix, or `TASK`.
    #[serde(deserialize_with = "prefix")]
    #[schemars(pattern("^[A-Za-z]{2,10}$"))]
    pub prefix: Option<String>,
    /// The language of the labels in a new expectations file. By default that of the repository's
    /// other wishes, or else English.
    pub labels: Option<Labels>,
    /// Which files `accord new` writes.
    pub scaffold: ScaffoldKind,
}

/// Which files `accord new` writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScaffoldKind {
    /// A task with its wishes, a PRD and a spec.
    #[default]
    Full,
    /// Only a spec.
    Spec,
}

fn prefix<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let prefix = String::deserialize(deserializer)?;
    if !TaskId::is_prefix(&prefix) {
        return Err(serde::de::Error::custom("a task prefix is 2 to 10 letters, like AUTH"));
    }
    Ok(Some(prefix.to_ascii_uppercase()))
}

/// A named command that a criterion or wish can cite as `check:NAME`. It passes by exiting with 0.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// A command line for `sh`, run at the repository's root.
    pub command: String,
    /// The seconds that it may take. By default `proof.timeout`.
    pub timeout: Option<NonZeroU32>,
}

/// How `accord prove` runs tests and checks.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Proof {
    /// Files that can change without making a test result stale, as `.gitignore` patterns.
    pub ignore: Globs,
    /// The seconds that each command may take.
    pub timeout: NonZeroU32,
    /// The command that runs the tests that are not Rust's and writes JUnit XML. By default accord
    /// detects the test runner.
    pub command: Option<String>,
    /// The file that `command` writes its JUnit XML to, if it has no `{junit}` placeholder.
    pub junit: Option<String>,
    /// More arguments for `cargo test`, such as `--all-features`.
    pub cargo_args: Vec<String>,
    /// What to do about a new criterion whose test passes without the change too, or has not been
    /// tried without it.
    pub red: Strictness,
    /// What to do about a new criterion whose evidence notices no wrong version of the change.
    pub strength: StrengthRule,
}

impl Default for Proof {
    fn default() -> Self {
        Self {
            ignore: Globs::from_valid(["**/*.md"]),
            timeout: const { NonZeroU32::new(600).unwrap() },
            command: None,
            junit: None,
            cargo_args: Vec::new(),
            red: Strictness::Warn,
            strength: StrengthRule::Block,
        }
    }
}

/// How specs are approved.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Approval {
    /// How often a spec may be returned for rework before the next return escalates it.
    pub max_reworks: u32,
}

impl Default for Approval {
    fn default() -> Self {
        Self { max_reworks: 2 }
    }
}

impl Config {
    /// Reads the text of `accord.toml`. An unknown key is an error, so that a typo never turns a
    /// rule off.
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

    /// The JSON Schema of `accord.toml`, in the draft that TOML editors understand.
    pub fn schema() -> Schema {
        let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(remove_nulls));
        settings.into_generator().into_root_schema_for::<Self>()
    }
}

/// Removes `null` from the allowed types and the default. TOML leaves a key out instead.
fn remove_nulls(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
    // A table's default would only repeat those of its keys.
    if let Some(Value::Null | Value::Object(_)) = schema.get("default") {
        schema.remove("default");
    }
}
