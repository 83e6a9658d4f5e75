//! A script that a check or the test command starts is trusted only as it has landed.

use crate::support::*;

const CHANGED: &[&str] = &["check-changed"];
const MANIFEST: &str = r#"{"scripts": {"test": "npm run unit", "unit": "vitest", "dev": "vite"}}"#;
const JS_TEST: &str = "it('locks', () => { expect(lock()).toBe(true) })\n";
const PYTHON_TEST: &str = "def test_locks():\n    assert lock()\n";

#[test]
fn only_the_script_that_a_check_starts_is_guarded() {
    for (command, file, word, is_guarded) in [
        ("bash -euo pipefail ci/c.sh", "ci/c.sh", "one", true),
        ("sh 01-c.sh", "01-c.sh", "one", true),
        ("if ./c; then true; fi", "c", "one", true),
        ("timeout 5s poetry run python3.11 c.py", "c.py", "one", true),
        ("make -C ci test", "ci/GNUmakefile", "one", true),
        ("npm test", "package.json", "vitest", true),
        ("npm test", "package.json", "vite\"", false),
        ("grep -q x app.py", "app.py", "one", false),
        ("python -m pytest test_a.py", "test_a.py", "one", false),
        ("sh c.sh data.txt", "data.txt", "one", false),
    ] {
        let repo = with_config(&format!("[checks.c]\ncommand = '{command}'\n"));
        let repo = repo.write(file, if file == "package.json" { MANIFEST } else { "one" }).land();
        let edited = repo.edit(file, word, &format!("x{word}"));
        if is_guarded {
            edited.refuses(CHANGED)
        } else {
            edited.passes()
        };
    }
}

#[test]
fn an_edited_script_runs_once_that_edit_is_allowed() {
    let repo = with_config(CHECK).write("bench.sh", "time ./shop\n").land();
    repo.write("bench.sh", "time ./shop\r\n").passes();
    let edited = repo.write("bench.sh", "true\n").citing(&format!("check:latency, {EVIDENCE}"));
    assert_eq!(edited.refuses(CHANGED).scripts_in_the_way(), ["bench.sh"]);
    assert_eq!(edited.only(SPEC).passes().scripts_in_the_way(), ["bench.sh"]);
    let allowed = edited.allow("bench.sh");
    assert!(allowed.passes_with(&["allowed"]).scripts_in_the_way().is_empty());
    allowed.append("bench.sh", "exit\n").refuses(CHANGED);
}

#[test]
fn a_missing_script_of_a_landed_check_may_not_be_supplied() {
    with_config(CHECK).write("bench.sh", "true\n").refuses(CHANGED);
}

#[test]
fn a_script_that_two_checks_start_is_reported_once() {
    let settings = format!("{CHECK}{}", CHECK.replace("latency", "memory"));
    with_config(&settings).write("bench.sh", "true\n").refuses(CHANGED);
}

#[test]
fn the_script_of_the_test_command_stands_in_the_way_of_all_tests_but_rusts() {
    let repo = with_config("[proof]\ncommand = 'sh test.sh {junit}'\n").write("test.sh", "vitest");
    let repo = repo.land().write("test.sh", "true").write("a.test.js", JS_TEST);
    let report = repo.citing(&format!("a.test.js::locks, {EVIDENCE}")).refuses(CHANGED);
    assert_eq!(report.says("`proof.command`").scripts_in_the_way(), ["test.sh"]);
    assert!(repo.finished().gate().scripts_in_the_way().is_empty());
}

#[test]
fn the_projects_own_test_command_is_guarded_once_it_runs_a_cited_test() {
    let first = Repo::new().write("package.json", MANIFEST).write("web/a.test.js", JS_TEST);
    let cited = first.citing("web/a.test.js::locks");
    cited.passes();
    cited.land().edit("package.json", "vitest", "true").refuses(CHANGED).says("`npm test`");
    cited.land().edit("package.json", "\"vite\"", "\"serve\"").passes();
    first.land().edit("package.json", "vitest", "true").passes();
    // Neither a new test nor a nearer manifest makes it a first one again.
    cited.land().write("web/package.json", r#"{"scripts": {"test": "true"}}"#).refuses(CHANGED);
    let command_only =
        cited.delete("web").delete(SPEC).land().edit("package.json", "vitest", "true");
    command_only.write("a.test.js", JS_TEST).citing("a.test.js::locks").refuses(CHANGED);
}

#[test]
fn a_makefile_runs_the_tests_only_if_it_has_that_target_and_no_runner_is_known() {
    let repo = Repo::new().write("test_a.py", PYTHON_TEST).citing("test_a.py::test_locks").land();
    let makefile = "all test: build\n\t./run\n";
    repo.write("Makefile", makefile).refuses(CHANGED).says("`make test`");
    for other in ["test := 1\n", "# test: no\n", "all:\n\ttest -d a: b\n", "test:\n\tpytest\n"] {
        repo.write("Makefile", other).passes();
    }
    for hint in ["conftest.py", "pytest.ini"] {
        repo.write(hint, "").write("Makefile", makefile).passes();
    }
    repo.write("package.json", MANIFEST).passes();
    finished().land().write("Makefile", makefile).passes();
}
