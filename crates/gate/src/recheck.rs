//! Finished criteria out of scope: a change may not break the evidence that they rest on.

use accord_formats::source::{Definition, has_test_finder, test_body};
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};
use accord_formats::{MAX_DOCUMENT_BYTES, RepoPath};

use crate::coverage::coverage_of;
use crate::evidence::Resolver;
use crate::proof;
use crate::row::Row;
use crate::scope::Scope;
use crate::{
    Case, Change, Code, Content, Document, Finding, Need, Place, ReadError, Report, Selection,
    Severity, Snapshot, SpecSummary, Target,
};

/// What the change did that evidence could depend on.
struct Touched<'a> {
    paths: &'a [RepoPath],
    /// What the changed files defined before; only read if a spec cites a test with no path.
    definitions: Vec<Definition>,
}

impl Touched<'_> {
    fn path(&self, path: &RepoPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

    fn name(&self, name: &str) -> bool {
        self.definitions.iter().any(|test| test.answers_to(name))
            || self.path(&RepoPath::listed(name))
    }

    fn evidence(&self, evidence: &Evidence) -> bool {
        match evidence {
            Evidence::Name(name) => self.name(name),
            other => other.path().is_some_and(|path| self.path(path)),
        }
    }
}

pub(crate) fn judge(
    case: &Case<'_>,
    change: &Change<'_>,
    head: &Resolver<'_>,
    index: &[SpecSummary],
    scope: &Scope,
    report: &mut Report,
) -> Result<(), ReadError> {
    if !matches!(case.selection, Selection::InScope) {
        return Ok(());
    }
    let base = Resolver::new(case, change.base);
    let others = || index.iter().filter(|spec| !scope.specs.contains(&spec.path));
    let mut touched = Touched { paths: &change.paths, definitions: Vec::new() };
    if others().any(|spec| !spec.names.is_empty()) {
        for path in change.paths.iter().filter(|path| has_test_finder(path)) {
            touched
                .definitions
                .extend(base.definitions(path)?.iter().flat_map(|all| all.iter().cloned()));
        }
    }
    let is_concerned = |spec: &&SpecSummary| {
        scope.relinked.contains(&spec.path)
            || spec.cites.iter().any(|path| touched.path(path))
            || spec.names.iter().any(|name| touched.name(name))
    };
    for summary in others().filter(is_concerned) {
        let Some(document) = Document::<Spec>::read(case.head, &summary.path)? else { continue };
        let earlier = change.earlier::<Spec>(&summary.path)?;
        let decisions = case.decisions(&document.subject())?;
        for row in document
            .parsed
            .criteria
            .iter()
            .filter(|row| row.status == Some(CriterionStatus::Implemented))
        {
            let versions = earlier.iter().filter_map(|version| version.parsed.criterion(row.id));
            let is_relinked = !versions.clone().any(|old| old.evidence == row.evidence);
            if !is_relinked && !row.evidence.iter().any(|evidence| touched.evidence(evidence)) {
                continue;
            }
            let mut covered = !row.evidence.is_empty();
            if !covered {
                report.findings.push(broken(&document, row, "no longer cites any evidence".into()));
            }
            let judge = Row {
                case,
                resolver: head,
                document: &document,
                decisions: &decisions,
                criterion: row,
                is_new: false,
            };
            let (mut new, mut findings) = (Vec::new(), Vec::new());
            for evidence in &row.evidence {
                let was_cited = versions.clone().any(|old| old.evidence.contains(evidence));
                match head.resolve(evidence)? {
                    _ if matches!(evidence, Evidence::Manual(_)) => {
                        new.extend(is_relinked.then(|| evidence.clone()))
                    }
                    Ok(Some(target)) if was_cited => {
                        let need = judge.need(target);
                        let place = || document.place(&row.evidence_span);
                        findings.extend(demand_again(case, change, &need, &place)?);
                        report.needs.push(need);
                    }
                    Ok(_) => new.extend((!was_cited).then(|| evidence.clone())),
                    Err(flaw) => {
                        covered = false;
                        if !was_cited || base.resolve(evidence)?.is_ok() {
                            findings.push(broken(
                                &document,
                                row,
                                format!("cites `{evidence}`, {}", flaw.reason),
                            ));
                        }
                    }
                }
            }
            if is_relinked && covered {
                findings.extend(judge.judge_evidence(&new, &mut report.needs)?);
            }
            covered &= !findings.iter().any(Finding::is_error);
            report.findings.extend(findings);
            report.checked.rechecked += 1;
            report.acceptance_coverage.push(coverage_of(&document.slug(), row, covered));
        }
    }
    Ok(())
}

/// An old test needs no new result. If the test itself was edited, the lack is pointed out.
fn demand_again(
    case: &Case<'_>,
    change: &Change<'_>,
    need: &Need,
    place: &dyn Fn() -> Place,
) -> Result<Option<Finding>, ReadError> {
    let Some(fault) = proof::demand(case, need, place, false)? else { return Ok(None) };
    if !matches!(fault.code, Code::ProofMissing | Code::ProofStale) {
        return Ok(Some(fault));
    }
    let Target::Test { path, scope, name } = &need.target else { return Ok(None) };
    let body = |files: &dyn Snapshot| -> Result<_, ReadError> {
        let Some(Content::Bytes(source)) = files.read(path, MAX_DOCUMENT_BYTES)? else {
            return Ok(None);
        };
        Ok(test_body(path, &source, scope, name))
    };
    Ok((body(change.base)? != body(case.head)?).then(|| fault.with_severity(Severity::Warning)))
}

fn broken(document: &Document<Spec>, row: &Criterion, what: String) -> Finding {
    let (slug, id) = (document.slug(), row.id);
    Finding::new(
        Code::EvidenceBroken,
        document.place(&row.evidence_span),
        format!("this change breaks a finished criterion: {id} {what}"),
        format!(
            "restore it; if it has moved, run `accord spec relink {slug}`, or cite its new place: \
             accord spec set {slug} {id} implemented --evidence PATH::TEST"
        ),
    )
}
