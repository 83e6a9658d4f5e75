//! Writing what the results show into the expectations files.

use std::path::{Path, PathBuf};

use accord_formats::expectations::{
    Expectations, HistoryEntry, HistoryLine, Wish, WishStatus, edit,
};
use accord_formats::{RepoPath, WishId, one_line, shortened, wording};
use accord_gate::{Document, EvidenceResult, LandedScope, Selection, TaskReport, WishResult};
use accord_os::RealPath;
use serde::Serialize;

use super::results::{FreshResults, Results};
use crate::judge::request::GateRequest;
use crate::workspace::editor::Editor;
use crate::{Project, Result};

/// How much of a command a history line keeps.
const KEPT_CHARS: usize = 300;

/// A wish that the results say something about.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct ProvenWish {
    /// The ID of its task.
    pub task: String,
    /// Its own ID.
    pub id: WishId,
    /// Its status before the run.
    pub before: WishStatus,
    /// Its status after the run.
    pub status: WishStatus,
    /// What its evidence showed.
    pub summary: String,
    /// Whether its history got a line.
    pub recorded: bool,
}

/// Updates each wish's status and history. Call it after the specs' Status cells are updated, since
/// those decide whether a linked criterion is covered.
pub(super) fn record(
    project: &Project,
    selection: Selection,
    results: &Results,
    has_landed: &dyn Fn(&RepoPath) -> bool,
) -> Result<Vec<ProvenWish>> {
    let request = GateRequest::for_work_tree(project)?.selecting(selection);
    let report = request.judge_with(&FreshResults(results, LandedScope::Touched))?.report;
    let editor = project.editor()?;
    let folders = private_folders(project.top()?);
    let mut proven = Vec::new();
    for task in &report.expectations {
        proven.extend(record_task(&editor, task, &folders, has_landed)?);
    }
    Ok(proven)
}

fn record_task(
    editor: &Editor,
    task: &TaskReport,
    folders: &[(String, &str)],
    has_landed: &dyn Fn(&RepoPath) -> bool,
) -> Result<Vec<ProvenWish>> {
    let shown: Vec<(&WishId, &WishResult)> =
        task.wishes.iter().filter_map(|wish| Some((&wish.id, wish.result.as_ref()?))).collect();
    let Some((_, first)) = shown.first() else { return Ok(Vec::new()) };
    let Some(old) = Document::<Expectations>::read(&editor.disk, &first.path)? else {
        return Ok(Vec::new());
    };
    let now = jiff::ZonedDateTime::now();
    let mut splices = Vec::new();
    let mut proven = Vec::new();
    for (id, WishResult { status, evidence: signs, .. }) in shown {
        let keeps_record = |wish: &&Wish| {
            wish.status == WishStatus::Met && status.is_failing() && has_landed(&old.path)
        };
        let Some(wish) = old.parsed.wish(id).filter(|wish| !keeps_record(wish)) else { continue };
        let summaries: Vec<String> =
            signs.iter().map(|sign| redact(&sign.summary, folders)).collect();
        let recorded = !is_recorded(wish, *status, &summaries);
        if recorded {
            let reason: Vec<String> = signs.iter().map(|sign| describe(sign, folders)).collect();
            let entry = HistoryEntry {
                at: &now,
                stage: HistoryLine::PROVE_STAGE,
                from: wish.history.iter().rev().find_map(|line| line.to).unwrap_or(wish.status),
                to: *status,
                reason: &reason.join("; "),
            };
            splices.extend(edit::set_status(&old.text, wish, &entry));
        }
        proven.push(ProvenWish {
            task: task.task.clone(),
            id: id.clone(),
            before: wish.status,
            status: *status,
            summary: Vec::from_iter(signs.iter().map(|it| redact(&it.full_text(), folders)))
                .join("; "),
            recorded,
        });
    }
    editor.save(&old, old.text.spliced(splices), |new| {
        proven.iter().all(|one| new.wish(&one.id).is_some_and(|wish| wish.status == one.status))
    })?;
    Ok(proven)
}

/// Whether the history line of the last run already says the same.
fn is_recorded(wish: &Wish, status: WishStatus, summaries: &[String]) -> bool {
    let mut unchanged = wish.history.iter().rev().take_while(|line| line.to == Some(status));
    let last_run = unchanged.find(|line| line.is_from_prove());
    wish.status == status
        && last_run.is_some_and(|line| {
            summaries.iter().all(|summary| wording(&line.text).contains(&wording(summary)))
        })
}

/// One result for a history line. The file is committed, so it gets none of the output, which may
/// hold a secret.
fn describe(sign: &EvidenceResult, folders: &[(String, &str)]) -> String {
    let summary = redact(&sign.summary, folders);
    let Some(test_run) = sign.run.as_ref().filter(|it| !it.command.is_empty()) else {
        return summary;
    };
    let command = shortened(&redact(&test_run.command, folders), KEPT_CHARS);
    let exit = test_run.exit_code.map(|code| format!(", exit {code}")).unwrap_or_default();
    format!("{summary} (command: {command}{exit})")
}

/// The folders that no committed line should name, longest first, each with its stand-in.
fn private_folders(top: &Path) -> Vec<(String, &'static str)> {
    let mut folders = Vec::new();
    for (folder, mark) in [(Some(top.to_owned()), "."), (std::env::home_dir(), "~")] {
        let real = folder.as_ref().and_then(|folder| folder.real_path().ok());
        for folder in folder.into_iter().chain(real).filter(|folder| folder.parent().is_some()) {
            folders.push((folder.components().collect::<PathBuf>().display().to_string(), mark));
        }
    }
    folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
    folders
}

/// `text` on one line, with each private folder replaced by its stand-in.
fn redact(text: &str, folders: &[(String, &str)]) -> String {
    let replace = |text: String, (folder, mark): &(String, &str)| text.replace(folder, mark);
    one_line(&folders.iter().fold(text.to_owned(), replace))
}
