//! The content that all CI formats share: the gate's result, or the error that prevented one.

use std::collections::{BTreeMap, HashMap};

use accord_formats::Digest;
use accord_gate::{Finding, FindingSubject, Outcome, Place, Severity, Target, TestRun, Verdict};
use accord_project::inspect::trace::Origins;
use accord_project::{Error, GateResult};
use serde::Serialize;

use super::matrix::{self, Group};
use crate::render::escape::{sanitize_cell, sanitize_output};
use crate::render::status::describe_answer;

const NO_VERDICT: &str = "The gate could not judge the change. The cause is its usage, its \
                          settings or git, and the change must not merge until it is fixed.";

/// Everything that a report shows. All its text is sanitized.
#[derive(Serialize)]
pub(crate) struct CiReport {
    /// `None` if the gate could not judge.
    pub(super) verdict: Option<Verdict>,
    /// The verdict as a word.
    pub(super) headline: String,
    /// What was found and checked, in one line.
    pub(super) summary: String,
    /// A notice that the verdict rests on tests that nobody ran.
    pub(super) not_run: Option<String>,
    /// Whether the command fails. In report mode it does not, even for BLOCKED.
    pub(super) fails: bool,
    pub(super) base: Option<String>,
    pub(super) head: Option<String>,
    pub(super) findings: Vec<CiFinding>,
    /// Each spec with its criteria, then each task with its wishes.
    pub(super) matrix: Vec<Group>,
    pub(super) results: Vec<TestResult>,
    /// The change's review remarks, the open ones first.
    pub(super) remarks: Vec<Remark>,
}

/// A review remark, and what became of it.
#[derive(Serialize)]
pub(super) struct Remark {
    pub(super) place: String,
    pub(super) text: String,
    pub(super) answer: String,
}

/// A finding, or the error that kept the gate from judging.
#[derive(Serialize)]
pub(super) struct CiFinding {
    pub(super) code: &'static str,
    pub(super) explanation: &'static str,
    pub(super) usual_severity: Severity,
    pub(super) severity: Severity,
    pub(super) place: Option<Location>,
    pub(super) message: String,
    pub(super) help: String,
    /// Whether it is only a consequence of the finding before it, with the same next step.
    pub(super) follows: bool,
    /// Identifies the finding from run to run, even if lines move or a test's output changes.
    pub(super) fingerprint: Digest,
}

/// The line that a finding is about.
#[derive(Serialize)]
pub(super) struct Location {
    /// The path without sanitizing, since a service looks the file up by it.
    #[serde(skip)]
    pub(super) exact_path: String,
    pub(super) path: String,
    pub(super) line: usize,
    source: Option<String>,
}

/// A test or check that `--prove` ran.
#[derive(Serialize)]
pub(super) struct TestResult {
    pub(super) target: String,
    pub(super) outcome: String,
    pub(super) passed: bool,
    pub(super) command: String,
    pub(super) output: String,
}

impl CiReport {
    pub(crate) fn new(
        result: &GateResult,
        origins: &Origins,
        test_runs: &BTreeMap<Target, TestRun>,
    ) -> Self {
        let report = &result.report;
        let test_result = |(target, test_run): (&Target, &TestRun)| TestResult {
            target: sanitize_cell(target),
            outcome: test_run.outcome.to_string(),
            passed: test_run.outcome == Outcome::Passed,
            command: sanitize_cell(&test_run.command),
            output: sanitize_output(&test_run.output),
        };
        Self {
            verdict: Some(report.verdict()),
            headline: report.verdict().to_string(),
            summary: sanitize_cell(result.summary()),
            not_run: result.not_run_notice(),
            fails: report.refuses(),
            base: result.base.map(|id| id.to_string()),
            head: result.head.map(|id| id.to_string()),
            findings: finish_findings(report.findings.iter().map(CiFinding::from)),
            matrix: matrix::groups(report, origins, test_runs),
            results: test_runs.iter().map(test_result).collect(),
            remarks: report
                .reviews
                .iter()
                .chain(&report.settled_reviews)
                .map(|item| Remark {
                    place: sanitize_cell(format_args!("{}:{}", item.path, item.line)),
                    text: sanitize_cell(&item.text),
                    answer: sanitize_cell(describe_answer(item)),
                })
                .collect(),
        }
    }

    pub(crate) fn from_error(error: &Error) -> Self {
        let cause = CiFinding {
            code: "cannot-judge",
            explanation: NO_VERDICT,
            usual_severity: Severity::Error,
            severity: Severity::Error,
            place: error.place.as_deref().map(Location::from),
            message: sanitize_cell(&error.message),
            help: sanitize_cell(&error.help),
            follows: false,
            fingerprint: Digest::of(["cannot-judge"]),
        };
        Self {
            verdict: None,
            headline: "COULD NOT JUDGE".into(),
            summary: cause.message.clone(),
            not_run: None,
            fails: true,
            base: None,
            head: None,
            findings: finish_findings(
                [cause].into_iter().chain(error.findings.iter().map(CiFinding::from)),
            ),
            matrix: Vec::new(),
            results: Vec::new(),
            remarks: Vec::new(),
        }
    }
}

/// Fills in what depends on the other findings. A consequence gets the help of its cause, and equal
/// fingerprints are told apart by their order.
fn finish_findings(findings: impl Iterator<Item = CiFinding>) -> Vec<CiFinding> {
    let mut list = Vec::<CiFinding>::new();
    let mut seen = HashMap::<Digest, usize>::new();
    for mut finding in findings {
        let count = seen.entry(finding.fingerprint.clone()).or_default();
        *count += 1;
        finding.fingerprint =
            Digest::of([finding.fingerprint.as_str(), &count.to_string()]).cut(32);
        match list.last() {
            Some(cause) if finding.follows => finding.help.clone_from(&cause.help),
            _ => finding.follows = false,
        }
        list.push(finding);
    }
    list
}

impl From<&Finding> for CiFinding {
    fn from(finding: &Finding) -> Self {
        let Finding { code, place, message, .. } = finding;
        let subject = match &finding.subject {
            FindingSubject::Criterion(id) => id.to_string(),
            FindingSubject::Wish(id) => id.to_string(),
            FindingSubject::ReviewItem(id) => id.to_string(),
            // The text of the line, since its number changes when lines above it do.
            FindingSubject::File => place.excerpt.iter().map(|line| line.text.trim()).collect(),
        };
        Self {
            code: code.as_str(),
            explanation: code.explanation(),
            usual_severity: code.severity(),
            severity: finding.severity,
            place: Some(place.into()),
            message: sanitize_cell(message),
            help: sanitize_cell(&finding.help),
            follows: finding.follows,
            fingerprint: Digest::of([code.as_str(), place.path.as_str(), &subject]),
        }
    }
}

impl From<&Place> for Location {
    fn from(place: &Place) -> Self {
        Self {
            exact_path: place.path.as_str().to_owned(),
            path: sanitize_cell(&place.path),
            line: place.line.max(1),
            source: place.excerpt.as_ref().map(|excerpt| sanitize_cell(&excerpt.text)),
        }
    }
}
