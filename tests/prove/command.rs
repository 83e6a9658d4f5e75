//! What `accord prove` runs, prints and writes into Status cells.

use super::fixture::{
    prove, requiring_any_pass, requiring_proof, results, spec_path, start, statuses, write_spec,
};
use crate::sandbox::{SPEC, Sandbox};

#[test]
fn statuses_follow_the_results() {
    let work = requiring_proof("");
    work.git("switch -q -c work").ok();
    work.write("lock.txt", "ok\n");
    let rows = [
        ("not-implemented", "check:lock", "implemented"),
        ("implemented", "check:cart", "in-progress"),
        ("done", "check:lock, check:cart", "partial"),
        ("blocked", "check:cart", "blocked"),
        ("waived", "check:lock", "waived"),
        ("deferred", "check:mail", "deferred"),
        ("in-progress", "check:lock, tests/gone.rs::gone", "in-progress"),
        ("implemented", "", "in-progress"),
        ("not-implemented", "lock.txt", "not-implemented"),
    ];
    write_spec(&work, "lock", &rows.map(|(status, evidence, _)| (status, evidence)));
    let run = prove(&work, "").exits(1).says("AC-007 cites `tests/gone.rs::gone`");
    assert_eq!(results(&run), ["check:cart failed", "check:lock passed"]);
    assert_eq!(run.json()["statuses"].as_array().unwrap().len(), 4);
    assert_eq!(statuses(&work, "lock"), rows.map(|(.., status)| status));
    work.accord("prove").exits(1).says("Failed check:cart").says("| grep: cart.txt").says("1 of 2");
}

#[test]
fn a_pass_changes_only_the_cell_and_leaves_the_index_alone() {
    let work = requiring_proof("");
    start(&work, "lock", "lock");
    let finished = format!("\u{feff}{}", work.read(&spec_path("lock")).replace('\n', "\r\n"));
    work.write(&spec_path("lock"), finished.replace("implemented", "in-progress"));
    let status = work.git("status --porcelain").ok().stdout;
    work.accord("-C wiki prove").ok().says("Set lock/AC-001 to implemented");
    assert_eq!(work.read(&spec_path("lock")), finished);
    assert_eq!(work.git("status --porcelain").ok().stdout, status);
}

#[test]
fn it_runs_what_is_in_scope_or_named_and_fails_on_nothing() {
    let work = requiring_proof("");
    write_spec(&work, "cart", &[("in-progress", "check:cart")]);
    work.commit("Plan the cart");
    work.git("switch -q -c work").ok();
    work.accord("prove").exits(1).says("nothing to run").says("--all");
    work.accord("prove nowhere").exits(2).says("there is no spec `nowhere`");

    work.accord("new 'Account lockout' --task AUTH-0001 --criterion 'It locks.'").ok();
    work.accord("prove").exits(1).says("nothing to run").says("in the name of its test");
    work.accord("spec set account-lockout AC-001 in-progress --evidence check:lock").ok();
    work.write("lock.txt", "ok\n");
    for name in ["", "account-lockout", "AUTH-0001", SPEC] {
        assert_eq!(results(&prove(&work, name).ok()), ["check:lock passed"], "{name}");
    }
    assert_eq!(results(&prove(&work, "cart").exits(1)), ["check:cart failed"]);
    assert_eq!(results(&prove(&work, "--all").exits(1)).len(), 2);
}

#[test]
fn rows_of_later_phases_are_tried() {
    let work = requiring_proof("");
    start(&work, "lock", "lock");
    write_spec(
        &work,
        "lock",
        &[("in-progress", "check:lock | 1"), ("in-progress", "check:cart | 2")],
    );
    work.edit(&spec_path("lock"), "Evidence |\n", "Evidence | Phase |\n| - ");
    prove(&work, "").exits(1);
    assert_eq!(statuses(&work, "lock"), ["implemented", "in-progress"]);
    work.gate("").passes("CONDITIONAL_PASS");
    work.write("cart.txt", "ok\n");
    prove(&work, "").ok();
    work.gate("").passes("PASS");
}

#[test]
fn documents_can_be_edited_during_the_run() {
    // This would wait for ever if the run held the lock on documents.
    let work = requiring_any_pass(
        "[checks.edit]\ncommand = 'accord spec set lock AC-002 blocked --evidence check:mail'\ntimeout = 60\n",
    );
    start(&work, "lock", "lock");
    write_spec(&work, "lock", &[("in-progress", "check:edit"), ("in-progress", "check:lock")]);
    prove(&work, "").ok();
    assert_eq!(statuses(&work, "lock"), ["implemented", "blocked"]);
}

#[test]
fn a_first_cargo_test_leaves_a_receipt_that_holds() {
    let work = Sandbox::repo();
    work.write("accord.toml", "[gate]\nrequire_proof = true\n").write(".gitignore", "/target\n");
    work.write("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n");
    work.commit("Demand proof");
    work.accord("hooks install").ok();
    work.start_feature("lockout").finish_feature();
    work.gate("").refuses("proof-missing");
    work.accord("prove").ok().says("Passed tests/lockout.rs::locks_on_fifth");
    assert!(work.exists("Cargo.lock"));
    work.gate("").passes("PASS");
    work.gate("--head HEAD").passes("PASS");
    work.commit("Add the lockfile");
    work.edit("src/lib.rs", ">= 5", ">= 6")
        .gate("")
        .refuses("proof-stale")
        .says("src/lib.rs differs");
    work.accord("prove").exits(1).says("assertion failed");
    work.git("restore .").ok();
    work.git("switch -q main").ok();
    work.git("merge --no-ff lockout").ok();
}
