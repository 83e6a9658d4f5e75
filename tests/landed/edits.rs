//! A later change that edits the test of a landed criterion.

use super::{CODE, LOCK_SPEC, LOCK_TESTS, force_onto_main, merge, runs, with_landed_specs};
use crate::sandbox::Sandbox;

fn invert(work: &Sandbox) {
    work.edit(CODE, "return 5", "return 3").edit(LOCK_TESTS, "== 5", "== 3");
}

#[test]
fn a_test_that_is_turned_around_takes_a_person() {
    let work = with_landed_specs();
    invert(&work);
    work.gate("").refuses("proof-stale");
    work.accord("prove").exits(1).says("as it was before this change, fails on the new code");
    assert_eq!(work.gate("").exits(1).codes("error"), ["behaviour-changed"]);
    merge(&work).fails().says("supersedes: [lock/AC-001]");
    work.sh("accord hooks recover && git switch -q change").ok();
    work.gate("--prove --head HEAD").refuses("behaviour-changed");

    work.accord("allow test_lock.py --reason 'Three tries are agreed'").ok();
    work.gate("").passes("CONDITIONAL_PASS");
    work.edit(CODE, "return 3", "return 2").edit(LOCK_TESTS, "== 3", "== 2");
    work.gate("--prove").refuses("behaviour-changed");
}

#[test]
fn it_can_be_allowed_where_nothing_has_run() {
    let work = with_landed_specs();
    invert(&work);
    work.accord("allow test_lock.py --reason 'Three tries are agreed'").ok();
    work.gate("--prove").passes("CONDITIONAL_PASS");
}

#[test]
fn other_ways_to_turn_it_around_are_seen_too() {
    let ways: [fn(&Sandbox); 4] = [
        |work| {
            invert(work);
            work.edit(LOCK_TESTS, "test_locks", "test_third").edit(
                LOCK_SPEC,
                "test_locks",
                "test_third",
            );
        },
        |work| {
            work.edit(CODE, "return 5", "return 3");
            work.write("test_new.py", "def test_new():\n    assert limit() == 3\n");
            work.edit(LOCK_SPEC, "test_lock.py::test_locks", "test_new.py::test_new");
        },
        |work| {
            invert(work);
            work.sh("mkdir wiki/specs/archive && git mv wiki/specs/lock.md wiki/specs/archive")
                .ok();
        },
        |work| {
            let tests = work.read(LOCK_TESTS).replace("== 5", "== TRIES");
            force_onto_main(work.write(LOCK_TESTS, format!("TRIES = 5\n{tests}")));
            work.edit(CODE, "return 5", "return 3").edit(LOCK_TESTS, "= 5", "= 3");
        },
    ];
    for way in ways {
        let work = with_landed_specs();
        way(&work);
        assert_eq!(work.gate("--prove").exits(1).codes("error"), ["behaviour-changed"]);
    }
}

#[test]
fn an_edit_is_free_if_the_old_test_still_passes() {
    let work = with_landed_specs();
    work.write(LOCK_TESTS, work.read(LOCK_TESTS) + "    assert size() == 9\n");
    work.accord("prove").ok().says("as it was before this change, still passes");
    assert_eq!(work.gate("").passes("PASS").json()["findings"], serde_json::json!([]));
    merge(&work).ok();
}

#[test]
fn a_new_neighbour_a_comment_or_other_line_ends_are_no_edit() {
    let work = with_landed_specs();
    let tests =
        work.read(LOCK_TESTS) + "    # Enough.\n\ndef test_more():\n    assert size() == 9\n";
    work.write(LOCK_TESTS, tests.replace('\n', "\r\n"));
    runs(&work);
    work.gate("--prove").passes("PASS");
    assert_eq!(runs(&work), 1);
}

#[test]
fn after_a_rename_in_the_code_the_edit_is_free_and_shown() {
    let work = with_landed_specs();
    work.edit(CODE, "limit", "tries").edit(LOCK_TESTS, "limit", "tries");
    work.accord("prove").ok().says("no longer builds or loads");
    assert_eq!(work.gate("").passes("PASS").codes("note"), ["test-replaced"]);
    merge(&work).ok().says("test-replaced");
}

#[test]
fn a_test_that_was_failing_may_be_fixed() {
    let work = with_landed_specs();
    force_onto_main(work.edit(CODE, "return 5", "return 3"));
    let run = work.edit(LOCK_TESTS, "== 5", "== 3").gate("--prove").passes("PASS");
    assert_eq!(run.codes("note"), ["test-replaced"]);
}

#[test]
fn an_assertion_may_move_to_another_cited_test_but_not_vanish() {
    let work = with_landed_specs();
    work.edit(LOCK_TESTS, "    assert wait() == 60\n", "    print('waits')\n");
    assert_eq!(work.gate("--prove").exits(1).codes("error"), ["test-weakened"]);
    work.write(LOCK_TESTS, work.read(LOCK_TESTS) + "def test_waits():\n    assert wait() == 60\n");
    work.gate("--prove").refuses("test-weakened");
    work.edit(LOCK_SPEC, "::test_locks", "::test_locks, test_lock.py::test_waits");
    work.gate("--prove").passes("PASS");
}

#[test]
fn a_rust_test_beside_its_code_is_held_to_the_same() {
    let work = with_landed_specs();
    let code = "pub fn limit() -> u32 {\n    5\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    \
                fn locks() {\n        assert_eq!(super::limit(), 5);\n    }\n}\n";
    work.write(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    );
    work.write("src/lib.rs", code).write(".gitignore", "/target\nCargo.lock\n");
    force_onto_main(work.edit(LOCK_SPEC, "test_lock.py::test_locks", "src/lib.rs::locks"));

    work.write("src/lib.rs", code.replace("    5\n", "    2 + 3\n"));
    work.accord("prove").ok().never_says("scratch");
    work.write("src/lib.rs", code.replace('5', "3")).gate("--prove").refuses("behaviour-changed");
    let run = work.write("src/lib.rs", code.replace("limit", "tries")).gate("--prove");
    assert_eq!(run.passes("PASS").codes("note"), ["test-replaced"]);
}

#[test]
fn after_an_allowed_edit_the_allowed_version_is_the_one_to_keep() {
    let work = with_landed_specs();
    invert(&work);
    work.accord("allow test_lock.py --reason 'Three tries are agreed'").ok();
    work.commit("Allowed");
    work.write(LOCK_TESTS, work.read(LOCK_TESTS) + "    assert size() == 9\n");
    work.gate("--prove").passes("CONDITIONAL_PASS");
    work.edit(CODE, "return 3", "return 2").edit(LOCK_TESTS, "== 3", "== 2");
    work.gate("--prove").refuses("behaviour-changed");
}

#[test]
fn an_edit_on_the_protected_branch_itself_is_held_against_its_last_commit() {
    let work = with_landed_specs();
    work.git("switch -q main").ok();
    invert(&work);
    work.gate("--prove").refuses("behaviour-changed");
}
