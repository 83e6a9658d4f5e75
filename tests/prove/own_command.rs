//! With no `proof.command`: a runner that is found now, or the project's own test command.

use std::os::unix::fs::PermissionsExt;

use super::fixture::write_spec;
use crate::sandbox::{ACCORD, Sandbox};

const TEST: &str = "test('locks on the fifth', t => { t.is(limit(), 5) })\n";
/// Stands in for a runner: it loads the test file, and passes if the code is right.
const SUITE: &str = "! grep -q 'accord breaks' lock.test.js && grep -q 5 lock.js";

/// After `init`, on a branch. Each of `programs` is a script that stands in for a real one.
pub(super) fn project(files: &[(&str, &str)], programs: &[(&str, &str)]) -> Sandbox {
    let work = Sandbox::repo();
    let bin = work.sibling("bin");
    for (name, script) in programs {
        bin.write(name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(bin.dir.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let own = ACCORD.rsplit_once('/').unwrap().0;
    let path = std::env::var("PATH").unwrap();
    let work = work.with_env("PATH", format!("{}:{own}:{path}", bin.dir.display()));
    for (path, text) in files {
        work.write(path, text);
    }
    work.accord("init").ok();
    work.edit("accord.toml", "require_approval = true", "require_approval = false")
        .edit("accord.toml", "strength = \"block\"", "strength = \"off\"")
        .commit("Set up");
    assert!(work.read("accord.toml").contains("require_proof = true"));
    work.git("switch -qc lock").ok();
    work
}

fn with_npm(script: &str) -> Sandbox {
    let npm = r#"exec sh -c "$(sed 's/.*"test":"\(.*\)"}}/\1/' package.json)""#;
    let work = project(&[("package.json", &manifest(script))], &[("npm", npm)]);
    work.write("lock.test.js", TEST);
    write_spec(&work, "lock", &[("implemented", "lock.test.js::locks on the fifth")]);
    work
}

fn manifest(script: &str) -> String {
    serde_json::json!({ "scripts": { "test": script } }).to_string()
}

#[test]
fn the_projects_own_command_must_pass_as_a_whole() {
    let work = with_npm(SUITE);
    work.write("lock.js", "6").gate("").refuses("proof-missing");
    work.gate("--prove").refuses("test-failed");
    work.write("lock.js", "5").accord("prove").ok().says("Running npm test");
    work.gate("").passes("PASS");
    work.commit("Finish");
    work.gate("--prove --head HEAD").passes("PASS");
}

#[test]
fn a_command_that_never_runs_the_cited_file_proves_nothing() {
    let work = with_npm("true");
    work.gate("--prove").refuses("test-not-run");
    work.accord("prove").exits(1).says("does not run that file");
}

#[test]
fn with_no_command_at_all_a_test_does_not_pass() {
    let work = with_npm("echo no test specified");
    work.gate("--prove").refuses("test-not-run").says("no command runs it");
}

#[test]
fn a_change_cannot_swap_that_command_but_may_bring_the_first() {
    let swapped = manifest("echo locks on the fifth");
    let work = with_npm(SUITE);
    work.write("package.json", &swapped).gate("--prove").refuses("check-changed");
    work.accord("prove").exits(1).says("accord allow package.json");

    let work = with_npm("echo no test specified");
    work.write("package.json", &swapped).gate("--prove").refuses("test-not-run");
    work.write("package.json", manifest(SUITE))
        .write("lock.js", "5")
        .gate("--prove")
        .passes("PASS");
}

#[test]
fn make_runs_the_tests_of_a_python_project_that_shows_no_sign_of_pytest() {
    let files = [("Makefile", "test:\n\tpython3 -m unittest -v\n"), ("test_old.py", "")];
    let work = project(&files, &[("make", "echo test_a; test -e done")]);
    work.write("test_a.py", "def test_a():\n    assert f()\n");
    write_spec(&work, "lock", &[("implemented", "test_a.py::test_a")]);
    work.gate("--prove").refuses("test-failed");
    work.write("done", "").accord("prove").ok().says("Running make test");
}

#[test]
fn a_runner_is_found_for_tests_that_came_after_init() {
    let pytest = r#"for word; do case $word in --junitxml=*) report=${word#*=} ;; esac; done
echo '<testsuite><testcase classname="pkg.test_a" name="test_a"/></testsuite>' >"$report""#;
    let work = project(&[], &[("pytest", pytest)]);
    work.write("pkg/test_a.py", "def test_a():\n    assert f()\ndef test_b():\n    assert g()\n");
    write_spec(&work, "lock", &[("implemented", "pkg/test_a.py::test_a")]);
    work.accord("prove").ok().says("pytest");
    work.gate("").passes("PASS");
    write_spec(&work, "lock", &[("implemented", "pkg/test_a.py::test_b")]);
    work.gate("--prove").refuses("test-not-run");
}

#[test]
fn a_failure_elsewhere_in_the_suite_hides_no_new_one() {
    let work = with_npm("sh suite.sh");
    let own =
        "grep -q 5 lock.js && echo 'ok 1 locks on the fifth' || echo 'not ok 1 locks on the fifth'";
    work.write("suite.sh", format!("{own}; echo 'not ok 2 other'; false")).write("lock.js", "5");
    work.commit("Land it");
    work.git("branch -f main").fails().says("BLOCKED");
    work.with_env("ACCORD_SKIP", "a test").git("branch -f main").ok();
    let run = work.write("lock.js", "5 tries").gate("--prove").passes("PASS");
    assert_eq!(run.codes("warning"), ["already-failing"]);
    work.write("lock.js", "6").gate("--prove").refuses("test-failed");
}

#[test]
fn a_landed_test_that_the_command_has_stopped_running_does_not_pass() {
    let work = with_npm("sh suite.sh");
    work.write("suite.sh", "echo '✔ locks on the fifth'").commit("Land it");
    work.with_env("ACCORD_SKIP", "a test").git("branch -f main").ok();
    work.write("lock.js", "5").gate("--prove").passes("PASS");
    work.write("suite.sh", "echo '✔ other'").gate("--prove").refuses("test-not-run");
    work.write("suite.sh", format!("echo '✔ other'; {SUITE}")).gate("--prove").passes("PASS");
    work.write("b.test.js", "it.only('other', () => f())\n")
        .gate("--prove")
        .refuses("test-not-run");
}
