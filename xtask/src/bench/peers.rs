//! accord beside the tools that do part of its job. One that is not there gets a row that says so.

use std::fmt::Write;
use std::path::PathBuf;

use accord_os::RealPath;
use anyhow::{Result, ensure};

use super::timing::{medians, print_row, time, with_peak_memory};
use crate::scratch::Scratch;

const ALL: [&str; 3] = ["accord", "gate", "--all"];

#[derive(clap::Args)]
pub(super) struct Peers {
    /// OpenSpec's program
    #[arg(long, value_name = "FILE", default_value = "openspec")]
    openspec: String,
    /// Datarim's check-expectations-checklist.sh
    #[arg(long, value_name = "FILE")]
    datarim: Option<PathBuf>,
    /// ripgrep
    #[arg(long, value_name = "FILE", default_value = "rg")]
    rg: String,
}

pub(super) fn absent(work: &str, flag: &str) -> Result<()> {
    println!("| {work} | | not measured: name the peer with `--{flag} FILE` | | |");
    Ok(())
}

/// Gives `scratch` a commit with these folders of `usual` as `edit` leaves them, and nothing else.
fn copy_of(
    usual: &Scratch,
    scratch: &Scratch,
    folders: &[&str],
    edit: fn(&Scratch) -> Result<()>,
) -> Result<()> {
    scratch.run(&["git", "init", "-q"])?;
    folders.iter().try_for_each(|folder| scratch.copy(&usual.folder().join(folder), folder))?;
    edit(scratch)?;
    scratch.commit("Start")?;
    scratch.run(&["git", "gc", "-q"]).map(drop)
}

fn without_task_and_prd(scratch: &Scratch) -> Result<()> {
    for path in scratch.run(&["git", "ls-files", "--others", "wiki/specs"])?.lines() {
        let is_kept = |line: &&str| !line.starts_with("task:") && !line.starts_with("prd");
        let text: String = scratch.read(path)?.split_inclusive('\n').filter(is_kept).collect();
        scratch.write(path, text)?;
    }
    Ok(())
}

impl Peers {
    /// Times `gate --all` beside OpenSpec's validator. For a fair comparison, the first row gives
    /// accord only the specs and the tests that they cite.
    pub(super) fn openspec(
        &self,
        usual: &Scratch,
        [ours, theirs]: [&Scratch; 2],
        features: usize,
        runs: u16,
    ) -> Result<()> {
        copy_of(usual, ours, &["wiki/specs", "tests"], without_task_and_prd)?;
        let printed = ours.run(&ALL)?;
        ensure!(printed.contains("PASS: checked"), "accord did not pass all:\n{printed}");
        let work = format!("`gate --all` on {features} specs, {}", peak_memory(ours)?);
        let validate = || {
            let mut command = theirs.command(&[&self.openspec, "validate", "--all"]);
            command.env("OPENSPEC_TELEMETRY", "0").env("DO_NOT_TRACK", "1");
            command
        };
        for feature in 0..features {
            theirs.write(&format!("openspec/specs/feature-{feature}/spec.md"), spec(feature)?)?;
        }
        let Ok(output) = validate().output() else { return absent(&work, "openspec") };
        let printed = String::from_utf8_lossy(&output.stdout);
        ensure!(
            printed.contains(&format!("{features} passed")),
            "OpenSpec did not pass all:\n{printed}"
        );
        let commands = [ours.command(&ALL), usual.command(&ALL), validate()];
        let [specs, whole, peer] = medians(commands, runs.min(10), || Ok(()))?;
        print_row(&work, [specs, peer], "`openspec validate --all`", "1/15, 32 MiB");
        let work = format!("the same with their tasks, PRDs and code, {}", peak_memory(usual)?);
        print_row(&work, [whole, peer], "the same", "none");
        Ok(())
    }

    /// Times `gate --all` beside Datarim's validator, which is so slow that it is timed only once.
    pub(super) fn datarim(&self, usual: &Scratch, scratch: &Scratch, runs: u16) -> Result<()> {
        copy_of(usual, scratch, &["datarim"], |_| Ok(()))?;
        let count = scratch.run(&["git", "ls-files", "*-expectations.md"])?.lines().count();
        let work = format!("`gate --all` on {count} expectations files");
        let Some(validator) = &self.datarim else { return absent(&work, "datarim") };
        let each = r#"for file in datarim/tasks/*-expectations.md; do
            file=${file##*/}; bash "$0" --verify "${file%-expectations.md}" || exit
        done"#;
        let theirs = time(scratch.command(&["sh", "-c", each]).arg(validator.real_path()?))?;
        let [ours] = medians([scratch.command(&ALL)], runs.min(30), || Ok(()))?;
        print_row(&work, [ours, theirs], "Datarim's validator in a loop", "1/500");
        Ok(())
    }

    pub(super) fn ripgrep(&self, scratch: &Scratch, runs: u16) -> Result<()> {
        const FILES_PER_MARKER: usize = 150;
        let sources = scratch.run(&["git", "ls-files", "*.rs"])?;
        let marked: Vec<&str> = sources.lines().step_by(FILES_PER_MARKER).collect();
        let work = format!("`review scan`, {} markers", marked.len());
        let ours = ["accord", "review", "scan"];
        let theirs = [&self.rg, "-n", "REVIEW"];
        if scratch.output(&theirs).is_err() {
            return absent(&work, "rg");
        }
        for path in &marked {
            scratch.write(path, scratch.read(path)? + "// REVIEW: can this overflow?\n")?;
        }
        for words in [&ours, &theirs] {
            let found = scratch.run(words)?.matches("can this overflow?").count();
            ensure!(found == marked.len(), "{words:?} found {found} of {} markers", marked.len());
        }
        let commands = [scratch.command(&ours), scratch.command(&theirs)];
        print_row(&work, medians(commands, runs.min(30), || Ok(()))?, "`rg -n REVIEW`", "1.25");
        Ok(())
    }
}

fn peak_memory(scratch: &Scratch) -> Result<String> {
    Ok(with_peak_memory(scratch, &ALL)?.1)
}

/// The fixture's spec, as OpenSpec has it.
fn spec(feature: usize) -> Result<String> {
    let mut text = format!(
        "# Feature {feature}\n\n## Purpose\n\nFeature {feature} handles each of its eight cases \
         in the way that was agreed.\n\n## Requirements\n"
    );
    for case in 1..=8 {
        writeln!(
            text,
            "\n### Requirement: Case {case}\n\nThe feature SHALL handle case {case}.\n"
        )?;
        writeln!(text, "#### Scenario: Case {case}\n\n- **WHEN** case {case} comes up")?;
        writeln!(text, "- **THEN** it is handled as agreed")?;
    }
    Ok(text)
}
