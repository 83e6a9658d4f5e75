//! An imported spec beside the plan that it came from: stale if that would give another contract.

mod openspec;
mod source;

use std::collections::{BTreeSet, HashMap, HashSet};

use accord_formats::plan::folder::Location;
use accord_formats::plan::{ImportRecord, Term};
use accord_formats::prd::{Basis, Prd, first_addition};
use accord_formats::review::can_have_markers;
use accord_formats::spec::Spec;
use accord_formats::{Digest, RepoPath, Text, shortened};
pub use source::{Source, Unreadable};

use crate::findings::some_of;
use crate::{
    Change, Code, Document, Finding, GateInput, Place, ReadError, Snapshot, SpecSummary, parallel,
    read_text,
};

/// A PRD that was imported from files of the repository.
pub struct Import<'a> {
    path: &'a RepoPath,
    text: &'a Text,
    receipt: ImportRecord,
    location: Location,
}

/// How a source differs from what was imported.
#[derive(Default)]
struct Difference {
    /// The key of each term that is new or gone, with a phrase that says so.
    changes: Vec<(Digest, String)>,
    /// A line that is new, where the contract is the same.
    remark: Option<String>,
}

/// For a spec that the change answers for.
pub(crate) fn judge(
    case: &GateInput<'_>,
    spec: &Document<Spec>,
    prd: &RepoPath,
    text: &Text,
) -> Result<Option<Finding>, ReadError> {
    Import::of(prd, text).map_or(Ok(None), |import| import.judge(case, spec, None))
}

/// For the specs outside `scope` whose sources the change touches. It answers for nothing else of
/// theirs, nor for a source that was ahead of its spec already.
pub(crate) fn judge_touched(
    case: &GateInput<'_>,
    change: &Change<'_>,
    index: &[SpecSummary],
    scope: &BTreeSet<RepoPath>,
) -> Result<Vec<Finding>, ReadError> {
    let may_be_source = |path: &&RepoPath| {
        let is_prose = path.is_markdown() || path.extension() == "mdx" || !can_have_markers(path);
        let is_own = || match case.layout.role(path) {
            crate::FileKind::Plan => index.iter().any(|spec| spec.prd.as_ref() == Some(path)),
            _ => case.layout.is_document(path),
        };
        is_prose && !path.is_lockfile() && !is_own()
    };
    let paths: Vec<&RepoPath> = change.paths.iter().filter(may_be_source).collect();
    let others = || index.iter().filter(|spec| spec.prd.is_some() && !scope.contains(&spec.path));
    if paths.is_empty() || others().next().is_none() {
        return Ok(Vec::new());
    }
    let mut touched = HashSet::new();
    for prd in case.head.prd_index(case.layout)? {
        let is_touched = prd.source.is_some_and(|it| paths.iter().any(|path| it.may_have(path)));
        touched.extend(is_touched.then_some(prd.path));
    }
    let specs: Vec<(&RepoPath, &RepoPath)> =
        others().filter_map(|spec| Some((&spec.path, touched.get(spec.prd.as_ref()?)?))).collect();
    let findings = parallel::each(&specs, |(spec, prd)| {
        let text = read_text(case.head, prd)?.and_then(Result::ok).unwrap_or_default();
        match (Import::of(prd, &text), Document::<Spec>::read(case.head, spec)?) {
            (Some(import), Some(spec)) => import.judge(case, &spec, Some(change.base)),
            _ => Ok(None),
        }
    })?;
    Ok(findings.flatten().collect())
}

impl<'a> Import<'a> {
    pub fn of(path: &'a RepoPath, text: &'a Text) -> Option<Self> {
        let receipt = ImportRecord::read(text)?;
        Some(Self { location: receipt.location(text)?, path, text, receipt })
    }

    fn prd(&self) -> Prd {
        Prd::parse(self.text, self.path)
    }

    /// Its source in `files`, where it was imported from or where it has been archived.
    /// `changed` are the paths that a change touches.
    pub fn source(
        &self,
        files: &dyn Snapshot,
        changed: &[RepoPath],
    ) -> Result<Option<Source>, ReadError> {
        let in_place = Source::read(files, &self.location)?;
        if in_place.as_ref().is_some_and(|source| self.is_as_imported(source, files)) {
            return Ok(in_place);
        }
        let in_prd = Term::all(&self.prd().outline).into_iter().map(|term| term.key_without_paths);
        let known: HashSet<Digest> =
            self.receipt.terms().into_iter().flatten().chain(in_prd).collect();
        let is_known =
            |it: &&Term| known.contains(&it.key) || known.contains(&it.key_without_paths);
        let shared = |source: &Source| source.terms().iter().flatten().filter(is_known).count();
        if in_place.as_ref().is_some_and(|source| shared(source) > 0) {
            return Ok(in_place);
        }
        // A name is free again once its plan is archived, so a namesake may be another plan.
        let mut best = in_place.map(|source| (0, source));
        for location in source::namesakes(files, &self.location)? {
            let is_arriving = changed.iter().any(|path| path.is_within(location.path()));
            let Some(source) = Source::read(files, &location)? else { continue };
            let shared = shared(&source);
            if best.as_ref().map_or(shared > 0 || is_arriving, |(most, _)| shared > *most) {
                best = Some((shared, source));
            }
        }
        Ok(best.map(|(_, source)| source))
    }

    fn is_as_imported(&self, source: &Source, files: &dyn Snapshot) -> bool {
        source.plan(files).is_ok_and(|plan| Some(plan.digest()) == self.receipt.source_digest)
    }

    /// What differs in `excused` too is no finding.
    fn judge(
        &self,
        case: &GateInput<'_>,
        spec: &Document<Spec>,
        excused: Option<&dyn Snapshot>,
    ) -> Result<Option<Finding>, ReadError> {
        let changed = case.change.map_or(&[][..], |change| &change.paths);
        let Some(source) = self.source(case.head, changed)? else { return Ok(None) };
        let mut now = match self.difference(case, case.head, &source)? {
            Ok(difference) => difference,
            Err(fault) if excused.is_some() && !changed.contains(&fault.path) => return Ok(None),
            Err(fault) => return Ok(Some(unreadable(spec, &fault))),
        };
        if let Some(files) = excused
            && let Some(old) = self.source(files, &[])?
            && let Ok(before) = self.difference(case, files, &old)?
        {
            let known: HashSet<Digest> = before.changes.into_iter().map(|(key, _)| key).collect();
            now.changes.retain(|(key, _)| !known.contains(key));
            now.remark = now.remark.filter(|remark| before.remark.as_ref() != Some(remark));
        }
        let path = source.location.path();
        let typed = source.paths.first().filter(|_| path.is_root()).unwrap_or(path).as_str();
        let command = format!("accord import {}", shlex::try_quote(typed).unwrap_or_default());
        let place = &spec.parsed.prd_span;
        if !now.changes.is_empty() {
            let changes = some_of(&now.changes.iter().map(|(_, said)| said).collect::<Vec<_>>());
            let message = format!("the spec is stale: {typed} has changed, and {changes}");
            let help = format!("bring the PRD and the spec up to date: {command}");
            return Ok(Some(Finding::new(Code::StaleSpec, spec.place(place), message, help)));
        }
        Ok(now.remark.map(|line| {
            let line = shortened(&line, 60);
            let message = format!(
                "{typed} has changed since it was imported, though not in its criteria: \"{line}\""
            );
            let help = format!("if that must hold, make it a criterion there; then run: {command}");
            Finding::new(Code::PrdChanged, spec.place(place), message, help)
        }))
    }

    fn difference(
        &self,
        case: &GateInput<'_>,
        files: &dyn Snapshot,
        source: &Source,
    ) -> Result<Result<Difference, Unreadable>, ReadError> {
        if self.is_as_imported(source, files) {
            return Ok(Ok(Difference::default()));
        }
        let (text, now) = match source.as_prd() {
            Ok(read) => read,
            Err(fault) => return Ok(Err(fault)),
        };
        let prd = self.prd();
        let terms = Term::all(&now.outline);
        let in_prd = Term::all(&prd.outline);
        let imported = self.imported_terms(case, &terms, &in_prd)?;
        let has =
            |terms: &[Term]| terms.iter().map(|term| term.key.clone()).collect::<HashSet<_>>();
        let in_source = has(&terms);
        let carried = has(&in_prd);
        // A person may have carried the change into the PRD by hand.
        let is_new = |term: &&Term| !imported.contains(&term.key) && !carried.contains(&term.key);
        let mut added: Vec<&Term> = terms.iter().filter(is_new).collect();
        let is_gone = |key: &&Digest| !in_source.contains(key);
        let mut gone: Vec<&Term> = (in_prd.iter())
            .filter(|term| imported.contains(&term.key) && is_gone(&&term.key))
            .collect();
        // Importing rewrites links and local paths, so the PRD has such a term under another key.
        if imported.iter().filter(is_gone).count() > gone.len()
            && self.receipt.has_same_words(self.text)
        {
            let kept: HashSet<_> = terms.iter().map(|term| &term.key_without_paths).collect();
            let is_lost = |term: &&Term| {
                !imported.contains(&term.key) && !kept.contains(&term.key_without_paths)
            };
            gone.extend(in_prd.iter().filter(is_lost));
        }
        let is_same = added.is_empty() && gone.is_empty();
        if self.lacks_a_file(source) {
            // Without its requirements, what is left of a folder would be read as a plan of steps.
            added.retain(|_| now.outline.basis == Some(Basis::Requirements));
            gone.clear();
        }
        openspec::excuse_merged(files, &source.location, &mut added, &mut gone)?;
        let remark = (is_same && source.location == self.location)
            .then(|| first_addition(self.text, &text))
            .flatten();
        Ok(Ok(Difference { changes: described(&added, &gone), remark }))
    }

    /// Whether a file that was imported is deleted, or ignored by git.
    fn lacks_a_file(&self, source: &Source) -> bool {
        let paths = self.receipt.sources.iter().map(RepoPath::listed);
        let mut own = paths.filter(|path| path.is_within(self.location.path()));
        own.any(|path| path.name_within(self.location.path()).is_some_and(|it| !source.has(it)))
    }

    /// The keys of what the source asked for when it was imported.
    fn imported_terms(
        &self,
        case: &GateInput<'_>,
        now: &[Term],
        in_prd: &[Term],
    ) -> Result<HashSet<Digest>, ReadError> {
        if let Some(keys) = self.receipt.terms() {
            return Ok(keys.into_iter().collect());
        }
        // An older PRD has no list of them. The version that was imported tells, if it is at hand.
        let keys = |terms: &[Term]| terms.iter().map(|term| term.key.clone()).collect();
        let mut oldest = None;
        if let Some(change) = case.change {
            let commits = change.history.written(&[self.location.path()])?;
            for files in change.before().chain(commits.iter().map(|commit| &*commit.files)) {
                let Some(source) = self.source(files, &[])? else { continue };
                let Ok(terms) = source.terms() else { continue };
                if self.is_as_imported(&source, files) {
                    return Ok(keys(&terms));
                }
                oldest.get_or_insert(terms);
            }
        }
        if !self.receipt.is_unedited(self.text) {
            return Ok(keys(oldest.as_deref().unwrap_or(now)));
        }
        let typed: HashMap<_, _> = now.iter().map(|it| (&it.key_without_paths, &it.key)).collect();
        let in_source: HashSet<Digest> = keys(now);
        let as_typed = |term: &Term| match typed.get(&term.key_without_paths) {
            Some(key) if !in_source.contains(&term.key) => (*key).clone(),
            _ => term.key.clone(),
        };
        Ok(in_prd.iter().map(as_typed).collect())
    }
}

fn described(added: &[&Term], gone: &[&Term]) -> Vec<(Digest, String)> {
    let texts = |terms: &[&Term]| terms.iter().map(|it| it.text.clone()).collect::<HashSet<_>>();
    let old = texts(gone);
    let new = texts(added);
    let phrase = |verb: &str, term: &Term| {
        (term.key.clone(), format!("{verb} \"{}\"", shortened(&term.text, 60)))
    };
    let added_ones = added.iter().map(|term| match term.is_non_goal {
        true => phrase("has the new non-goal", term),
        false if old.contains(&term.text) => phrase("changes the scenarios of", term),
        false => phrase("asks for", term),
    });
    let dropped =
        gone.iter().filter(|term| !new.contains(&term.text)).map(|it| phrase("drops", it));
    added_ones.chain(dropped).collect()
}

fn unreadable(spec: &Document<Spec>, fault: &Unreadable) -> Finding {
    let slug = spec.slug();
    let cause = &fault.problem.message;
    let message = format!("{slug} was imported from this file, which cannot be read now: {cause}");
    Finding::new(Code::UnreadableDocument, Place::file(&fault.path), message, &fault.problem.help)
}
