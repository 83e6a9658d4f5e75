//! Judges one task.

use accord_formats::RepoPath;
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::task::{Description, Level, TaskFile};

use super::artifacts::check_artifacts;
use super::checker::WishChecker;
use super::spec_lookup::SpecLookup;
use super::wishes::judge_wishes;
use crate::documents::{Document, ReadError, TaskRef, TaskText};
use crate::evidence::{Proof, Resolver};
use crate::findings::{Code, Finding};
use crate::input::GateInput;
use crate::report::{ReportData, TaskReport, TaskWork, WishReport, WishVerdict};
use crate::rules::specs::{CriterionState, JudgedSpec};

/// Adds `task` to `report`. Returns whether it is new, or was open before the change.
pub(crate) fn judge_task(
    input: &GateInput<'_>,
    resolver: &Resolver<'_>,
    task: &TaskRef,
    lookup: &SpecLookup<'_>,
    report: &mut ReportData,
) -> Result<bool, ReadError> {
    let head = input.head;
    let request = Document::<TaskText>::read(head, &task.file(TaskFile::Request))?;
    let description = Document::<Description>::read(head, &task.file(TaskFile::Description))?;
    let mut expectations =
        Document::<Expectations>::read(head, &task.file(TaskFile::Expectations))?;
    if request.is_none() && description.is_none() && expectations.is_none() {
        return Ok(false);
    }
    let mut findings: Vec<Finding> = request.iter().flat_map(Document::findings).collect();
    findings.extend(description.iter().flat_map(Document::findings));
    let mut verdict = WishVerdict::Pass;
    let mut focus = Vec::new();
    let mut wish_reports = Vec::new();
    if let Some(document) = &mut expectations {
        check_artifacts(&mut document.parsed, head, &RepoPath::default())?;
        findings.extend(document.findings());
        let landed = &input.landed_wishes(&document.path)?;
        let specs = lookup.specs_of(task);
        let checker = WishChecker { input, resolver, lookup, task, specs, document, landed };
        focus = judge_wishes(&checker, &mut findings, &mut report.required_tests)?;
        verdict = WishVerdict::new(document.is_malformed(), &focus, &findings);
        let has_results = matches!(input.proof, Proof::Fresh(_)) && !document.is_malformed();
        for wish in &document.parsed.wishes {
            let result = if has_results { checker.result_of(wish)? } else { None };
            wish_reports.push(WishReport { id: wish.id.clone(), status: wish.status, result });
        }
    } else if let Some(description) = &description
        && let Some(missing) = missing_expectations(input, task, description)?
    {
        findings.push(missing);
        verdict = WishVerdict::Blocked;
    }
    let wishes = expectations.as_ref().map_or(&[][..], |document| &document.parsed.wishes);
    report.checked.tasks += 1;
    report.checked.wishes += wishes.len();
    let work = work_on(lookup.specs_of(task), description.as_ref());
    report.expectations.push(TaskReport {
        task: task.name.clone(),
        title: description.and_then(|description| description.parsed.title),
        verdict,
        focus,
        wishes: wish_reports,
        refused: findings.iter().any(Finding::is_error),
        work,
    });
    report.findings.extend(findings);
    was_open(input, task, wishes)
}

fn work_on(specs: &[&JudgedSpec], description: Option<&Document<Description>>) -> TaskWork {
    let mut criteria = specs.iter().flat_map(|spec| spec.criteria.values());
    if criteria.any(|state| *state != CriterionState::Covered) {
        TaskWork::Open
    } else if specs.is_empty() && !description.is_some_and(|it| it.parsed.closed) {
        TaskWork::NoSpec
    } else {
        TaskWork::Done
    }
}

/// The finding for a task with no expectations file, if its level needs one.
fn missing_expectations(
    input: &GateInput<'_>,
    task: &TaskRef,
    document: &Document<Description>,
) -> Result<Option<Finding>, ReadError> {
    let Some(level) = document.parsed.level.filter(|level| *level >= Level::L2) else {
        return Ok(None);
    };
    // A change cannot excuse its own task by calling it closed.
    let is_exempt = |description: &Document<Description>| {
        description.parsed.legacy || description.parsed.closed
    };
    let exempt = match input.change.filter(|change| change.touches(&document.path)) {
        Some(change) => change.earlier_versions(&document.path)?.iter().any(is_exempt),
        None => is_exempt(document),
    };
    Ok((!exempt).then(|| {
        Finding::new(
            Code::ExpectationsMissing,
            document.place(&document.parsed.level_span),
            format!("{} is an {level} task and has no expectations file", task.name),
            format!("write down what is wanted: accord expect add {} \"a wish\"", task.name),
        )
    }))
}

/// Whether the task is new, or one of its `wishes` was open before the change. Only `require_spec`
/// asks, so this is false without that setting.
fn was_open(input: &GateInput<'_>, task: &TaskRef, wishes: &[Wish]) -> Result<bool, ReadError> {
    let Some(change) = input.change.filter(|_| !input.policy.gate.require_spec.is_empty()) else {
        return Ok(false);
    };
    if !task.exists_in(change.base)? {
        return Ok(true);
    }
    let earlier = change.earlier_versions::<Expectations>(&task.file(TaskFile::Expectations))?;
    let is_settled = |wish: &Wish| wish.status != WishStatus::Pending && !wish.status.is_failing();
    Ok(wishes
        .iter()
        .any(|wish| !earlier.iter().any(|old| old.parsed.wish(&wish.id).is_some_and(is_settled))))
}
