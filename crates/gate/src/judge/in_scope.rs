//! The gate's first step: choose the specs and tasks in scope, and judge them in parallel.

use accord_formats::RepoPath;
use accord_parallel as parallel;

use crate::documents::{ReadError, SpecSummary, Successors, list_documents};
use crate::evidence::Resolver;
use crate::input::{FormerNames, GateInput, LandedSpecs};
use crate::report::ReportData;
use crate::rules::{
    Context, JudgedSpec, SpecChecker, SpecLookup, judge_task, judge_touched_imports,
};
use crate::scope::Scope;

/// A judged spec, with a report of its own. The reports are joined in the order of the specs.
type SpecPart = (JudgedSpec, ReportData);

/// Judges each spec and task in scope. Returns what the other rules need to know of them.
pub(super) fn judge_documents_in_scope<'a>(
    input: &'a GateInput<'a>,
    report: &mut ReportData,
) -> Result<Context<'a>, ReadError> {
    let resolver = input.resolver(input.head);
    let landed_specs = LandedSpecs::new(input);
    let checker = SpecChecker {
        input,
        resolver: &resolver,
        successors: &Successors::default(),
        landed_specs: &landed_specs,
        former_names: &FormerNames::default(),
    };
    let is_everything = input.scoped_change().is_none() && !input.selection.is_explicit();
    // If every spec has to be read anyway, that also gives the index.
    let mut parts = Vec::new();
    let index = if is_everything {
        let paths = list_documents::<SpecSummary>(input.head, input.layout)?;
        parts = judge_specs(&checker, &paths, report)?;
        parts.iter().map(|(spec, _)| spec.summary.clone()).collect()
    } else {
        input.head.spec_index(input.layout)?
    };
    let successors = Successors::from_index(&index, input.head);
    let checker = SpecChecker { successors: &successors, ..checker };
    let scope = Scope::find(input, &index, &mut report.findings)?;
    if is_everything {
        judge_superseded_again(&checker, &mut parts, report)?;
    } else {
        report.findings.extend(judge_touched_imports(input, &index, &scope.specs)?);
        parts = judge_specs(&checker, &Vec::from_iter(scope.specs.clone()), report)?;
    }
    let (specs, parts): (Vec<_>, _) = parts.into_iter().unzip();
    report.extend(parts);
    let has_open_task = judge_tasks(input, &resolver, &scope, &specs, &successors, report)?;
    let has_open_work = has_open_task || specs.iter().any(|spec| spec.was_open);
    Ok(Context { input, resolver, landed_specs, index, successors, scope, specs, has_open_work })
}

fn judge_specs(
    checker: &SpecChecker<'_>,
    paths: &[RepoPath],
    report: &ReportData,
) -> Result<Vec<SpecPart>, ReadError> {
    let parts = parallel::each(paths, |path| {
        let mut part = report.part();
        let spec = checker.judge(path, &mut part)?;
        Ok::<_, ReadError>(spec.map(|spec| (spec, part)))
    })?;
    Ok(parts.flatten().collect())
}

/// Replaces the result for each spec that has turned out to have a superseded criterion.
fn judge_superseded_again(
    checker: &SpecChecker<'_>,
    parts: &mut [SpecPart],
    report: &ReportData,
) -> Result<(), ReadError> {
    let is_superseded =
        |(spec, _): &&mut SpecPart| checker.successors.in_spec(&spec.summary.path).is_some();
    let outdated: Vec<&mut SpecPart> = parts.iter_mut().filter(is_superseded).collect();
    let paths = Vec::from_iter(outdated.iter().map(|(spec, _)| spec.summary.path.clone()));
    for (part, again) in outdated.into_iter().zip(judge_specs(checker, &paths, report)?) {
        *part = again;
    }
    Ok(())
}

/// Returns whether one of the change's own tasks is new or was open.
fn judge_tasks(
    input: &GateInput<'_>,
    resolver: &Resolver<'_>,
    scope: &Scope,
    specs: &[JudgedSpec],
    successors: &Successors,
    report: &mut ReportData,
) -> Result<bool, ReadError> {
    let specs = SpecLookup::new(specs, successors, &report.required_tests);
    let parts = parallel::in_batches(&Vec::from_iter(&scope.tasks), |tasks| {
        let mut has_open = false;
        let mut part = report.part();
        for task in tasks {
            let was_open = judge_task(input, resolver, task, &specs, &mut part)?;
            has_open |= was_open && !scope.unrelated_tasks.contains(*task);
        }
        Ok::<_, ReadError>((has_open, part))
    })?;
    let has_open = parts.iter().any(|(has_open, _)| *has_open);
    report.extend(parts.into_iter().map(|(_, part)| part).collect());
    Ok(has_open)
}
