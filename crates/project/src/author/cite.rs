//! Cites each test that is new in the change for the criterion that it names.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::spec::{CriterionStatus, Evidence, Spec, edit};
use accord_formats::{CriterionId, RepoPath, Slug};
use accord_gate::{Change, Coverage, Document, GateInput, Report, Snapshot};
use accord_source::{Definition, tests_with_comments};
use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::{citation, means, test_source, tests_in};
use crate::judge::gate::Range;
use crate::judge::request::GateRequest;
use crate::{Project, Result, Warning};

/// A test that was cited because it names its criterion.
#[derive(Serialize, JsonSchema)]
pub struct Cited {
    /// The criterion's spec.
    pub spec: Slug,
    /// The criterion.
    pub id: CriterionId,
    /// The test.
    pub evidence: Evidence,
}

/// What [`new_tests`] did.
#[derive(Default)]
pub struct Citations {
    /// The tests that were cited.
    pub cited: Vec<Cited>,
    /// One for each test that fits several specs, and so was not cited.
    pub warnings: Vec<Warning>,
}

/// A new test, and one criterion that it names.
struct Named {
    path: RepoPath,
    test: Definition,
    /// The word before the ID, which may be a spec's slug.
    spec: Option<String>,
    id: CriterionId,
}

/// The new Evidence cells of each spec.
type Cells = BTreeMap<RepoPath, BTreeMap<CriterionId, Vec<Evidence>>>;

/// Cites the new tests of the change in `range`, in the specs that `is_wanted`.
pub fn new_tests(
    project: &Project,
    range: &Range<'_>,
    is_wanted: &dyn Fn(&RepoPath) -> bool,
) -> Result<Citations> {
    let editor = project.editor()?;
    let (cells, citations) = GateRequest::for_range(project, range)?.with_input(|input| {
        let named = input.unlanded_change().map(|it| named_tests(input.head, it)).transpose()?;
        match named.filter(|named| !named.is_empty()) {
            Some(named) => assign(input, &accord_gate::judge(input)?, &named, is_wanted),
            None => Ok(Default::default()),
        }
    })?;
    for (path, cells) in &cells {
        let Some(old) = Document::<Spec>::read(&editor.disk, path)? else { continue };
        let splices = cells.iter().filter_map(|(id, evidence)| {
            edit::set_evidence(&old.text, old.parsed.criterion(*id)?, evidence)
        });
        editor.save(&old, old.text.spliced(splices.collect()), |new| {
            cells.iter().all(|(id, cell)| new.criterion(*id).is_some_and(|it| it.evidence == *cell))
        })?;
    }
    Ok(citations)
}

fn named_tests(head: &dyn Snapshot, change: &Change<'_>) -> Result<Vec<Named>> {
    let mut named = Vec::new();
    for path in &change.paths {
        let Some(source) = test_source(head, path)? else { continue };
        let mut parents = BTreeSet::new();
        for (test, comments) in tests_with_comments(path, &source) {
            let title = test.titles().join("\n");
            // Its name says what it is for. A comment may also mention what it is not for.
            let mut ids = BTreeSet::from_iter(CriterionId::all_in_test(&title));
            let has_id = !ids.is_empty();
            for (spec, id) in CriterionId::all_in_test(&comments) {
                if ids.remove(&(None, id)) || !has_id {
                    ids.insert((spec, id));
                }
            }
            // A subtest is part of its parent.
            if ids.is_empty() || parents.contains(&test.scope.names().join("\n")) {
                continue;
            }
            named.extend(ids.into_iter().map(|(spec, id)| Named {
                path: path.clone(),
                test: test.clone(),
                spec: spec.map(str::to_lowercase),
                id,
            }));
            parents.insert(title);
        }
    }
    // An older test with such a name is for another spec's AC-001, even if it has moved.
    for path in change.paths.iter().filter(|_| !named.is_empty()).collect::<Vec<_>>() {
        let kept = tests_in(head, path)?;
        let is_same = |a: &Definition, b: &Definition| a.name == b.name && a.scope == b.scope;
        for old in tests_in(change.base, path)? {
            let has_moved = !kept.iter().any(|test| is_same(test, &old));
            named.retain(|new| !(is_same(&new.test, &old) && (has_moved || new.path == *path)));
        }
    }
    Ok(named)
}

/// Gives each test of `named` to the one criterion in scope that fits.
fn assign(
    input: &GateInput<'_>,
    report: &Report,
    named: &[Named],
    is_wanted: &dyn Fn(&RepoPath) -> bool,
) -> Result<(Cells, Citations)> {
    let index = input.head.spec_index(input.layout)?;
    let mut cells = Cells::new();
    let mut done = Citations::default();
    for Named { path, test, spec, id } in named {
        let is_slug =
            |word: &&String| index.iter().any(|it| it.path.stem().to_lowercase() == **word);
        let slug = spec.as_ref().filter(is_slug);
        let mut rows =
            Vec::from_iter(report.acceptance_coverage.iter().filter(|row| row.id == *id));
        if rows.iter().flat_map(|row| &row.evidence).any(|item| means(item, path, test)) {
            continue;
        }
        rows.retain(|row| {
            is_open(row) && slug.is_none_or(|it| row.spec.as_str().to_lowercase() == *it)
        });
        let evidence = citation(path, test);
        let row = match rows[..] {
            [] => continue,
            [row] => row,
            [first, ..] => {
                let slugs = Vec::from_iter(rows.iter().map(|row| row.spec.as_str())).join(", ");
                done.warnings.push(Warning::new(
                    format!("{evidence} was not cited, because several specs have {id}: {slugs}"),
                    format!("say which in a comment on the test, such as `{}/{id}`", first.spec),
                ));
                continue;
            }
        };
        let own = report.specs.iter().find(|it| it.spec == row.spec && !it.malformed);
        let Some(own) = own.filter(|it| is_wanted(&it.path)) else { continue };
        // An acceptance holds only for the evidence that was there.
        let accepted = DecisionKind::Accept { criterion: *id };
        if input.decisions(&Subject::Spec(row.spec.clone()))?.iter().any(|it| it.kind == accepted) {
            continue;
        }
        let kept = without_renamed(input, row)?;
        cells
            .entry(own.path.clone())
            .or_default()
            .entry(*id)
            .or_insert(kept)
            .push(evidence.clone());
        done.cited.push(Cited { spec: row.spec.clone(), id: *id, evidence });
    }
    Ok((cells, done))
}

fn is_open(row: &Coverage) -> bool {
    let is_set_aside =
        matches!(row.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred));
    !row.landed && row.superseded_by.is_none() && !is_set_aside
}

/// What `row` cites, without tests that were named after it and are gone: the new one replaces them.
fn without_renamed(input: &GateInput<'_>, row: &Coverage) -> Result<Vec<Evidence>> {
    let mut kept = Vec::new();
    for item in &row.evidence {
        let is_named = CriterionId::all_in_test(&item.to_string()).any(|(_, id)| id == row.id);
        kept.extend((!(is_named && input.lacks(item)?)).then(|| item.clone()));
    }
    Ok(kept)
}
