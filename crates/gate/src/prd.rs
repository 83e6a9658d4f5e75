//! A spec beside its PRD: stale if the PRD would give another contract, adrift if they differ.

use accord_formats::prd::{Prd, PrdDigest};
use accord_formats::spec::{Pair, Spec};
use accord_formats::{RepoPath, shortened};

use crate::findings::some_of;
use crate::{Code, Document, Finding, GateInput, ReadError, Snapshot};

/// Returns whether the spec is stale. `earlier` holds its versions from before the change.
pub(crate) fn judge(
    case: &GateInput<'_>,
    document: &Document<Spec>,
    earlier: &[Document<Spec>],
    findings: &mut Vec<Finding>,
) -> Result<bool, ReadError> {
    let known = findings.len();
    compare(case, document, earlier, findings)?;
    Ok(findings[known..].iter().any(|finding| finding.code == Code::StaleSpec))
}

fn compare(
    case: &GateInput<'_>,
    document: &Document<Spec>,
    earlier: &[Document<Spec>],
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let spec = &document.parsed;
    // Taking `prd:` or its digest out of a stale spec does not freshen it.
    let versions = || std::iter::once(spec).chain(earlier.iter().map(|old| &old.parsed));
    let Some(path) = versions().find_map(|version| version.prd.as_ref()) else { return Ok(()) };
    let place = || document.place(&spec.prd_span);
    let Some(prd) = Document::<PrdDigest>::read(case.head, path)? else {
        let message = format!("the PRD {path} is missing");
        let help = "commit it, or correct `prd:`";
        findings.extend(
            spec.prd
                .is_some()
                .then(|| Finding::new(Code::UnknownReference, place(), message, help)),
        );
        return Ok(());
    };
    findings.extend(prd.findings());
    if !prd.is_malformed() {
        findings.extend(crate::import::judge(case, document, path, &prd.text)?);
    }
    let digest = versions().find_map(|version| version.prd_digest.as_ref());
    if prd.is_malformed()
        || document.is_malformed()
        || digest.is_none_or(|digest| *digest == prd.parsed.digest)
    {
        return Ok(());
    }
    let command = format!("accord spec generate {}", document.slug());
    findings.push(match &spec.outdated_by(&Prd::parse(&prd.text, path).outline)[..] {
        [] => Finding::new(
            Code::PrdChanged,
            place(),
            format!(
                "{path} has changed since this spec was generated, though not in what it asks for"
            ),
            format!("take note of it: {command}"),
        ),
        changes => Finding::new(
            Code::StaleSpec,
            place(),
            format!("the spec is stale: its PRD has changed, and {}", some_of(changes)),
            format!("bring the spec up to date: {command}"),
        ),
    });
    Ok(())
}

/// The criteria that only one of the spec at `path` and its PRD has.
pub(crate) fn drift(files: &dyn Snapshot, path: &RepoPath) -> Result<Vec<Finding>, ReadError> {
    let Some(document) = Document::<Spec>::read(files, path)? else { return Ok(Vec::new()) };
    let prd = document
        .parsed
        .prd
        .as_ref()
        .map(|prd| Document::<Prd>::read(files, prd))
        .transpose()?
        .flatten();
    let Some(prd) = prd.filter(|prd| !prd.is_malformed() && !document.is_malformed()) else {
        return Ok(Vec::new());
    };
    let (spec, command) = (&document.parsed, format!("accord spec generate {}", document.slug()));
    let finding = |pair| match pair {
        Pair::Same(..) => None,
        Pair::Own(row) | Pair::Withdrawn(row) => prd.parsed.outline.basis.map(|_| {
            Finding::new(
                Code::NotInPrd,
                document.place(&row.id_span),
                format!(
                    "the PRD does not ask for {}: {}",
                    row.id,
                    shortened(&row.requirement, 120)
                ),
                format!(
                    "if it is wanted, add it to {}; if not, remove the row and its scenario",
                    prd.path
                ),
            )
        }),
        Pair::Edited(row, asked) | Pair::Reworded(row, asked) => Some(Finding::new(
            Code::NotInPrd,
            document.place(&row.id_span),
            format!("{} is worded otherwise in the PRD: {}", row.id, shortened(&asked.text, 120)),
            format!("give both the same words; after a change to the PRD, run {command}"),
        )),
        Pair::New(asked) | Pair::Dropped(_, asked) => Some(Finding::new(
            Code::NotInSpec,
            document.place(&spec.prd_span),
            format!("the spec has dropped what the PRD asks for: {}", shortened(&asked.text, 120)),
            format!("remove it from {}, or add it to the spec: {command}", prd.path),
        )),
    };
    Ok(spec.compare(&prd.parsed.outline).into_iter().filter_map(finding).collect())
}
