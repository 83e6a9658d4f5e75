//! What came of running a test on wrong versions of a change. Receipts store these types.

use std::fmt;

use accord_formats::spec::Strength;
use accord_formats::{Digest, RepoPath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whether one test or check notices a wrong version of a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestStrength {
    /// The commit that the change was compared with.
    pub old_code: String,
    /// A digest of each criterion that it was tried for. It says nothing about a later criterion
    /// that cites the same test.
    pub criteria: Vec<Digest>,
    /// What the wrong versions showed.
    pub result: Tried,
    /// A version that no cited test noticed, although this one noticed another.
    pub survivor: Option<WrongVersion>,
}

/// What the wrong versions showed about a test or check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tried {
    /// It failed on this version. `None` stands for the old code.
    Noticed(Option<WrongVersion>),
    /// It noticed none, and passed on this one.
    Missed(WrongVersion),
    /// It has no assertion, and only failed where a wrong version crashed.
    AssertsNothing,
    /// It passes on the old code, and noticed nothing else that counts.
    PassesOnOldCode,
    /// The change has no code that could be wrong.
    NoCode,
    /// Nothing could be told.
    Unknown(Obstacle),
}

/// Why nothing could be told about a test or check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    /// No wrong version of the code that it runs could be built, loaded and finished.
    NoVersionRan,
    /// It does not pass in a scratch checkout, even on the real code.
    FailsInScratch,
    /// The `base_sha` of its landed spec is not in this clone.
    NoOldCode,
    /// It was proven by a release that tried no wrong versions.
    EarlierRelease,
}

/// A wrong version, as it is shown to a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WrongVersion {
    /// What is wrong, such as "`lock` does nothing".
    pub what: String,
    /// The file of the edit.
    pub path: RepoPath,
    /// Its line, from 1.
    pub line: usize,
    /// The edit, as a few lines of a diff.
    pub diff: String,
}

impl WrongVersion {
    /// The diff, below a line that says where it is.
    pub fn shown(&self) -> String {
        format!("@@ {}:{}\n{}", self.path, self.line, self.diff)
    }
}

impl Tried {
    /// What this means for a criterion that has no better evidence.
    pub fn strength(&self) -> Strength {
        match self {
            Self::Noticed(_) => Strength::Noticed,
            Self::Unknown(_) => Strength::Unknown,
            _ => Strength::Unnoticed,
        }
    }

    /// The version that it passed on, if that is what is wrong.
    pub fn missed(&self) -> Option<&WrongVersion> {
        match self {
            Self::Missed(version) => Some(version),
            _ => None,
        }
    }

    /// The first step towards a test that counts.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Noticed(_) | Self::Missed(_) | Self::AssertsNothing => {
                "make it call the real code and assert what the criterion says"
            }
            Self::PassesOnOldCode => "cite a test of what the change adds",
            Self::NoCode => "put the feature into the code, outside the tests",
            Self::Unknown(Obstacle::NoVersionRan) => {
                "whoever reviews the change should read the test"
            }
            Self::Unknown(Obstacle::FailsInScratch) => {
                "have the test command build what it needs, and list in `sandbox.writable` what it \
                 writes to"
            }
            Self::Unknown(Obstacle::NoOldCode) => "fetch the whole history: git fetch --unshallow",
            Self::Unknown(Obstacle::EarlierRelease) => "run it again: accord prove",
        }
    }
}

/// Continues "the test …".
impl fmt::Display for Tried {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Noticed(Some(version)) => return write!(f, "fails when {}", version.what),
            Self::Missed(version) => return write!(f, "still passes when {}", version.what),
            Self::Noticed(None) => "fails on the old code",
            Self::AssertsNothing => "asserts nothing, and fails only if the code crashes",
            Self::PassesOnOldCode => "passes without the change too",
            Self::NoCode => "passes although the change has no code besides its tests",
            Self::Unknown(Obstacle::NoVersionRan) => {
                "could not be tried: no wrong version of the code that it runs would build and finish"
            }
            Self::Unknown(Obstacle::FailsInScratch) => {
                "could not be tried on wrong versions: it does not pass in a scratch checkout"
            }
            Self::Unknown(Obstacle::EarlierRelease) => {
                "was proven by an earlier accord, which tried no wrong versions"
            }
            Self::Unknown(Obstacle::NoOldCode) => {
                "could not be tried on wrong versions: the spec's `base_sha` is not a commit here"
            }
        })
    }
}

impl TestStrength {
    /// Whether it counts for the criterion with this digest.
    pub fn is_for(&self, criterion: &Digest) -> bool {
        self.criteria.contains(criterion) || self.result == Tried::Unknown(Obstacle::EarlierRelease)
    }

    /// The result that counts for a criterion, among those of all that it cites. `None` while it
    /// could still turn out well.
    pub fn deciding<T>(all: Vec<(T, Option<Self>)>) -> Option<(T, Self)> {
        let rank = |(_, strength): &(T, Option<Self>)| match strength.as_ref().map(|it| &it.result)
        {
            Some(Tried::Noticed(_)) => 0,
            None => 1,
            Some(Tried::Unknown(_)) => 2,
            Some(Tried::Missed(_)) => 3,
            Some(_) => 4,
        };
        let (test, strength) = all.into_iter().min_by_key(rank)?;
        Some((test, strength?))
    }
}
