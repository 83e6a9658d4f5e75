//! `hooks install | uninstall | status`.

use std::path::PathBuf;

use accord_git::hooks::{self, Hook, HookState, HookStatus, Outcome};
use xshell::{Shell, cmd};

use super::notice::{self, decline_unless_installed};
use super::skip_log;
use crate::workspace::policy::{Policy, Protection};
use crate::{Error, Project, Result, Warning};

/// What `accord hook probe` prints.
pub const PROBE_ANSWER: &str = "accord hook 1";

pub fn install(project: &Project, on_server: bool) -> Result<Outcome> {
    let outcome = write_hooks(project, on_server, true)?;
    let repo = &project.repo;
    notice::accept(repo)?;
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
    Installed,
    /// The user has chosen to do without the gate.
    Declined,
    /// The hook can judge all the same.
    NotInstalled(Option<Warning>),
}

/// A hook manager's committed settings have called `hook` in a clone that has no hooks of ours.
/// Git is in the middle of a command, so the work tree is left alone.
pub fn adopt(project: &Project, hook: Hook) -> Result<Adoption> {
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

pub fn follow_move(project: &Project) -> Result<()> {
    Ok(hooks::follow_move(&project.repo)?)
}

fn write_hooks(project: &Project, on_server: bool, may_edit_work_tree: bool) -> Result<Outcome> {
    let repo = &project.repo;
    let settings = if on_server { None } else { Some(project.on_disk()?.1) };
    let program = std::env::current_exe().map_err(|error| {
        Error::cannot(
            format!("cannot find accord's own program: {error}"),
            "run it by its full path",
        )
    })?;
    // The program may be someone's xtask, which must hand `hook` on to accord.
    let answer = Shell::new()
        .and_then(|shell| cmd!(shell, "{program} hook probe").quiet().ignore_stderr().read());
    if answer.ok().as_deref() != Some(PROBE_ANSWER) {
        let help = "pass every command that it does not know to `accord::run`, or install the \
                    hooks with the `accord` program";
        return Err(Error::cannot(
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
    if on_server && let [Some(head)] = repo.resolve(["HEAD"])? {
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

pub fn uninstall(project: &Project) -> Result<Outcome> {
    let outcome = hooks::uninstall(&project.repo)?;
    decline_unless_installed(project)?;
    Ok(outcome)
}

pub struct Status {
    pub hooks: Vec<HookStatus>,
    pub binary: PathBuf,
    pub has_binary: bool,
    pub protected: Vec<String>,
    /// The log of `ACCORD_SKIP`, and how many lines it has.
    pub skipped: (PathBuf, usize),
}

impl Status {
    pub fn is_healthy(&self) -> bool {
        self.has_binary && self.hooks.iter().all(HookStatus::is_active)
    }
}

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
