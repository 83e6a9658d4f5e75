//! Checks the hooks in each work tree, and their copy of accord.

use std::path::Path;

use xshell::{Shell, cmd};

use super::diagnosis::{Diagnosis, Health, Topic};
use crate::hooks::{self, Hook, HookState, HookStatus, Status};
use crate::{Project, Result};

pub(super) fn examine(project: &Project) -> Result<Vec<Diagnosis>> {
    let status = hooks::status(project)?;
    let is_server = status.hooks.iter().all(|one| one.hook == Hook::PreReceive);
    let install = format!("accord hooks install{}", if is_server { " --server" } else { "" });
    if status.hooks.iter().all(|one| one.state == HookState::NotInstalled) {
        let message = "no hook is installed, so git lets unfinished work through";
        return Ok(vec![Topic::Hooks.problem(Health::Error, message, format!("run `{install}`"))]);
    }
    let problems = status.hooks.iter().filter_map(|one| check_hook(one, &install)).collect();
    let summary = match status.hooks.len() / Hook::LOCAL.len() {
        0 => "pre-receive is active".into(),
        1 => "active".into(),
        several => format!("active in all {several} work trees"),
    };
    let mut all = Topic::Hooks.problems_or_ok(problems, summary);
    all.push(check_binary(&status, &format!("run `{install}`")));
    Ok(all)
}

fn check_hook(one: &HookStatus, install: &str) -> Option<Diagnosis> {
    let why = match &one.state {
        HookState::Active(_) => return None,
        HookState::NotInstalled => "it is not installed",
        HookState::Displaced(why) => why,
    };
    let place = one.work_tree.as_ref().map(|top| format!(" in {}", top.display()));
    let place = place.unwrap_or_default();
    let message = format!("git does not run {}{place}: {why}", one.hook);
    Some(Topic::Hooks.problem(Health::Error, message, format!("run `{install}`{place}")))
}

fn check_binary(status: &Status, fix: &str) -> Diagnosis {
    let problem = |health, what: &str| {
        Topic::HookBinary.problem(health, format!("the hooks' copy of accord {what}"), fix)
    };
    if !status.has_binary {
        return problem(Health::Error, "is missing, so protected branches refuse everything");
    }
    let copy = &status.binary;
    let own = env!("CARGO_PKG_VERSION");
    if is_this_build(copy) {
        return Topic::HookBinary.ok(format!("the hooks run this accord, {own}"));
    }
    let printed = Shell::new()
        .and_then(|shell| cmd!(shell, "{copy} --version").quiet().ignore_stderr().read());
    match printed.ok().as_deref().and_then(|line| line.strip_prefix("accord ")) {
        Some(version) if version == own => {
            problem(Health::Warning, &format!("is another build of {own}, and may be outdated"))
        }
        Some(version) => {
            problem(Health::Error, &format!("is outdated: it is {version}, not {own}"))
        }
        None => problem(Health::Error, "is outdated or damaged: it does not give its version"),
    }
}

/// Whether `copy` has the same bytes as the running program.
fn is_this_build(copy: &Path) -> bool {
    std::env::current_exe().is_ok_and(|own| accord_git::have_same_bytes(&own, copy))
}
