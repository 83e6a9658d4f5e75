//! Installs accord's git hooks, and decides what they answer when git runs them.

mod ignored;
mod install;
mod local;
mod notice;
mod push;
mod recover;
mod session;
mod verdict;

pub use accord_git::hooks::{Hook, HookState, HookStatus, Outcome};
pub use install::{
    Adoption, PROBE_ANSWER, Status, follow_move, install, install_from_hook, status, uninstall,
};
pub use notice::{decline_unless_installed, notice};
pub use recover::{Recovered, recover};
use session::Session;
pub use verdict::{HookRun, HookVerdict, Ignored, OnFailure, RecoveryAdvice};

use crate::{Project, Result};

/// Answers one call of `hook`. `input` is what git wrote to its stdin, `remote` is the first
/// argument of `pre-push`, and `skip` is the value of `ACCORD_SKIP`.
pub fn run(
    project: &Project,
    hook: Hook,
    remote: &str,
    input: &str,
    skip: Option<&str>,
) -> Result<HookRun> {
    let skip = skip.filter(|reason| hook != Hook::PreReceive && !reason.trim().is_empty());
    log::debug!("{hook} was given {input:?}");
    let mut session = Session { repo: &project.repo, hook, skip, run: HookRun::default() };
    match hook {
        Hook::PreMergeCommit => local::before_merge_commit(&mut session)?,
        Hook::ReferenceTransaction => {
            input.lines().try_for_each(|line| local::before_update(&mut session, line))?
        }
        Hook::PrePush => {
            input.lines().try_for_each(|line| push::before_push(&mut session, remote, line))?
        }
        Hook::PreReceive => push::before_receive(&mut session, input)?,
    }
    Ok(session.run)
}
