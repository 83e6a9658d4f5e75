//! What every report shows: the gate's answer, or why there is none, with all text cleaned.

use std::collections::{BTreeMap, HashMap};

use accord_formats::Digest;
use accord_gate::{Finding, Outcome, Place, Severity, Target, TestRun, Verdict};
use accord_project::inspect::trace::Origins;
use accord_project::{Error, GateResult};
use serde::Serialize;

use super::matrix::{self, Group};
use super::text::{line, lines};
use crate::render::report::{grounds, not_run};

const NO_VERDICT: &str = "The gate could not judge the change. The cause is its usage, its \
                          settings or git, and the change must not merge until it is mended.";

#[derive(Serialize)]
pub(crate) struct Sheet {
    /// `None` if the gate could not judge.
    pub(super) verdict: Option<Verdict>,
    pub(super) headline: String,
    pub(super) grounds: String,
    /// Says so if a pass rests on tests that nobody ran.
    pub(super) not_run: Option<String>,
    /// Whether the command fails, which for BLOCKED in report mode it does not.
    pub(super) fails: bool,
    pub(super) base: Option<String>,
    pub(super) head: Option<String>,
    pub(super) findings: Vec<Entry>,
    /// Each spec with its criteria, then each task with its wishes.
    pub(super) matrix: Vec<Group>,
    pub(super) results: Vec<Ran>,
}

#[derive(Serialize)]
pub(super) struct Entry {
    pub(super) code: &'static str,
    pub(super) explanation: &'static str,
    pub(super) usual_severity: Severity,
    pub(super) severity: Severity,
    pub(super) place: Option<Spot>,
    pub(super) message: String,
    pub(super) help: String,
    /// It only follows from the entry before it, and has the same next step.
    pub(super) follows: bool,
    /// The same for the same finding when lines move or a test prints something else.
    pub(super) fingerprint: Digest,
}

#[derive(Serialize)]
pub(super) struct Spot {
    /// Not cleaned, since a service looks the file up by it.
    #[serde(skip)]
    pub(super) exact_path: String,
    pub(super) path: String,
    pub(super) line: usize,
    source: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Ran {
    pub(super) target: String,
    pub(super) outcome: String,
    pub(super) passed: bool,
    pub(super) command: String,
    pub(super) output: String,
}

impl Sheet {
    pub(crate) fn of(
        judgement: &GateResult,
        origins: &Origins,
        trials: &BTreeMap<Target, TestRun>,
    ) -> Self {
        let report = &judgement.report;
        let ran = |(target, trial): (&Target, &TestRun)| Ran {
            target: line(target),
            outcome: trial.outcome.to_string(),
            passed: trial.outcome == Outcome::Passed,
            command: line(&trial.command),
            output: lines(&trial.output),
        };
        Self {
            verdict: Some(report.verdict()),
            headline: report.verdict().to_string(),
            grounds: line(grounds(judgement)),
            not_run: not_run(report),
            fails: report.refuses(),
            base: judgement.base.map(|id| id.to_string()),
            head: judgement.head.map(|id| id.to_string()),
            findings: listed(report.findings.iter().map(Entry::from)),
            matrix: matrix::groups(report, origins, trials),
            results: trials.iter().map(ran).collect(),
        }
    }

    pub(crate) fn of_error(error: &Error) -> Self {
        let cause = Entry {
            code: "cannot-judge",
            explanation: NO_VERDICT,
            usual_severity: Severity::Error,
            severity: Severity::Error,
            place: error.place.as_deref().map(Spot::from),
            message: line(&error.message),
            help: line(&error.help),
            follows: false,
            fingerprint: Digest::of(["cannot-judge"]),
        };
        Self {
            verdict: None,
            headline: "COULD NOT JUDGE".into(),
            grounds: cause.message.clone(),
            not_run: None,
            fails: true,
            base: None,
            head: None,
            findings: listed([cause].into_iter().chain(error.findings.iter().map(Entry::from))),
            matrix: Vec::new(),
            results: Vec::new(),
        }
    }
}

/// Settles what depends on the other entries: the help of one that follows, and the fingerprints
/// of those that are alike.
fn listed(entries: impl Iterator<Item = Entry>) -> Vec<Entry> {
    let (mut list, mut seen) = (Vec::<Entry>::new(), HashMap::<Digest, usize>::new());
    for mut entry in entries {
        let count = seen.entry(entry.fingerprint.clone()).or_default();
        *count += 1;
        entry.fingerprint = Digest::of([entry.fingerprint.as_str(), &count.to_string()]).cut(32);
        match list.last() {
            Some(cause) if entry.follows => entry.help.clone_from(&cause.help),
            _ => entry.follows = false,
        }
        list.push(entry);
    }
    list
}

impl From<&Finding> for Entry {
    fn from(finding: &Finding) -> Self {
        let Finding { code, place, message, .. } = finding;
        // After the colon comes what is quoted: a requirement, a remark, a test's output.
        let subject = message.split(": ").next().unwrap_or_default();
        Self {
            code: code.as_str(),
            explanation: code.explanation(),
            usual_severity: code.severity(),
            severity: finding.severity,
            place: Some(place.into()),
            message: line(message),
            help: line(&finding.help),
            follows: finding.follows,
            fingerprint: Digest::of([code.as_str(), place.path.as_str(), subject]),
        }
    }
}

impl From<&Place> for Spot {
    fn from(place: &Place) -> Self {
        Self {
            exact_path: place.path.as_str().to_owned(),
            path: line(&place.path),
            line: place.line.max(1),
            source: place.excerpt.as_ref().map(|excerpt| line(&excerpt.text)),
        }
    }
}
