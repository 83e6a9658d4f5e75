//! Agents' steps as Nomad batch jobs.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener};

use serde_json::Value;

use crate::cluster::{self, Cluster, GOAL, Process, await_no_agent, await_status, free_port};
use crate::sandbox::Sandbox;
use crate::team::{Team, reaches, until};

const TOKEN: &str = "2b778dd9-f5f1-6f29-b4b4-9a5fa948757a";

/// A Nomad agent with ACLs, which talks to nothing beyond loopback.
struct Nomad {
    agent: Process,
    place: Sandbox,
}

/// Nomad asks Consul even when told not to, so it is given one that only says no.
fn consul_stub() -> u16 {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let _ = stream.write_all(b"HTTP/1.1 503 Unavailable\r\nContent-Length: 0\r\n\r\n");
        }
    });
    port
}

impl Nomad {
    fn start(cluster: &mut Cluster) -> Self {
        let port = free_port();
        let place = cluster.place.sibling("nomad");
        let settings = include_str!("nomad.hcl")
            .replace("$DATA", &place.dir.join("data").to_string_lossy())
            .replace("$CONSUL", &consul_stub().to_string())
            .replace("$HTTP", &port.to_string())
            .replace("$RPC", &free_port().to_string())
            .replace("$SERF", &free_port().to_string());
        place.write("agent.hcl", settings).write("token", TOKEN);
        let agent = Process::start(&place, "nomad", "nomad agent -dev -config=agent.hcl");
        let address = format!("http://127.0.0.1:{port}");
        cluster.place =
            cluster.place.with_env("NOMAD_ADDR", &address).with_env("NOMAD_TOKEN", TOKEN);
        let place = cluster.place.sibling("nomad");
        until("Nomad has a leader", || place.sh("nomad acl bootstrap token").code == Some(0));
        Self { agent, place }
    }

    fn register(&self, team: &Team) {
        self.place.write("step.hcl", team.ann.sh("accord-worker nomad-job").ok().stdout);
        let remote = self.place.with_env("REMOTE", self.place.sibling("remote").dir);
        remote.sh("nomad job run -var \"repository=$REMOTE\" step.hcl").ok();
    }

    /// The jobs that were dispatched.
    fn jobs(&self) -> Vec<Value> {
        let listed = self.place.sh("nomad operator api /v1/jobs?prefix=shop/").ok().json();
        listed.as_array().unwrap().clone()
    }

    /// The process of the task that is running.
    fn task(&self) -> String {
        let is_task = |id: &String| {
            let line = std::fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
            line.contains("\0job\0--url\0") && line.contains(&*self.place.dir.to_string_lossy())
        };
        let ids = std::fs::read_dir("/proc").unwrap().flatten();
        ids.map(|entry| entry.file_name().to_string_lossy().into_owned()).find(is_task).unwrap()
    }
}

impl Drop for Nomad {
    /// In development mode it then stops its tasks, which `kill -9` would leave running.
    fn drop(&mut self) {
        self.agent.interrupt();
    }
}

fn start(arms: &str) -> (Team, Cluster, Nomad) {
    let (team, mut cluster) = cluster::start(arms, |_| "dispatch = \"nomad\"\n".into());
    let nomad = Nomad::start(&mut cluster);
    (team, cluster, nomad)
}

#[test]
fn each_agent_step_is_one_job_even_if_its_worker_is_killed() {
    let arms = r#"builder-*) env >"$NOTES/env"; until [ -e "$NOTES/go" ]; do sleep 0.1; done
        echo five >lock.txt ;;"#;
    let (team, mut cluster, nomad) = start(arms);
    cluster.add_worker("--lost-after 10");
    reaches(&team.ann, GOAL, "failed").says("accord-worker nomad-job");
    nomad.register(&team);
    team.bob.accord("decide goal-1 continue --no-resume").ok();
    team.await_note("env");

    cluster.workers.clear();
    cluster.add_worker("");
    until("the other worker has the step", || {
        let described = cluster.workflow("describe --output json", "goal-1").json();
        let activity = &described["pendingActivities"][0];
        activity["attempt"] == 2 && activity["state"] == "PENDING_ACTIVITY_STATE_STARTED"
    });
    team.notes.write("go", "");
    await_status(&team.bob, "goal-1", "awaiting_approval");
    assert_eq!(team.calls(), "builder-1 reviewer-1");
    assert_eq!(nomad.jobs().len(), 2);
    let variables = team.notes.read("env");
    assert!(variables.contains("NOMAD_ALLOC_ID") && !variables.contains(TOKEN));
    cluster.await_idle("goal-1");
    cluster.workflow("show --detailed", "goal-1").never_says(TOKEN);
    team.bob.accord("log goal-1 --all").ok().never_says(TOKEN);
    cluster.replay("nomad", 1);
}

#[test]
fn a_killed_task_is_reported_with_its_log_and_a_cancelled_one_is_stopped() {
    let (team, mut cluster, nomad) = start(&cluster::hanging_builder(2));
    nomad.register(&team);
    cluster.add_worker("");
    reaches(&team.ann, &format!("{GOAL} --detach"), "running");
    team.await_note("hangs-1");
    nomad.place.sh(&format!("kill -9 {}", nomad.task())).ok();
    // The second builder gets its lock only once the first is gone.
    team.await_note("hangs-2");
    team.bob
        .accord("log goal-1")
        .ok()
        .says("left no result")
        .says("goal-1: [iteration 1/5] Builder");
    assert_eq!(nomad.jobs().len(), 2, "Nomad itself restarts nothing");

    cluster.workflow("cancel", "goal-1");
    cluster.await_workflow("goal-1", "CANCELED");
    await_no_agent(&team);
    reaches(&team.bob, "log goal-1", "failed").says("cancelled the run");
    assert_eq!(nomad.jobs().iter().filter(|job| job["Stop"] == true).count(), 1);
    assert_eq!(team.calls(), "builder-1 builder-1");
}
