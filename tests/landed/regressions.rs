//! A later change that breaks the evidence of a landed criterion.

use super::{
    CODE, LOCK_SPEC, LOCK_TESTS, force_onto_main, merge, runs, with_landed_specs,
    with_landed_specs_and,
};

#[test]
fn a_hotfix_that_breaks_a_landed_test_is_refused_in_the_work_tree_and_as_a_commit() {
    let work = with_landed_specs();
    work.edit(CODE, "return 5", "return 6");
    for flags in ["--prove", "--prove --head HEAD"] {
        let run = work.gate(flags).refuses("test-failed").says("passed on the base");
        assert_eq!(run.codes("error"), ["test-failed"]);
        run.says("supersedes: [lock/AC-001]");
        work.commit("Hotfix");
    }
    work.accord("prove --all").exits(1).says("lock/AC-001");
    assert_eq!(work.git("status --porcelain").ok().stdout, "", "landed documents stay as they are");
}

#[test]
fn a_harmless_hotfix_costs_one_run_and_a_change_of_prose_none() {
    let work = with_landed_specs();
    runs(&work);
    work.write("README.md", "# The shop\n").write("CHANGELOG.md", "- A fix.\n");
    assert_eq!(work.gate("--prove").passes("PASS").json()["results"], serde_json::json!([]));
    assert_eq!(runs(&work), 0);
    work.write(CODE, work.read(CODE) + "def other(): return 1\n");
    assert_eq!(work.gate("--prove").passes("PASS").json()["checked"]["rechecked"], 2);
    assert_eq!(runs(&work), 1);
}

#[test]
fn git_wants_a_result_only_if_the_change_touches_what_a_spec_cites_or_lists() {
    let work = with_landed_specs();
    work.write(CODE, work.read(CODE) + "def other(): return 1\n");
    work.gate("").passes("PASS");
    work.accord("prove").exits(1).says("nothing to run");

    work.edit(LOCK_SPEC, "to be touched\n", "to be touched\n\n- *.py\n");
    force_onto_main(&work);
    for (file, remark) in [(CODE, "# Listed.\n"), (LOCK_TESTS, "# Cited.\n")] {
        work.git("switch -qC change main").ok();
        work.write(file, work.read(file) + remark);
        assert_eq!(work.gate("").exits(1).codes("error"), ["proof-stale"], "{file}");
        merge(&work).fails().says("lock/AC-001").never_says("cart/AC-001");
        work.sh("accord hooks recover && git switch -q change").ok();
        work.accord("prove").ok().says("1 of 1 passed");
        merge(&work).ok();
    }
}

#[test]
fn a_failure_that_is_known_is_refused_by_git_until_it_is_fixed() {
    let work = with_landed_specs();
    work.edit(CODE, "return 5", "return 6").gate("--prove").refuses("test-failed");
    merge(&work).fails().says("test-failed");
    work.sh("accord hooks recover && git switch -q change").ok();
    work.edit(CODE, "return 6", "return 5\ndef other(): return 1");
    merge(&work).ok();
}

#[test]
fn what_fails_on_the_base_too_is_a_warning_and_hides_no_new_failure() {
    let work = with_landed_specs();
    force_onto_main(work.edit(CODE, "return 5", "return 6"));
    work.write(CODE, work.read(CODE) + "def other(): return 1\n");
    assert_eq!(work.gate("--prove").passes("PASS").codes("warning"), ["already-failing"]);
    work.accord("prove --all").ok().says("on the base too");
    work.gate("--all --prove").refuses("test-failed");
    work.edit(CODE, "return 9", "return 8")
        .gate("--prove")
        .refuses("test-failed")
        .says("cart/AC-001");
}

#[test]
fn a_runner_that_is_not_installed_excuses_nothing() {
    let work = with_landed_specs();
    force_onto_main(work.write("runner.sh", "no-such-runner\n"));
    work.edit(CODE, "return 5", "return 6").gate("--prove").refuses("test-not-run");
    work.accord("status").ok().never_says("fails");
}

#[test]
fn a_scratch_checkout_has_what_installing_wrote_into_a_python_package() {
    let work = with_landed_specs_and(
        "\n[checks.version]\ncommand = 'test -e pkg/_version.py && ! test -e .env'\n",
    );
    work.write(".gitignore", "_version.py\n.env\n").write(".env", "KEY=1\n");
    work.write("pkg/__init__.py", "").write("pkg/_version.py", "VERSION = 1\n");
    force_onto_main(work.edit(LOCK_SPEC, "test_lock.py::test_locks", "check:version"));
    work.write("other.txt", "1\n").commit("Something else");
    assert_eq!(work.gate("--prove --head HEAD").passes("PASS").codes("warning"), [""; 0]);
}

#[test]
fn what_passes_on_one_retry_is_a_warning() {
    let flaky = "\n[checks.flaky]\ncommand = 'test -e ~/tried || { touch ~/tried; false; }'\n";
    let work = with_landed_specs_and(flaky);
    force_onto_main(work.edit(LOCK_SPEC, "test_lock.py::test_locks", "check:flaky"));
    work.write(CODE, work.read(CODE) + "def other(): return 1\n");
    assert_eq!(work.gate("--prove").passes("PASS").codes("warning"), ["test-flaky"]);
    assert_eq!(work.gate("--prove").passes("PASS").codes("warning"), [""; 0]);
}

#[test]
fn the_base_is_tried_with_the_ignored_files_that_the_work_tree_has() {
    let work = with_landed_specs_and(
        "\n[checks.env]\ncommand = 'test -e .env && grep -q \"return 5\" shop.py'\n",
    );
    work.write(".gitignore", ".env\n").write(".env", "KEY=1\n");
    force_onto_main(work.edit(LOCK_SPEC, "test_lock.py::test_locks", "check:env"));
    work.edit(CODE, "return 5", "return 6").gate("--prove").refuses("test-failed");
}

#[test]
fn prose_that_a_landed_check_reads_is_no_mere_document() {
    let work = with_landed_specs_and("\n[checks.prompt]\ncommand = 'grep -q polite prompt.md'\n");
    work.write("prompt.md", "Be polite.\n");
    force_onto_main(work.edit(LOCK_SPEC, "test_lock.py::test_locks", "check:prompt"));
    let run = work.write("prompt.md", "Be rude.\n").gate("--prove").refuses("test-failed");
    assert_eq!(run.json()["results"].as_array().unwrap().len(), 1);
}

#[test]
fn a_base_that_fails_only_for_want_of_an_ignored_folder_excuses_nothing() {
    for folder in ["generated", "dist"] {
        let command = format!("cat {folder}/a && grep -q \"return 5\" shop.py");
        let work = with_landed_specs_and(&format!("\n[checks.data]\ncommand = '{command}'\n"));
        work.write(".gitignore", format!("{folder}/\n")).write(&format!("{folder}/a"), "data\n");
        force_onto_main(work.edit(LOCK_SPEC, "test_lock.py::test_locks", "check:data"));
        work.edit(CODE, "return 5", "return 6").gate("--prove").refuses("test-failed");
    }
}

#[test]
fn a_base_that_fails_for_another_fault_does() {
    let work = with_landed_specs();
    force_onto_main(work.edit(CODE, "def limit", "def tries"));
    let run = work.edit(CODE, "def tries(): return 5", "def limit(): return 6").gate("--prove");
    assert_eq!(run.passes("PASS").codes("warning"), ["already-failing"]);
}

#[test]
fn a_result_from_another_branch_or_an_earlier_commit_does_not_stand_in() {
    let work = with_landed_specs();
    force_onto_main(work.edit(LOCK_SPEC, "to be touched\n", "to be touched\n\n- *.py\n"));
    work.write("other.py", "").accord("prove").ok();
    work.commit("Proven");
    work.git("branch proven").ok();
    work.edit(CODE, "return 5", "return 6").commit("Not proven");
    work.sh("git switch -qc broken main && git checkout change shop.py && git commit -qm Broken")
        .ok();
    for route in ["git merge proven broken", "git merge --squash change && git commit -m Squash"] {
        work.sh(&format!("git switch -q main && {route}")).fails().says("proof-stale");
        work.accord("hooks recover").ok();
    }
}

#[test]
fn a_revert_may_take_back_its_own_spec_but_not_break_another() {
    let work = with_landed_specs();
    work.git("revert --no-edit -m 1 HEAD").ok();
    work.gate("--prove").passes("CONDITIONAL_PASS");

    work.git("reset -q --hard main").ok();
    force_onto_main(work.edit(CODE, "return 9", "return 12"));
    force_onto_main(work.edit("test_cart.py", "== 9", "== 12"));
    work.git("revert --no-edit HEAD~").ok();
    work.gate("--prove").refuses("test-failed");
}
