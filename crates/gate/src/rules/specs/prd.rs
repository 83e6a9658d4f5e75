//! Compares a spec with its PRD. It is *stale* if the PRD has changed so that it would give another
//! contract. *Drift* is any criterion that only one of the two has.

use accord_formats::prd::{Prd, PrdDigest};
use accord_formats::spec::{Criterion, CriterionMatch, Spec};
use accord_formats::{RepoPath, shortened};

use super::imported::judge_import;
use crate::documents::{Document, ReadError, Snapshot};
use crate::findings::{Code, Finding, short_list};
use crate::import::Import;
use crate::input::GateInput;

/// Whether the PRD is there, sound, and as it was. `earlier` are the spec's versions from before
/// the change.
pub(crate) fn compare_with_prd(
    input: &GateInput<'_>,
    document: &Document<Spec>,
    earlier: &[Document<Spec>],
) -> Result<Vec<Finding>, ReadError> {
    let spec = &document.parsed;
    // Taking `prd:` or its digest out of a stale spec does not bring it up to date.
    let versions = || std::iter::once(spec).chain(earlier.iter().map(|old| &old.parsed));
    let Some(path) = versions().find_map(|version| version.prd.as_ref()) else {
        return Ok(Vec::new());
    };
    let Some(prd) = Document::<PrdDigest>::read(input.head, path)? else {
        let missing = Finding::new(
            Code::UnknownReference,
            document.place(&spec.prd_span),
            format!("the PRD {path} is missing"),
            "commit it, or correct `prd:`",
        );
        return Ok(Vec::from_iter(spec.prd.is_some().then_some(missing)));
    };
    let mut findings = prd.findings();
    if prd.is_malformed() {
        return Ok(findings);
    }
    if let Some(import) = Import::from_prd(path, &prd.text) {
        findings.extend(judge_import(input, &import, document, None)?);
    }
    let digest = versions().find_map(|version| version.prd_digest.as_ref());
    if !document.is_malformed() && digest.is_some_and(|digest| *digest != prd.parsed.digest) {
        findings.push(changed_prd(document, &prd));
    }
    Ok(findings)
}

/// The finding for a PRD that has changed since the spec was generated from it.
fn changed_prd(document: &Document<Spec>, prd: &Document<PrdDigest>) -> Finding {
    let path = &prd.path;
    let place = document.place(&document.parsed.prd_span);
    let command = format!("accord spec generate {}", document.slug());
    match &document.parsed.outdated_by(&Prd::parse(&prd.text, path).outline)[..] {
        [] => Finding::new(
            Code::PrdChanged,
            place,
            format!(
                "{path} has changed since this spec was generated, though not in what it asks for"
            ),
            format!("take note of it: {command}"),
        ),
        changes => Finding::new(
            Code::StaleSpec,
            place,
            format!("the spec is stale: its PRD has changed, and {}", short_list(changes)),
            format!("bring the spec up to date: {command}"),
        ),
    }
}

/// A finding for each criterion that only one of the spec at `path` and its PRD has.
pub(crate) fn find_drift(files: &dyn Snapshot, path: &RepoPath) -> Result<Vec<Finding>, ReadError> {
    let Some(document) = Document::<Spec>::read(files, path)? else { return Ok(Vec::new()) };
    let spec = &document.parsed;
    let prd = spec.prd.as_ref().map(|prd| Document::<Prd>::read(files, prd)).transpose()?.flatten();
    let Some(prd) = prd.filter(|prd| !prd.is_malformed() && !document.is_malformed()) else {
        return Ok(Vec::new());
    };
    let command = format!("accord spec generate {}", document.slug());
    let not_in_prd = |criterion: &Criterion, message: String, help: String| {
        let place = document.place(&criterion.id_span);
        Finding::new(Code::NotInPrd, place, message, help).about_criterion(criterion.id)
    };
    let finding = |pair| match pair {
        CriterionMatch::Same(..) => None,
        CriterionMatch::Own(own) | CriterionMatch::Withdrawn(own) => {
            prd.parsed.outline.basis.map(|_| {
                not_in_prd(
                    own,
                    format!(
                        "the PRD does not ask for {}: {}",
                        own.id,
                        shortened(&own.requirement, 120)
                    ),
                    format!(
                        "if it is wanted, add it to {}; if not, remove the row and its scenario",
                        prd.path
                    ),
                )
            })
        }
        CriterionMatch::Edited(own, asked) | CriterionMatch::Reworded(own, asked) => {
            Some(not_in_prd(
                own,
                format!(
                    "{} is worded otherwise in the PRD: {}",
                    own.id,
                    shortened(&asked.text, 120)
                ),
                format!("give both the same words; after a change to the PRD, run {command}"),
            ))
        }
        CriterionMatch::New(asked) | CriterionMatch::Dropped(_, asked) => Some(Finding::new(
            Code::NotInSpec,
            document.place(&spec.prd_span),
            format!("the spec has dropped what the PRD asks for: {}", shortened(&asked.text, 120)),
            format!("remove it from {}, or add it to the spec: {command}", prd.path),
        )),
    };
    Ok(spec.compare(&prd.parsed.outline).into_iter().filter_map(finding).collect())
}
