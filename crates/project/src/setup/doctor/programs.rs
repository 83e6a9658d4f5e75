//! The programs that proof, signing and runs start. They are looked up, never started.

use std::collections::BTreeSet;

use accord_formats::config::Config;
use accord_formats::delivery::{Agent, Backend};
use accord_git::Disk;

use super::{Diagnosis, Health, Topic};
use crate::workspace::program::{exists, missing};
use crate::workspace::runners;
use crate::{Project, Result};

pub(super) fn runners(project: &Project, config: &Config) -> Result<Vec<Diagnosis>> {
    let top = project.top()?;
    let cargo = top.join("Cargo.toml").exists().then(|| ("cargo test".to_owned(), "cargo"));
    let disk = Disk(top.to_owned());
    let own = runners::project_command(&disk);
    let found = runners::find(&disk, &[])?.command;
    let other = match (&config.proof.command, &found) {
        (Some(line), _) => Some(("`proof.command`".to_owned(), line.as_str())),
        (None, Some(line)) => Some(("the test runner".to_owned(), line.as_str())),
        (None, None) => own.map(|line| (format!("`{line}`"), line)),
    };
    let checks =
        config.checks.iter().map(|(name, check)| (format!("check:{name}"), &*check.command));
    let all: Vec<(String, &str)> = cargo.into_iter().chain(other).chain(checks).collect();
    if all.is_empty() {
        let message = "accord knows no way to run this project's tests";
        let fix =
            "set `proof.command` to one that writes JUnit XML to {junit}, or add a `[checks.NAME]`";
        return Ok(vec![Topic::Tests.ails(Health::Warning, message, fix)]);
    }
    let lacks_packages = top.join("package.json").exists() && !top.join("node_modules").exists();
    let fault = |(name, command): &(String, &str)| {
        let (what, fix) = match missing(top, command) {
            Some(program) if program.contains('/') => (
                format!("{program}, which is not an executable file"),
                format!("add it, or run `chmod +x {program}`"),
            ),
            Some(program) => (
                format!("`{program}`, which is not on PATH"),
                format!("install {program}, or activate the environment that has it"),
            ),
            None if lacks_packages && command.contains("npx ") => {
                ("packages that are not installed".into(), "run `npm install`".into())
            }
            None => return None,
        };
        Some(Topic::Tests.ails(Health::Error, format!("{name} needs {what}"), fix))
    };
    let names: Vec<&str> = all.iter().map(|(name, _)| name.as_str()).collect();
    let fine = format!("found what {} needs", names.join(", "));
    Ok(Topic::Tests.unless(all.iter().filter_map(fault).collect(), fine))
}

/// Only an approver signs, so nothing here is an error.
pub(super) fn signing(project: &Project, config: &Config) -> Result<Option<Diagnosis>> {
    if config.approvers.is_empty() {
        return Ok(None);
    }
    Ok(Some(if exists(project.top()?, "ssh-keygen") {
        Topic::Signing.fine("ssh-keygen is there for approvers to sign with")
    } else {
        let message = "decisions must be signed, and `ssh-keygen` is not on PATH";
        Topic::Signing.ails(Health::Warning, message, "to decide here, install OpenSSH")
    }))
}

pub(super) fn agents(project: &Project, config: &Config) -> Result<Vec<Diagnosis>> {
    let top = project.top()?;
    let agent = &config.agent;
    // A project that has chosen no agent may never start a run.
    let health = if *agent == Agent::default() { Health::Warning } else { Health::Error };
    let roles = agent.roles.values().map(|role| (role.backend, role.command.as_ref()));
    let cast = roles.chain([(None, None)]).map(|(backend, command)| {
        let backend = backend.unwrap_or(agent.backend);
        (backend, command.or(agent.command.as_ref()).filter(|_| backend == Backend::Command))
    });
    let examine = |(backend, command): (Backend, Option<&String>)| {
        let program = agent.programs.get(&backend).map_or(backend.as_str(), String::as_str);
        let (lack, fix) = match (backend, command) {
            (Backend::Command, None) => {
                (Some("a command".to_owned()), "set `command` under `[agent]`".to_owned())
            }
            (_, Some(line)) => (
                missing(top, line).map(|program| format!("`{program}`, which was not found")),
                "install it, or correct `command` under `[agent]`".to_owned(),
            ),
            _ => (
                (!exists(top, program)).then(|| format!("`{program}`, which was not found")),
                format!(
                    "install it, give its path as `agent.programs.{backend}`, or set \
                     `agent.backend`"
                ),
            ),
        };
        match lack {
            Some(lack) => Topic::Agents.ails(health, format!("`accord run` needs {lack}"), fix),
            None => Topic::Agents.fine(format!("found the `{backend}` back end for `accord run`")),
        }
    };
    Ok(cast.collect::<BTreeSet<_>>().into_iter().map(examine).collect())
}
