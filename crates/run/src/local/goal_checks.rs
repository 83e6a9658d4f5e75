//! Running the checks of a goal file on the files that the run has changed.

use std::time::{Duration, Instant};

use accord_project::Result;
use accord_prove::process::{self, ProcessEnd, ProcessOutput};
use accord_prove::tail;

use super::Turn;
use crate::engine::{Brief, BriefCheck, CheckResult};
use crate::goal_file;
use crate::placeholders::{Passed, quoted};

/// Linux takes 128 KiB as one argument, such as the script of `sh -c`.
const MAX_SCRIPT_BYTES: usize = 100 * 1024;
/// macOS takes 1 MiB of arguments, with a pointer for each and the environment.
const MAX_ARGUMENT_BYTES: usize = 768 * 1024;
/// A longer command is shown with its placeholders.
const MAX_SHOWN_BYTES: usize = 2000;

pub(super) fn run(turn: &Turn<'_>, brief: &Brief) -> Result<Vec<CheckResult>> {
    let start = &turn.state.start;
    let mut changed = turn.tree.changed_since(&start.base)?;
    changed.retain(|path| start.worktree.join(path).exists());
    let timeout = Duration::from_secs(turn.local.home.settings()?.proof.timeout.get().into());
    let due = brief.checks.iter().filter(|check| !turn.state.skipped_checks.contains(&check.name));
    let results = due.map(|check| Check { turn, brief, check, timeout }.run_on(&changed));
    let results = results.collect::<Result<_>>()?;
    // What a check leaves behind is no part of the work.
    turn.set_aside("what changed while the checks ran", |_| true)?;
    Ok(results)
}

struct Check<'a> {
    turn: &'a Turn<'a>,
    brief: &'a Brief,
    check: &'a BriefCheck,
    timeout: Duration,
}

impl Check<'_> {
    fn run_on(&self, files: &[String]) -> Result<CheckResult> {
        let check = self.check;
        let passed = goal_file::passes_files(self.check, self.brief);
        let command = Some(goal_file::command(check, self.brief, files));
        let result = CheckResult {
            name: check.name.clone(),
            command: command
                .filter(|line| line.len() <= MAX_SHOWN_BYTES)
                .unwrap_or_else(|| check.command.clone()),
            must_pass: check.must_pass,
            passed: false,
            started: false,
            millis: 0,
            output: String::new(),
        };
        if passed == Some(Passed::AsText)
            && let Some(name) = files.iter().find(|name| !is_plain(name))
        {
            let output = format!(
                "The check was not run: its command could take the file name {name:?} for code. \
                 Rename the file, or make {{target_file}} an argument of its own."
            );
            return Ok(CheckResult { output, ..result });
        }
        let mut runs = self.in_batches(if passed.is_some() { files } else { &[] }, passed)?;
        let millis = runs.iter().map(ProcessOutput::millis).sum();
        let has_passed = runs.iter().all(|ran| ran.exit_code() == Some(0));
        runs.retain(|ran| has_passed || ran.exit_code() != Some(0));
        let has_not_started = |ran: &ProcessOutput| {
            matches!(ran.ending, ProcessEnd::NotStarted | ProcessEnd::Exited(Some(126 | 127)))
        };
        Ok(CheckResult {
            passed: has_passed,
            started: !runs.iter().any(has_not_started),
            millis,
            output: self
                .kept(runs.iter().map(ProcessOutput::output).collect::<Vec<_>>().join("\n").trim()),
            ..result
        })
    }

    /// One run where the system allows it, since a check may look at the files together.
    fn in_batches(&self, files: &[String], passed: Option<Passed>) -> Result<Vec<ProcessOutput>> {
        let is_bare = passed == Some(Passed::AsArguments);
        let limit = if is_bare { MAX_ARGUMENT_BYTES } else { MAX_SCRIPT_BYTES };
        let mut runs = Vec::new();
        let mut waiting = vec![files];
        let began = Instant::now();
        while let Some(batch) = waiting.pop() {
            let line = goal_file::command(self.check, self.brief, batch);
            let can_split = batch.len() > 1;
            if !can_split || line.len() + size_of::<usize>() * batch.len() <= limit {
                let ran = self.run_line(&line, self.timeout.saturating_sub(began.elapsed()))?;
                if ran.ending == ProcessEnd::TimedOut {
                    waiting.clear();
                }
                if !(can_split && line.len() > MAX_SCRIPT_BYTES && found_it_too_long(&ran)) {
                    runs.push(ran);
                    continue;
                }
            }
            let (first, second) = batch.split_at(batch.len() / 2);
            waiting.extend([second, first]);
        }
        Ok(runs)
    }

    fn run_line(&self, line: &str, timeout: Duration) -> Result<ProcessOutput> {
        let turn = self.turn;
        let script = self.turn.local.journal.folder.join("check.sh");
        let sourcing = format!(". {}", quoted(&script.to_string_lossy()));
        let is_long = line.len() > MAX_SCRIPT_BYTES;
        if is_long {
            accord_git::write_cache(&script, line.as_bytes())?;
        }
        let shell = process::shell(if is_long { &sourcing } else { line }, turn.tree.0);
        Ok(process::run(shell, &self.check.name, timeout, turn.report)?)
    }

    /// The output's end, and where to read the rest.
    fn kept(&self, output: &str) -> String {
        let name = accord_formats::Digest::of([self.check.name.as_bytes()]).cut(8);
        let end = tail(output);
        let file = self.turn.local.journal.folder.join(format!("check-{name}.log"));
        if end.len() < output.len() && std::fs::write(&file, output).is_ok() {
            format!("[the whole output is in {}]\n{end}", file.display())
        } else {
            end
        }
    }
}

/// Whether no language would take any of `name` for more than a name.
fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "_./-+@,=%:[]".contains(c))
}

/// A launcher such as `npx` joins its arguments into one, for which the limit is lower.
fn found_it_too_long(ran: &ProcessOutput) -> bool {
    let output = ran.output().to_lowercase();
    ran.ending != ProcessEnd::TimedOut
        && ["argument list too long", "e2big"].iter().any(|words| output.contains(words))
}
