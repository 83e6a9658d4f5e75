//! Renders a feature's documents, and parses each as the gate will before any is written.

use accord_formats::expectations::Expectations;
use accord_formats::markdown::PLACEHOLDER;
use accord_formats::task::{Description, Level, TaskFile};
use accord_formats::{
    CriterionId, ProblemKind, RepoPath, Slug, TaskId, WishId, one_line, shortened,
};
use accord_gate::{Document, Format, TaskRef, TaskText};
use serde_json::json;

use crate::author::expect::{NewWish, WishWriter, labels};
use crate::workspace::editor::Editor;
use crate::workspace::templates::Templates;
use crate::{Oid, Project, Result};

/// What a task's files are made from.
#[derive(Clone, Copy)]
pub(crate) struct NewTask<'a> {
    pub(crate) id: &'a TaskId,
    pub(crate) title: &'a str,
    pub(crate) slug: &'a Slug,
    pub(crate) level: Level,
    pub(crate) brief: &'a str,
    pub(crate) prd: Option<&'a RepoPath>,
    pub(crate) spec: Option<&'a RepoPath>,
    pub(crate) base: Option<Oid>,
    pub(crate) wishes: &'a [NewWish],
    pub(crate) criteria: &'a [(CriterionId, String)],
    /// The reason on the first line of each wish's history.
    pub(crate) reason: &'a str,
}

/// Documents that are yet to be written.
pub(crate) struct Drafts<'a> {
    templates: &'a Templates<'a>,
    /// The variables for the templates.
    pub(super) values: serde_json::Value,
    pub(crate) files: Vec<(RepoPath, String)>,
    pub(super) with_placeholders: Vec<RepoPath>,
}

impl<'a> Drafts<'a> {
    pub(crate) fn new(templates: &'a Templates<'a>) -> Self {
        Self { templates, values: json!({}), files: Vec::new(), with_placeholders: Vec::new() }
    }

    /// Adds the request, the description and the wishes, whose IDs it returns.
    pub(crate) fn add_task(
        &mut self,
        project: &Project,
        editor: &Editor,
        task: &NewTask<'_>,
        now: &jiff::ZonedDateTime,
    ) -> Result<Vec<WishId>> {
        let NewTask { id, title, slug, level, brief, prd, spec, base, wishes, criteria, reason } =
            *task;
        let task = TaskRef { name: id.to_string(), folder: editor.settings.paths.tasks.clone() };
        let labels = labels::for_new_file(editor)?;
        let writer =
            WishWriter { templates: self.templates, labels, now, stage: "/dr-init", reason };
        let (wish_ids, items): (Vec<WishId>, Vec<String>) =
            writer.render(wishes, &Expectations::default())?.into_iter().unzip();
        let criteria = criteria.iter().map(|(id, text)| {
            json!({ "id": id, "text": text, "is_placeholder": text.starts_with(PLACEHOLDER) })
        });
        self.values = json!({
            "task": id,
            "title": title,
            "short_title": shortened(title, 80),
            "slug": slug,
            "level": level,
            "date": now.date(),
            "operator": project.user()?,
            "project": project.top()?.file_name().unwrap_or_default().to_string_lossy(),
            "brief": brief,
            // Backticks keep the word in a request from being taken for a placeholder.
            "overview": one_line(brief).replace(PLACEHOLDER, &format!("`{PLACEHOLDER}`")),
            "request": task.file(TaskFile::Request),
            "prd": prd,
            "spec": spec,
            "base_sha": base.map(|commit| commit.to_string()),
            "labels": labels.texts(),
            "wishes": items,
            "criteria": criteria.collect::<Vec<_>>(),
        });
        self.add::<TaskText>("init-task.md", &task.file(TaskFile::Request))?;
        self.add::<Description>("task-description.md", &task.file(TaskFile::Description))?;
        if !wishes.is_empty() {
            self.add::<Expectations>("expectations.md", &task.file(TaskFile::Expectations))?;
        }
        Ok(wish_ids)
    }

    /// Renders `template` as the document at `path`, and adds it.
    pub(super) fn add<T: Format>(
        &mut self,
        template: &str,
        path: &RepoPath,
    ) -> Result<Document<T>> {
        let document = self.templates.document(template, path, &self.values)?;
        self.keep(&document);
        Ok(document)
    }

    /// Adds a document that is already rendered.
    pub(crate) fn keep<T: Format>(&mut self, document: &Document<T>) {
        let mut problems = document.parsed.problems().iter();
        if problems.any(|problem| problem.kind == ProblemKind::Placeholder) {
            self.with_placeholders.push(document.path.clone());
        }
        self.files.push((document.path.clone(), document.text.as_str().to_owned()));
    }
}
