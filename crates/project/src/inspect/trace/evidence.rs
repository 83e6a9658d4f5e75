//! A cited test or check as a reviewer needs it: its source, its last result and its strength.

use accord_formats::spec::Strength;
use accord_formats::{Digest, RepoPath};
use accord_gate::{
    Content, GateInput, NotRun, Outcome, Proof, RequiredTest, Target, TestStrength, Tried,
    WrongVersion,
};
use accord_source::{MAX_SOURCE_BYTES, test_text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;

/// A cited test or check, and its recorded result.
#[derive(Clone, Serialize, JsonSchema)]
pub struct TracedTest {
    /// `PATH::TEST` or `check:NAME`.
    pub target: String,
    /// The test's lines, or the check's command. Null if only its runner knows the test.
    pub source: Option<String>,
    /// The line at which a test starts.
    pub line: Option<usize>,
    /// Null if it has not run on this content.
    pub outcome: Option<Outcome>,
    /// The file that has changed since it last ran.
    pub stale: Option<RepoPath>,
    /// The end of what it printed.
    pub output: String,
    /// What wrong versions of the change have shown about it. Null if none was tried.
    pub tried: Option<TriedVersions>,
}

/// What wrong versions have shown about a test or check.
#[derive(Clone, Serialize, JsonSchema)]
pub struct TriedVersions {
    /// Whether it noticed one.
    pub strength: Strength,
    /// The same in words, which continue "the test …".
    pub says: String,
    /// The version that it noticed, or else missed.
    pub version: Option<WrongVersion>,
    /// A version that no cited test noticed, although this one noticed another.
    pub survivor: Option<WrongVersion>,
}

impl From<TestStrength> for TriedVersions {
    fn from(TestStrength { result, survivor, .. }: TestStrength) -> Self {
        let version = match &result {
            Tried::Noticed(version) => version.clone(),
            other => other.missed().cloned(),
        };
        Self { strength: result.strength(), says: result.to_string(), version, survivor }
    }
}

impl TracedTest {
    /// `criterion` is the digest of the criterion that cites it. A wish has none.
    pub(super) fn read(
        input: &GateInput<'_>,
        required: &RequiredTest,
        criterion: Option<&Digest>,
    ) -> Result<Self> {
        let (run, tried) = match input.proof {
            Proof::Receipts(runs) | Proof::Fresh(runs) => {
                let tried = criterion.map(|digest| runs.strength_of(required, digest));
                (runs.result_of(required)?, tried.transpose()?.flatten())
            }
            Proof::Unchecked => (Err(NotRun::Never), None),
        };
        let (outcome, stale, output) = match run {
            Ok(run) => (Some(run.outcome), None, run.output),
            Err(NotRun::Stale(path)) => (None, Some(path), String::new()),
            Err(NotRun::Never) => (None, None, String::new()),
        };
        let (line, source) = read_source(input, &required.target)?;
        let target = required.target.to_string();
        Ok(Self { target, source, line, outcome, stale, output, tried: tried.map(Into::into) })
    }
}

/// The first line and the text of a test, or the command of a check.
fn read_source(input: &GateInput<'_>, target: &Target) -> Result<(Option<usize>, Option<String>)> {
    Ok(match target {
        Target::Test { path, scope, name } => match input.head.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(source)) => test_text(path, &source, scope, name).unzip(),
            _ => (None, None),
        },
        Target::Check(name) => {
            // `accord allow` lets the change's own version of a check run.
            let trusted = input.trusted_policy()?;
            let check = trusted.as_ref().unwrap_or(input.policy).checks.get(name);
            (None, check.map(|check| check.command.clone()))
        }
        Target::Case { .. } => (None, None),
    })
}
