//! A script that a trusted command starts is trusted only as the protected branch has it.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::RepoPath;
use accord_formats::command::{package_scripts, scripts_of};
use accord_formats::config::Config;
use accord_formats::source::has_test_finder;
use accord_source::{ProjectTestCommand, is_run_by_cargo};

use crate::{
    Change, Code, Content, Finding, GateInput, Place, ReadError, ReportData, RequiredTest,
    Snapshot, SpecSummary, Target, content_digest,
};

/// A script that the change adds or edits.
#[derive(Debug)]
pub struct ChangedScript {
    pub path: RepoPath,
    /// The check that starts it. With none, it runs the tests that are not Rust's.
    check: Option<String>,
    /// False until a person has allowed the edit.
    may_run: bool,
}

impl ReportData {
    /// The edited script that keeps `target` from being run.
    pub fn unallowed_script(&self, target: &Target) -> Option<&RepoPath> {
        let is_started = |script: &&ChangedScript| match target {
            Target::Check(name) => script.check.as_ref() == Some(name),
            Target::Test { path, .. } => script.check.is_none() && !is_run_by_cargo(path),
        };
        let mut unallowed = self.scripts.iter().filter(|script| !script.may_run);
        unallowed.find(is_started).map(|script| &script.path)
    }
}

pub(crate) fn judge(
    case: &GateInput<'_>,
    change: &Change<'_>,
    index: &[SpecSummary],
    report: &mut ReportData,
) -> Result<(), ReadError> {
    let own_commands = own_commands(case, change, index, &report.needs)?;
    let mut judge = |check: Option<&String>, command: &str, script: RepoPath, is_free: bool| {
        let before = started_part(change.base, &script, command)?;
        let now = started_part(case.head, &script, command)?;
        let Some(now) = now.filter(|now| before.as_ref() != Some(now)) else { return Ok(()) };
        let starter = match check {
            Some(name) => format!("the check `{name}`"),
            None if case.policy.proof.command.is_some() => "`proof.command`".into(),
            None => format!("`{command}`, which runs the cited tests,"),
        };
        let message = format!("{script} was edited, and {starter} starts it");
        let finding = Finding::new(Code::CheckChanged, Place::file(&script), message, "undo it");
        let may_run = is_free || case.is_allowed(&finding, &[&now])?;
        let is_known = report.scripts.iter().any(|other| other.path == script);
        if !is_free && !is_known && !case.selection.is_explicit() {
            case.refuse_unless_allowed(finding, &[&now], report)?;
        }
        report.scripts.push(ChangedScript { path: script, check: check.cloned(), may_run });
        Ok::<_, ReadError>(())
    };
    let checks = case.policy.checks.iter().map(|(name, check)| (Some(name), &check.command));
    for (check, command) in checks.chain(case.policy.proof.command.iter().map(|it| (None, it))) {
        for script in scripts_of(command).into_iter().filter(|script| change.touches(script)) {
            // The script of a new check is allowed together with the config that brings it.
            let is_new_with_check = !change.base.has(&script)?
                && commands(case.written_policy).all(|old| old != command);
            judge(check, command, script, is_new_with_check)?;
        }
    }
    for (own, is_first) in own_commands {
        judge(None, own.command, own.script, is_first)?;
    }
    Ok(())
}

/// The project's own test commands whose file the change touches, each with whether it comes
/// with its first tests.
fn own_commands(
    case: &GateInput<'_>,
    change: &Change<'_>,
    index: &[SpecSummary],
    needs: &[RequiredTest],
) -> Result<Vec<(ProjectTestCommand, bool)>, ReadError> {
    if case.policy.proof.command.is_some()
        || !change.paths.iter().any(ProjectTestCommand::may_be_defined_in)
    {
        return Ok(Vec::new());
    }
    let wishes = case.head.wish_index(case.layout)?;
    let cited = index.iter().map(|spec| &spec.cited).chain(wishes.iter().map(|file| &file.cited));
    let cited = cited.flat_map(|cited| &cited.files);
    let needed = needs.iter().filter_map(|need| need.target.file());
    let tests: BTreeSet<&RepoPath> = cited.chain(needed).filter(|it| has_test_finder(it)).collect();
    let mut found = BTreeMap::new();
    for test in tests {
        let own =
            crate::project_test_command(case.head, test)?.filter(|own| change.touches(&own.script));
        let Some(own) = own else { continue };
        let is_first = !change.base.has(test)?
            && crate::project_test_command(change.base, test)?.as_ref() != Some(&own);
        *found.entry(own).or_insert(true) &= is_first;
    }
    Ok(Vec::from_iter(found))
}

pub(crate) fn commands(config: &Config) -> impl Iterator<Item = &String> {
    config.checks.values().map(|check| &check.command).chain(&config.proof.command)
}

/// What of a script decides what `command` does. Most of a `package.json` does not.
pub(crate) fn started_part(
    files: &dyn Snapshot,
    path: &RepoPath,
    command: &str,
) -> Result<Option<String>, ReadError> {
    if path.file_name() == "package.json"
        && let Some(Content::Bytes(bytes)) = files.read(path, accord_formats::MAX_DOCUMENT_BYTES)?
        && let Ok(manifest) = serde_json::from_slice::<serde_json::Value>(&bytes)
    {
        return Ok(Some(serde_json::json!(package_scripts(&manifest, command)).to_string()));
    }
    Ok(content_digest(files, path)?.map(|digest| digest.to_string()))
}
