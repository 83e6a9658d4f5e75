//! The user's ignored files, where a change to a protected branch brings files of the same name.
//! Nothing here changes a verdict.

use accord_formats::RepoPath;
use accord_git::{Error, Oid, Operation, Repo, Result, SavedFiles};

use super::Session;

/// What the user should know about their ignored files.
pub enum Ignored {
    Back(Vec<RepoPath>),
    /// Replaced by a merge that can still be undone.
    Waiting(SavedFiles),
    /// Replaced for good.
    Kept(SavedFiles),
    /// Git wrote these before any hook ran, so nothing tells whether the user had them.
    MaybeLost(Vec<RepoPath>),
    Failed(Error),
}

fn tell(session: &mut Session<'_>, step: impl FnOnce(&Repo) -> Result<Option<Ignored>>) {
    let news = step(session.repo).unwrap_or_else(|error| Some(Ignored::Failed(error)));
    session.run.ignored.extend(news);
}

fn restore(repo: &Repo) -> Result<Option<Ignored>> {
    Ok(Some(repo.restore_ignored()?).filter(|paths| !paths.is_empty()).map(Ignored::Back))
}

fn keep(repo: &Repo) -> Result<Option<Ignored>> {
    Ok(repo.keep_replaced_ignored()?.map(Ignored::Kept))
}

/// Git sets `ORIG_HEAD` to `head` before a merge touches a file, and after an abort or a reset has.
pub(super) fn at_orig_head(session: &mut Session<'_>, head: &str) {
    tell(session, restore);
    let Some(head) = session.repo.parse_oid(head).filter(|id| !id.is_zero()) else { return };
    let merging = session.repo.merging();
    if !merging.is_empty() {
        tell(session, keep);
    }
    for (incoming, _) in merging {
        tell(session, |repo| repo.save_ignored(head, incoming).map(|()| None));
    }
}

pub(super) fn after_landing(session: &mut Session<'_>) {
    tell(session, keep);
}

/// `update` is the branch's tip and the refused commit.
pub(super) fn after_refusal(
    session: &mut Session<'_>,
    operation: &Operation,
    update: Option<(Oid, Oid)>,
) {
    match operation {
        Operation::FastForward | Operation::Merge | Operation::Squash(_) => {
            tell(session, restore);
            tell(session, |repo| Ok(repo.replaced_ignored()?.map(Ignored::Waiting)));
        }
        // These write no file, or refuse to write over one.
        Operation::Commit | Operation::RefOnly | Operation::MixedReset | Operation::Patch => {}
        Operation::Rebase(_)
        | Operation::RebaseByPatches(_)
        | Operation::CherryPick
        | Operation::Other => tell(session, |repo| {
            let Some((before, refused)) = update else { return Ok(None) };
            let paths = repo.ignored_and_added(before, refused)?;
            Ok((!paths.is_empty()).then_some(Ignored::MaybeLost(paths)))
        }),
    }
}
