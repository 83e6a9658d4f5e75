//! `spec relink`: cites tests where they are after a move or a rename.

mod matching;
mod trail;

use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::spec::{CriterionStatus, Evidence, Spec, edit};
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, Span, Splice, Text};
use accord_gate::{Document, Snapshot, Successors};
use accord_git::Files;
pub use matching::Similarity;
use serde::Serialize;
use trail::{Fate, Trail};

use crate::judge::request::GateRequest;
use crate::workspace::editor::Editor;
use crate::workspace::lookup;
use crate::{Project, Result};

/// How many commits back from `HEAD` a cited test is looked for. The base is always looked at.
const MAX_COMMITS: usize = 50;

#[derive(Default, Serialize)]
pub struct Relinked {
    pub relinked: Vec<Moved>,
    pub unresolved: Vec<Lost>,
}

/// One piece of evidence, and the criterion or wish that cites it.
#[derive(Serialize)]
pub struct Citation {
    pub path: RepoPath,
    pub line: usize,
    pub id: String,
    pub evidence: Evidence,
}

#[derive(Serialize)]
pub struct Moved {
    #[serde(flatten)]
    pub citation: Citation,
    pub to: Evidence,
    pub by: Similarity,
}

#[derive(Serialize)]
pub struct Lost {
    #[serde(flatten)]
    pub citation: Citation,
    /// Empty if it is gone.
    pub candidates: Vec<Evidence>,
}

/// An Evidence cell or a `proof:` field.
struct List<'a> {
    id: String,
    span: &'a Span,
    items: &'a [Evidence],
    /// Whether it backs a claim. Open work may cite a test that is yet to be written.
    is_claimed: bool,
}

struct Relinker<'r> {
    editor: Editor,
    trail: Trail<'r>,
    successors: Successors,
    dry_run: bool,
    result: Relinked,
}

/// Relinks the named specs and their tasks, or all specs and tasks.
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
    let mut tasks = layout.tasks(disk)?;
    let successors = Successors::among(&specs, disk);
    if !named.is_empty() {
        specs.retain(|spec| named.contains(&spec.path));
        tasks.retain(|task| specs.iter().flat_map(|spec| &spec.task).any(|id| task.is(id)));
    }
    let request = GateRequest::for_work_tree(project)?;
    let recent = request.head().tips().first().into_iter().flat_map(|tip| repo.first_parents(*tip));
    let mut commits: Vec<_> = recent.take(MAX_COMMITS).map(|commit| commit.id).collect();
    commits.extend(request.base().commit.filter(|base| !commits.contains(base)));
    let earlier = commits.into_iter().map(|commit| Files::of_commit(repo, commit));
    let trail = Trail::new(request.head().files().clone(), earlier.collect::<Result<_, _>>()?);

    let mut relinker = Relinker { editor, trail, successors, dry_run, result: Relinked::default() };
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
            // Its test is free to go.
            if self.successors.of(path, row.id).is_some() {
                intended.push(row.evidence.clone());
                continue;
            }
            let list = List {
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
        let (mut splices, mut intended): (Vec<Splice>, _) = (Vec::new(), Vec::new());
        for wish in &old.parsed.wishes {
            let is_retired = matches!(wish.status, WishStatus::NotApplicable | WishStatus::Deleted);
            let Some(span) = wish.proof_span.as_ref().filter(|_| !is_retired) else {
                intended.push(wish.proof.clone());
                continue;
            };
            let is_claimed = wish.status == WishStatus::Met;
            let list = List { id: wish.id.to_string(), span, items: &wish.proof, is_claimed };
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

    /// The list as it should be.
    fn follow(&mut self, path: &RepoPath, text: &Text, list: &List<'_>) -> Result<Vec<Evidence>> {
        let mut now = list.items.to_vec();
        for item in &mut now {
            let citation = Citation {
                path: path.clone(),
                line: text.line_number(list.span.start),
                id: list.id.clone(),
                evidence: item.clone(),
            };
            match self.trail.follow(item)? {
                Fate::Moved(to, by) => {
                    *item = to.clone();
                    self.result.relinked.push(Moved { citation, to, by });
                }
                Fate::Lost(candidates) => {
                    self.result.unresolved.push(Lost { citation, candidates })
                }
                Fate::NeverSeen if list.is_claimed => {
                    self.result.unresolved.push(Lost { citation, candidates: Vec::new() });
                }
                Fate::NeverSeen | Fate::InPlace => {}
            }
        }
        Ok(now)
    }
}
