//! Judges one spec: every criterion that is due must be covered.

use std::collections::{BTreeMap, HashMap};

use accord_formats::spec::{Criterion, Spec};
use accord_formats::{CriterionId, RepoPath, Slug};

use super::approval::judge_approval;
use super::criterion::CriterionChecker;
use super::prd::compare_with_prd;
use super::schedule::Schedule;
use crate::documents::{Document, ReadError, SpecSummary, Successors};
use crate::evidence::Resolver;
use crate::findings::{Code, Finding, Place};
use crate::input::{FormerNames, GateInput, LandedSpecs};
use crate::records::SpecState;
use crate::report::{Coverage, ReportData, SpecReport};
use crate::rules::shared::ResultIs;

/// What the other rules need to know of a judged spec.
pub(crate) struct JudgedSpec {
    pub(crate) summary: SpecSummary,
    pub(crate) slug: Slug,
    pub(crate) state: SpecState,
    pub(crate) criteria: BTreeMap<CriterionId, CriterionState>,
    /// The uncovered criteria that belong to a later phase than the spec's first.
    pub(crate) open_later: Vec<CriterionId>,
    /// Where it lists the files that it expects to be touched, if it does.
    pub(crate) file_list: Option<Place>,
    /// The files that its criteria cite, finished or not.
    cited_files: Vec<RepoPath>,
    /// Whether it is new, or had something left to do before the change.
    pub(crate) was_open: bool,
}

impl JudgedSpec {
    /// Whether the spec lists or cites `path`.
    pub(crate) fn expects(&self, path: &RepoPath) -> bool {
        self.summary.lists_file(path) || self.cited_files.contains(path)
    }
}

/// The gate's verdict on one criterion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CriterionState {
    /// It is covered, waived or superseded.
    Covered,
    Uncovered,
    /// It is uncovered, and not yet due.
    Later,
}

/// Judges specs. Several threads share one.
#[derive(Clone, Copy)]
pub(crate) struct SpecChecker<'a> {
    pub(crate) input: &'a GateInput<'a>,
    pub(crate) resolver: &'a Resolver<'a>,
    pub(crate) successors: &'a Successors,
    pub(crate) landed_specs: &'a LandedSpecs<'a>,
    pub(crate) former_names: &'a FormerNames,
}

impl SpecChecker<'_> {
    /// Adds the spec at `path` to `report`. `None` if no spec is there.
    pub(crate) fn judge(
        &self,
        path: &RepoPath,
        report: &mut ReportData,
    ) -> Result<Option<JudgedSpec>, ReadError> {
        let input = self.input;
        let Some(document) = Document::<Spec>::read(input.head, path)? else { return Ok(None) };
        if document.is_folder_guide() && !input.selection.is_explicit() {
            return Ok(None);
        }
        let spec = &document.parsed;
        let own_findings = document.findings();
        let malformed = own_findings.iter().any(Finding::is_error);
        report.findings.extend(own_findings);
        report.findings.extend(missing_task(input, &document)?);

        // Under `--all`, the history of a spec that the change leaves alone does not matter.
        let change = input.change.filter(|it| input.scoped_change().is_some() || it.touches(path));
        let earlier = change.map(|it| it.earlier_versions(path)).transpose()?.unwrap_or_default();
        let prd_findings = compare_with_prd(input, &document, &earlier)?;
        let stale = prd_findings.iter().any(|finding| finding.code == Code::StaleSpec);
        report.findings.extend(prd_findings);
        let mut decisions = input.decisions(&document.subject())?;
        report.findings.append(&mut decisions.findings);
        let state = judge_approval(input, &document, &decisions, &mut report.findings)?;

        let superseded = self.successors.in_spec(path).into_iter().flat_map(HashMap::keys);
        let schedule = Schedule::new(input, spec, &earlier, superseded.copied());
        let landed = self.landed_specs.find(&document)?;
        let mut states = BTreeMap::new();
        for criterion in &spec.criteria {
            let checker = CriterionChecker {
                input,
                resolver: self.resolver,
                document: &document,
                decisions: &decisions,
                landed: &landed,
                criterion,
                is_new: !schedule.was_done(criterion),
            };
            states.insert(criterion.id, self.judge_criterion(&checker, &schedule, report)?);
        }
        let is = |criterion: &Criterion, state| states.get(&criterion.id) == Some(&state);
        let later = Vec::from_iter(spec.criteria.iter().filter(|it| is(it, CriterionState::Later)));
        report.findings.extend(schedule.note_on_later(&document, &later));

        let open = || spec.criteria.iter().filter(|it| !is(it, CriterionState::Covered));
        let covered = states.values().filter(|state| **state == CriterionState::Covered).count();
        let superseded = spec
            .criteria
            .iter()
            .filter(|it| self.successors.successor_of(path, it.id).is_some())
            .count();
        report.checked.specs += 1;
        report.checked.criteria += states.len();
        report.specs.push(SpecReport {
            spec: document.slug(),
            path: path.clone(),
            title: spec.title.clone(),
            task: spec.task.clone(),
            state,
            returned: decisions.is_return(state),
            rules: self.former_names.binding_rules(input, &document, &decisions)?,
            criteria: states.len().saturating_sub(superseded),
            covered: covered.saturating_sub(superseded),
            superseded,
            landed: landed.has_same_criteria(&document),
            phase: open().filter_map(|criterion| criterion.phase).min(),
            malformed,
            stale,
        });

        let first_phase = spec.criteria.iter().filter_map(|criterion| criterion.phase).min();
        let evidence = spec.criteria.iter().flat_map(|criterion| &criterion.evidence);
        let was_open = |it: &Criterion| !schedule.was_done(it) || is_reworded(it, &earlier);
        Ok(Some(JudgedSpec {
            summary: SpecSummary::new(&document),
            slug: document.slug(),
            state,
            open_later: open().filter(|it| it.phase > first_phase).map(|it| it.id).collect(),
            criteria: states,
            file_list: (!spec.files.is_empty()).then(|| document.place(&spec.files_span)),
            cited_files: evidence.filter_map(|item| item.path().cloned()).collect(),
            was_open: change.is_some() && spec.criteria.iter().any(was_open),
        }))
    }

    /// Adds one criterion to `report`.
    fn judge_criterion(
        &self,
        checker: &CriterionChecker<'_>,
        schedule: &Schedule,
        report: &mut ReportData,
    ) -> Result<CriterionState, ReadError> {
        let CriterionChecker { document, criterion, landed, .. } = *checker;
        let mut coverage = Coverage::new(&document.slug(), criterion);
        coverage.landed = landed.finished(document, criterion).next().is_some();
        coverage.superseded_by =
            self.successors.successor_of(&document.path, criterion.id).cloned();
        let state = if coverage.superseded_by.is_some() {
            CriterionState::Covered
        } else if schedule.may_wait(criterion) {
            report.required_tests.extend(checker.runnable_evidence()?);
            coverage.evidence_problem = checker.evidence_problem()?;
            (coverage.strength, _) = checker.judge_strength(ResultIs::Optional, report)?;
            CriterionState::Later
        } else {
            let mut findings = checker.judge(&mut report.required_tests)?;
            let is_open = findings.iter().any(Finding::is_error);
            let (strength, weak) =
                checker.judge_strength(ResultIs::optional_if(is_open), report)?;
            coverage.strength = strength;
            if let Some(weak) = weak {
                // `prove` leaves a criterion open if its test is weak, so that is the cause.
                if let [open] = &mut findings[..] {
                    open.follows = weak.is_error() && open.code == Code::IncompleteScope;
                }
                findings.insert(0, weak);
            }
            coverage.covered = !findings.iter().any(Finding::is_error);
            if !findings.is_empty() {
                coverage.evidence_problem = checker.evidence_problem()?;
            }
            report.findings.extend(findings);
            if coverage.covered { CriterionState::Covered } else { CriterionState::Uncovered }
        };
        report.acceptance_coverage.push(coverage);
        Ok(state)
    }
}

/// Whether no earlier version has the criterion in these very words.
fn is_reworded(criterion: &Criterion, earlier: &[Document<Spec>]) -> bool {
    let mut versions = earlier.iter().filter_map(|old| old.parsed.criterion(criterion.id));
    versions.all(|old| old.requirement != criterion.requirement)
}

/// The warning for a `task:` that names no task.
fn missing_task(
    input: &GateInput<'_>,
    document: &Document<Spec>,
) -> Result<Option<Finding>, ReadError> {
    let Some(id) = &document.parsed.task else { return Ok(None) };
    Ok(input.layout.find_task(input.head, id)?.is_none().then(|| {
        Finding::new(
            Code::UnknownReference,
            document.place(&document.parsed.task_span),
            format!("the task {id} has no files here, so its wishes were not checked"),
            "commit the task's files, or correct `task:`",
        )
    }))
}
