//! Checks that the programs for tests, signing and runs are installed. None is started.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::delivery::{Agent, Backend};
use accord_git::Disk;

use super::diagnosis::{Diagnosis, Health, Topic};
use crate::workspace::program::{exists, missing};
use crate::workspace::runners::{self, Package};
use crate::{Project, Result};

/// Checks the programs that run tests and checks.
pub(super) fn runners(project: &Project, config: &Config) -> Result<Vec<Diagnosis>> {
    let top = project.top()?;
    let cargo = top.join("Cargo.toml").exists().then(|| ("cargo test".to_owned(), "cargo"));
    let disk = Disk(top.to_owned());
    let own = runners::project_command(&disk);
    let packages = runners::find(&disk)?.packages;
    let root = RepoPath::default();
    let of_package = |Package { folder, command, .. }: &Package| match folder.is_root() {
        true => "the test runner".to_owned(),
        false => format!("{} in {folder}", command.runner.name()),
    };
    let others: Vec<(String, &str, &RepoPath)> = match &config.proof.command {
        Some(line) => vec![("`proof.command`".to_owned(), line, &root)],
        None if packages.is_empty() => {
            Vec::from_iter(own.map(|line| (format!("`{line}`"), line, &root)))
        }
        None => packages.iter().map(|it| (of_package(it), &*it.command.line, &it.folder)).collect(),
    };
    let checks =
        config.checks.iter().map(|(name, check)| (format!("check:{name}"), &*check.command, &root));
    let cargo = cargo.map(|(name, command)| (name, command, &root));
    let all = Vec::from_iter(cargo.into_iter().chain(others).chain(checks));
    if all.is_empty() {
        let message = "accord knows no way to run this project's tests";
        let fix =
            "set `proof.command` to one that writes JUnit XML to {junit}, or add a `[checks.NAME]`";
        return Ok(vec![Topic::Tests.problem(Health::Warning, message, fix)]);
    }
    let lacks_packages = |folder: &RepoPath| {
        let has = |folder: RepoPath, name| top.join(folder.join(name).as_str()).exists();
        has(folder.clone(), "package.json") && !folder.upwards().any(|it| has(it, "node_modules"))
    };
    let check = |(name, command, folder): &(String, &str, &RepoPath)| {
        let (what, fix) = match missing(&top.join(folder.as_str()), command) {
            Some(program) if program.contains('/') => (
                format!("{program}, which is not an executable file"),
                format!("add it, or run `chmod +x {program}`"),
            ),
            Some(program) => (
                format!("`{program}`, which is not on PATH"),
                format!("install {program}, or activate the environment that has it"),
            ),
            None if lacks_packages(folder) && command.contains("npx ") => {
                ("packages that are not installed".into(), "run `npm install`".into())
            }
            None => return None,
        };
        Some(Topic::Tests.problem(Health::Error, format!("{name} needs {what}"), fix))
    };
    let names: Vec<&str> = all.iter().map(|(name, ..)| name.as_str()).collect();
    let summary = format!("found what {} needs", names.join(", "));
    Ok(Topic::Tests.problems_or_ok(all.iter().filter_map(check).collect(), summary))
}

/// Checks for `ssh-keygen`, if the policy has approvers. Only they need it, so its absence is a
/// warning.
pub(super) fn signing(project: &Project, config: &Config) -> Result<Option<Diagnosis>> {
    if config.approvers.is_empty() {
        return Ok(None);
    }
    Ok(Some(if exists(project.top()?, "ssh-keygen") {
        Topic::Signing.ok("ssh-keygen is there for approvers to sign with")
    } else {
        let message = "decisions must be signed, and `ssh-keygen` is not on PATH";
        Topic::Signing.problem(Health::Warning, message, "to decide here, install OpenSSH")
    }))
}

/// Checks the back end of each role.
pub(super) fn agents(project: &Project, config: &Config) -> Result<Vec<Diagnosis>> {
    let top = project.top()?;
    let agent = &config.agent;
    // A project that has chosen no agent may never start a run.
    let health = if *agent == Agent::default() { Health::Warning } else { Health::Error };
    let roles = agent.roles.values().map(|role| (role.backend, role.command.as_ref()));
    let backends = roles.chain([(None, None)]).map(|(backend, command)| {
        let backend = backend.unwrap_or(agent.backend);
        (backend, command.or(agent.command.as_ref()).filter(|_| backend == Backend::Command))
    });
    let examine = |(backend, command): (Backend, Option<&String>)| {
        let program = agent.programs.get(&backend).map_or(backend.as_str(), String::as_str);
        let (needed, fix) = match (backend, command) {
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
        match needed {
            Some(needed) => {
                Topic::Agents.problem(health, format!("`accord run` needs {needed}"), fix)
            }
            None => Topic::Agents.ok(format!("found the `{backend}` back end for `accord run`")),
        }
    };
    Ok(backends.collect::<BTreeSet<_>>().into_iter().map(examine).collect())
}
