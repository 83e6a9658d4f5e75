//! All that is written down about a task, for the architect.

use std::collections::BTreeSet;

use accord_formats::task::{TaskFile, parent_task};
use accord_formats::{Digest, RepoPath, TaskId, shortened};
use accord_gate::Layout;
use accord_git::Checkout;
use accord_project::inspect::bundle::FeatureDocuments;
use accord_project::{Project, Result};
use serde::Serialize;

use crate::documents::version_of;

/// Past this many characters of one part, the rest is left out.
const MAX_PART: usize = 100_000;
const MAX_FILES: usize = 40;
const MAX_COMMITS: usize = 20;
const TEXT_FILES: [&str; 7] = ["md", "markdown", "txt", "feature", "csv", "yaml", "yml"];

/// One file, or the task's history.
#[derive(Serialize)]
pub(crate) struct PacketPart {
    pub(crate) name: String,
    text: String,
    /// `None` for the history.
    pub(crate) version: Option<Digest>,
}

/// The task's files and PRD, every text file with its ID in its name, its subtasks and history.
pub(crate) fn gather(project: &Project, bundle: &FeatureDocuments) -> Result<Vec<PacketPart>> {
    let checkout = Checkout::new(project.top()?);
    let layout = Layout::new([project.settings()?.paths]);
    let mut paths: Vec<RepoPath> = bundle.task_files.iter().chain(&bundle.prd).cloned().collect();
    let mut history = Vec::new();
    if let Some(id) = &bundle.task {
        let related = files(checkout, &layout)?.into_iter().filter(|path| {
            let is_described =
                matches!(TaskFile::classify(path.file_name()), Some((_, TaskFile::Description)));
            let is_subtask = || {
                let text = project.read(path).ok().flatten().unwrap_or_default();
                parent_task(&text.into()).as_ref() == Some(id)
            };
            is_text(path)
                && !paths.contains(path)
                && *path != bundle.spec_path
                && !bundle.records.contains(path)
                && (mentions(path.as_str(), id) || (is_described && is_subtask()))
        });
        let related: Vec<RepoPath> = related.take(MAX_FILES).collect();
        paths.extend(related);
        for index in layout.task_indexes() {
            let text = project.read(&index)?.unwrap_or_default();
            let lines = text.lines().filter(|line| mentions(line, id));
            history.extend(lines.map(|line| format!("{index}: {line}")));
        }
        history.extend(checkout.search_log(id.as_str(), MAX_COMMITS).unwrap_or_default());
    }
    let mut parts = Vec::new();
    for path in paths {
        parts.extend(project.read(&path)?.map(|text| PacketPart {
            name: path.to_string(),
            version: Some(version_of(&path, &text)),
            text: shortened(&text, MAX_PART),
        }));
    }
    parts.extend((!history.is_empty()).then(|| PacketPart {
        name: "the task's history".into(),
        text: history.join("\n"),
        version: None,
    }));
    Ok(parts)
}

/// Whether `path` is a kind of file that can be part of a packet.
pub(crate) fn is_text(path: &RepoPath) -> bool {
    TEXT_FILES.contains(&path.extension().to_lowercase().as_str())
}

/// The files that git does not ignore, plus the ignored ones in the folder above the tasks.
/// Datarim projects ignore that folder by default.
fn files(checkout: Checkout<'_>, layout: &Layout) -> Result<BTreeSet<RepoPath>> {
    let mut found = checkout.unignored_files()?;
    for tasks in layout.task_folders() {
        let around = Some(tasks.parent()).filter(|up| !up.is_root()).unwrap_or(tasks.clone());
        found.extend(checkout.untracked_files_in(around.as_str())?);
    }
    Ok(found.into_iter().map(RepoPath::listed).collect())
}

/// Whether `text` has `id` as a whole word, in any letter case.
fn mentions(text: &str, id: &TaskId) -> bool {
    let text = text.to_uppercase();
    text.match_indices(&id.as_str().to_uppercase()).any(|(at, found)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + found.len()..].starts_with(char::is_alphanumeric)
    })
}
