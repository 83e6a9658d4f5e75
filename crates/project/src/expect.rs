//! `expect add | set | override | sync | show`.

mod link;
mod overrides;
mod sync;

use accord_formats::expectations::edit::{self, NewProof};
use accord_formats::expectations::{
    EvidenceType, Expectations, HistoryEntry, Labels, Wish, WishStatus,
};
use accord_formats::task::TaskFile;
use accord_formats::{CriterionId, RepoPath, TaskId, WishId};
use accord_gate::{Document, Layout, Selection, Snapshot, TaskRef};
use serde_json::json;

use crate::project::{Editor, malformed};
use crate::templates::Templates;
use crate::{Error, Judgement, Project, Result, gate};

pub use link::link;
pub use overrides::override_wish;
pub use sync::sync;

/// The stage of a history line, unless the user names one.
const OWN_STAGE: &str = "accord";

pub struct NewWish {
    pub text: String,
    /// The sign that it is fulfilled; the wish's own words if there is no other.
    pub verify: Option<String>,
    pub id: Option<WishId>,
    pub evidence_type: EvidenceType,
    pub links: Vec<CriterionId>,
}

impl NewWish {
    pub(crate) fn new(text: String) -> Self {
        Self {
            text,
            verify: None,
            id: None,
            evidence_type: EvidenceType::Empirical,
            links: Vec::new(),
        }
    }
}

pub(crate) struct WishWriter<'a> {
    pub(crate) templates: &'a Templates<'a>,
    pub(crate) labels: Labels,
    pub(crate) now: &'a jiff::ZonedDateTime,
    pub(crate) stage: &'a str,
    pub(crate) reason: &'a str,
}

impl WishWriter<'_> {
    /// Each wish as a list item, numbered and named to follow those of `file`.
    pub(crate) fn render(
        &self,
        wishes: &[NewWish],
        file: &Expectations,
    ) -> Result<Vec<(WishId, String)>> {
        let is_replaced = matches!(&file.wishes[..], [only] if only.is_blank());
        let mut taken: Vec<WishId> =
            file.wishes.iter().filter(|_| !is_replaced).map(|wish| wish.id.clone()).collect();
        let history = HistoryEntry {
            at: self.now,
            stage: self.stage,
            from: WishStatus::Pending,
            to: WishStatus::Pending,
            reason: self.reason,
        };
        let mut items = Vec::new();
        for wish in wishes {
            let id = wish.id.clone().unwrap_or_else(|| WishId::from_title(&wish.text, &taken));
            if taken.iter().any(|other| other.same_as(&id)) {
                return Err(Error::refused(
                    format!("there is already a wish `{id}`"),
                    "choose another ID, or leave out `--id`",
                ));
            }
            taken.push(id.clone());
            let values = json!({
                "number": taken.len(),
                "id": id,
                "text": wish.text,
                "verify": wish.verify.as_ref().unwrap_or(&wish.text),
                "links": wish.links.iter().map(|link| link.as_link()).collect::<Vec<_>>(),
                "evidence_type": wish.evidence_type,
                "schema": file.schema.unwrap_or(2),
                "labels": self.labels.set(),
                "history": history.to_string(),
            });
            items.push((id, self.templates.render("wish.md", &values)?));
        }
        Ok(items)
    }
}

/// The wishes that an edit touched, as they now are.
pub struct Edited {
    pub path: RepoPath,
    pub wishes: Vec<Wish>,
}

impl Edited {
    fn of(document: Document<Expectations>, ids: &[WishId]) -> Self {
        let wishes = document.parsed.wishes.into_iter().filter(|wish| ids.contains(&wish.id));
        Self { path: document.path, wishes: wishes.collect() }
    }
}

pub(crate) fn find_task(layout: &Layout, files: &dyn Snapshot, id: &TaskId) -> Result<TaskRef> {
    layout.find_task(files, id)?.ok_or_else(|| {
        Error::cannot(format!("there is no task {id}"), format!("`accord status --all` lists the tasks; `accord new TITLE --task {id}` starts this one"))
    })
}

fn open(editor: &Editor, id: &TaskId) -> Result<(RepoPath, Option<Document<Expectations>>)> {
    let path = find_task(&editor.layout, &editor.disk, id)?.file(TaskFile::Expectations);
    Ok((path.clone(), Document::read(&editor.disk, &path)?))
}

fn open_wish(
    editor: &Editor,
    task: &TaskId,
    id: &WishId,
) -> Result<(Document<Expectations>, Wish)> {
    let no_file = || {
        Error::cannot(
            format!("{task} has no wishes yet"),
            format!("add one: accord expect add {task} \"what you want\""),
        )
    };
    let document = open(editor, task)?.1.ok_or_else(no_file)?;
    match document.parsed.wish(id).cloned() {
        Some(wish) => Ok((document, wish)),
        None if document.is_malformed() => Err(malformed(&document)),
        None => {
            let known: Vec<&str> =
                document.parsed.wishes.iter().map(|wish| wish.id.as_str()).collect();
            Err(Error::cannot(
                format!("{task} has no wish `{id}`"),
                format!("its wishes are: {}", known.join(", ")),
            ))
        }
    }
}

pub fn add(project: &Project, task: &TaskId, wish: NewWish, proof: &NewProof) -> Result<Edited> {
    link::check(proof)?;
    let editor = project.editor()?;
    let added = append(project, &editor, task, &[wish], OWN_STAGE, "added to the task")?;
    match added.wishes.first() {
        Some(wish) if !proof.is_in(wish) => link::write(&editor, task, &wish.id, proof),
        _ => Ok(added),
    }
}

fn append(
    project: &Project,
    editor: &Editor,
    task: &TaskId,
    wishes: &[NewWish],
    stage: &str,
    reason: &str,
) -> Result<Edited> {
    let (path, existing) = open(editor, task)?;
    let (templates, now, empty) =
        (Templates::new(project, editor), jiff::ZonedDateTime::now(), Expectations::default());
    let labels =
        existing.as_ref().map_or(editor.settings.tasks.labels, |document| document.parsed.labels);
    let writer = WishWriter { templates: &templates, labels, now: &now, stage, reason };
    let rendered =
        writer.render(wishes, existing.as_ref().map_or(&empty, |document| &document.parsed))?;
    let (ids, items): (Vec<WishId>, Vec<String>) = rendered.into_iter().unzip();
    let saved = match existing {
        Some(old) => {
            let splices =
                edit::append(&old.text, &old.parsed, &items).ok_or_else(|| malformed(&old))?;
            editor.save(&old, old.text.spliced(splices), |new| {
                ids.iter().all(|id| new.wish(id).is_some())
            })?
        }
        None => {
            let values = json!({ "task": task, "date": now.date(), "prd": null, "labels": labels.set(), "wishes": items });
            let file = templates.document::<Expectations>("expectations.md", &path, &values)?;
            editor.create(std::slice::from_ref(&file))?;
            Document::new(&path, file.1.into())
        }
    };
    Ok(Edited::of(saved, &ids))
}

pub struct StatusChange<'a> {
    pub status: WishStatus,
    pub reason: &'a str,
    /// The phase of the work that the change belongs to.
    pub phase: Option<&'a str>,
    /// The step of a pipeline, such as `/dr-qa`.
    pub stage: Option<&'a str>,
}

/// Also returns the status from before.
pub fn set(
    project: &Project,
    task: &TaskId,
    id: &WishId,
    change: &StatusChange<'_>,
) -> Result<(WishStatus, Edited)> {
    let editor = project.editor()?;
    let (old, wish) = open_wish(&editor, task, id)?;
    let reason = match change.phase {
        Some(phase) if phase.to_lowercase().starts_with("phase") => {
            format!("{} ({phase})", change.reason)
        }
        Some(phase) => format!("{} (phase {phase})", change.reason),
        None => change.reason.to_owned(),
    };
    let recorded = wish.history.iter().rev().find_map(|line| line.to).unwrap_or(wish.status);
    let entry = HistoryEntry {
        at: &jiff::ZonedDateTime::now(),
        stage: change.stage.unwrap_or(OWN_STAGE),
        from: recorded,
        to: change.status,
        reason: &reason,
    };
    let edited = old.text.spliced(edit::set_status(&old.text, &wish, &entry));
    let saved = editor.save(&old, edited, |new| {
        new.wish(id).is_some_and(|now| {
            now.status == change.status && now.history.len() == wish.history.len() + 1
        })
    })?;
    Ok((wish.status, Edited::of(saved, &[wish.id])))
}

/// The task's wishes, and what the gate makes of them.
pub fn show(project: &Project, id: &TaskId) -> Result<(Vec<Wish>, Judgement)> {
    let (disk, _, layout) = project.on_disk()?;
    let task = find_task(&layout, &disk, id)?;
    let file = Document::<Expectations>::read(&disk, &task.file(TaskFile::Expectations))?;
    let judgement = gate::judge(
        project,
        &gate::Range::default(),
        Selection::Only { specs: Vec::new(), tasks: vec![task] },
    )?;
    Ok((file.map(|file| file.parsed.wishes).unwrap_or_default(), judgement))
}
