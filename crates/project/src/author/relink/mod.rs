//! `spec relink`: updates the evidence that cites a test which was moved or renamed.

mod matching;
mod tracker;

use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::spec::{CriterionStatus, Evidence, Spec, edit};
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, Span, Text};
use accord_gate::{Document, Snapshot, Successors};
use accord_git::Files;
pub use matching::Similarity;
use serde::Serialize;
use tracker::{Location, TestTracker};

use crate::judge::request::GateRequest;
use crate::workspace::editor::Editor;
use crate::workspace::lookup;
use crate::{Project, Result};

/// How many commits back from `HEAD` a cited test is looked for. The base is always looked at.
const MAX_COMMITS: usize = 50;

/// What `spec relink` did, or would do.
#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Relinked {
    /// The evidence that was followed to its new place.
    pub relinked: Vec<Moved>,
    /// The evidence that could not be followed.
    pub unresolved: Vec<Lost>,
}

/// One piece of evidence, and the criterion or wish that cites it.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Citation {
    /// The spec or expectations file.
    pub path: RepoPath,
    /// The line that cites it.
    pub line: usize,
    /// The ID of the criterion or wish.
    pub id: String,
    /// The evidence as it was written.
    pub evidence: Evidence,
}

/// Evidence that has moved.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Moved {
    /// Where it is cited.
    #[serde(flatten)]
    pub citation: Citation,
    /// Where it is now.
    pub to: Evidence,
    /// How it was recognized.
    pub by: Similarity,
}

/// Evidence that is not where it is cited, and has no clear successor.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Lost {
    /// Where it is cited.
    #[serde(flatten)]
    pub citation: Citation,
    /// What it may have become. Empty if it is gone.
    pub candidates: Vec<Evidence>,
}

/// An Evidence cell or a `proof:` field.
struct EvidenceList<'a> {
    id: String,
    span: &'a Span,
    items: &'a [Evidence],
    /// Whether it backs a claim. Open work may cite a test that is yet to be written.
    is_claimed: bool,
}

struct Relinker<'r> {
    editor: Editor,
    tracker: TestTracker<'r>,
    successors: Successors,
    dry_run: bool,
    result: Relinked,
}

/// Relinks the named specs and their tasks, or all specs and tasks. With `dry_run` nothing is
/// written.
pub fn relink(project: &Project, names: &[String], dry_run: bool) -> Result<Relinked> {
    let repo = &project.repo;
    let editor = project.editor()?;
    let disk = &editor.disk;
    let layout = &editor.layout;
    let named = names
        .iter()
        .map(|name| lookup::find_spec(layout, disk, name))
        .collect::<Result<Vec<_>>>()?;
    let mut specs = disk.spec_index(layout)?;
    let mut tasks = disk.tasks(layout)?.to_vec();
    let successors = Successors::from_index(&specs, disk);
    if !named.is_empty() {
        specs.retain(|spec| named.contains(&spec.path));
        tasks.retain(|task| specs.iter().flat_map(|spec| &spec.task).any(|id| task.has_id(id)));
    }
    let request = GateRequest::for_work_tree(project)?;
    let recent = request.head().tips().first().into_iter().flat_map(|tip| repo.first_parents(*tip));
    let mut commits: Vec<_> = recent.take(MAX_COMMITS).map(|commit| commit.id).collect();
    commits.extend(request.base().commit.filter(|base| !commits.contains(base)));
    let earlier = commits.into_iter().map(|commit| Files::of_commit(repo, commit));
    let tracker =
        TestTracker::new(request.head().files().clone(), earlier.collect::<Result<_, _>>()?);

    let mut relinker =
        Relinker { editor, tracker, successors, dry_run, result: Relinked::default() };
    for spec in specs {
        relinker.spec(&spec.path)?;
    }
    for task in tasks {
        relinker.wishes(&task.file(TaskFile::Expectations))?;
    }
    Ok(relinker.result)
}

impl Relinker<'_> {
    fn spec(&mut self, path: &RepoPath) -> Result<()> {
        let Some(old) = Document::<Spec>::read(&self.editor.disk, path)? else { return Ok(()) };
        let mut splices = Vec::new();
        let mut intended = Vec::new();
        for row in &old.parsed.criteria {
            // A superseded criterion's test may be deleted.
            if self.successors.successor_of(path, row.id).is_some() {
                intended.push(row.evidence.clone());
                continue;
            }
            let list = EvidenceList {
                id: row.id.to_string(),
                span: &row.evidence_span,
                items: &row.evidence,
                is_claimed: row.status == Some(CriterionStatus::Implemented),
            };
            let now = self.follow(path, &old.text, &list)?;
            splices.extend(edit::relink_evidence(&old.text, row, &now, &path.parent()));
            intended.push(now);
        }
        if !splices.is_empty() && !self.dry_run {
            self.editor.save(&old, old.text.spliced(splices), |new| {
                new.criteria.iter().map(|row| &row.evidence).eq(&intended)
            })?;
        }
        Ok(())
    }

    fn wishes(&mut self, path: &RepoPath) -> Result<()> {
        let Some(old) = Document::<Expectations>::read(&self.editor.disk, path)? else {
            return Ok(());
        };
        let mut splices = Vec::new();
        let mut intended = Vec::new();
        for wish in &old.parsed.wishes {
            let is_retired = matches!(wish.status, WishStatus::NotApplicable | WishStatus::Deleted);
            let Some(span) = wish.proof_span.as_ref().filter(|_| !is_retired) else {
                intended.push(wish.proof.clone());
                continue;
            };
            let is_claimed = wish.status == WishStatus::Met;
            let list =
                EvidenceList { id: wish.id.to_string(), span, items: &wish.proof, is_claimed };
            let now = self.follow(path, &old.text, &list)?;
            splices.extend(edit::relink_field(&old.text, span, &wish.proof, &now));
            intended.push(now);
        }
        if !splices.is_empty() && !self.dry_run {
            self.editor.save(&old, old.text.spliced(splices), |new| {
                new.wishes.iter().map(|wish| &wish.proof).eq(&intended)
            })?;
        }
        Ok(())
    }

    /// The items of `list`, each at its current place.
    fn follow(
        &mut self,
        path: &RepoPath,
        text: &Text,
        list: &EvidenceList<'_>,
    ) -> Result<Vec<Evidence>> {
        let mut now = list.items.to_vec();
        for item in &mut now {
            let citation = Citation {
                path: path.clone(),
                line: text.line_number(list.span.start),
                id: list.id.clone(),
                evidence: item.clone(),
            };
            match self.tracker.follow(item)? {
                Location::Moved(to, by) => {
                    *item = to.clone();
                    self.result.relinked.push(Moved { citation, to, by });
                }
                Location::Lost(candidates) => {
                    self.result.unresolved.push(Lost { citation, candidates })
                }
                Location::NeverSeen if list.is_claimed => {
                    self.result.unresolved.push(Lost { citation, candidates: Vec::new() });
                }
                Location::NeverSeen | Location::InPlace => {}
            }
        }
        Ok(now)
    }
}
