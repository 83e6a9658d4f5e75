//! What a refusal leaves in the work tree, and `hooks recover`, which takes it away.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use accord_formats::{Text, record};
use accord_git::{Oid, Operation, Repo, Undo, write_atomically};
use serde::{Deserialize, Serialize};

use crate::{Error, Project, Result};

/// What the user should know about the state of their files.
pub enum RecoveryAdvice {
    /// The hook has put the index and the work tree back itself.
    Restored,
    /// `hooks recover` will do it; this is what it does, in git's terms.
    Recover(String),
}

/// The last refusal in this work tree.
#[derive(Serialize, Deserialize)]
struct Refusal {
    route: Route,
    refused: Option<String>,
    /// The refused tree, where there is no commit yet.
    staged: Option<String>,
    /// The commits that were coming in.
    brought: Vec<String>,
    /// Where HEAD was. If it has moved since, the user has gone on and there is nothing to undo.
    head: Option<String>,
    /// What a recovery has set out to do, in git's terms.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    begun: Option<String>,
}

impl Refusal {
    fn save(&self, repo: &Repo) -> Result<()> {
        Ok(write_atomically(&record_file(repo), record::write(self).as_bytes())?)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Route {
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
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.ok().map(Text::from),
    };
    text.and_then(|text| record::parse(&text).ok()).map(Some).ok_or_else(|| {
        Error::cannot(
            format!("{} cannot be read", path.display()),
            "`git status` says what is in progress, and how to abort it",
        )
    })
}

fn head(repo: &Repo) -> Result<Option<String>> {
    Ok(repo.resolve(["HEAD"])?[0].map(|id| id.to_string()))
}

fn brought(repo: &Repo, operation: &Operation) -> Result<Vec<String>> {
    Ok(repo.brought_by(operation)?.iter().map(Oid::to_string).collect())
}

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
        Operation::Merge => Route::Merge,
        Operation::Squash(commits) => Route::Squash(commits.first().map(Oid::to_string)),
        Operation::FastForward => Route::FastForward,
        Operation::Rebase(_) => Route::Rebase,
        Operation::CherryPick => Route::CherryPick,
        Operation::Patch => Route::Patch,
        Operation::RebaseByPatches(branch) => Route::RebaseByPatches(branch.clone()),
        Operation::MixedReset => Route::MixedReset,
        Operation::Commit | Operation::RefOnly | Operation::Other => Route::Other,
    };
    let refusal = Refusal {
        route,
        refused: refused.map(|id| id.to_string()),
        staged: refused.is_none().then(|| repo.staged_tree()).transpose()?.map(|id| id.to_string()),
        brought: brought(repo, operation)?,
        head: head(repo)?,
        begun: None,
    };
    refusal.save(repo)?;
    Ok(Some(RecoveryAdvice::Recover(describe(&undo))))
}

fn describe(undo: &Undo) -> String {
    match undo {
        Undo::Abort(command) => format!("git {command} --abort"),
        Undo::LeaveRebase(branch) => format!("git rebase --quit && git switch {branch}"),
        Undo::PutBack(files)
        | Undo::Unsquash { merged: Some(files), .. }
        | Undo::Unsquash { refused: files, .. } => {
            format!("git read-tree -mu {files:.12} HEAD")
        }
        Undo::Unstage(commit) => format!("git read-tree -mi {commit:.12} HEAD"),
        Undo::Unstash => "git merge --quit && git stash pop".into(),
    }
}

pub struct Recovered {
    /// The ref that keeps the refused commit, and with it any conflict resolution.
    pub kept: Option<&'static str>,
}

/// `None` if there is nothing to undo.
pub fn recover(project: &Project) -> Result<Option<Recovered>> {
    let repo = &project.repo;
    let Some(mut refusal) = last_refusal(repo)? else { return Ok(None) };
    let id = |hex: &Option<String>| hex.as_deref().and_then(|hex| repo.parse_oid(hex));
    let refused = id(&refusal.refused);
    let operation = match &refusal.route {
        Route::Merge => Operation::Merge,
        Route::Squash(tip) => Operation::Squash(id(tip).into_iter().collect()),
        Route::FastForward => Operation::FastForward,
        Route::Rebase => Operation::Rebase(None),
        Route::CherryPick => Operation::CherryPick,
        Route::Patch => Operation::Patch,
        Route::RebaseByPatches(branch) => Operation::RebaseByPatches(branch.clone()),
        Route::MixedReset => Operation::MixedReset,
        Route::Other => Operation::Other,
    };
    let is_pending = refusal.head == head(repo)?
        && repo.is_in_progress(&operation)?
        && refusal.brought == brought(repo, &operation)?;
    let mut recovered = None;
    if is_pending && let Some(undo) = repo.undo_for(&operation, refused)? {
        if let Some(files) = refused.or(id(&refusal.staged)) {
            spare_later_edits(repo, &undo, files)?;
        }
        // On a full disk this fails before git has touched a file.
        refusal.begun = Some(describe(&undo));
        refusal.save(repo)?;
        let kept = refused.map(|commit| repo.keep(commit)).transpose()?;
        repo.undo(&undo).map_err(|error| Error::refused(error.message, error.help))?;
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

fn spare_later_edits(repo: &Repo, undo: &Undo, refused: Oid) -> Result<()> {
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
