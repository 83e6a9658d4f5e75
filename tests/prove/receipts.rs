//! Which content a receipt holds for.

use super::fixture::{
    prove, proven, requiring_any_pass, requiring_proof, spec_path, start, statuses, write_spec,
};

#[test]
fn code_makes_it_stale_and_documents_do_not() {
    let work = requiring_proof("[proof]\nignore = ['NOTES.md', 'assets/**']\n");
    start(&work, "lock", "lock");
    work.gate("").refuses("proof-missing");
    prove(&work, "").ok();
    work.commit("Finish");
    for (change, stale) in [
        ("echo more >> NOTES.md; mkdir assets; echo a > assets/logo", None),
        ("echo '- Be kind.' > wiki/review-rules.md; echo >> wiki/specs/lock.md", None),
        ("git init -q nested", None),
        ("echo more >> lock.txt", Some("lock.txt")),
        ("echo more >> README.md", Some("README.md")),
        ("echo new > new.rs", Some("new.rs")),
        ("mkdir .accord; echo true > .accord/check.sh", Some(".accord/check.sh")),
        ("rm shared.txt", Some("shared.txt")),
        ("chmod +x shared.txt", Some("shared.txt")),
    ] {
        work.sh(change).ok();
        match stale {
            Some(path) => work.gate("").refuses("proof-stale").says(&format!("{path} differs")),
            None => work.gate("").passes("PASS"),
        };
        work.sh("git reset -q --hard; git clean -qffd").ok();
    }
    work.gate("--head HEAD").passes("PASS");
}

#[test]
fn it_outlasts_rewritten_history_with_the_same_content() {
    let work = requiring_proof("");
    work.git("config core.autocrlf true").ok();
    start(&work, "lock", "lock");
    work.commit("Begin");
    work.write("lock.txt", "ok\r\nfine\r\n");
    prove(&work, "").ok();
    work.gate("").passes("PASS");
    work.gate("--head HEAD").refuses("proof-stale");
    work.commit("Finish");
    work.sh("git reset -q --soft main && git commit -qm Squashed").ok();
    work.gate("--head HEAD").passes("PASS");
    for (file, holds) in [("README.md", true), ("shared.txt", false)] {
        let on_main = format!("git switch -q main && echo more >> {file} && git commit -qam More");
        work.sh(&format!("{on_main} && git rebase -q main lock")).ok();
        work.gate("--head HEAD").exits(i32::from(!holds));
    }
}

#[test]
fn runs_add_up_and_the_latest_counts() {
    let work = requiring_any_pass("[checks.flaky]\ncommand = 'test ! -e ../down'\n");
    start(&work, "lock", "lock");
    write_spec(&work, "other", &[("implemented", "check:flaky")]);
    prove(&work, "lock").ok();
    work.gate("").refuses("proof-missing");
    prove(&work, "other").ok();
    work.gate("").passes("PASS");

    work.write("../down", "");
    prove(&work, "other").exits(1);
    work.edit(&spec_path("other"), "in-progress", "implemented");
    work.gate("").refuses("test-failed");
    work.sh("rm ../down").ok();
    prove(&work, "other").ok();
    work.gate("").passes("PASS");
}

#[test]
fn a_changed_command_voids_its_result() {
    let work = requiring_proof("");
    proven(&work, "lock");
    work.edit("accord.toml", "grep ok cart", "grep fine cart").commit("Change another check");
    work.gate("--head lock").passes("PASS");
    work.edit("accord.toml", "grep ok lock", "grep fine lock").commit("Change this one");
    work.gate("--head lock").refuses("proof-missing");
}

#[test]
fn a_damaged_or_pruned_receipt_is_absent() {
    let work = requiring_proof("");
    start(&work, "lock", "lock");
    for damage in [
        "for file in .git/accord/receipts/*; do echo '{\"version\": 1,' > $file; done",
        "for file in .git/accord/receipts/*; do sed 's/\"version\": 1/\"version\": 2/' $file > ../new; mv ../new $file; done",
        // With the work tree as it was, the gate would write the pruned tree again.
        "git prune --expire now; echo more >> README.md",
    ] {
        prove(&work, "").ok();
        work.gate("").passes("PASS");
        work.sh(damage).ok();
        work.gate("").refuses("proof-missing");
    }
}

#[test]
fn old_receipts_are_dropped() {
    let work = requiring_proof("");
    start(&work, "lock", "lock");
    let count = || std::fs::read_dir(work.dir.join(".git/accord/receipts")).unwrap().count();
    prove(&work, "").ok();
    prove(&work, "").ok();
    assert_eq!(count(), 1);
    for number in 0..250 {
        work.write(&format!(".git/accord/receipts/{number:020}-0.json"), "{}");
    }
    work.write("lock.txt", "ok, and more\n");
    prove(&work, "").ok();
    assert_eq!(count(), 200);
    work.gate("").passes("PASS");
}

#[test]
fn what_a_run_leaves_behind_does_not_make_it_stale() {
    let work = requiring_any_pass(
        "[checks.messy]\ncommand = 'echo run >> log.txt; echo run >> yarn.lock'\n",
    );
    start(&work, "lock", "messy");
    work.write("yarn.lock", "old\n").commit("Finish");
    for _ in 0..2 {
        prove(&work, "").ok();
        work.gate("").passes("PASS");
        work.git("commit -qam Lock").ok();
        work.gate("--head HEAD").passes("PASS");
    }
    work.write("yarn.lock", "by hand\n").gate("").refuses("proof-stale").says("yarn.lock differs");
    work.git("restore yarn.lock").ok();
    work.write("log.txt", "by hand\n").gate("").refuses("proof-stale").says("log.txt differs");
}

#[test]
fn an_edit_during_the_run_voids_it() {
    let work = requiring_proof("[checks.edit]\ncommand = 'echo edited >> shared.txt'\n");
    start(&work, "lock", "edit");
    write_spec(&work, "lock", &[("in-progress", "check:edit")]);
    work.accord("prove").exits(1).says("shared.txt changed during the run");
    assert_eq!(statuses(&work, "lock"), ["in-progress"]);
    work.edit(&spec_path("lock"), "in-progress", "implemented");
    work.gate("").refuses("proof-stale").says("shared.txt differs");
    work.git("restore shared.txt").ok();
    work.gate("").refuses("proof-stale");
}

#[test]
fn it_is_shared_by_work_trees_and_asked_for_only_by_policy() {
    let work = requiring_proof("");
    work.git("worktree add -q --detach ../linked").ok();
    let linked = work.sibling("linked");
    start(&linked, "lock", "lock");
    prove(&linked, "").ok();
    linked.commit("Finish");
    work.gate("--head lock").passes("PASS");
    linked.write("lock.txt", "ok, and more\n").commit("More");
    work.gate("--head lock").refuses("proof-stale");
    work.edit("accord.toml", "require_proof = true", "").commit("Demand less");
    work.gate("--head lock").passes("PASS");
}

#[test]
fn verbose_names_the_base_the_policy_and_the_receipt() {
    let work = requiring_proof("");
    start(&work, "lock", "lock");
    let main = work.git("rev-parse main").ok().stdout;
    let main = main.trim();
    work.accord("-v gate")
        .exits(1)
        .says(&format!("base: {main}, where the head forks from main"))
        .says(&format!("policy: accord.toml of the protected branch at {main}"))
        .says("no receipt has run it");
    prove(&work, "-v").ok().says("writing the receipt");
    work.accord("-v gate").ok().says("using the receipt");
    work.write("new.rs", "new\n");
    work.accord("-v gate").exits(1).says("no receipt counts, since new.rs has changed");
}
