//! Running the checks of a goal file on the files that the run has changed.

use std::time::{Duration, Instant};

use accord_engine::{CheckResult, GoalCheck, GoalFile};
use accord_project::Result;
use accord_prove::process::{self, ProcessEnd, ProcessOutput};
use accord_prove::sandbox::Sandbox;
use accord_prove::tail;

use super::context::Context;
use crate::goal_file::{self, Passed, quoted};

/// Linux takes 128 KiB as one argument, such as the script of `sh -c`.
const MAX_SCRIPT_BYTES: usize = 100 * 1024;
/// macOS takes 1 MiB of arguments, with a pointer for each and the environment.
const MAX_ARGUMENT_BYTES: usize = 768 * 1024;
/// A longer command is shown with its placeholders.
const MAX_SHOWN_BYTES: usize = 2000;

pub(super) fn run(step: &Context<'_>, goal: &GoalFile) -> Result<Vec<CheckResult>> {
    let start = &step.input.start;
    let mut changed = step.tree.git.changed_since(&start.base)?;
    changed.retain(|path| step.tree.git.path(path).exists());
    let timeout =
        Duration::from_secs(step.environment.source.settings()?.proof.timeout.get().into());
    let due = goal
        .checks
        .iter()
        .filter(|check| !step.input.instructions.skipped_checks.contains(&check.name));
    let sandbox = &step.sandbox()?;
    let results = due.map(|check| Check { step, goal, check, sandbox, timeout }.run_on(&changed));
    let results = results.collect::<Result<_>>()?;
    // What a check leaves behind is no part of the work.
    step.undo_all("what changed while the checks ran")?;
    Ok(results)
}

/// One check, ready to run.
struct Check<'a> {
    step: &'a Context<'a>,
    goal: &'a GoalFile,
    check: &'a GoalCheck,
    sandbox: &'a Sandbox,
    timeout: Duration,
}

impl Check<'_> {
    fn run_on(&self, files: &[String]) -> Result<CheckResult> {
        let check = self.check;
        let file_use = goal_file::passes_files(self.check, self.goal);
        let command = Some(goal_file::command(check, self.goal, files));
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
        if file_use == Some(Passed::AsText)
            && let Some(name) = files.iter().find(|name| !is_plain(name))
        {
            let output = format!(
                "The check was not run: its command could take the file name {name:?} for code. \
                 Rename the file, or make {{target_file}} an argument of its own."
            );
            return Ok(CheckResult { output, ..result });
        }
        let mut runs = self.in_batches(if file_use.is_some() { files } else { &[] }, file_use)?;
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
            output: self.shorten_output(
                runs.iter().map(ProcessOutput::output).collect::<Vec<_>>().join("\n").trim(),
            ),
            ..result
        })
    }

    /// Runs the command on `files`, in as few batches as the system allows, since a check may
    /// look at the files together.
    fn in_batches(&self, files: &[String], file_use: Option<Passed>) -> Result<Vec<ProcessOutput>> {
        let as_arguments = file_use == Some(Passed::AsArguments);
        let limit = if as_arguments { MAX_ARGUMENT_BYTES } else { MAX_SCRIPT_BYTES };
        let mut runs = Vec::new();
        let mut waiting = vec![files];
        let began = Instant::now();
        while let Some(batch) = waiting.pop() {
            let line = goal_file::command(self.check, self.goal, batch);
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
        let step = self.step;
        let script = self.step.environment.logs.join("check.sh");
        let sourcing = format!(". {}", quoted(&script.to_string_lossy()));
        let is_long = line.len() > MAX_SCRIPT_BYTES;
        if is_long {
            accord_git::write_cache(&script, line.as_bytes())?;
        }
        let shell = process::shell(if is_long { &sourcing } else { line }, step.tree.git.top());
        let shell = self.sandbox.confine(shell);
        Ok(process::run(shell, &self.check.name, timeout, step.environment.report)?)
    }

    /// The output's end, and where to read the rest.
    fn shorten_output(&self, output: &str) -> String {
        let name = accord_formats::Digest::of([self.check.name.as_bytes()]).cut(8);
        let end = tail(output);
        let file = self.step.environment.logs.join(format!("check-{name}.log"));
        if end.len() < output.len() && std::fs::write(&file, output).is_ok() {
            format!("[the whole output is in {}]\n{end}", file.display())
        } else {
            end
        }
    }
}

/// Whether `name` has no character that some language would read as code.
fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "_./-+@,=%:[]".contains(c))
}

/// Whether the command line was too long. A launcher such as `npx` joins its arguments into one,
/// for which the limit is lower.
fn found_it_too_long(ran: &ProcessOutput) -> bool {
    let output = ran.output().to_lowercase();
    ran.ending != ProcessEnd::TimedOut
        && ["argument list too long", "e2big"].iter().any(|words| output.contains(words))
}
