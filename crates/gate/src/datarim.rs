//! Judges expectations files as Datarim's own validator does, for `accord expect check`.
//! Specs and branches play no part here.

use accord_formats::expectations::{EvidenceType, Expectations};
use accord_formats::task::{Description, Level, TaskFile};
use accord_formats::{RepoPath, WishId, leading_date};
use jiff::civil::Date;

use crate::documents::{Document, ReadError, Snapshot, TaskRef};
use crate::findings::{Code, Finding, Severity};
use crate::report::WishVerdict;
use crate::rules::{FollowUps, check_artifacts, judge_written_override};

/// A Datarim project within a snapshot.
pub struct Root<'a> {
    /// The files.
    pub tree: &'a dyn Snapshot,
    /// The project's top folder.
    pub folder: RepoPath,
    /// Its tasks folder.
    pub tasks: RepoPath,
}

/// The result for one expectations file.
pub struct Validation {
    /// The verdict on the file.
    pub verdict: WishVerdict,
    /// The wishes that block.
    pub focus: Vec<WishId>,
    /// The file's `schema_version`.
    pub schema: Option<u8>,
    /// What is wrong with the file's structure, or worth a look.
    pub structure: Vec<Finding>,
    /// Why each failing wish blocks or passes.
    pub causes: Vec<Finding>,
}

/// The advice of `--all` on every task.
#[derive(Default)]
pub struct Survey {
    /// The lines to print, in Datarim's wording.
    pub lines: Vec<String>,
    /// What is wrong with the descriptions that were read.
    pub unread: Vec<Finding>,
}

impl Root<'_> {
    /// Judges the expectations file at `path`. `None` if there is none.
    ///
    /// `top` is where the tree lies on disk, so that absolute evidence paths within it resolve.
    pub fn validate(
        &self,
        path: &RepoPath,
        task: &str,
        top: &str,
    ) -> Result<Option<Validation>, ReadError> {
        let Some(mut document) = Document::<Expectations>::read(self.tree, path)? else {
            return Ok(None);
        };
        for (artifact, _) in
            document.parsed.wishes.iter_mut().filter_map(|wish| wish.artifact.as_mut())
        {
            if let Some(within) =
                artifact.strip_prefix(top).and_then(|rest| rest.strip_prefix(['/', '\\']))
            {
                *artifact = within.to_owned();
            }
        }
        check_artifacts(&mut document.parsed, self.tree, &self.folder)?;
        // Datarim knows nothing of accord's templates.
        let soften = |finding: Finding| {
            let is_placeholder = finding.code == Code::Placeholder;
            if is_placeholder { finding.with_severity(Severity::Warning) } else { finding }
        };
        let indexes = ["backlog.md", "tasks.md"].map(|name| self.tasks.parent().join(name));
        let follow_ups = FollowUps::read(&[self.tree], &indexes, "backlog.md or tasks.md")?;
        let mut focus = Vec::new();
        let mut causes = Vec::new();
        for wish in document.parsed.wishes.iter().filter(|wish| wish.status.is_failing()) {
            let found = judge_written_override(&document, task, wish, &follow_ups);
            focus.extend(found.iter().any(Finding::is_error).then(|| wish.id.clone()));
            causes.extend(found);
        }
        let verdict = WishVerdict::new(document.is_malformed(), &focus, &causes);
        if verdict == WishVerdict::Malformed {
            focus.clear();
        }
        let structure = document.findings().into_iter().map(soften).collect();
        Ok(Some(Validation { verdict, focus, schema: document.parsed.schema, structure, causes }))
    }

    /// Looks for large tasks with no expectations, and for files with only static evidence.
    /// A file that was captured before `pivot` may have only that.
    pub fn survey(&self, today: Date, pivot: Date) -> Result<Survey, ReadError> {
        let mut survey = Survey::default();
        for path in self.tree.list(&self.tasks)?.iter().filter(|path| path.parent() == self.tasks) {
            let Some((name, TaskFile::Description)) = TaskFile::classify(path.file_name()) else {
                continue;
            };
            let Some(description) = Document::<Description>::read(self.tree, path)? else {
                continue;
            };
            if description.parsed.legacy {
                continue;
            }
            survey.unread.extend(
                description.findings().into_iter().filter(|it| it.code != Code::Placeholder),
            );
            let task = TaskRef { name: name.to_owned(), folder: self.tasks.clone() };
            survey.lines.extend(
                match Document::<Expectations>::read(self.tree, &task.file(TaskFile::Expectations))?
                {
                    Some(file) => only_static_line(name, &file.parsed, pivot),
                    None => missing_expectations_line(name, &description.parsed, today),
                },
            );
        }
        Ok(survey)
    }
}

/// The line for a task with no expectations file, if it is large enough to need one.
fn missing_expectations_line(task: &str, description: &Description, today: Date) -> Option<String> {
    const WINDOW_DAYS: i32 = 30;
    let level = description.level.filter(|level| *level >= Level::L3 && !description.closed)?;
    let Some(created) = description.created.as_deref().and_then(leading_date) else {
        return Some(format!(
            "info: {task} expectations missing (no 'created' date in description)"
        ));
    };
    let age = today.since(created).map_or(0, |span| span.get_days().max(0));
    let severity = if age < WINDOW_DAYS { "info" } else { "warn" };
    Some(format!(
        "{severity}: {task} expectations missing (task age {age}d; rolling {WINDOW_DAYS}d soft \
         window, complexity {level})"
    ))
}

/// The line for a file in which every wish has only static evidence.
fn only_static_line(task: &str, file: &Expectations, pivot: Date) -> Option<String> {
    let predates =
        file.captured_at.as_deref().and_then(leading_date).is_some_and(|date| date < pivot);
    let all_static =
        file.wishes.iter().all(|wish| wish.evidence_type == Some(EvidenceType::Static));
    (file.wishes.len() >= 2 && all_static && !predates).then(|| {
        format!(
            "WARNING: {task} all wishes have evidence_type: static — consider adding \
             empirical/measurement evidence"
        )
    })
}
