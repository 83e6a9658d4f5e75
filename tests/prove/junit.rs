//! Tests that are not Rust's, with reports in the shapes that real runners write.

use crate::sandbox::{Run, Sandbox};

const COPY: &str = "command = 'cp \"$HOME/report.xml\" {junit}'";
const PYTHON: &str = "def test_locks():\n    assert f()\n";
const SCRIPT: &str = "test('locks', () => { f() })\n";
const FAILURE: &str = "<failure message='expected 5'/>";

fn project(proof: &str, files: &[(&str, &str)], cited: &[&str]) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("accord.toml", format!("[gate]\nrequire_proof = true\n[proof]\n{proof}\n"));
    for (path, content) in files {
        repo.write(path, content);
    }
    repo.commit("Add the tests");
    repo.git("switch -q -c work").ok();
    let (mut rows, mut scenarios) = (String::new(), String::new());
    for (number, evidence) in (1..).zip(cited) {
        rows +=
            &format!("| AC-{number:03} | Rule {number} holds. | implemented | `{evidence}` |\n");
        scenarios += &format!("Scenario: AC-{number:03} Rule {number}\nThen it holds\n");
    }
    let head = "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n|-|-|-|-|\n";
    let spec = format!("{head}{rows}\n## Acceptance criteria\n\n```gherkin\n{scenarios}```\n");
    repo.write("wiki/specs/lockout.md", spec).commit("Describe it");
    repo
}

fn case(class: &str, name: &str, inside: &str) -> String {
    format!("<testcase classname=\"{class}\" name=\"{name}\">{inside}</testcase>")
}

fn suite(name: &str, cases: &[String]) -> String {
    format!("<testsuite name=\"{name}\">{}</testsuite>", cases.concat())
}

fn prove(repo: &Sandbox, report: impl AsRef<[u8]>) -> Run {
    repo.sibling("home").write("report.xml", report);
    repo.accord("prove lockout --format json")
}

#[track_caller]
fn outcome(run: &Run, target: &str) -> String {
    let results = run.json()["results"].as_array().cloned().unwrap();
    let found = results.iter().find(|one| one["target"].as_str().unwrap().ends_with(target));
    found.unwrap_or_else(|| panic!("{target}: {run:#?}"))["outcome"].as_str().unwrap().into()
}

/// Cites the first of each pair, and expects the second as its outcome.
#[track_caller]
fn check(files: &[(&str, &str)], report: &str, wanted: &[(&str, &str)]) {
    let cited: Vec<&str> = wanted.iter().map(|(target, _)| *target).collect();
    let run = prove(&project(COPY, files, &cited), format!("<testsuites>{report}</testsuites>"));
    for (target, wanted) in wanted {
        assert_eq!(outcome(&run, target), *wanted, "{target}: {}", run.stdout);
    }
}

#[test]
fn pytest() {
    let names = ["rows", "one_bad", "one_skipped", "xfail", "error", "gone", "locks"];
    let source = names.map(|name| PYTHON.replace("locks", name)).concat()
        + "class TestA:\n    def test_inside(self):\n        assert f()\n";
    let own = |name, inside| case("tests.test_a", name, inside);
    let cases = [
        own("test_rows[a.b]", ""),
        own("test_rows[c::d]@group", ""),
        own("test_rows_too", FAILURE),
        own("test_one_bad[1]", ""),
        own("test_one_bad[2]", FAILURE),
        own("test_one_skipped[1]", ""),
        own("test_one_skipped[2]", "<skipped/>"),
        own("test_xfail", "<skipped type='pytest.xfail'/>"),
        own("test_error", "<error message='teardown'/>"),
        case("tests.test_a.TestA", "test_inside", ""),
        case("tests.test_a.TestB", "test_gone", ""),
        case("tests.test_ab", "test_locks", ""),
        case("other.tests.test_a", "test_locks", ""),
        case("checks.test_b", "test_locks", ""),
        case("", "tests.test_c", "<error message='collection failure'/>"),
    ];
    check(
        &[
            ("tests/test_a.py", &source),
            ("api/checks/test_b.py", PYTHON),
            ("tests/test_c.py", PYTHON),
        ],
        &suite("pytest", &cases),
        &[
            ("tests/test_a.py::test_rows", "passed"),
            ("tests/test_a.py::TestA::test_inside", "passed"),
            ("api/checks/test_b.py::test_locks", "passed"),
            ("tests/test_a.py::test_one_bad", "failed"),
            ("tests/test_a.py::test_error", "failed"),
            ("tests/test_a.py::test_one_skipped", "ignored"),
            ("tests/test_a.py::test_xfail", "ignored"),
            ("tests/test_a.py::test_gone", "absent"),
            ("tests/test_a.py::test_locks", "absent"),
            ("tests/test_c.py::test_locks", "broken"),
        ],
    );
}

#[test]
fn vitest_and_jest() {
    let source =
        "describe('login', () => { it('locks', () => { f() }); it('opens', () => { f() }) })
        describe(`as ${role}`, () => { it('reads', () => { f() }) })
        describe('hooked', () => { it('writes', () => { f() }) })
        it.each(rows)('after %i tries', () => { f() }); it.each(rows)('waits %i', () => { f() })
        it('after many tries', () => { f() })\n";
    let own = |name, inside| case("a.test.ts", name, inside);
    let vitest = [
        own("login &gt; locks", ""),
        own("logout &gt; locks", FAILURE),
        own("as admin &gt; reads", ""),
        own("hooked &gt; writes", ""),
        own("hooked", FAILURE),
        own("after 1 tries", ""),
        own("after many tries", FAILURE),
        own("waits 1", ""),
        own("waits 2", "<skipped/>"),
    ];
    let jest = |file, name| format!("<testcase classname='{name}' name='{name}' file='{file}'/>");
    let report = [
        suite("a.test.ts", &vitest),
        suite("b.test.ts", &[case("b.test.ts", "login &gt; opens", "")]),
        suite(
            "login",
            &[jest("/ci/shop/j.test.js", "login locks"), jest("k.test.js", "login opens")],
        ),
        suite("src/c.test.js", &[case("src/c.test.js", "locks", "")]),
    ];
    check(
        &[
            ("a.test.ts", source),
            ("j.test.js", source),
            ("web/src/c.test.js", SCRIPT),
            ("app/src/c.test.js", SCRIPT),
        ],
        &report.concat(),
        &[
            ("a.test.ts::login::locks", "passed"),
            ("a.test.ts::after %i tries", "passed"),
            ("a.test.ts::waits %i", "ignored"),
            ("a.test.ts::hooked::writes", "failed"),
            ("a.test.ts::login::opens", "absent"),
            ("j.test.js::login::locks", "passed"),
            ("j.test.js::login::opens", "absent"),
            ("web/src/c.test.js::locks", "ambiguous"),
        ],
    );
    let repo = project(COPY, &[("a.test.ts", source)], &["a.test.ts::reads"]);
    prove(&repo, suite("a.test.ts", &vitest)).ok();
}

#[test]
fn node_names_no_files_and_hides_a_failing_parent() {
    let source = "test('locks', () => { f() }); test('says \"no\"', () => { f() })
        test('parent', async t => { await t.test('child', () => { f() }); f() })\n";
    let files = [("a.test.js", source), ("b.test.js", SCRIPT)];
    let cases = [
        case("test", "locks", ""),
        case("test", "says &amp;quot;no&amp;quot;", ""),
        suite("parent", &[case("test", "child", "")]),
    ];
    for (failures, parent) in [(0, "passed"), (1, "ambiguous")] {
        check(
            &files,
            &format!("{}<!-- fail {failures} -->", cases.concat()),
            &[
                ("a.test.js::says \"no\"", "passed"),
                ("a.test.js::parent::child", "passed"),
                ("a.test.js::parent", parent),
                ("a.test.js::locks", "ambiguous"),
            ],
        );
    }
    // With `{files}`, each file is run again by itself.
    let command = r#"command = '(echo "<testsuites>"; for f in {files}; do cat "$HOME/$f"; done; echo "<!-- fail 0 --></testsuites>") > "{junit}"'"#;
    let odd = "it's $(b) {junit}.test.js";
    let repo = project(
        command,
        &[files[0], (odd, SCRIPT)],
        &["a.test.js::locks", &format!("{odd}::locks")],
    );
    repo.sibling("home").write("a.test.js", case("test", "other", "")).write(odd, &cases[0]);
    let run = prove(&repo, "");
    assert_eq!(outcome(&run, "a.test.js::locks"), "absent");
    assert_eq!(outcome(&run, "}.test.js::locks"), "passed");
}

#[test]
fn go() {
    let test = |name: &str| {
        format!(
            "func Test{name}(t *testing.T) {{ t.Run(\"a b\", func(t *testing.T) {{ f(t) }}) }}\n"
        )
    };
    let source = ["Locks", "Part", "Gone"].map(test).concat();
    let own = |name, inside| case("example.com/shop/auth", name, inside);
    let cases = [
        own("TestLocks", ""),
        own("TestLocks/a_b", ""),
        own("TestLocksToo", FAILURE),
        own("TestPart", ""),
        own("TestPart/a_b", "<skipped/>"),
    ];
    let report = [
        suite("example.com/shop/auth", &cases),
        suite("example.com/shop/old/auth", &[case("auth", "TestGone", "")]),
        suite("example.com/shop", &[case("", "TestMain", FAILURE)]),
    ];
    check(
        &[
            ("go.mod", "module example.com/shop\r\n"),
            ("auth/a_test.go", &source),
            ("b_test.go", &source),
        ],
        &report.concat(),
        &[
            ("auth/a_test.go::TestLocks", "passed"),
            ("auth/a_test.go::TestLocks::a_b", "passed"),
            ("auth/a_test.go::TestPart", "ignored"),
            ("auth/a_test.go::TestGone", "absent"),
            ("b_test.go::TestLocks", "broken"),
        ],
    );
}

fn passing() -> String {
    suite("pytest", &[case("test_a", "test_locks", "")])
}

fn one_test(proof: &str) -> Sandbox {
    project(proof, &[("test_a.py", PYTHON), ("old.xml", &passing())], &["test_a.py::test_locks"])
}

#[test]
fn a_report_is_read_as_saved_or_refused_by_name() {
    let (repo, good) = (one_test(COPY), passing());
    let coloured = good.replace("</testcase>", "<system-out>\u{1b}[32m</system-out></testcase>");
    for report in [format!("\u{feff}<?xml version=\"1.0\"?>\r\n{good}\r\n"), coloured] {
        prove(&repo, report).ok();
    }
    repo.gate("").passes("PASS");
    let utf16 = format!("\u{feff}{good}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (report, cause) in [
        (Vec::new(), "not well-formed"),
        (good.replace("</testsuite>", "").into_bytes(), "not well-formed"),
        (format!("<coverage>{good}</coverage>").into_bytes(), "not JUnit"),
        ("<testsuite a='/>'>".repeat(100_000).into_bytes(), "nested deeper"),
        (utf16, "UTF-16"),
    ] {
        assert_eq!(outcome(&prove(&repo, report).exits(1).says(cause), "test_locks"), "broken");
    }
    repo.gate("").exits(1);
}

#[test]
fn each_way_that_a_command_can_go_wrong_is_told_apart() {
    for (proof, wanted, said) in [
        ("", "absent", "--junitxml={junit}"),
        ("command = 'true'", "broken", "name the file in `proof.junit`"),
        ("command = 'no-such-runner {junit}'", "broken", "not found"),
        ("command = 'cp old.xml {junit}; exit 3'", "broken", "exited with 3, though"),
        ("command = 'cp old.xml {junit}; sleep 30'\ntimeout = 1", "timed-out", "proof.timeout"),
        ("command = 'true'\njunit = 'old.xml'", "broken", "wrote no report"),
        ("command = 'true'\njunit = '../home/report.xml'", "broken", "inside the repository"),
        ("command = 'true'\njunit = 'way/report.xml'", "broken", "symbolic link"),
        ("command = 'cp old.xml new.xml'\njunit = 'new.xml'", "passed", "cp old.xml"),
        ("command = 'echo \"<testsuite/>\" > {junit}.1; cp old.xml {junit}.2'", "passed", "cp"),
    ] {
        let repo = one_test(proof);
        repo.sh("ln -s ../home way").ok();
        assert_eq!(outcome(&prove(&repo, passing()).says(said), "test_locks"), wanted, "{proof}");
        assert_eq!(repo.git("status --porcelain -- '*.xml'").ok().stdout, "", "{proof}");
    }
}

#[test]
fn a_given_report_takes_the_place_of_the_command() {
    let repo = one_test("command = 'exit 9 {junit}'");
    repo.accord("prove lockout --junit old.xml").ok();
    repo.gate("").passes("PASS");
    repo.accord("prove lockout --junit none.xml").fails().says("none.xml");
}
