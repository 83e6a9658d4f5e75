//! `expect add`, and the Markdown for a new wish.

use accord_formats::expectations::edit::{self, NewProof};
use accord_formats::expectations::{EvidenceType, Expectations, HistoryEntry, Labels, WishStatus};
use accord_formats::{CriterionId, TaskId, Text, WishId};
use accord_gate::Document;
use serde_json::json;

use super::file::{Edited, OWN_STAGE, open};
use super::{labels, link};
use crate::author::progress;
use crate::workspace::editor::{Editor, malformed};
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result};

/// A wish to add to a task.
pub struct NewWish {
    /// What is wished for.
    pub text: String,
    /// What one would see once it is met. By default `text`.
    pub verify: Option<String>,
    /// Its permanent ID. By default it is made from `text`.
    pub id: Option<WishId>,
    /// The kind of evidence that can show it.
    pub evidence_type: EvidenceType,
    /// The criteria that it depends on.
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

/// Renders new wishes. `now`, `stage` and `reason` make the first line of each one's history.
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
                "labels": self.labels.texts(),
                "history": history.to_string(),
            });
            items.push((id, self.templates.render("wish.md", &values)?));
        }
        Ok(items)
    }
}

/// Adds `wish` to the task, with `proof` as its evidence. The task's file is created if it is
/// missing.
pub fn add(project: &Project, task: &TaskId, wish: NewWish, proof: &NewProof) -> Result<Edited> {
    link::check(proof)?;
    let editor = project.editor()?;
    let mut added = Addition::of(project, &editor, task, &[wish], OWN_STAGE, "added to the task")?;
    // The proof goes into the same write. After a crash between two writes, repeating the command
    // would add the wish twice.
    let bare = Document::<Expectations>::new(&added.old.path, added.text.clone());
    let wish = added.ids.first().and_then(|id| bare.parsed.wish(id));
    if let Some(wish) = wish.filter(|wish| !proof.is_applied_to(wish)) {
        added.text = bare.text.spliced(edit::set_proof(&bare.text, wish, proof));
    }
    let edited = added.save(&editor, Some(proof))?;
    progress::update(&editor, &[], std::slice::from_ref(task))?;
    Ok(edited)
}

/// A task's file with more wishes, yet to be written.
pub(super) struct Addition {
    /// The file as it is. Empty if the task has none.
    old: Document<Expectations>,
    text: Text,
    ids: Vec<WishId>,
}

impl Addition {
    pub(super) fn of(
        project: &Project,
        editor: &Editor,
        task: &TaskId,
        wishes: &[NewWish],
        stage: &str,
        reason: &str,
    ) -> Result<Self> {
        let (path, existing) = open(editor, task)?;
        let templates = Templates::new(project, &editor.disk);
        let now = jiff::ZonedDateTime::now();
        let is_first = existing.is_none();
        let old = existing.unwrap_or(Document {
            path,
            text: Text::default(),
            parsed: Expectations::default(),
        });
        let labels = if is_first { labels::for_new_file(editor)? } else { old.parsed.labels };
        let writer = WishWriter { templates: &templates, labels, now: &now, stage, reason };
        let (ids, items): (Vec<WishId>, Vec<String>) =
            writer.render(wishes, &old.parsed)?.into_iter().unzip();
        let text = if is_first {
            let values = json!({
                "task": task,
                "date": now.date(),
                "prd": null,
                "labels": labels.texts(),
                "wishes": items,
            });
            templates.document::<Expectations>("expectations.md", &old.path, &values)?.text
        } else {
            let splices = edit::append(&old.text, &old.parsed, &items);
            old.text.spliced(splices.ok_or_else(|| malformed(&old))?)
        };
        Ok(Self { old, text, ids })
    }

    /// Writes the file, if each new wish reads back and has `proof`.
    pub(super) fn save(self, editor: &Editor, proof: Option<&NewProof>) -> Result<Edited> {
        let saved = editor.save(&self.old, self.text, |new| {
            let has =
                |id| new.wish(id).is_some_and(|wish| proof.is_none_or(|it| it.is_applied_to(wish)));
            self.ids.iter().all(has)
        })?;
        Ok(Edited::of(saved, &self.ids))
    }
}
