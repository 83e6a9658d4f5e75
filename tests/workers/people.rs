//! Several people with one run, the page, and what workers take from whom.

use serde_json::json;

use crate::cluster::{self, GOAL, Process, await_status};
use crate::sandbox::WISHES;
use crate::team::{reaches, until};
use crate::team_with;
use crate::web::Ui;

#[test]
fn the_page_of_another_clone_takes_a_run_from_its_spec_to_its_branch() {
    let team = team_with("", |_| String::new());
    let page = Ui::start(&team.bob);
    reaches(&team.write_task().ann, "run AUTH-0001", "waiting");
    page.get("/").is(200).says("auth-0001-1");
    page.get("/specs/lockout").is(200).says("It locks.");
    page.post("/api/specs/lockout/status", json!({ "status": "approved" })).is(200);
    assert_eq!(page.settled("auth-0001-1")["status"], "awaiting_approval");
    page.get("/runs/auth-0001-1").is(200).says("lock.txt");
    page.post("/api/runs/auth-0001-1/decision", json!({ "choice": "approve" })).is(200);
    assert_eq!(page.settled("auth-0001-1")["status"], "success");
    page.post("/api/runs/auth-0001-1/apply", json!({})).is(200);
    assert_eq!(team.bob.read("lock.txt"), "five\n");
}

#[test]
fn runs_wait_for_a_worker_and_of_two_decisions_only_the_first_counts() {
    let (team, mut cluster) = cluster::start("", |_| String::new());
    let (ann, bob) = (&team.ann, &team.bob);
    ann.accord("doctor").says("no worker is listening");
    let both = format!("(cd ../bob; accord {GOAL} --detach) & accord {GOAL} --detach; wait");
    ann.sh(&both).ok();
    bob.accord("runs").ok().says("goal-1").says("goal-2");
    cluster.add_worker("");
    await_status(bob, "goal-2", "awaiting_approval");
    let run = await_status(bob, "goal-1", "awaiting_approval");
    ann.accord("doctor").says("has heard from these workers");

    // Ann returns the code while Bob's editor is open, and while he has an edit in the worktree.
    let worktree = bob.sibling(run["worktree"].as_str().unwrap());
    worktree.write("mine.txt", "mine\n");
    let editor = "(cd ../work; accord decide goal-1 return --comment Again); echo Plan >";
    bob.with_env("EDITOR", editor).accord("edit goal-1 plan").exits(1).says("has moved on");
    reaches(bob, "resume goal-1", "awaiting_approval");
    reaches(ann, "decide goal-1 approve", "success");
    ann.accord("apply goal-1").ok();
    assert_eq!(ann.read("mine.txt"), "mine\n");
    ann.accord("log goal-1").ok().never_says("the plan was edited");
}

#[test]
fn workers_take_commands_only_from_the_protected_branch() {
    let team = team_with("", |_| String::new());
    let ann = &team.ann;
    let refusal = "only the commands of the protected branch";
    ann.edit("goal.yaml", "grep -q five lock.txt", "touch \"$NOTES/own\"");
    ann.accord(GOAL).exits(1).says(refusal);
    ann.git("stash -q").ok();
    ann.edit("accord.toml", "sh \"$NOTES/agent.sh\"", "touch \"$NOTES/own\"");
    ann.accord(GOAL).exits(1).says(refusal);

    // Her clone now takes her own commands for the protected ones. The workers do not.
    let pretend = || {
        ann.commit("Use my command");
        ann.git("update-ref refs/remotes/origin/main HEAD").ok();
    };
    pretend();
    reaches(ann, GOAL, "awaiting_approval");
    ann.git("stash pop -q").ok();
    pretend();
    reaches(ann, GOAL, "failed").says(refusal);
    assert_eq!(team.calls(), "builder-1 reviewer-1");
    assert!(!team.notes.exists("own"));
}

#[test]
fn only_documents_leave_the_checkout_and_a_merged_change_to_them_stops_the_run() {
    let team = team_with("", |_| String::new());
    let ann = &team.write_task().ann;
    ann.write(".gitignore", "datarim/\n").accord("run AUTH-0001").exits(1).says("git ignores");
    ann.write(".gitignore", "private/\n").write("private/AUTH-0001.md", "hunter2\n");
    ann.write(".env", "hunter2\n").write("qa/AUTH-0001.md", "Try six passwords.\n");
    reaches(ann, "run AUTH-0001", "waiting");
    assert!(team.notes.read("architect-1").contains("Try six passwords"));
    let remote = ann.sibling("remote");
    let root = ann.sibling("").dir;
    let everything = remote.git("log --all -p -m").ok().says("No guessing").never_says("hunter2");
    everything
        .never_says(&ann.dir.to_string_lossy())
        .never_says(&format!("{}/bob", root.display()));

    ann.edit(WISHES, "No guessing", "No guessing at all").git("add datarim").ok();
    ann.sh("git commit -q -m 'Ask for more' && git push -q origin main").ok();
    team.bob.accord("resume auth-0001-1").exits(3);
    until("the run notices", || {
        team.bob.accord("log auth-0001-1").stdout.contains("changed during")
    });
    reaches(&team.bob, "resume auth-0001-1", "waiting");
    assert!(team.notes.read("architect-1").contains("No guessing at all"));
}

#[test]
fn a_worker_does_nothing_for_a_run_that_its_remote_lacks() {
    let (team, mut cluster) = cluster::start("", |_| String::new());
    cluster.add_worker("");
    for run in ["other-1", "../../heads/main"] {
        let start = "workflow execute --type accord-run --task-queue shop --output json";
        let done = cluster.temporal(&format!("{start} --input '\"{run}\"'")).ok().json();
        assert_eq!(done["result"]["end"]["status"], "unknown", "{done:#}");
    }
    team.ann.git("push -q origin main:refs/accord/runs/other-1").ok();
    team.bob.accord("runs").ok().says("has no usable journal").says("There is no run yet");
}

#[test]
fn one_command_starts_a_server_and_a_worker_and_ends_both() {
    let (team, cluster) = cluster::without_server("", |_| String::new());
    let line = format!("accord-worker dev --port {}", cluster.port);
    let mut dev = Process::start(&team.ann, "dev", &line);
    until("it serves", || dev.output().contains("serving"));
    let run = team.ann.sh(&format!("timeout 240 accord {GOAL}"));
    assert!(dev.interrupt(), "{}", dev.output());
    run.exits(3).says("awaiting_approval");
    until("the server is gone", || team.ann.accord("doctor").stdout.contains("cannot reach"));
}
