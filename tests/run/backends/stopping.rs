//! An agent that does not end by itself is ended, with all that it started.

use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use super::claude;
use crate::run::scripted;
use crate::sandbox::Sandbox;

/// Ignores TERM, and starts one child in its own group and one in another, as agent CLIs do.
/// Then it prints the stream `late`, if there is one, and hangs.
///
/// All three hold a FIFO open, so reading that ends only once they are all gone. One that is
/// waited for, and not stopped, writes to it.
const HANGS: &str = r#"trap '' TERM; exec 9>"$NOTES/alive"
{ sleep 100 && echo the child outlived >&9; } &
setsid sh -c 'touch "$NOTES/hangs"; sleep 100 && echo the session outlived >&9' &
until [ -e "$NOTES/hangs" ]; do sleep 0.05; done
[ ! -e "$NOTES/late.stream" ] || cat "$NOTES/late.stream"
sleep 100 && echo the agent outlived >&9"#;

/// Does `stop`, which must end the agent that [`HANGS`].
fn leaves_nothing(repo: &Sandbox, stop: impl FnOnce()) {
    let notes = repo.sibling("notes");
    notes.sh("mkfifo alive").ok();
    let mut reader = notes.command("sh").args(["-c", "cat alive >heard"]).spawn().unwrap();
    stop();
    assert!(notes.exists("hangs"));
    until(|| reader.try_wait().unwrap().is_some());
    assert_eq!(notes.read("heard"), "");
}

/// Waits for a minute at most.
#[track_caller]
fn until(mut holds: impl FnMut() -> bool) {
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        holds()
    }));
}

#[test]
fn a_hung_command_is_timed_out_with_its_children() {
    let repo = scripted(&format!("builder-*) {HANGS} ;;"), "timeout = 3");
    leaves_nothing(&repo, || {
        repo.driven("run --spec goal.yaml").stops("failed", 1).says("timed out after 3 s");
    });
}

#[test]
fn an_agent_is_asked_to_stop_before_it_is_killed() {
    let repo =
        scripted("builder-*) trap 'touch \"$NOTES/tidied\"' TERM; sleep 100 ;;", "timeout = 2");
    repo.driven("run --spec goal.yaml").stops("failed", 1).says("timed out");
    assert!(repo.sibling("notes").exists("tidied"));
}

#[test]
fn a_silent_cli_is_stopped_with_its_children_and_its_tokens_count() {
    let fake = claude::fake("idle_timeout = 3");
    let [first, second] =
        ["a", "b"].map(|path| claude::uses("1", "Read", json!({ "file_path": path })));
    fake.prints("builder", &[first, second]).then(HANGS);
    leaves_nothing(&fake.repo, || {
        fake.builder_fails("said nothing for 3 s").says("110 tokens, cost unknown");
    });
}

#[test]
fn a_cli_that_talks_for_ever_meets_the_total_timeout() {
    let fake = claude::fake("timeout = 2");
    fake.prints("builder", &[]).then("while echo {}; do sleep 0.1; done");
    fake.builder_fails("timed out after 2 s");
}

#[test]
fn a_cli_that_lives_on_after_its_result_has_succeeded() {
    let fake = claude::fake("");
    fake.then(HANGS);
    leaves_nothing(&fake.repo, || drop(fake.is_approved()));
}

#[test]
fn a_cli_is_stopped_with_its_children_when_its_tokens_pass_the_budget() {
    let fake = claude::fake("[budget.run]\ntokens = 200");
    fake.prints("builder", &[]).prints("late", &claude::says("{}")[..5]).then(HANGS);
    leaves_nothing(&fake.repo, || {
        fake.run().stops("waiting", 3).says("limit of cost or tokens").says("330 tokens");
    });
}

#[test]
fn an_agent_dies_with_accord_and_the_run_goes_on() {
    let arm =
        format!("builder-*) [ -e \"$NOTES/hangs\" ] || {{ {HANGS}; }}; echo five >lock.txt ;;");
    let repo = scripted(&arm, "");
    leaves_nothing(&repo, || {
        let mut command = repo.command(crate::sandbox::ACCORD);
        command.args(["run", "--spec", "goal.yaml"]).stderr(Stdio::null());
        let mut accord = command.spawn().unwrap();
        until(|| repo.sibling("notes").exists("hangs"));
        accord.kill().and_then(|()| accord.wait()).unwrap();
    });
    repo.driven("resume goal-1").stops("awaiting_approval", 3);
}

#[test]
fn a_stop_ends_the_agent_or_the_check_and_pauses_the_run() {
    let once = format!("[ -e \"$NOTES/hangs\" ] || {{ {HANGS}; }}");
    for (builds, checks) in [(once.as_str(), ""), ("true", once.as_str())] {
        let arms =
            format!("builder-*) echo five >lock.txt; {builds}; echo '{{\"cost_usd\": 1}}' ;;");
        let repo = scripted(&arms, "");
        repo.sibling("notes").write("check.sh", checks);
        repo.edit("goal.yaml", "grep -q", "sh \"$NOTES/check.sh\"; grep -q");
        leaves_nothing(&repo, || {
            let mut command = repo.command(crate::sandbox::ACCORD);
            command.args(["run", "--spec", "goal.yaml", "--autonomous"]);
            let mut accord = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            until(|| repo.sibling("notes").exists("hangs"));
            repo.as_agent().accord("stop goal-1").exits(1).says("only a person");
            let run = repo.driven("stop goal-1").stops("waiting", 0);
            assert_eq!(run.json()["waiting_for"]["kind"], "paused");
            assert_eq!(run.json()["cost_is_partial"], checks.is_empty());
            assert_eq!(run.worktree(&repo).read("lock.txt"), "five\n");
            assert_eq!(accord.wait().unwrap().code(), Some(3));
        });
        repo.accord("log goal-1").says("stopped the run (Test)").never_says("interrupted");
        repo.driven("resume goal-1").stops("success", 0).never_says("a person's edits");
        repo.accord("stop goal-1").exits(1).says("has ended");
    }
}

#[test]
fn a_run_that_waits_has_nothing_to_stop() {
    let repo = scripted("builder-*) echo five >lock.txt ;;", "");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    repo.accord("stop goal-1").exits(1).says("is not at work");
}
