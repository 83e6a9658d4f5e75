//! Checks `accord.toml`, the policy in force, and whether git keeps the documents.

use accord_formats::config::{CONFIG_FILE, Config, Mode};
use accord_formats::decision;
use accord_git::Disk;

use super::diagnosis::{Diagnosis, Health, Topic};
use crate::judge::gate;
use crate::workspace::ignored::ignored_folders;
use crate::workspace::policy::{Protection, read_config};
use crate::{Project, Result};

/// Checks the settings, and returns those of the work tree if they can be read.
pub(super) fn examine(project: &Project) -> Result<(Vec<Diagnosis>, Option<Config>)> {
    let problem = |status, message: &str, fix: &str| Topic::Config.problem(status, message, fix);
    let written = match read_config(&Disk(project.top()?.to_owned())) {
        Ok(written) => written,
        Err(error) => {
            let line = error.place.map(|place| format!(" (line {})", place.line));
            let message = error.message + &line.unwrap_or_default();
            return Ok((vec![problem(Health::Error, &message, &error.help)], None));
        }
    };
    let config = written.clone().unwrap_or_default();
    let mut problems = Vec::new();
    let protection = Protection::find(&project.repo, written.as_ref())?;
    let names = protection.patterns().join(", ");
    let is_unborn = project.repo.branches()?.is_empty();
    if !is_unborn && protection.branches(&project.repo)?.is_empty() {
        let message = format!("no branch is protected: none matches {names}");
        let fix = "name your trunk in `gate.protected`, then run `accord hooks install`";
        problems.push(problem(Health::Error, &message, fix));
    }
    let policy = gate::policy(project)?;
    if policy.gate != config.gate || policy.approvers != config.approvers {
        let message = format!("this {CONFIG_FILE} is not in force: the protected branch's applies");
        let fix = "commit it and merge it there, or bring this branch up to date";
        problems.push(problem(Health::Warning, &message, fix));
    }
    if policy.gate.mode == Mode::Report {
        let fix = "set `gate.mode` to \"enforce\" when the team is ready";
        problems.push(problem(Health::Warning, "the gate only reports, and refuses nothing", fix));
    }
    let summary = match written {
        Some(_) => format!("{CONFIG_FILE} is in force, and protects {names}"),
        None => format!("there is no {CONFIG_FILE}, so the defaults protect {names}"),
    };
    Ok((Topic::Config.problems_or_ok(problems, summary), Some(config)))
}

/// Checks that git ignores none of accord's files.
pub(super) fn documents(project: &Project, config: &Config) -> Result<Vec<Diagnosis>> {
    let ignored = ignored_folders(project, config)?.into_iter();
    let mut problems: Vec<Diagnosis> = ignored
        .map(|warning| Topic::Documents.problem(Health::Warning, warning.message, warning.help))
        .collect();
    for path in [format!("{}/a.json", decision::FOLDER), CONFIG_FILE.to_owned()] {
        if project.repo.ignores(&path).unwrap_or(false) {
            let shown = path.trim_end_matches("a.json");
            problems.push(Topic::Documents.problem(
                Health::Error,
                format!("git ignores {shown}, so the gate would never see it"),
                format!("`git check-ignore -v {path}` shows the rule; remove it"),
            ));
        }
    }
    Ok(Topic::Documents.problems_or_ok(problems, "git keeps tasks, plans, specs and decisions"))
}
