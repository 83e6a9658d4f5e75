//! An imported PRD, compared with the plan that it came from.
//!
//! Both are compared by their [`Term`]s: the criteria and non-goals, each with a digest as its key.

use std::collections::{HashMap, HashSet};

use accord_formats::plan::folder::Location;
use accord_formats::plan::{ImportRecord, Term};
use accord_formats::prd::{Basis, Prd, first_addition};
use accord_formats::{Digest, RepoPath, Text, shortened};

use super::openspec::drop_merged_deltas;
use super::source::{Source, Unreadable, archived_with_same_name};
use crate::documents::{ReadError, Snapshot};
use crate::input::Change;

/// A PRD that was imported from files of the repository.
pub struct Import<'a> {
    path: &'a RepoPath,
    text: &'a Text,
    /// What the PRD's frontmatter remembers of the import.
    record: ImportRecord,
    location: Location,
}

/// How a plan differs from what was imported from it.
#[derive(Default)]
pub(crate) struct Difference {
    /// The key of each criterion or non-goal that is new or gone, with a phrase that says so.
    pub(crate) changes: Vec<(Digest, String)>,
    /// A line of prose that is new, if the criteria and non-goals are the same.
    pub(crate) remark: Option<String>,
}

impl<'a> Import<'a> {
    /// The import that the PRD at `path` records. `None` if it came from no file of the repository.
    pub fn from_prd(path: &'a RepoPath, text: &'a Text) -> Option<Self> {
        let record = ImportRecord::read(text)?;
        Some(Self { location: record.location(text)?, path, text, record })
    }

    fn prd(&self) -> Prd {
        Prd::parse(self.text, self.path)
    }

    /// The plan in `files`: where it was imported from, or where it has been archived since.
    /// `changed` are the paths that the change touches.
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
            self.record.terms().into_iter().flatten().chain(in_prd).collect();
        let is_known =
            |it: &&Term| known.contains(&it.key) || known.contains(&it.key_without_paths);
        let shared = |source: &Source| source.terms().iter().flatten().filter(is_known).count();
        if in_place.as_ref().is_some_and(|source| shared(source) > 0) {
            return Ok(in_place);
        }
        // A name is free again once its plan is archived, so several plans may have had it.
        // The one that shares the most terms with the PRD is meant.
        let mut best = in_place.map(|source| (0, source));
        for location in archived_with_same_name(files, &self.location)? {
            let is_arriving = changed.iter().any(|path| path.is_within(location.path()));
            let Some(source) = Source::read(files, &location)? else { continue };
            let shared = shared(&source);
            if best.as_ref().map_or(shared > 0 || is_arriving, |(most, _)| shared > *most) {
                best = Some((shared, source));
            }
        }
        Ok(best.map(|(_, source)| source))
    }

    /// Whether `source` still has the digest that the import recorded.
    fn is_as_imported(&self, source: &Source, files: &dyn Snapshot) -> bool {
        source.plan(files).is_ok_and(|plan| Some(plan.digest()) == self.record.source_digest)
    }

    /// How `source`, as `files` has it, differs from what was imported.
    pub(crate) fn difference(
        &self,
        change: Option<&Change<'_>>,
        files: &dyn Snapshot,
        source: &Source,
    ) -> Result<Result<Difference, Unreadable>, ReadError> {
        if self.is_as_imported(source, files) {
            return Ok(Ok(Difference::default()));
        }
        let (text, now) = match source.as_prd() {
            Ok(read) => read,
            Err(error) => return Ok(Err(error)),
        };
        let prd = self.prd();
        let terms = Term::all(&now.outline);
        let in_prd = Term::all(&prd.outline);
        let imported = self.imported_terms(change, &terms, &in_prd)?;
        let in_prd_keys = keys(&in_prd);
        // A person may have copied a new term into the PRD by hand.
        let is_new =
            |term: &&Term| !imported.contains(&term.key) && !in_prd_keys.contains(&term.key);
        let mut added: Vec<&Term> = terms.iter().filter(is_new).collect();
        let mut gone = self.dropped_terms(&imported, &terms, &in_prd);
        let is_same = added.is_empty() && gone.is_empty();
        if self.lacks_a_file(source) {
            // Without its requirements, what is left of a folder would be read as a plan of steps.
            added.retain(|_| now.outline.basis == Some(Basis::Requirements));
            gone.clear();
        }
        drop_merged_deltas(files, &source.location, &mut added, &mut gone)?;
        let remark = (is_same && source.location == self.location)
            .then(|| first_addition(self.text, &text))
            .flatten();
        Ok(Ok(Difference { changes: describe_changes(&added, &gone), remark }))
    }

    /// The terms of the PRD that were `imported`, and that the plan's terms `now` lack.
    fn dropped_terms<'t>(
        &self,
        imported: &HashSet<Digest>,
        now: &[Term],
        in_prd: &'t [Term],
    ) -> Vec<&'t Term> {
        let dropped = imported - &keys(now);
        let mut gone: Vec<&Term> =
            in_prd.iter().filter(|term| dropped.contains(&term.key)).collect();
        // Importing rewrites links and local paths, so the PRD has such a term under another key.
        if dropped.len() > gone.len() && self.record.has_same_words(self.text) {
            let kept: HashSet<_> = now.iter().map(|term| &term.key_without_paths).collect();
            let is_lost = |term: &&Term| {
                !imported.contains(&term.key) && !kept.contains(&term.key_without_paths)
            };
            gone.extend(in_prd.iter().filter(is_lost));
        }
        gone
    }

    /// Whether a file that was imported is deleted, or ignored by git.
    fn lacks_a_file(&self, source: &Source) -> bool {
        let paths = self.record.sources.iter().map(RepoPath::listed);
        let mut own = paths.filter(|path| path.is_within(self.location.path()));
        own.any(|path| path.name_within(self.location.path()).is_some_and(|it| !source.has(it)))
    }

    /// The keys of what the plan asked for when it was imported. `now` is what it asks for today.
    fn imported_terms(
        &self,
        change: Option<&Change<'_>>,
        now: &[Term],
        in_prd: &[Term],
    ) -> Result<HashSet<Digest>, ReadError> {
        if let Some(keys) = self.record.terms() {
            return Ok(keys.into_iter().collect());
        }
        // A PRD may lack that list. Then look for the version of the plan that was imported.
        let mut oldest = None;
        if let Some(change) = change {
            let commits = change.history.commits_touching(&[self.location.path()])?;
            for files in change.earlier_states().chain(commits.iter().map(|commit| &*commit.files))
            {
                let Some(source) = self.source(files, &[])? else { continue };
                let Ok(terms) = source.terms() else { continue };
                if self.is_as_imported(&source, files) {
                    return Ok(keys(&terms));
                }
                oldest.get_or_insert(terms);
            }
        }
        if !self.record.is_unedited(self.text) {
            return Ok(keys(oldest.as_deref().unwrap_or(now)));
        }
        // An unedited PRD has the imported terms, except that importing rewrote paths in them.
        let in_plan: HashMap<_, _> =
            now.iter().map(|it| (&it.key_without_paths, &it.key)).collect();
        let in_source = keys(now);
        let key_in_plan = |term: &Term| match in_plan.get(&term.key_without_paths) {
            Some(key) if !in_source.contains(&term.key) => (*key).clone(),
            _ => term.key.clone(),
        };
        Ok(in_prd.iter().map(key_in_plan).collect())
    }
}

fn keys(terms: &[Term]) -> HashSet<Digest> {
    terms.iter().map(|term| term.key.clone()).collect()
}

/// The key of each added or dropped term, with a phrase that says what happened to it.
fn describe_changes(added: &[&Term], gone: &[&Term]) -> Vec<(Digest, String)> {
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
