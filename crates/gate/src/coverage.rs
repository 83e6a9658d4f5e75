//! The rule for a spec in scope: every criterion that is due is covered.

use std::collections::{BTreeMap, HashMap, HashSet};

use accord_formats::spec::{Criterion, CriterionStatus, Phase, Spec};
use accord_formats::{CriterionId, RepoPath, Slug};

use crate::evidence::Resolver;
use crate::findings::some_of;
use crate::row::Row;
use crate::superseding::Successors;
use crate::{
    CitedBy, Code, Coverage, Document, Finding, FormerNames, GateInput, Place, ReadError,
    ReportData, RequiredTest, SpecReport, SpecState, SpecSummary, TaskRef,
};

/// What the other rules need to know of a judged spec.
pub(crate) struct JudgedSpec {
    pub(crate) summary: SpecSummary,
    pub(crate) slug: Slug,
    pub(crate) state: SpecState,
    pub(crate) rows: BTreeMap<CriterionId, RowState>,
    /// The uncovered rows that belong to a later phase than its first.
    pub(crate) open_later: Vec<CriterionId>,
    /// The files that it lists, and where.
    pub(crate) listed: Option<(Vec<RepoPath>, Place)>,
    pub(crate) cited: Vec<RepoPath>,
    /// New, or with something left to do, before the change.
    pub(crate) was_open: bool,
}

/// The judged specs, as the rule for tasks looks them up.
pub(crate) struct Judged<'a> {
    /// By the task's ID in capitals.
    by_task: HashMap<String, Vec<&'a JudgedSpec>>,
    needs: HashMap<(&'a RepoPath, CriterionId), Vec<&'a RequiredTest>>,
    pub(crate) successors: &'a Successors,
}

impl<'a> Judged<'a> {
    pub(crate) fn of(
        specs: &'a [JudgedSpec],
        successors: &'a Successors,
        report: &'a ReportData,
    ) -> Self {
        let (mut by_task, mut needs) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for spec in specs {
            if let Some(id) = &spec.summary.task {
                by_task.entry(id.as_str().to_ascii_uppercase()).or_default().push(spec);
            }
        }
        for need in &report.needs {
            if let CitedBy::Criterion { spec, id, .. } = &need.owner {
                needs.entry((spec, *id)).or_default().push(need);
            }
        }
        Self { by_task, needs, successors }
    }

    pub(crate) fn specs_of(&self, task: &TaskRef) -> &[&'a JudgedSpec] {
        self.by_task.get(&task.name.to_ascii_uppercase()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn needs_of<'s>(
        &'s self,
        spec: &'s JudgedSpec,
        id: CriterionId,
    ) -> &'s [&'s RequiredTest] {
        let needs: &HashMap<(&RepoPath, CriterionId), Vec<&RequiredTest>> = &self.needs;
        needs.get(&(&spec.summary.path, id)).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowState {
    /// Or superseded, and no longer due.
    Covered,
    Uncovered,
    /// Uncovered, and not yet due.
    Later,
}

/// Whether the row says that nothing is left to do, rightly or not.
pub(crate) fn is_claimed(row: &Criterion) -> bool {
    matches!(
        row.status,
        Some(CriterionStatus::Implemented | CriterionStatus::Waived | CriterionStatus::Deferred)
    )
}

/// Which of a spec's open rows may stay open.
struct Schedule {
    claimed_before: HashSet<CriterionId>,
    due: Option<Phase>,
    planning: bool,
}

impl Schedule {
    fn of(
        case: &GateInput<'_>,
        spec: &Spec,
        earlier: &[Document<Spec>],
        superseded: impl Iterator<Item = CriterionId>,
    ) -> Self {
        let rows_before = earlier.iter().flat_map(|version| &version.parsed.criteria);
        let claimed_before: HashSet<CriterionId> =
            rows_before.filter(|row| is_claimed(row)).map(|row| row.id).chain(superseded).collect();
        let change = case.limiting_change();
        let open_before = spec.criteria.iter().filter(|row| !claimed_before.contains(&row.id));
        // A row that is added to a finished phase does not make that phase the one that is due.
        let left_open = earlier
            .iter()
            .flat_map(|version| &version.parsed.criteria)
            .filter(|row| !claimed_before.contains(&row.id));
        let due = open_before
            .filter_map(|row| row.phase)
            .min()
            .max(left_open.filter_map(|row| row.phase).min());
        Self { due: due.filter(|_| change.is_some()), planning: case.is_planning(), claimed_before }
    }

    fn may_wait(&self, row: &Criterion) -> bool {
        let in_later_phase = self.due.is_some() && row.phase > self.due;
        !is_claimed(row)
            && (self.planning || (in_later_phase && !self.claimed_before.contains(&row.id)))
    }
}

pub(crate) fn judge(
    case: &GateInput<'_>,
    resolver: &Resolver<'_>,
    (successors, former_names): (&Successors, &FormerNames),
    path: &RepoPath,
    report: &mut ReportData,
) -> Result<Option<JudgedSpec>, ReadError> {
    let Some(document) = Document::<Spec>::read(case.head, path)? else { return Ok(None) };
    if document.is_folder_guide() && !case.selection.is_explicit() {
        return Ok(None);
    }
    let spec = &document.parsed;
    let slug = document.slug();
    let own_findings = document.findings();
    let malformed = own_findings.iter().any(Finding::is_error);
    report.findings.extend(own_findings);
    check_references(case, &document, &mut report.findings)?;

    let touched = case.change.filter(|change| {
        case.limiting_change().is_some() || change.paths.binary_search(path).is_ok()
    });
    let earlier =
        touched.map(|change| change.earlier::<Spec>(path)).transpose()?.unwrap_or_default();
    let stale = crate::prd::judge(case, &document, &earlier, &mut report.findings)?;
    let superseded = successors.within(path).into_iter().flat_map(HashMap::keys).copied();
    let schedule = Schedule::of(case, spec, &earlier, superseded);
    let mut decisions = case.decisions(&document.subject())?;
    report.findings.append(&mut decisions.findings);
    let state = crate::approval::judge(case, &document, &decisions, &mut report.findings)?;
    let landed = case.landed_spec(&document)?;
    let mut rows = BTreeMap::new();
    let mut superseded = 0;
    for row in &spec.criteria {
        let has_landed = landed.finished(&document, row).next().is_some();
        let coverage = Coverage { landed: has_landed, ..coverage_of(&slug, row, false) };
        if let Some(successor) = successors.of(path, row.id) {
            rows.insert(row.id, RowState::Covered);
            superseded += 1;
            let superseded_by = Some(successor.clone());
            report.acceptance_coverage.push(Coverage { superseded_by, ..coverage });
            continue;
        }
        let is_new = !schedule.claimed_before.contains(&row.id);
        let judge = Row {
            case,
            resolver,
            document: &document,
            decisions: &decisions,
            landed: &landed,
            criterion: row,
            is_new,
        };
        let mut is_flawless = false;
        let state = if schedule.may_wait(row) {
            judge.cite(&row.evidence, &mut report.needs)?;
            RowState::Later
        } else {
            let findings = judge.judge(&mut report.needs)?;
            let state = if findings.iter().any(Finding::is_error) {
                RowState::Uncovered
            } else {
                RowState::Covered
            };
            is_flawless = findings.is_empty();
            report.findings.extend(findings.into_iter().map(|it| it.about_criterion(row.id)));
            state
        };
        rows.insert(row.id, state);
        let flaw = if is_flawless { None } else { judge.flaw()? };
        report.acceptance_coverage.push(Coverage {
            covered: state == RowState::Covered,
            flaw,
            ..coverage
        });
    }
    let is = |row: &Criterion, state| rows.get(&row.id) == Some(&state);
    let later: Vec<&Criterion> =
        spec.criteria.iter().filter(|row| is(row, RowState::Later)).collect();
    report.findings.extend(note_later(&document, &later, schedule.planning));

    let covered = rows.values().filter(|state| **state == RowState::Covered).count();
    let first_phase = spec.criteria.iter().filter_map(|row| row.phase).min();
    let open_later = spec.criteria.iter().filter(|row| row.phase > first_phase);
    let open_later =
        open_later.filter(|row| !is(row, RowState::Covered)).map(|row| row.id).collect();
    report.checked.specs += 1;
    report.checked.criteria += rows.len();
    report.specs.push(SpecReport {
        spec: slug.clone(),
        path: path.clone(),
        title: spec.title.clone(),
        task: spec.task.clone(),
        state,
        rules: former_names.binding_rules(case, &document, &decisions)?,
        criteria: rows.len().saturating_sub(superseded),
        covered: covered.saturating_sub(superseded),
        superseded,
        landed: landed.is_whole(&document),
        phase: spec
            .criteria
            .iter()
            .filter(|row| !is(row, RowState::Covered))
            .filter_map(|row| row.phase)
            .min(),
        malformed,
        stale,
    });
    let cited =
        spec.criteria.iter().flat_map(|row| &row.evidence).filter_map(|item| item.path().cloned());
    let reworded = |row: &Criterion| {
        !earlier.iter().any(|old| {
            old.parsed.criterion(row.id).is_some_and(|was| was.requirement == row.requirement)
        })
    };
    Ok(Some(JudgedSpec {
        summary: SpecSummary::of(&document),
        slug,
        state,
        rows,
        open_later,
        listed: (!spec.files.is_empty())
            .then(|| (spec.files.clone(), document.place(&spec.files_span))),
        cited: cited.collect(),
        was_open: touched.is_some()
            && spec
                .criteria
                .iter()
                .any(|row| !schedule.claimed_before.contains(&row.id) || reworded(row)),
    }))
}

pub(crate) fn coverage_of(slug: &Slug, row: &Criterion, covered: bool) -> Coverage {
    Coverage {
        spec: slug.clone(),
        id: row.id,
        requirement: row.requirement.clone(),
        status: row.status,
        covered,
        evidence: row.evidence.clone(),
        phase: row.phase,
        landed: false,
        superseded_by: None,
        flaw: None,
    }
}

fn note_later(document: &Document<Spec>, later: &[&Criterion], planning: bool) -> Option<Finding> {
    let first = later.iter().min_by_key(|row| row.phase)?;
    let place = document.place(&first.id_span);
    let slug = document.slug();
    let ids = some_of(&later.iter().map(|row| row.id).collect::<Vec<_>>());
    Some(match first.phase.filter(|_| !planning) {
        Some(phase) => Finding::new(
            Code::OpenPhase,
            place,
            format!("{slug} stays open from {phase} on: {ids}"),
            format!("the next change to {slug} must finish {phase}"),
        ),
        None => Finding::new(
            Code::PlanningMerge,
            place,
            format!("{slug} lands as a plan, with {ids} still open"),
            "a change that also has code must cover them",
        ),
    })
}

fn check_references(
    case: &GateInput<'_>,
    document: &Document<Spec>,
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let spec = &document.parsed;
    if let Some(id) = &spec.task
        && case.layout.find_task(case.head, id)?.is_none()
    {
        let message = format!("the task {id} has no files here, so its wishes were not checked");
        let help = "commit the task's files, or correct `task:`";
        findings.push(Finding::new(
            Code::UnknownReference,
            document.place(&spec.task_span),
            message,
            help,
        ));
    }
    Ok(())
}
