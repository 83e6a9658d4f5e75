//! A Temporal server of one test's own, and its workers.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};
use crate::team::{Team, until};

pub(crate) const GOAL: &str = "run --spec goal.yaml";
pub(crate) const QUEUE: &str = "shop";

/// A program in the background. It is killed when this is dropped.
pub(crate) struct Process {
    pub(crate) child: Child,
    log: std::path::PathBuf,
}

impl Process {
    /// Starts `line` in `place`, with its output in the file `../NAME.log`.
    pub(crate) fn start(place: &Sandbox, name: &str, line: &str) -> Self {
        let log = place.sibling("").dir.join(format!("{name}.log"));
        let file = File::options().create(true).append(true).open(&log).unwrap();
        let mut command = place.command("/bin/sh");
        command.args(["-c", &format!("exec {line}")]).process_group(0);
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { child, log }
    }

    pub(crate) fn output(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Asks it to end, and returns whether it did so without an error.
    pub(crate) fn interrupt(&mut self) -> bool {
        let id = self.child.id().to_string();
        Command::new("sh").args(["-c", "kill -INT $0", &id]).status().unwrap();
        self.child.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let output = self.output();
            let lines: Vec<&str> = output.lines().collect();
            eprintln!("{:?}:\n{}", self.log, lines[lines.len().saturating_sub(40)..].join("\n"));
        }
    }
}

/// A port below those that the system hands out, so that it stays free until it is used.
pub(crate) fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 100) as u16 * 100;
    let mut ports = std::iter::repeat_with(|| first + NEXT.fetch_add(1, Ordering::Relaxed));
    ports.find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()).unwrap()
}

pub(crate) fn await_port(port: u16) {
    until("a server listens", || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok());
}

pub(crate) struct Cluster {
    pub(crate) workers: Vec<Process>,
    pub(crate) server: Option<Process>,
    /// The environment of workers and of the `temporal` CLI.
    pub(crate) place: Sandbox,
    pub(crate) port: u16,
    clones: usize,
}

/// A team whose runs are on Temporal, and its server, with no worker yet. `settings` may begin with
/// more keys of `[engine]`.
pub(crate) fn start(arms: &str, settings: impl FnOnce(&Sandbox) -> String) -> (Team, Cluster) {
    let (team, mut cluster) = without_server(arms, settings);
    cluster.start_server();
    (team, cluster)
}

pub(crate) fn without_server(
    arms: &str,
    settings: impl FnOnce(&Sandbox) -> String,
) -> (Team, Cluster) {
    let engine = format!("[engine]\nkind = \"temporal\"\nqueue = \"{QUEUE}\"\n");
    let mut team = Team::new(arms, |repo| engine + &settings(repo));
    let port = free_port();
    team.ann = team.ann.with_env("TEMPORAL_ADDRESS", format!("127.0.0.1:{port}"));
    team.bob = clone(&team.ann, "bob");
    let place = team.ann.sibling("servers").with_env("TEMPORAL_VERSION_CHECK_DISABLED", "1");
    (team, Cluster { workers: Vec::new(), server: None, place, port, clones: 0 })
}

/// A new clone of the remote, whose user has folders of their own.
pub(crate) fn clone(like: &Sandbox, name: &str) -> Sandbox {
    like.sibling("").git(&format!("clone -q --no-local remote {name}")).ok();
    let own = like.sibling(&format!("{name}-files")).dir;
    like.sibling(name).with_env("TMPDIR", &own).with_env("XDG_STATE_HOME", &own)
}

impl Cluster {
    /// Starts the server, with the data that it had if it was killed.
    pub(crate) fn start_server(&mut self) {
        let line = format!(
            "temporal server start-dev --ip 127.0.0.1 --headless --port {} --db-filename t.db \
             --dynamic-config-value frontend.enableServerVersionCheck=false",
            self.port
        );
        self.server = Some(Process::start(&self.place, "temporal", &line));
        await_port(self.port);
        until("the namespace exists", || self.temporal("workflow count").code == Some(0));
    }

    /// Starts a worker in a clone of its own.
    pub(crate) fn add_worker(&mut self, flags: &str) {
        self.clones += 1;
        let name = format!("worker-{}", self.clones);
        let line = format!("accord-worker serve {flags}");
        self.workers.push(Process::start(&clone(&self.place, &name), &name, &line));
    }

    pub(crate) fn temporal(&self, line: &str) -> Run {
        self.place.sh(&format!("exec temporal {line}"))
    }

    /// Runs `temporal workflow VERB` on the workflow of `run`.
    pub(crate) fn workflow(&self, verb: &str, run: &str) -> Run {
        self.temporal(&format!("workflow {verb} --workflow-id {QUEUE}.{run}")).ok()
    }

    pub(crate) fn history(&self, run: &str) -> Value {
        self.workflow("show --output json", run).json()
    }

    /// Waits until the workflow of `run` has the status `WORKFLOW_EXECUTION_STATUS_...`.
    pub(crate) fn await_workflow(&self, run: &str, status: &str) {
        until(status, || {
            let described = self.workflow("describe --output json", run).json();
            described["workflowExecutionInfo"]["status"].as_str().unwrap().ends_with(status)
        });
    }

    /// Waits until the workflow of `run` has dealt with every signal, and waits for the next.
    pub(crate) fn await_idle(&self, run: &str) {
        until("the workflow waits", || {
            let history = self.history(run);
            let last = history["events"].as_array().unwrap().last().unwrap();
            last["eventType"] == "EVENT_TYPE_TIMER_STARTED"
        });
    }

    /// Checks that all `count` histories replay. `UPDATE_HISTORIES=FOLDER` keeps each as
    /// `NAME-N.binpb`.
    pub(crate) fn replay(&self, name: &str, count: usize) {
        let saved = self.place.sibling("histories");
        let replay = || saved.sh("accord-worker replay --query '' --save .").ok();
        until("all are listed", || replay().stdout.matches("replays").count() >= count);
        let Some(folder) = std::env::var_os("UPDATE_HISTORIES") else { return };
        for (number, file) in (1..).zip(std::fs::read_dir(&saved.dir).unwrap()) {
            let kept = std::path::Path::new(&folder).join(format!("{name}-{number}.binpb"));
            std::fs::copy(file.unwrap().path(), kept).unwrap();
        }
    }
}

/// A builder whose first `calls` do not end. For each, `$NOTES/hangs-N` appears. `$NOTES/alive` is
/// locked for as long as one of them lives.
pub(crate) fn hanging_builder(calls: usize) -> String {
    format!(
        r#"builder-*) n=$(grep -c builder "$NOTES/calls")
        [ $n -gt {calls} ] || flock "$NOTES/alive" sh -c ': >"$NOTES/hangs-$0"; sleep 600' $n
        echo five >lock.txt; echo '{{"cost_usd": 0.5}}' ;;"#
    )
}

/// Waits until no [`hanging_builder`] is left.
#[track_caller]
pub(crate) fn await_no_agent(team: &Team) {
    until("the agent is gone", || team.notes.sh("flock -n alive true").code == Some(0));
}

/// Waits until `run` has `status`, without waking its workflow.
#[track_caller]
pub(crate) fn await_status(who: &Sandbox, run: &str, status: &str) -> Value {
    let read = || who.accord(&format!("log {run} --format json")).json();
    until(status, || read()["status"] == status);
    read()
}
