//! Sorts the gate's errors into those that an agent can fix and those that wait for a person.

use accord_formats::RepoPath;
use accord_formats::config::CONFIG_FILE;
use accord_formats::spec::{CriterionStatus, Evidence};
use accord_formats::task::TaskFile;
use accord_gate::{Code, Finding, Remedy, Report, Selection, SpecReport, SpecState, Topic};

use crate::author::review::{self, ScanScope};
use crate::decisions::approval::{self, Target};
use crate::judge::gate::{self, Range};
use crate::judge::request::GateRequest;
use crate::{Project, Result};

/// The errors that keep the work tree from passing the gate.
#[derive(Default)]
pub(super) struct Unfinished {
    pub(super) for_agent: Vec<Finding>,
    pub(super) for_person: Vec<Finding>,
    /// Whether a spec with work left is a draft, which may be all that was asked for.
    pub(super) has_draft: bool,
}

/// Who must act on a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Agent,
    Person,
    /// It is not due yet, or only follows from what a person has to decide.
    Nobody,
}

/// Judges the work tree from its files and receipts. No test is run.
pub(super) fn find(project: &Project) -> Result<Unfinished> {
    let report = gate::judge(project, &Range::default(), Selection::InScope)?.report;
    if !report.refuses() {
        return Ok(Unfinished::default());
    }
    let mut waiting = Vec::new();
    for spec in &report.specs {
        waiting.extend(waits_for_approval(project, &report, spec)?.then_some(spec));
    }
    let sorter = Sorter { project, report: &report, waiting };
    let mut unfinished = Unfinished::default();
    for finding in report.findings.iter().filter(|finding| finding.is_error() && !finding.follows) {
        match sorter.owner(finding)? {
            Owner::Agent => unfinished.for_agent.push(finding.clone()),
            Owner::Person => unfinished.for_person.push(finding.clone()),
            Owner::Nobody => {}
        }
    }
    unfinished.has_draft = report.specs.iter().any(|spec| {
        spec.state == SpecState::Draft
            && unfinished.for_agent.iter().any(|finding| finding.place.path == spec.path)
    });
    Ok(unfinished)
}

/// Whether building the spec is not due, because a person has yet to say yes to it.
fn waits_for_approval(project: &Project, report: &Report, spec: &SpecReport) -> Result<bool> {
    let mut rows = report.acceptance_coverage.iter().filter(|row| row.spec == spec.spec);
    Ok(match spec.state {
        SpecState::Approved => false,
        SpecState::Draft => {
            report.policy.gate.require_approval
                && rows.all(|row| row.status == Some(CriterionStatus::NotImplemented))
                && !changes_code(project)?
        }
        SpecState::PendingReview | SpecState::Rejected | SpecState::Escalated => true,
    })
}

/// Whether the change edits anything but documents and settings.
fn changes_code(project: &Project) -> Result<bool> {
    let is_setting =
        |path: &RepoPath| path.as_str() == CONFIG_FILE || path.as_str().starts_with('.');
    let request = GateRequest::for_work_tree(project)?;
    request.with_input(|input| {
        let mut paths = input.change.iter().flat_map(|change| &change.paths);
        Ok(paths.any(|path| {
            !path.is_markdown() && !is_setting(path) && !input.layout.is_document(path)
        }))
    })
}

/// Finds the [`Owner`] of each finding of a report.
struct Sorter<'a> {
    project: &'a Project,
    report: &'a Report,
    /// The specs that wait for a person's approval.
    waiting: Vec<&'a SpecReport>,
}

impl Sorter<'_> {
    fn owner(&self, finding: &Finding) -> Result<Owner> {
        let path = &finding.place.path;
        let agent_if = |is: bool| if is { Owner::Agent } else { Owner::Person };
        let is_waiting = self.waiting.iter().any(|spec| is_about(spec, path));
        Ok(match finding.code {
            Code::SpecRejected => agent_if(self.is_returned(path)?),
            Code::ReviewMarker => agent_if(self.is_resolved(finding)?),
            code if code.topic() == Topic::OpenWork && is_waiting => Owner::Nobody,
            Code::WishUncovered if self.has_row_for_person(path) => Owner::Nobody,
            // The change's own check is unknown until a person allows it.
            Code::EvidenceNotFound
                if matches!(finding.evidence.as_deref(), Some(Evidence::Check(_)))
                    && self.has(Code::CheckChanged) =>
            {
                Owner::Nobody
            }
            // An agent could undo some of these, but a person may have asked for the very change.
            code => agent_if(!code.needs_person()),
        })
    }

    fn has(&self, code: Code) -> bool {
        self.report.findings.iter().any(|finding| finding.code == code && finding.is_error())
    }

    /// Whether the spec was returned, and so is the agent's to rework. A rejected or escalated one
    /// is not.
    fn is_returned(&self, path: &RepoPath) -> Result<bool> {
        let shown =
            approval::show(self.project, Target { spec: path.as_str(), ..Target::default() })?;
        Ok(shown.overview.returned)
    }

    /// Whether the marker's item is resolved, so that the agent only has to strip it.
    fn is_resolved(&self, marker: &Finding) -> Result<bool> {
        let paths = [self.project.top()?.join(marker.place.path.as_str())];
        let items = review::scan(self.project, &ScanScope { paths: &paths, exclude: &[] })?;
        Ok(items.iter().any(|item| item.line == marker.place.line && item.resolved))
    }

    /// Whether the spec of this task's file has a criterion that a decision would cover.
    fn has_row_for_person(&self, wishes: &RepoPath) -> bool {
        let is_open = |spec: &SpecReport| {
            self.report.findings.iter().any(|finding| {
                finding.place.path == spec.path
                    && matches!(finding.code.remedy(), Remedy::Waive | Remedy::Accept)
            })
        };
        self.has(Code::CheckChanged)
            || self.report.specs.iter().any(|spec| is_about(spec, wishes) && is_open(spec))
    }
}

/// Whether `path` is the spec, or a file of its task.
fn is_about(spec: &SpecReport, path: &RepoPath) -> bool {
    let task = TaskFile::classify(path.file_name()).zip(spec.task.as_ref());
    spec.path == *path || task.is_some_and(|((name, _), id)| name.eq_ignore_ascii_case(id.as_str()))
}
