//! 100 runs at once on 1, 2 and 4 workers, with an agent that answers at once, so that all the
//! time is accord's and Temporal's. `.ci/workers bench [WORKERS...]` runs it.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]
#![allow(dead_code, reason = "the helpers are shared with the tests")]

mod cluster;
#[path = "../sandbox.rs"]
mod sandbox;
#[path = "../run/team.rs"]
mod team;

use std::time::{Duration, Instant};

use jiff::Timestamp;

const RUNS: usize = 100;
/// Open, build, checks, review and finish.
const STEPS: usize = 5;

fn main() {
    println!("| Workers | Runs done | All runs | A step: median | 95th percentile |");
    println!("|---|---|---|---|---|");
    let asked: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    for workers in if asked.is_empty() { vec![1, 2, 4] } else { asked } {
        measure(workers);
    }
}

fn measure(workers: usize) {
    let (team, mut cluster) = cluster::start("", |_| String::new());
    for _ in 0..RUNS {
        team.ann.accord(&format!("{} --autonomous --detach", cluster::GOAL)).ok();
    }
    let began = Instant::now();
    (0..workers).for_each(|_| cluster.add_worker("--jobs 1"));
    let open = "workflow count --output json --query 'ExecutionStatus=\"Running\"'";
    while !cluster.temporal(open).ok().json()["count"].is_null() {
        assert!(began.elapsed().as_secs() < 1800, "the runs never ended");
        std::thread::sleep(Duration::from_secs(3));
    }
    let took = began.elapsed().as_secs();

    let listed = team.bob.accord("runs --format json").ok().json();
    let runs = listed["runs"].as_array().unwrap();
    let done = runs.iter().filter(|run| run["status"] == "success").count();
    let mut steps: Vec<f64> =
        runs.iter().flat_map(|run| step_times(&cluster, run["run"].as_str().unwrap())).collect();
    steps.sort_by(f64::total_cmp);
    let at = |percent: usize| steps[steps.len() * percent / 100];
    println!("| {workers} | {done} of {RUNS} | {took} s | {:.2} s | {:.2} s |", at(50), at(95));
    assert_eq!((done, steps.len()), (RUNS, RUNS * STEPS));
    assert_eq!(team.calls().matches("builder").count(), RUNS);
}

/// The seconds from when a worker took each step until Temporal had its result.
fn step_times(cluster: &cluster::Cluster, run: &str) -> Vec<f64> {
    let history = cluster.history(run);
    let events = history["events"].as_array().unwrap();
    let event = |id: &serde_json::Value| events.iter().find(|it| it["eventId"] == *id).unwrap();
    let time = |event: &serde_json::Value| {
        let at: Timestamp = event["eventTime"].as_str().unwrap().parse().unwrap();
        at.as_millisecond() as f64 / 1000.0
    };
    let took = |completed: &serde_json::Value| {
        let ids = completed.get("activityTaskCompletedEventAttributes")?;
        // Only a step has a summary.
        event(&ids["scheduledEventId"])["userMetadata"].get("summary")?;
        Some(time(completed) - time(event(&ids["startedEventId"])))
    };
    events.iter().filter_map(took).collect()
}
