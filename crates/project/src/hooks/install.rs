//! `hooks install | uninstall | status`.

use std::path::PathBuf;

use accord_git::hooks::{self, Hook, HookState, HookStatus, Outcome};
use xshell::{Shell, cmd};

use super::notice::{self, decline_unless_installed};
use super::session::skip_log;
use crate::judge::index_cache;
use crate::workspace::policy::{Policy, Protection};
use crate::{Error, Project, Result, Warning};

/// What `accord hook probe` prints.
pub const PROBE_ANSWER: &str = "accord hook 1";

/// Installs the hooks of a clone or, with `on_server`, `pre-receive`. It fails if git will not run
/// them.
pub fn install(project: &Project, on_server: bool) -> Result<Outcome> {
    let outcome = write_hooks(project, on_server, true)?;
    let repo = &project.repo;
    notice::clear_declined(repo)?;
    // This only spares the first push some time. That push reports what is wrong.
    let _ = index_cache::prepare(repo);
    let is_here = |one: &&HookStatus| match one.hook {
        Hook::PreReceive => on_server,
        _ => !on_server && one.work_tree.as_deref() == repo.work_tree(),
    };
    match hooks::status(repo)?.iter().filter(is_here).find_map(|one| match &one.state {
        HookState::Displaced(why) => Some((one.hook, why)),
        _ => None,
    }) {
        Some((hook, why)) => Err(Error::refused(
            format!("{hook} was written, but git will not run it: {why}"),
            "see `git config --show-origin core.hooksPath`",
        )),
        None => Ok(outcome),
    }
}

/// What [`adopt`] did.
pub enum Adoption {
    /// The hooks are now installed.
    Installed,
    /// The user has chosen to do without the gate.
    Declined,
    /// The hooks are not installed, but this call can still judge. A warning says what failed.
    NotInstalled(Option<Warning>),
}

/// Installs the hooks when a hook manager's committed settings call `hook` in a clone that lacks
/// them. Git is in the middle of a command, so the work tree is not edited.
pub fn install_from_hook(project: &Project, hook: Hook) -> Result<Adoption> {
    Ok(match hook {
        _ if notice::is_declined(&project.repo)? => Adoption::Declined,
        // It runs again in this command, and would then leave the judging to config hooks that
        // this git has not read.
        Hook::ReferenceTransaction => Adoption::NotInstalled(None),
        _ => match write_hooks(project, false, false) {
            Ok(_) => Adoption::Installed,
            Err(error) => Adoption::NotInstalled(Some(error.into())),
        },
    })
}

/// Repairs the hooks' paths after the repository's folder was moved.
pub fn follow_move(project: &Project) -> Result<()> {
    Ok(hooks::follow_move(&project.repo)?)
}

fn write_hooks(project: &Project, on_server: bool, may_edit_work_tree: bool) -> Result<Outcome> {
    let repo = &project.repo;
    let settings = if on_server { None } else { Some(project.on_disk()?.1) };
    let program = std::env::current_exe().map_err(|error| {
        Error::failed("cannot find accord's own program", "run it by its full path").because(error)
    })?;
    // The program may be someone's xtask, which must hand `hook` on to accord.
    let answer = Shell::new()
        .and_then(|shell| cmd!(shell, "{program} hook probe").quiet().ignore_stderr().read());
    if answer.ok().as_deref() != Some(PROBE_ANSWER) {
        let help = "pass every command that it does not know to `accord::run`, or install the \
                    hooks with the `accord` program";
        return Err(Error::invalid(
            format!(
                "{} does not pass `hook` on to accord, so the hooks could not use it",
                program.display()
            ),
            help,
        ));
    }
    // A first accord.toml has not landed yet, and it is what says which branch it will land on.
    let mut patterns = Protection::find(repo, None)?.patterns();
    patterns.extend(
        settings.iter().flat_map(|settings| settings.gate.protected.written()).map(str::to_owned),
    );
    if on_server && let Some(head) = repo.head_commit()? {
        patterns.extend(
            Policy::at(repo, Some(head))?.config.gate.protected.written().map(str::to_owned),
        );
    }
    patterns.sort();
    patterns.dedup();
    let request = hooks::Request {
        hooks: if on_server { &[Hook::PreReceive] } else { &Hook::LOCAL },
        scripts: &project.assets.scripts,
        program: &program,
        protected: &patterns,
        may_edit_work_tree,
    };
    Ok(hooks::install(repo, &request)?)
}

/// Removes the hooks, and notes that the user does not want them.
pub fn uninstall(project: &Project) -> Result<Outcome> {
    let outcome = hooks::uninstall(&project.repo)?;
    decline_unless_installed(project)?;
    Ok(outcome)
}

/// The state of the hooks in a repository.
pub struct Status {
    /// Each hook in each work tree.
    pub hooks: Vec<HookStatus>,
    /// Where the hooks' copy of accord belongs.
    pub binary: PathBuf,
    /// Whether that copy exists.
    pub has_binary: bool,
    /// The patterns of protected branches.
    pub protected: Vec<String>,
    /// The log of `ACCORD_SKIP`, and how many lines it has.
    pub skipped: (PathBuf, usize),
}

impl Status {
    /// Whether git runs every hook, and they can start accord.
    pub fn is_healthy(&self) -> bool {
        self.has_binary && self.hooks.iter().all(HookStatus::is_active)
    }
}

/// Reads the state of the hooks.
pub fn status(project: &Project) -> Result<Status> {
    let repo = &project.repo;
    let binary = hooks::binary(repo);
    let log = skip_log(repo);
    let skips = std::fs::read_to_string(&log).unwrap_or_default().lines().count();
    Ok(Status {
        hooks: hooks::status(repo)?,
        has_binary: hooks::has_binary(repo),
        binary,
        protected: Protection::find(repo, None)?.patterns(),
        skipped: (log, skips),
    })
}
