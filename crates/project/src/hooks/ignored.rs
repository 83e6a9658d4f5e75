//! Saves and restores a user's ignored files when a change brings files of the same name, which git
//! overwrites without asking. Nothing here changes a verdict.

use accord_git::{Oid, Operation, Repo, Result};

use super::session::Session;
use super::verdict::Ignored;

/// Does `step`, and keeps its result or its failure for the user.
fn attempt(session: &mut Session<'_>, step: impl FnOnce(&Repo) -> Result<Option<Ignored>>) {
    let result = step(session.repo).unwrap_or_else(|error| Some(Ignored::Failed(error)));
    session.run.ignored.extend(result);
}

fn restore(repo: &Repo) -> Result<Option<Ignored>> {
    Ok(Some(repo.restore_ignored()?).filter(|paths| !paths.is_empty()).map(Ignored::Restored))
}

fn keep(repo: &Repo) -> Result<Option<Ignored>> {
    Ok(repo.keep_replaced_ignored()?.map(Ignored::Kept))
}

/// Git is setting `ORIG_HEAD` to `head`. It does so before a merge touches any file, and after an
/// abort or a reset.
pub(super) fn at_orig_head(session: &mut Session<'_>, head: &str) {
    attempt(session, restore);
    let Some(head) = session.repo.parse_oid(head).filter(|id| !id.is_zero()) else { return };
    let merging = session.repo.merging();
    if !merging.is_empty() {
        attempt(session, keep);
    }
    for (incoming, _) in merging {
        attempt(session, |repo| repo.save_ignored(head, incoming).map(|()| None));
    }
}

/// A change has landed, so the files that it overwrote will not be restored.
pub(super) fn after_landing(session: &mut Session<'_>) {
    attempt(session, keep);
}

/// A change was refused. `update` is the branch's tip and the refused commit.
pub(super) fn after_refusal(
    session: &mut Session<'_>,
    operation: &Operation,
    update: Option<(Oid, Oid)>,
) {
    match operation {
        Operation::FastForward | Operation::Merge | Operation::Squash(_) => {
            attempt(session, restore);
            attempt(session, |repo| Ok(repo.replaced_ignored()?.map(Ignored::Restorable)));
        }
        // These write no file, or refuse to write over one.
        Operation::Commit | Operation::RefOnly | Operation::MixedReset | Operation::Patch => {}
        Operation::Rebase(_)
        | Operation::RebaseByPatches(_)
        | Operation::CherryPick
        | Operation::Other => attempt(session, |repo| {
            let Some((before, refused)) = update else { return Ok(None) };
            let paths = repo.ignored_and_added(before, refused)?;
            Ok((!paths.is_empty()).then_some(Ignored::MaybeLost(paths)))
        }),
    }
}
