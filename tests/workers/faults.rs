//! A worker, the server or the remote goes away.

use crate::cluster::{self, GOAL, await_no_agent, await_status, hanging_builder};
use crate::team::{reaches, until};

#[test]
fn a_killed_workers_step_is_done_by_another_and_no_other_step_is_repeated() {
    let (team, mut cluster) = cluster::start(&hanging_builder(1), |_| String::new());
    cluster.add_worker("--lost-after 10");
    reaches(&team.write_task().ann, "run AUTH-0001 --autonomous --detach", "running").ok();
    team.await_note("hangs-1");
    cluster.workers.clear();
    await_no_agent(&team);

    cluster.add_worker("");
    let run = await_status(&team.bob, "auth-0001-1", "success");
    assert_eq!(team.calls(), "architect-1 planner-1 test-writer-1 builder-1 builder-1 reviewer-1");
    assert_eq!((&run["cost_usd"], &run["cost_is_partial"]), (&0.5.into(), &true.into()));
    cluster.await_workflow("auth-0001-1", "COMPLETED");
    cluster.replay("lost-worker", 1);
}

#[test]
fn a_step_that_kills_its_job_each_time_is_given_up() {
    let (team, mut cluster) = cluster::start(&hanging_builder(3), |_| String::new());
    cluster.add_worker("");
    reaches(&team.ann, &format!("{GOAL} --detach"), "running");
    for attempt in 1..=3 {
        team.await_note(&format!("hangs-{attempt}"));
        let worker = cluster.workers[0].child.id();
        team.notes.sh(&format!("kill -9 $(cat /proc/{worker}/task/*/children)")).ok();
    }
    let run = await_status(&team.bob, "goal-1", "failed");
    assert!(run["reason"].as_str().unwrap().contains("SIGKILL"), "{run:#}");
    await_no_agent(&team);
    assert_eq!(team.calls(), "builder-1 builder-1 builder-1");
    reaches(&team.bob, "resume goal-1", "awaiting_approval");
}

#[test]
fn a_decision_made_while_the_server_is_down_is_picked_up_without_a_signal() {
    let (team, mut cluster) = cluster::start("", |_| String::new());
    cluster.add_worker("--poll 2 --lost-after 10");
    reaches(&team.write_task().ann, "run AUTH-0001", "waiting");
    cluster.server = None;
    team.bob.accord("runs").ok().says("auth-0001-1");
    team.bob.accord("spec approve lockout").exits(2).says("it is on record");
    team.ann.accord(GOAL).exits(2).says("cannot reach Temporal").never_says("tonic::");

    cluster.start_server();
    await_status(&team.ann, "auth-0001-1", "awaiting_approval");
    reaches(&team.ann, "decide auth-0001-1 approve", "success");
    assert_eq!(team.calls(), "architect-1 planner-1 test-writer-1 builder-1 reviewer-1");
}

#[test]
fn an_unreachable_remote_is_retried_and_the_agent_is_not_called_again() {
    let arms = r#"builder-*) : >"$NOTES/began"; until [ -e "$NOTES/go" ]; do sleep 0.1; done
        echo five >lock.txt ;;"#;
    let (team, mut cluster) = cluster::start(arms, |_| String::new());
    let root = team.ann.sibling("");
    reaches(&team.ann, &format!("{GOAL} --detach"), "running");
    let outage = |cluster: &cluster::Cluster, retries: usize| {
        until("a retry", || {
            cluster.workers[0].output().matches("will try again").count() > retries
        });
        root.sh("mv gone remote").ok();
    };

    // Before the first step.
    let worker = cluster::clone(&cluster.place, "worker");
    root.sh("mv remote gone").ok();
    cluster.workers.push(cluster::Process::start(&worker, "worker", "accord-worker serve"));
    team.ann.accord("runs").ok().says("as this clone last saw them").says("goal-1");
    team.ann.accord("note goal-1 Lost").exits(2);
    outage(&cluster, 0);

    // When the agent has been paid.
    team.await_note("began");
    let retries = cluster.workers[0].output().matches("will try again").count();
    root.sh("mv remote gone").ok();
    team.notes.write("go", "");
    outage(&cluster, retries);
    await_status(&team.bob, "goal-1", "awaiting_approval");
    assert_eq!(team.calls(), "builder-1 reviewer-1");
    team.ann.accord("log goal-1").ok().never_says("Lost");
}

#[test]
fn a_cancelled_workflow_ends_the_agent_and_the_run() {
    let (team, mut cluster) = cluster::start(&hanging_builder(1), |_| String::new());
    cluster.add_worker("");
    reaches(&team.ann, &format!("{GOAL} --detach"), "running");
    team.await_note("hangs-1");
    cluster.workflow("cancel", "goal-1");
    cluster.await_workflow("goal-1", "CANCELED");
    await_no_agent(&team);
    reaches(&team.bob, "log goal-1", "failed").says("cancelled the run");
    cluster.replay("cancelled", 1);
}
