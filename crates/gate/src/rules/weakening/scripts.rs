//! A script that runs tests or a check is trusted only as the protected branch has it.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::command::{package_scripts, scripts_of};
use accord_formats::config::Config;
use accord_formats::{MAX_DOCUMENT_BYTES, RepoPath};
use accord_source::{ProjectTestCommand, has_test_finder};

use crate::documents::{Content, ReadError, Snapshot, content_digest};
use crate::evidence::{RequiredTest, project_test_command};
use crate::findings::{Code, Finding, Place};
use crate::input::{Change, GateInput};
use crate::report::{ChangedScript, ReportData};
use crate::rules::context::Context;
use crate::rules::shared::Allowable;

/// A changed script, and the command that starts it.
struct StartedScript<'a> {
    path: RepoPath,
    command: &'a str,
    /// The check whose command that is. With none, it runs tests.
    check: Option<&'a String>,
    /// Whether it comes with what starts it, and so needs no decision of its own.
    is_first_version: bool,
}

/// Notes each script that the change edits, and refuses it until a person allows that.
pub(super) fn judge_scripts(
    context: &Context<'_>,
    report: &mut ReportData,
) -> Result<(), ReadError> {
    let input = context.input;
    let Some(change) = input.change else { return Ok(()) };
    let mut scripts = configured_scripts(input, change)?;
    scripts.extend(project_scripts(context, change, &report.required_tests)?);
    for StartedScript { path, command, check, is_first_version } in scripts {
        let old = script_fingerprint(change.base, &path, command)?;
        let new = script_fingerprint(input.head, &path, command)?;
        let Some(new) = new.filter(|new| old.as_ref() != Some(new)) else { continue };
        let starter = match check {
            Some(name) => format!("the check `{name}`"),
            None if input.policy.proof.command.is_some() => "`proof.command`".into(),
            None => format!("`{command}`, which runs the cited tests,"),
        };
        let message = format!("{path} was edited, and {starter} starts it");
        let finding = Finding::new(Code::CheckChanged, Place::file(&path), message, "undo it");
        let refusal = Allowable::new(finding, &[&new]);
        let may_run = is_first_version || refusal.decision(input)?.is_some();
        let is_reported = report.scripts.iter().any(|other| other.path == path);
        if !is_first_version && !is_reported && !input.selection.is_explicit() {
            refusal.report(input, report)?;
        }
        report.scripts.push(ChangedScript { path, check: check.cloned(), may_run });
    }
    Ok(())
}

/// The changed scripts that a check or `proof.command` starts.
fn configured_scripts<'a>(
    input: &GateInput<'a>,
    change: &Change<'_>,
) -> Result<Vec<StartedScript<'a>>, ReadError> {
    let policy = input.policy;
    let checks = policy.checks.iter().map(|(name, check)| (Some(name), &check.command));
    let mut scripts = Vec::new();
    for (check, command) in checks.chain(policy.proof.command.iter().map(|it| (None, it))) {
        for path in scripts_of(command).into_iter().filter(|path| change.touches(path)) {
            // The script of a new check is allowed together with the settings that bring it.
            let is_first_version = !change.base.has(&path)?
                && configured_commands(input.written_policy).all(|old| old != command);
            scripts.push(StartedScript { path, command, check, is_first_version });
        }
    }
    Ok(scripts)
}

/// The changed files that define a project's own test command for a cited test.
fn project_scripts(
    context: &Context<'_>,
    change: &Change<'_>,
    required_tests: &[RequiredTest],
) -> Result<Vec<StartedScript<'static>>, ReadError> {
    let input = context.input;
    if input.policy.proof.command.is_some()
        || !change.paths.iter().any(ProjectTestCommand::may_be_defined_in)
    {
        return Ok(Vec::new());
    }
    let wishes = input.head.wish_index(input.layout)?;
    let of_specs = context.index.iter().map(|spec| &spec.cited);
    let cited = of_specs.chain(wishes.iter().map(|file| &file.cited)).flat_map(|it| &it.files);
    let required = required_tests.iter().filter_map(|required| required.target.file());
    let tests: BTreeSet<&RepoPath> =
        cited.chain(required).filter(|it| has_test_finder(it)).collect();
    // Each command, with whether both it and all its tests are new.
    let mut commands = BTreeMap::new();
    for test in tests {
        let command = project_test_command(input.head, test)?;
        let Some(command) = command.filter(|it| change.touches(&it.script)) else { continue };
        let is_new = !change.base.has(test)?
            && project_test_command(change.base, test)?.as_ref() != Some(&command);
        *commands.entry(command).or_insert(true) &= is_new;
    }
    let script = |(found, is_first_version): (ProjectTestCommand, bool)| StartedScript {
        path: found.script,
        command: found.command,
        check: None,
        is_first_version,
    };
    Ok(commands.into_iter().map(script).collect())
}

/// The command of each check, and `proof.command`.
pub(super) fn configured_commands(config: &Config) -> impl Iterator<Item = &String> {
    config.checks.values().map(|check| &check.command).chain(&config.proof.command)
}

/// A value that changes when an edit of the script changes what `command` does. For a
/// `package.json`, that leaves out all but the scripts that run. `None` if the file is absent.
pub(super) fn script_fingerprint(
    files: &dyn Snapshot,
    path: &RepoPath,
    command: &str,
) -> Result<Option<String>, ReadError> {
    if path.file_name() == "package.json"
        && let Some(Content::Bytes(bytes)) = files.read(path, MAX_DOCUMENT_BYTES)?
        && let Ok(manifest) = serde_json::from_slice::<serde_json::Value>(&bytes)
    {
        return serde_json::to_string(&package_scripts(&manifest, command))
            .map(Some)
            .map_err(ReadError::new);
    }
    Ok(content_digest(files, path)?.map(|digest| digest.to_string()))
}
