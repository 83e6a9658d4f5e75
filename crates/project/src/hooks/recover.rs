//! `hooks recover`: undoes what a refused merge, rebase or reset left in the work tree.

use std::path::PathBuf;
use std::{fs, io};

use accord_formats::{Text, record};
use accord_git::{Oid, Operation, Repo, Undo, write_atomically};
use serde::{Deserialize, Serialize};

use super::verdict::RecoveryAdvice;
use crate::{Error, ErrorKind, Project, Result};

/// The last refusal in this work tree. The field names are part of the stored format.
#[derive(Serialize, Deserialize)]
struct Refusal {
    /// The git command that was refused.
    route: StoredOperation,
    /// The refused commit.
    refused: Option<String>,
    /// The refused tree, where there is no commit yet.
    staged: Option<String>,
    /// The commits that were coming in.
    brought: Vec<String>,
    /// Where HEAD was. If it has moved since, the user has gone on and there is nothing to undo.
    head: Option<String>,
    /// The git command of a recovery that has started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    begun: Option<String>,
}

impl Refusal {
    fn save(&self, repo: &Repo) -> Result<()> {
        Ok(write_atomically(&record_file(repo), record::write(self).as_bytes())?)
    }
}

/// An [`Operation`] as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredOperation {
    Merge,
    Squash(Option<String>),
    FastForward,
    Rebase,
    RebaseByPatches(String),
    CherryPick,
    Patch,
    MixedReset,
    Other,
}

fn record_file(repo: &Repo) -> PathBuf {
    repo.git_dir().join("accord-refusal.json")
}

fn last_refusal(repo: &Repo) -> Result<Option<Refusal>> {
    let path = record_file(repo);
    let unreadable = || {
        let help = "`git status` says what is in progress, and how to abort it";
        Error::failed(format!("{} cannot be read", path.display()), help)
    };
    match fs::read_to_string(&path) {
        Ok(text) => record::parse(&Text::from(text))
            .map(Some)
            .map_err(|problem| unreadable().caused_by(problem.message)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable().because(error)),
    }
}

fn head(repo: &Repo) -> Result<Option<String>> {
    Ok(repo.head_commit()?.map(|id| id.to_string()))
}

fn incoming(repo: &Repo, operation: &Operation) -> Result<Vec<String>> {
    Ok(repo.incoming_commits(operation)?.iter().map(Oid::to_string).collect())
}

/// Undoes a refused fast-forward at once. Anything else is recorded for [`recover`]. `None` if git
/// left nothing to undo.
pub(super) fn after_refusal(
    repo: &Repo,
    operation: &Operation,
    refused: Option<Oid>,
) -> Result<Option<RecoveryAdvice>> {
    let Some(undo) = repo.undo_for(operation, refused)? else { return Ok(None) };
    if *operation == Operation::FastForward && repo.undo(&undo).is_ok() {
        return Ok(Some(RecoveryAdvice::Restored));
    }
    let route = match operation {
        Operation::Merge => StoredOperation::Merge,
        Operation::Squash(commits) => StoredOperation::Squash(commits.first().map(Oid::to_string)),
        Operation::FastForward => StoredOperation::FastForward,
        Operation::Rebase(_) => StoredOperation::Rebase,
        Operation::CherryPick => StoredOperation::CherryPick,
        Operation::Patch => StoredOperation::Patch,
        Operation::RebaseByPatches(branch) => StoredOperation::RebaseByPatches(branch.clone()),
        Operation::MixedReset => StoredOperation::MixedReset,
        Operation::Commit | Operation::RefOnly | Operation::Other => StoredOperation::Other,
    };
    let refusal = Refusal {
        route,
        refused: refused.map(|id| id.to_string()),
        staged: refused.is_none().then(|| repo.staged_tree()).transpose()?.map(|id| id.to_string()),
        brought: incoming(repo, operation)?,
        head: head(repo)?,
        begun: None,
    };
    refusal.save(repo)?;
    Ok(Some(RecoveryAdvice::Recover(undo.command_line())))
}

/// What `hooks recover` did.
pub struct Recovered {
    /// The ref that keeps the refused commit, and with it any conflict resolution.
    pub kept: Option<&'static str>,
}

/// Undoes the last refused command. `None` if there is nothing to undo.
pub fn recover(project: &Project) -> Result<Option<Recovered>> {
    let repo = &project.repo;
    let Some(mut refusal) = last_refusal(repo)? else { return Ok(None) };
    let id = |hex: &Option<String>| hex.as_deref().and_then(|hex| repo.parse_oid(hex));
    let refused = id(&refusal.refused);
    let operation = match &refusal.route {
        StoredOperation::Merge => Operation::Merge,
        StoredOperation::Squash(tip) => Operation::Squash(id(tip).into_iter().collect()),
        StoredOperation::FastForward => Operation::FastForward,
        StoredOperation::Rebase => Operation::Rebase(None),
        StoredOperation::CherryPick => Operation::CherryPick,
        StoredOperation::Patch => Operation::Patch,
        StoredOperation::RebaseByPatches(branch) => Operation::RebaseByPatches(branch.clone()),
        StoredOperation::MixedReset => Operation::MixedReset,
        StoredOperation::Other => Operation::Other,
    };
    let is_pending = refusal.head == head(repo)?
        && repo.is_in_progress(&operation)?
        && refusal.brought == incoming(repo, &operation)?;
    let mut recovered = None;
    if is_pending && let Some(undo) = repo.undo_for(&operation, refused)? {
        if let Some(files) = refused.or(id(&refusal.staged)) {
            require_no_later_edits(repo, &undo, files)?;
        }
        // On a full disk this fails before git has touched a file.
        refusal.begun = Some(undo.command_line());
        refusal.save(repo)?;
        let kept = refused.map(|commit| repo.keep_refused_commit(commit)).transpose()?;
        repo.undo(&undo).map_err(|error| Error::from(error).with_kind(ErrorKind::Refused))?;
        if matches!(undo, Undo::PutBack(_) | Undo::Unsquash { .. }) {
            repo.forget_pending_commit()?;
        }
        repo.restore_ignored()?;
        recovered = Some(Recovered { kept });
    }
    let _ = fs::remove_file(record_file(repo));
    match refusal.begun.filter(|_| recovered.is_none()) {
        Some(steps) => Err(Error::refused(
            format!("an earlier recovery stopped part of the way through `{steps}`"),
            "`git status` shows what is left to do, and `git stash list` edits that were put aside",
        )),
        None => Ok(recovered),
    }
}

/// Refuses if `undo` would discard what the user has edited since the refusal.
fn require_no_later_edits(repo: &Repo, undo: &Undo, refused: Oid) -> Result<()> {
    let edited = repo.edits_at_risk(undo, refused)?;
    if edited.is_empty() {
        return Ok(());
    }
    Err(Error::refused(
        format!("going back would discard what you have since changed in {}", edited.join(", ")),
        format!(
            "copy what you need, run `git restore -SW --source {refused:.12} -- PATH` on each, \
             and try again"
        ),
    ))
}
