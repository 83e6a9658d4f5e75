//! What the hooks add to git's own commands.

use std::process::Command;

use anyhow::{Result, ensure};

use super::timing::{format_time, medians, print_row};
use crate::scratch::Scratch;

const EMPTY: &str = "an empty sh hook";

/// Makes `../empty-hooks`, which has `hook` and nothing else.
fn write_empty(scratch: &Scratch, hook: &str) -> Result<()> {
    let path = format!("../empty-hooks/{hook}");
    scratch.write(&path, "#!/bin/sh\n")?;
    scratch.run(&["chmod", "+x", &path]).map(drop)
}

/// A git command with the hooks of `folder`, or with accord's.
fn git(scratch: &Scratch, folder: Option<&str>, words: &[&str]) -> Command {
    let mut command = scratch.command(&["git"]);
    if let Some(folder) = folder {
        command.arg("-c").arg(format!("core.hooksPath={}", scratch.beside(folder).display()));
        // From 2.54 on, git also starts accord from its config.
        for hook in ["pre-push", "reference-transaction"] {
            command.arg("-c").arg(format!("hook.accord-{hook}.enabled=false"));
        }
    }
    command.args(words);
    command
}

/// Times gated pushes beside pushes with an empty hook.
pub(super) fn pushes(scratch: &Scratch, runs: u16) -> Result<()> {
    write_empty(scratch, "pre-push")?;
    let both = |refspec| {
        [None, Some("empty-hooks")]
            .map(|hooks| git(scratch, hooks, &["push", "--dry-run", "origin", refspec]))
    };
    let [mut gated, _] = both("feature:main");
    let printed = String::from_utf8(gated.output()?.stderr)?;
    ensure!(
        printed.contains("checked 1 spec, 8 criteria"),
        "the hook did not judge it:\n{printed}"
    );
    ensure!(!printed.contains("warning"), "the fixture is not sound:\n{printed}");
    for (work, refspec) in [
        ("`git push --dry-run` of a finished feature", "feature:main"),
        ("the same of a fix to a cited test", "hotfix:main"),
    ] {
        print_row(work, medians(both(refspec), runs, || Ok(()))?, EMPTY, "1.5");
    }
    let cache = scratch.folder().join(".git/accord/cache");
    let clear = || Ok(if cache.exists() { std::fs::remove_dir_all(&cache) } else { Ok(()) }?);
    let times = medians(both("feature:main"), runs.min(10), clear)?;
    print_row("the same as a clone's first push, if that must build the cache", times, EMPTY, "4");
    // As in a new clone, the cache is then built for main, and the feature's documents are new.
    let install = || {
        clear()?;
        scratch.run(&["git", "switch", "-q", "main"])?;
        scratch.run(&["accord", "hooks", "install"])?;
        scratch.run(&["git", "switch", "-q", "feature"]).map(drop)
    };
    let times = medians(both("feature:main"), runs.min(10), install)?;
    print_row("a clone's first push after `hooks install`", times, EMPTY, "4");
    Ok(())
}

/// Times a gated push in a copy of `usual` with the settings that `accord init` writes, so that the
/// gate also reads an approval and test results.
pub(super) fn proven_push(usual: &Scratch, scratch: &Scratch, runs: u16) -> Result<()> {
    let run = |line: &str| scratch.run(&["sh", "-c", line]).map(drop);
    write_empty(scratch, "pre-push")?;
    scratch.run(&["git", "clone", "-q", "-b", "main", &usual.folder().to_string_lossy(), "."])?;
    run("git remote remove origin && rm accord.toml")?;
    scratch.run(&["accord", "init", "--no-hooks"])?;
    // It stands in for a test runner, and fails on any other code.
    let runner = "true {files}; cmp -s shop.py ../shop.py || f='<failure/>'; \
        echo \"<testsuite><testcase classname='test_shop' name='test_ac_001'>$f</testcase></testsuite>\" >{junit}";
    let runner = runner.replace("../shop.py", &scratch.beside("shop.py").to_string_lossy());
    let settings = format!("[proof]\ncommand = {runner:?}\n");
    scratch.write("accord.toml", scratch.read("accord.toml")?.replace("[proof]\n", &settings))?;
    scratch.commit("Set accord up")?;
    run("git clone -q --bare . ../remote.git && git remote add -f origin ../remote.git")?;
    scratch.run(&["accord", "hooks", "install"])?;
    run("git switch -q -c prices")?;
    scratch.run(&["accord", "new", "Prices", "--spec-only", "--criterion", "Each costs ten."])?;
    scratch.run(&["accord", "spec", "approve", "prices"])?;
    for path in ["shop.py", "../shop.py"] {
        scratch.write(path, "def price(count):\n    return count * 10\n")?;
    }
    let test = "import shop\n\ndef test_ac_001():\n    assert shop.price(2) == 20\n";
    scratch.write("test_shop.py", test)?;
    scratch.run(&["accord", "prove"])?;
    scratch.commit("Add prices")?;
    let push = ["push", "--dry-run", "origin", "prices:main"];
    let times =
        medians([None, Some("empty-hooks")].map(|of| git(scratch, of, &push)), runs, || Ok(()))?;
    print_row("the push of an approved and proven feature, as after `init`", times, EMPTY, "1.5");
    Ok(())
}

/// Makes `../floor-hooks`, whose hook is a program with no library that exits at once. No hook can
/// start sooner. Returns whether this system can build it.
fn write_floor(scratch: &Scratch) -> Result<bool> {
    let source = "#include <unistd.h>\nvoid _start(void) { _exit(0); }\n";
    scratch.write("../floor-hooks/exit.c", source)?;
    let build = "cd ../floor-hooks && cc -static -nostartfiles exit.c -o reference-transaction";
    Ok(scratch.run(&["sh", "-c", build]).is_ok())
}

/// Times commands that move many refs, since git starts the `reference-transaction` hook for each.
pub(super) fn transactions(scratch: &Scratch, runs: u16) -> Result<()> {
    let run = |line: &str| scratch.run(&["sh", "-c", line]).map(drop);
    write_empty(scratch, "reference-transaction")?;
    run("git init -q && git commit -q --allow-empty -m Start && git switch -q -c long &&
        for n in $(seq 20); do echo $n >$n.txt && git add . && git commit -q -m $n; done &&
        git switch -q main && echo moved >moved.txt && git add . && git commit -q -m Move &&
        git clone -q --bare . ../remote.git && git remote add origin ../remote.git &&
        for n in $(seq 98); do git -C ../remote.git branch topic-$n long; done")?;
    scratch.run(&["accord", "hooks", "install"])?;
    let reset = "git -c core.hooksPath=../none switch -q -C work long";
    let forget = "git for-each-ref --format='delete %(refname)' refs/remotes |
        git -c core.hooksPath=../none update-ref --stdin";
    for (work, words, before, most) in [
        (
            "a commit on a feature branch",
            &["commit", "--allow-empty", "-m", "More"][..],
            reset,
            100,
        ),
        ("a rebase of 20 commits", &["rebase", "main"], reset, 20),
        ("a fetch of 100 new refs", &["fetch", "origin"], forget, 20),
    ] {
        let commands = [None, Some("empty-hooks"), Some("none")].map(|of| git(scratch, of, words));
        let [ours, empty, none] = medians(commands, runs.min(most), || run(before))?;
        print_row(
            &format!("{work} ({} with no hook)", format_time(none)),
            [ours, empty],
            EMPTY,
            "none",
        );
    }
    let rebases = |hooks| [hooks, Some("none")].map(|of| git(scratch, of, &["rebase", "main"]));
    let times = medians(rebases(None), runs.min(20), || run(reset))?;
    print_row("that rebase", times, "no hook", "3");
    if write_floor(scratch)? {
        let times = medians(rebases(Some("floor-hooks")), runs.min(20), || run(reset))?;
        print_row(
            "the same with no accord, and a program that only exits",
            times,
            "no hook",
            "none",
        );
    }
    Ok(())
}
