//! What a signal can and cannot do, and the workflow's history.

use crate::cluster::{self, Cluster, GOAL, await_status};
use crate::sandbox::Sandbox;
use crate::team::{SPEC, reaches, until};

const RUN: &str = "auth-0001-1";

/// Sends a signal that claims an approval, and waits until a worker has dealt with it.
fn claim_approval(cluster: &Cluster) {
    cluster.workflow(r#"signal --name human_verdict --input '{"status": "approved"}'"#, RUN);
    cluster.await_idle(RUN);
}

/// Adds an event to the journal with git alone, with the worktree's files as its commit.
fn push_edit(clone: &Sandbox, worktree: &Sandbox, files: &str) {
    worktree.commit("By hand");
    let commit = worktree.rev("HEAD");
    let line = format!(
        r#"{{"version":1,"at":"2027-01-01T00:00:00Z","event":"hand_edit","commit":"{commit}","files":[{files}]}}"#
    );
    let script = format!(
        "set -e; r=refs/accord/runs/{RUN}; j=.accord/run/journal.jsonl; export GIT_INDEX_FILE=../index
        git fetch -q origin +$r:$r; git read-tree $r
        blob=$({{ git show $r:$j; echo '{line}'; }} | git hash-object -w --stdin)
        git update-index --cacheinfo 100644,$blob,$j
        git push -q origin $(git commit-tree -p $r -p {commit} -m Edit $(git write-tree)):$r"
    );
    clone.sh(&script).ok();
}

#[test]
fn a_signal_approves_nothing_without_a_current_signed_decision() {
    let (team, mut cluster) = cluster::start("", |repo| repo.new_approver("boss", "ed25519"));
    cluster.add_worker("");
    let (ann, bob) = (&team.write_task().ann, &team.bob);
    let run = reaches(ann, "run AUTH-0001", "waiting").json();
    let worktree = ann.sibling(run["worktree"].as_str().unwrap());
    let is_still_waiting = || {
        claim_approval(&cluster);
        reaches(bob, &format!("log {RUN}"), "waiting");
        assert_eq!(team.calls(), "architect-1");
    };
    is_still_waiting();

    // Decides in a copy that has `settings`, where accord tells no run of it.
    let approve = |name: &str, settings: &str, flags: &str| {
        let copy = cluster::clone(ann, name);
        copy.write("accord.toml", settings).commit("Set the policy");
        copy.sh("git remote remove origin && git switch -qc draft").ok();
        let copy = copy.with_env("WORKTREE", &worktree.dir);
        copy.sh(r#"for it in .accord wiki datarim; do cp -R "$WORKTREE/$it" .; done"#).ok();
        copy.accord(&format!("spec approve lockout {flags}")).ok();
        copy.sh(r#"cp -R .accord "$WORKTREE""#).ok();
    };
    approve("unsigned", "", "");
    push_edit(ann, &worktree, "");
    is_still_waiting();

    // A signed one, for a contract that has changed since.
    approve("signed", &ann.approver("boss"), "--key ../boss");
    worktree.edit(SPEC, "It locks.", "It locks now and then.");
    push_edit(ann, &worktree, &format!("{SPEC:?}"));
    is_still_waiting();

    // The same decision counts once the contract is the one that was signed.
    worktree.edit(SPEC, "It locks now and then.", "It locks.");
    push_edit(ann, &worktree, &format!("{SPEC:?}"));
    claim_approval(&cluster);
    await_status(bob, RUN, "awaiting_approval");
    claim_approval(&cluster);
    reaches(bob, &format!("log {RUN}"), "awaiting_approval");
    cluster.replay("waiting", 1);
}

#[test]
fn a_clone_that_drops_the_approvers_cannot_start_the_builder() {
    let (team, mut cluster) = cluster::start("", |repo| repo.new_approver("boss", "ed25519"));
    cluster.add_worker("");
    let bob = &team.bob;
    reaches(&team.write_task().ann, "run AUTH-0001", "waiting");
    bob.edit("accord.toml", &bob.approver("boss"), "").commit("Loosen");
    bob.git("update-ref refs/remotes/origin/main HEAD").ok();
    reaches(bob, &format!("decide {RUN} approve"), "failed").says("no approval that counts");
    assert_eq!(team.calls(), "architect-1");

    let run = reaches(&team.ann, &format!("log {RUN}"), "failed").json();
    let worktree = team.ann.sibling(run["worktree"].as_str().unwrap());
    let key = team.ann.sibling("").dir.join("boss");
    worktree.with_env("KEY", key).accord("spec approve lockout --key \"$KEY\"").ok();
    reaches(&team.ann, &format!("resume {RUN}"), "awaiting_approval");
}

#[test]
fn a_long_run_starts_new_histories_and_goes_on() {
    let arms = "builder-8) echo five >lock.txt ;; builder-*) echo $turn >lock.txt ;;";
    let settings = "[human.checks]\nask = \"exhausted\"\n";
    let (team, mut cluster) = cluster::start(arms, |_| settings.into());
    cluster.add_worker("--poll 1");
    reaches(&team.ann, &format!("{GOAL} --max-iterations 8"), "awaiting_approval");
    let executions = || cluster.temporal("workflow list --output json").ok().json();
    until("a second history", || executions().as_array().unwrap().len() > 1);
    reaches(&team.bob, "decide goal-1 approve", "success");
    cluster.await_workflow("goal-1", "COMPLETED");
    for execution in executions().as_array().unwrap() {
        let id = execution["execution"]["runId"].as_str().unwrap();
        let history = cluster.workflow(&format!("show --output json --run-id {id}"), "goal-1");
        assert!(history.json()["events"].as_array().unwrap().len() < 250);
    }
    assert_eq!(team.calls().matches("builder").count(), 8);
    cluster.replay("continued", 2);
}

#[test]
fn stored_histories_replay_and_a_changed_one_does_not() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/worker/histories");
    let place = Sandbox::empty().with_env("STORED", stored);
    place.sh("accord-worker replay \"$STORED\"/*/*.binpb").ok().says("nomad-1.binpb replays");
    // Another name for the activity, of the same length.
    place.sh("sed 's/\\x04work/\\x04rest/g' \"$STORED\"/1/waiting-1.binpb >changed").ok();
    place.sh("accord-worker replay changed").exits(2).says("does not replay");
}
