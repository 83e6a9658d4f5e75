//! `cargo xtask bench`: a release build beside what it is to be compared with, in one run.

mod fixture;
mod proof;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::scratch::Scratch;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How often each command is timed
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Tasks and specs in the repository, which gets 20 times as many files
    #[arg(long, default_value_t = 1000)]
    features: usize,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let accord = release_build()?;
    let scratch = Scratch::with(accord.clone())?;
    fixture::build(&scratch, args.features)?;
    let files = scratch.run(&["git", "ls-files"])?.lines().count();
    println!(
        "{} tasks, {0} specs of 8 criteria, {files} files; {}",
        args.features,
        scratch.run(&["git", "version"])?.trim()
    );
    println!("Medians of {} runs, taken in turns.\n", args.runs);
    println!("| Work | accord | Beside | Ratio | Target |\n| --- | --- | --- | --- | --- |");
    pushes(&scratch, args.runs)?;
    scan(&scratch, args.runs)?;
    proof::rows(&Scratch::with(accord)?, args.runs)
}

fn release_build() -> Result<PathBuf> {
    let shell = Shell::new()?;
    shell.change_dir(crate::workspace_root());
    cmd!(shell, "cargo build --quiet --release --package cargo-accord --bin accord")
        .quiet()
        .run()?;
    let metadata = cargo_metadata::MetadataCommand::new()
        .no_deps()
        .current_dir(crate::workspace_root())
        .exec()?;
    Ok(metadata.target_directory.join("release/accord").into())
}

fn pushes(scratch: &Scratch, runs: u16) -> Result<()> {
    scratch.write("../empty-hooks/pre-push", "#!/bin/sh\n")?;
    scratch.run(&["chmod", "+x", "../empty-hooks/pre-push"])?;
    let push = |refspec| scratch.command(&["git", "push", "--dry-run", "origin", refspec]);
    let unhooked = |refspec| {
        scratch.command(&[
            "git",
            "-c",
            "core.hooksPath=../empty-hooks",
            "push",
            "--dry-run",
            "origin",
            refspec,
        ])
    };
    let said = String::from_utf8(push("feature:main").output()?.stderr)?;
    ensure!(
        said.contains("checked 1 spec, 8 criteria"),
        "the hook did not judge the feature:\n{said}"
    );
    for (work, refspec) in [
        ("push of a finished feature", "feature:main"),
        ("push of a fix to a cited test", "hotfix:main"),
    ] {
        let times = medians([push(refspec), unhooked(refspec)], runs, || Ok(()))?;
        row(work, times, "an empty sh hook", "3");
    }
    let cache = scratch.folder().join(".git/accord/cache");
    let clear = || if cache.exists() { std::fs::remove_dir_all(&cache) } else { Ok(()) };
    row(
        "first push in a clone (no cache)",
        medians([push("feature:main"), unhooked("feature:main")], runs.min(10), clear)?,
        "an empty sh hook",
        "-",
    );
    Ok(())
}

fn scan(scratch: &Scratch, runs: u16) -> Result<()> {
    const FILES_PER_MARKER: usize = 150;
    let sources = scratch.run(&["git", "ls-files", "*.rs"])?;
    let marked: Vec<&str> = sources.lines().step_by(FILES_PER_MARKER).collect();
    for path in &marked {
        scratch.write(path, scratch.read(path)? + "// REVIEW: can this overflow?\n")?;
    }
    let (ours, theirs) = (["accord", "review", "scan"], ["rg", "-n", "REVIEW"]);
    for words in [&ours, &theirs] {
        let found = scratch.run(words)?.matches("can this overflow?").count();
        ensure!(found == marked.len(), "{words:?} found {found} of {} markers", marked.len());
    }
    let times = medians([scratch.command(&ours), scratch.command(&theirs)], runs, || Ok(()))?;
    row(&format!("`review scan`, {} markers", marked.len()), times, "`rg -n REVIEW`", "1.25");
    Ok(())
}

/// Times the commands in turns, so that a busy moment slows all alike.
fn medians<const N: usize>(
    mut commands: [Command; N],
    runs: u16,
    prepare: impl Fn() -> std::io::Result<()>,
) -> Result<[Duration; N]> {
    const WARM_UP: u16 = 2;
    let mut times = [const { Vec::new() }; N];
    for run in 0..runs.saturating_add(WARM_UP) {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            prepare()?;
            let start = Instant::now();
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
            times.extend((run >= WARM_UP).then(|| start.elapsed()));
            ensure!(status.success(), "{command:?} failed");
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    }))
}

fn row(work: &str, [ours, theirs]: [Duration; 2], beside: &str, target: &str) {
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;
    let ratio = ours.div_duration_f64(theirs);
    println!(
        "| {work} | {:.1} ms | {beside}: {:.1} ms | {ratio:.2} | {target} |",
        millis(ours),
        millis(theirs)
    );
}
