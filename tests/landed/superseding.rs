//! A later spec that changes what an earlier one promised.

use super::{CODE, LOCK_TESTS, finish, force_onto_main, merge, with_landed_specs};
use crate::sandbox::Sandbox;

const SPEC: &str = "wiki/specs/strict.md";

/// Writes the spec `strict` and its code, which the test of `lock` fails on.
fn start(work: &Sandbox, flags: &str) {
    work.accord(&format!("new strict --criterion 'Three tries lock it.' {flags}")).ok();
    work.edit(CODE, "return 5", "return 3");
    work.write("test_strict.py", "def test_three():\n    assert limit() == 3\n");
}

#[test]
fn one_approval_replaces_a_criterion_and_its_test_may_go() {
    let work = with_landed_specs();
    start(&work, "--supersedes lock/AC-001");
    work.git("rm -q test_lock.py").ok();
    work.accord("spec show strict").ok().says("lock/AC-001: The lock works.");
    finish(&work, "strict", "test_strict.py::test_three");
    assert_eq!(work.gate("--prove").passes("PASS").codes("note"), ["superseded"]);
    merge(&work).ok();

    let report = work.gate("--all --prove").passes("PASS").json();
    let rows = report["acceptanceCoverage"].as_array().unwrap();
    let old = rows.iter().find(|row| row["spec"] == "lock").unwrap();
    assert_eq!((&old["covered"], &old["superseded_by"]), (&false.into(), &"strict".into()));
    work.accord("status").ok().says("Nothing is open");
    work.accord("status --all").ok().says("AC-001 superseded by strict");
    work.accord("spec relink").ok();
    work.accord("prove --all").ok();
}

#[test]
fn the_old_test_may_be_turned_around_and_cited_only_by_a_spec_that_supersedes() {
    let work = with_landed_specs();
    start(&work, "");
    work.edit(LOCK_TESTS, "== 5", "== 3");
    work.accord("spec approve strict").ok();
    work.accord("spec set strict AC-001 implemented --evidence test_lock.py::test_locks").ok();
    work.gate("--prove").refuses("behaviour-changed");

    work.edit(SPEC, "schema: 1\n", "schema: 1\nSupersedes:\n  - Lock/ac-1\n");
    let run =
        work.gate("--prove").refuses("approval-stale").says("a superseded criterion was added");
    assert_eq!(run.codes("error"), ["approval-stale"]);
    work.accord("spec approve strict").ok();
    work.gate("--prove").passes("PASS");
}

#[test]
fn it_takes_an_approval_under_any_settings() {
    let work = with_landed_specs();
    force_onto_main(work.edit(
        "accord.toml",
        "require_approval = true",
        "require_approval = false",
    ));
    start(&work, "--supersedes lock/AC-001");
    work.accord("spec set strict AC-001 implemented --evidence test_strict.py::test_three").ok();
    assert_eq!(work.gate("--prove").exits(1).codes("error"), ["approval-missing"]);
    work.accord("spec approve strict").ok();
    work.gate("--prove").passes("PASS");
}

#[test]
fn a_spec_that_git_ignores_supersedes_nothing() {
    let work = with_landed_specs();
    start(&work, "--supersedes lock/AC-001");
    work.write(".git/info/exclude", "strict*\n*TASK-0003*\n");
    work.gate("--prove").refuses("test-failed").says("lock/AC-001");
}

#[test]
fn what_names_no_criterion_of_another_spec_is_refused() {
    let work = with_landed_specs();
    work.accord("new strict --criterion 'Three.' --supersedes lock/AC-002")
        .exits(2)
        .says("lock/AC-002");
    start(&work, "");
    let plain = work.read(SPEC);
    for (value, code) in [
        ("[lock/AC-002]", "unknown-reference"),
        ("locks/AC-001", "unknown-reference"),
        ("[strict/AC-001]", "unknown-reference"),
        ("[lock]", "malformed-spec"),
        ("{lock: 1}", "malformed-spec"),
    ] {
        work.write(
            SPEC,
            plain.replace("schema: 1\n", &format!("schema: 1\nsupersedes: {value}\n")),
        );
        work.gate("").refuses(code);
        work.accord("spec approve strict").exits(1);
    }
}

#[test]
fn the_name_of_a_superseded_criterion_stays_with_it() {
    let work = with_landed_specs();
    start(&work, "--supersedes lock/AC-001");
    finish(&work, "strict", "test_strict.py::test_three");
    merge(&work).ok();
    work.sh("git switch -qc rename && git mv wiki/specs/lock.md wiki/specs/old.md").ok();
    work.gate("").refuses("unknown-reference").says("put old/AC-001 in the `supersedes` of strict");
    work.git("reset -q --hard").ok();

    work.accord("retire lock --reason 'It is superseded'").ok();
    merge(&work).ok();
    work.sh("git switch -qc door && accord new Lock --criterion 'The door locks.'").ok();
    work.gate("").refuses("unknown-reference").says("would never be due");
}
