//! How the gate's time grows with the repository, and with the branch.

use std::fmt::Write;

use anyhow::{Result, ensure};

use super::fixture;
use super::timing::{medians, print_row};
use crate::scratch::Scratch;

const PUSH: [&str; 5] = ["git", "push", "--dry-run", "origin", "feature:main"];

fn scoped(head: &str) -> [&str; 6] {
    ["accord", "gate", "--base", "main", "--head", head]
}

/// Times the gate on a branch of 1,000 commits: the feature, then edits of its source files.
pub(super) fn long_branch(scratch: &Scratch, runs: u16) -> Result<()> {
    const COMMITS: usize = 1000;
    let changed = scratch.run(&["git", "diff", "--name-only", "main", "feature", "--", "src"])?;
    let mut stream = String::from("reset refs/heads/long\nfrom refs/heads/feature^0\n");
    for (number, path) in (1..COMMITS).zip(changed.lines().cycle()) {
        let text = format!("{}// Step {number}.\n", scratch.read(path)?);
        writeln!(stream, "commit refs/heads/long\ncommitter Demo <demo@example.com> now")?;
        writeln!(stream, "data <<END\nTake step {number}\nEND")?;
        writeln!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len())?;
    }
    scratch.write("../stream", stream)?;
    scratch.run(&["sh", "-c", "git fast-import --quiet --date-format=now <../stream"])?;
    let count = scratch.run(&["git", "rev-list", "--count", "main..long"])?;
    ensure!(count.trim() == COMMITS.to_string(), "the branch has {count} commits");

    let gates = ["long", "feature"].map(|head| scratch.command(&scoped(head)));
    let times = medians(gates, runs, || Ok(()))?;
    print_row("`gate --head` of a branch of 1,000 commits", times, "of one commit", "2");
    let push = |refspec| scratch.command(&[&PUSH[..4], &[refspec]].concat());
    let times = medians(["long:main", "feature:main"].map(push), runs, || Ok(()))?;
    print_row("its gated push", times, "of one commit", "2");
    Ok(())
}

/// Times the gate in a repository with ten times as many features.
pub(super) fn ten_times(
    usual: &Scratch,
    large: &Scratch,
    features: usize,
    runs: u16,
) -> Result<()> {
    fixture::build(large, features * 10)?;
    for (work, words, most, target) in [
        ("`gate --head`", &scoped("feature")[..], 100, "1.5"),
        ("the gated push", &PUSH, 100, "1.5"),
        ("`gate` of the work tree", &["accord", "gate"], 20, "2"),
        ("`gate --all`", &["accord", "gate", "--all"], 5, "11"),
    ] {
        let commands = [large, usual].map(|scratch| scratch.command(words));
        let times = medians(commands, runs.min(most), || Ok(()))?;
        print_row(&format!("{work} at ten times the size"), times, "the usual size", target);
    }
    let commands = [&["accord", "gate"], &["git", "status"]].map(|words| large.command(words));
    let times = medians(commands, runs.min(20), || Ok(()))?;
    print_row("`gate` of that work tree", times, "`git status` there", "1.5");
    Ok(())
}
