//! An imported spec is stale if its plan has changed so that it would give another contract.

use std::collections::{BTreeSet, HashSet};

use accord_formats::review::can_have_markers;
use accord_formats::spec::Spec;
use accord_formats::{Digest, RepoPath, shortened};
use accord_parallel as parallel;

use crate::documents::{Document, FileKind, ReadError, Snapshot, SpecSummary, read_text};
use crate::findings::{Code, Finding, Place, short_list};
use crate::import::{Import, Unreadable};
use crate::input::GateInput;

/// Judges the imports of the specs outside `scope` whose plan the change touches. Nothing else
/// in those specs is judged, and a difference that the base already had is no finding.
pub(crate) fn judge_touched_imports(
    input: &GateInput<'_>,
    index: &[SpecSummary],
    scope: &BTreeSet<RepoPath>,
) -> Result<Vec<Finding>, ReadError> {
    let Some(change) = input.scoped_change() else { return Ok(Vec::new()) };
    let may_be_source = |path: &&RepoPath| {
        let is_prose = path.is_markdown() || path.extension() == "mdx" || !can_have_markers(path);
        let is_own = || match input.layout.kind_of(path) {
            FileKind::Plan => index.iter().any(|spec| spec.prd.as_ref() == Some(path)),
            _ => input.layout.is_document(path),
        };
        is_prose && !path.is_lockfile() && !is_own()
    };
    let paths: Vec<&RepoPath> = change.paths.iter().filter(may_be_source).collect();
    let others = || index.iter().filter(|spec| spec.prd.is_some() && !scope.contains(&spec.path));
    if paths.is_empty() || others().next().is_none() {
        return Ok(Vec::new());
    }
    let mut touched = HashSet::new();
    for prd in input.head.prd_index(input.layout)? {
        let is_touched = prd.source.is_some_and(|it| paths.iter().any(|path| it.may_contain(path)));
        touched.extend(is_touched.then_some(prd.path));
    }
    let specs: Vec<(&RepoPath, &RepoPath)> =
        others().filter_map(|spec| Some((&spec.path, touched.get(spec.prd.as_ref()?)?))).collect();
    let findings = parallel::each(&specs, |(spec, prd)| {
        let text = read_text(input.head, prd)?.and_then(Result::ok).unwrap_or_default();
        match (Import::from_prd(prd, &text), Document::<Spec>::read(input.head, spec)?) {
            (Some(import), Some(spec)) => judge_import(input, &import, &spec, Some(change.base)),
            _ => Ok(None),
        }
    })?;
    Ok(findings.flatten().collect())
}

/// Compares the plan of `spec` with what was imported from it. A difference that the snapshot
/// `excused` has too is no finding.
pub(super) fn judge_import(
    input: &GateInput<'_>,
    import: &Import<'_>,
    spec: &Document<Spec>,
    excused: Option<&dyn Snapshot>,
) -> Result<Option<Finding>, ReadError> {
    let changed = input.change.map_or(&[][..], |change| &change.paths);
    let Some(source) = import.source(input.head, changed)? else { return Ok(None) };
    let mut now = match import.difference(input.change, input.head, &source)? {
        Ok(difference) => difference,
        Err(file) if excused.is_some() && !changed.contains(&file.path) => return Ok(None),
        Err(file) => return Ok(Some(unreadable_plan(spec, &file))),
    };
    if let Some(files) = excused
        && let Some(old) = import.source(files, &[])?
        && let Ok(before) = import.difference(input.change, files, &old)?
    {
        let known: HashSet<Digest> = before.changes.into_iter().map(|(key, _)| key).collect();
        now.changes.retain(|(key, _)| !known.contains(key));
        now.remark = now.remark.filter(|remark| before.remark.as_ref() != Some(remark));
    }
    let path = source.location.path();
    let plan = source.paths.first().filter(|_| path.is_root()).unwrap_or(path).as_str();
    let command = format!("accord import {}", shlex::try_quote(plan).unwrap_or_default());
    let span = &spec.parsed.prd_span;
    if !now.changes.is_empty() {
        let changes = short_list(&Vec::from_iter(now.changes.iter().map(|(_, phrase)| phrase)));
        let message = format!("the spec is stale: {plan} has changed, and {changes}");
        let help = format!("bring the PRD and the spec up to date: {command}");
        return Ok(Some(Finding::new(Code::StaleSpec, spec.place(span), message, help)));
    }
    Ok(now.remark.map(|line| {
        let line = shortened(&line, 60);
        let message = format!(
            "{plan} has changed since it was imported, though not in its criteria: \"{line}\""
        );
        let help = format!("if that must hold, make it a criterion there; then run: {command}");
        Finding::new(Code::PrdChanged, spec.place(span), message, help)
    }))
}

fn unreadable_plan(spec: &Document<Spec>, file: &Unreadable) -> Finding {
    let slug = spec.slug();
    let cause = &file.problem.message;
    let message = format!("{slug} was imported from this file, which cannot be read now: {cause}");
    Finding::new(Code::UnreadableDocument, Place::file(&file.path), message, &file.problem.help)
}
