//! `gate --ci` finds the base and the policy for each kind of job.

use serde_json::json;

use super::forge::{Forge, POLICY, ZEROS};
use crate::sandbox::Sandbox;

/// A change whose check fails is refused, and the same change with a passing check is not.
fn assert_verdict_follows_check(jobs: impl Fn(&Forge) -> Vec<Sandbox>) {
    for content in ["bad", "ok"] {
        let forge = Forge::new("main", "");
        let base = forge.work.rev("main");
        forge.feature("work", content);
        for job in jobs(&forge) {
            let run = job.gate("--ci --prove");
            let run = if content == "ok" { run.passes("PASS") } else { run.refuses("test-failed") };
            assert_eq!(run.json()["base"], base);
            assert_eq!(run.json()["checked"]["specs"], 1);
        }
    }
}

#[test]
fn a_request_is_held_against_its_target() {
    assert_verdict_follows_check(|forge| {
        vec![forge.pull_request("work", "main"), forge.merge_request("work")]
    });
}

#[test]
fn a_queue_entry_is_held_against_its_target() {
    assert_verdict_follows_check(|forge| {
        let name = "refs/heads/gh-readonly-queue/main/pr-1-abc";
        forge.trial_merge("main", name);
        let group = json!({ "base_ref": "refs/heads/main", "head_sha": forge.remote.rev(name) });
        let train = [("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")];
        vec![
            forge.github("merge_group", name, json!({ "merge_group": group })),
            forge.gitlab(name, &train),
        ]
    });
}

#[test]
fn any_push_of_a_feature_is_judged_whole() {
    assert_verdict_follows_check(|forge| {
        let earlier = forge.work.rev("HEAD~");
        let rewritten = "1".repeat(40);
        [ZEROS, &earlier, &rewritten]
            .iter()
            .flat_map(|before| forge.pushed("work", before))
            .collect()
    });
}

#[test]
fn a_push_to_the_protected_branch_is_held_against_its_former_tip() {
    assert_verdict_follows_check(|forge| {
        forge.push("main");
        forge.pushed("main", &forge.work.rev("main")).into()
    });
}

#[test]
fn a_force_push_to_the_protected_branch_fetches_its_former_tip() {
    assert_verdict_follows_check(|forge| {
        forge.work.git("switch -q main").ok();
        forge.work.write("lost.txt", "lost").commit("Be overwritten");
        forge.push("main");
        forge.work.git("switch -q work").ok();
        forge.push("main");
        forge.pushed("main", &forge.work.rev("main")).into()
    });
}

#[test]
fn a_tag_is_held_against_the_protected_branch() {
    assert_verdict_follows_check(|forge| {
        forge.work.git("push -q origin HEAD:refs/tags/v1").ok();
        let payload = json!({ "before": ZEROS });
        vec![forge.github("push", "refs/tags/v1", payload), forge.gitlab("refs/tags/v1", &[])]
    });
}

#[test]
fn a_pipeline_in_a_fork_reads_the_target_project() {
    assert_verdict_follows_check(|forge| {
        forge.work.git("clone -q --bare ../remote.git ../parent.git").ok();
        // The fork's own main has the change already.
        forge.push("main");
        let job = forge.merge_request("work").with_env("CI_PROJECT_ID", "2");
        vec![job.with_env("CI_MERGE_REQUEST_PROJECT_URL", "../parent")]
    });
}

#[test]
fn a_change_cannot_bring_its_own_policy() {
    let forge = Forge::new("trunk", "protected = ['trunk']");
    let before = forge.work.rev("trunk");
    forge.feature("work", "bad");
    let lax = "[gate]\nmode = 'report'\nprotected = ['work', 'main']\n";
    forge.work.write("accord.toml", format!("{lax}{POLICY}")).commit("Loosen");
    forge.push("work");
    forge.push("main");
    let mut jobs = vec![forge.pull_request("work", "trunk"), forge.merge_request("work")];
    jobs.extend(forge.pushed("work", &forge.work.rev("HEAD~")));
    for job in jobs {
        job.gate("--ci --prove").refuses("test-failed");
    }
    forge.push("trunk");
    for job in forge.pushed("trunk", &before) {
        job.gate("--ci --prove").refuses("test-failed");
    }
}

#[test]
fn an_unguarded_default_branch_does_not_lift_the_policy_of_main() {
    let forge = Forge::new("develop", "");
    let before = forge.work.rev("HEAD");
    forge.push("main");
    let lax = "[gate]\nmode = 'report'\nprotected = ['develop']\n";
    forge.work.write("accord.toml", format!("{lax}{POLICY}")).commit("Loosen");
    forge.push("develop");
    forge.feature("work", "bad");
    forge.pull_request("work", "develop").gate("--ci --prove").passes("BLOCKED");
    forge.pull_request("work", "main").gate("--ci --prove").refuses("test-failed");
    forge.push("main");
    for job in forge.pushed("main", &before) {
        job.gate("--ci --prove").refuses("test-failed");
    }
}

#[test]
fn a_stacked_request_takes_no_policy_from_its_target() {
    let forge = Forge::new("main", "");
    forge
        .work
        .write("accord.toml", "[gate]\nmode = 'report'\nprotected = ['lower']\n")
        .commit("Loosen");
    forge.push("lower");
    forge.work.start_feature("upper");
    let run = forge.pull_request("upper", "lower").gate("--ci").refuses("incomplete-scope");
    assert_eq!(run.json()["base"], forge.remote.rev("lower"));
}

#[test]
fn the_source_branch_names_a_spec_though_no_ref_has_that_name() {
    let forge = Forge::new("main", "");
    forge.work.write("cart.txt", "code").commit("Write code");
    forge.pull_request("feat/wishlist", "main").gate("--ci").refuses("incomplete-scope");
    forge.pull_request("fix-typo", "main").gate("--ci").passes("PASS");
}

#[test]
fn with_nothing_before_it_the_default_branch_is_judged_whole() {
    let forge = Forge::new("main", "");
    let scheduled = forge.github("schedule", "refs/heads/main", json!({}));
    for job in forge.pushed("main", ZEROS).into_iter().chain([scheduled]) {
        assert!(job.gate("--ci").refuses("incomplete-scope").json()["base"].is_null());
    }
}

#[test]
fn what_cannot_be_found_out_is_no_pass() {
    let forge = Forge::new("main", "");
    forge.work.accord("gate --ci").exits(2).says("this is neither");
    forge.feature("work", "bad");
    let [lost, _] = forge.pushed("main", &"1".repeat(40));
    lost.accord("gate --ci").exits(2).says("before this push");

    let job = forge.pull_request("work", "main");
    job.with_env("GITHUB_EVENT_NAME", "pull_request_target")
        .accord("gate --ci")
        .exits(2)
        .says("secrets");
    job.accord("gate --ci --no-fetch").exits(2).says("shallow");
    job.gate("--ci").passes("PASS");
    job.git("remote set-url origin ../nowhere").ok();
    job.accord("gate --ci").exits(2).says("--no-fetch");
    job.gate("--ci --no-fetch --prove").refuses("test-failed");
    job.git("switch -q --detach origin/main").ok();
    job.accord("gate --ci --no-fetch").exits(2).says("not what is checked out");
    job.write(".git/event.json", "{").accord("gate --ci").exits(2).says("cannot read the event");
}
