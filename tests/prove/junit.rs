//! Tests that are not Rust's, with reports in the shapes that real runners write.

use crate::sandbox::{Run, Sandbox};

pub(super) const COPY: &str = "command = 'cp \"$HOME/report.xml\" {junit}'";
const PYTHON: &str = "def test_locks():\n    assert f()\n";
const SCRIPT: &str = "test('locks', () => { f() })\n";
pub(super) const FAILURE: &str = "<failure message='expected 5'/>";

pub(super) fn project(proof: &str, files: &[(&str, &str)], cited: &[&str]) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(
        "accord.toml",
        format!("[gate]\nrequire_proof = true\n[proof]\nstrength = 'off'\n{proof}\n"),
    );
    for (path, content) in files {
        repo.write(path, content);
    }
    repo.commit("Add the tests");
    repo.git("switch -q -c work").ok();
    let mut rows = String::new();
    let mut scenarios = String::new();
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

pub(super) fn case(class: &str, name: &str, inside: &str) -> String {
    format!("<testcase classname=\"{class}\" name=\"{name}\">{inside}</testcase>")
}

pub(super) fn suite(name: &str, cases: &[String]) -> String {
    format!("<testsuite name=\"{name}\">{}</testsuite>", cases.concat())
}

pub(super) fn prove(repo: &Sandbox, report: impl AsRef<[u8]>) -> Run {
    repo.sibling("home").write("report.xml", report);
    repo.accord("prove lockout --format json")
}

#[track_caller]
pub(super) fn outcome(run: &Run, target: &str) -> String {
    let results = run.json()["results"].as_array().cloned().unwrap();
    let found = results.iter().find(|one| one["target"].as_str().unwrap().ends_with(target));
    found.unwrap_or_else(|| panic!("{target}: {run:#?}"))["outcome"].as_str().unwrap().into()
}

/// Cites the first of each pair, and expects the second as its outcome.
#[track_caller]
pub(super) fn check(files: &[(&str, &str)], report: &str, wanted: &[(&str, &str)]) {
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
fn newer_node_names_the_files_of_subtests_only() {
    let source = "test('good', async t => { await t.test('child', () => { f() }) })
        test('bad', async t => { await t.test('mid', t => t.test('leaf', () => { f() })) })
        test('shared', async t => { await checks(t) })\n";
    let files = [("a.test.js", source), ("b.test.js", source)];
    let leaf = |file: &str, name: &str, inside: &str| {
        format!("<testcase name='{name}' classname='x' file='/ci/{file}'>{inside}</testcase>")
    };
    let good = |file, inside| suite("good", &[leaf(file, "child", inside)]);
    let bad = suite("bad", &[suite("mid", &[leaf("a.test.js", "leaf", "<skipped/>")])]);
    check(
        &files,
        &format!("{}{bad}{}<!-- fail 1 -->", good("a.test.js", ""), good("b.test.js", FAILURE)),
        &[
            ("a.test.js::good", "passed"),
            ("a.test.js::good::child", "passed"),
            ("a.test.js::bad", "ignored"),
            ("b.test.js::good", "failed"),
            ("b.test.js::bad", "absent"),
        ],
    );
    // A test whose subtests are all written in a helper is known from a run of its file alone.
    let command = r#"command = '(echo "<testsuites>"; cd; cat {files}; echo "<!-- fail 0 --></testsuites>") > {junit}'"#;
    let repo = project(command, &files, &["a.test.js::shared", "b.test.js::shared"]);
    let shared = suite("shared", &[leaf("checks.js", "child", "")]);
    repo.sibling("home").write("a.test.js", good("a.test.js", "") + &shared);
    repo.sibling("home").write("b.test.js", good("b.test.js", ""));
    let run = prove(&repo, "");
    assert_eq!(outcome(&run, "a.test.js::shared"), "passed");
    assert_eq!(outcome(&run, "b.test.js::shared"), "absent");
}

#[test]
fn a_method_of_a_go_suite_has_the_results_of_the_function_that_starts_it() {
    let method = |suite: &str, name: &str| format!("func (s *{suite}) Test{name}() {{ s.f() }}\n");
    let start = |name: &str, value: &str| {
        format!("func Test{name}(t *testing.T) {{ suite.Run(t, {value}) }}\n")
    };
    let methods = ["Cash", "Card", "Idle", "Gift", "Bank"].map(|suite| method(suite, "Pays"));
    let source = methods.concat() + &method("Base", "Opens") + &method("Cash", "Rounds");
    let source = source + "func TestOpens(t *testing.T) { f(t) }\n";
    let starts = [
        start("A", "new(Cash)"),
        start("B", "&Card{}"),
        start("C", "newGift()"),
        "func (s *Idle) TestRounds() {}\n".into(),
    ];
    let own = |name, inside| case("shop", name, inside);
    let cases = [
        own("TestA/TestPays", ""),
        own("TestA/TestOpens", ""),
        own("TestA/TestRounds", ""),
        own("TestB/TestPays", FAILURE),
        own("TestC/TestPays", ""),
        own("TestC/TestPays/twice", "<skipped/>"),
    ];
    check(
        &[("go.mod", "module shop\n"), ("a_test.go", &source), ("b_test.go", &starts.concat())],
        &suite("shop", &cases),
        &[
            ("a_test.go::Cash::TestPays", "passed"),
            ("a_test.go::Cash::TestRounds", "passed"),
            ("a_test.go::Card::TestPays", "failed"),
            ("a_test.go::Gift::TestPays", "ignored"),
            ("a_test.go::Idle::TestPays", "absent"),
            ("a_test.go::Base::TestOpens", "passed"),
            ("a_test.go::TestOpens", "absent"),
        ],
    );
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
    let repo = one_test(COPY);
    let good = passing();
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
    repo.accord("prove lockout --junit none.xml").exits(1).says("none.xml");
}

#[test]
fn a_result_names_its_own_file_however_many_are_run() {
    // Together these are longer than one argument may be.
    let folder = vec!["d".repeat(200); 3].join("/");
    let paths: Vec<String> = (0..250).map(|n| format!("{folder}/test_{n}.py")).collect();
    let files: Vec<(&str, &str)> = paths.iter().map(|path| (path.as_str(), PYTHON)).collect();
    let cited: Vec<String> = paths.iter().map(|path| format!("{path}::test_locks")).collect();
    let command = "command = 'ls {files} >/dev/null && cp \"$HOME/report.xml\" {junit}'";
    let repo = project(command, &files, &Vec::from_iter(cited.iter().map(String::as_str)));
    let cases: Vec<_> = (0..250).map(|n| case(&format!("test_{n}"), "test_locks", "")).collect();
    let run = prove(&repo, suite("pytest", &cases)).ok();
    let command = run.json()["results"][0]["command"].as_str().unwrap().to_owned();
    assert!(command.starts_with(&format!("ls '{}' >", paths[0])), "{command}");
}

/// Its command writes `out.xml`, and then runs what the file `then` in the home folder says.
fn with_earlier_report() -> Sandbox {
    let repo = one_test("command = 'cp old.xml out.xml; . \"$HOME/then\"'\njunit = 'out.xml'");
    repo.write(".git/info/exclude", "out.xml\n").write("out.xml", "earlier");
    repo
}

#[test]
fn the_file_of_proof_junit_is_put_back_when_accord_is_killed() {
    let repo = with_earlier_report();
    repo.sibling("home").write("then", "kill -9 $PPID; sleep 60");
    assert_eq!(repo.accord("prove lockout").code, None);
    // The lock is free once the file is back.
    std::fs::File::open(repo.dir.join(".git/accord/report/lock")).unwrap().lock().unwrap();
    assert_eq!(repo.read("out.xml"), "earlier");
    repo.sibling("home").write("then", "");
    repo.accord("prove lockout").ok();
    assert_eq!(repo.read("out.xml"), "earlier");
}

#[test]
fn after_a_power_cut_the_next_run_puts_it_back() {
    let repo = with_earlier_report();
    repo.sibling("home").write("then", "cp -R .git/accord/report \"$HOME/cut\"");
    repo.accord("prove lockout").ok();
    repo.sh("cp \"$HOME\"/cut/* .git/accord/report").ok();
    repo.write("out.xml", "made since").sibling("home").write("then", "");
    repo.accord("prove lockout").ok().says("putting back out.xml");
    assert_eq!(repo.read("out.xml"), "earlier");
    assert_eq!(repo.read(".git/accord/report/replaced"), "made since");
}

#[test]
fn reports_may_be_a_folder_or_a_glob_and_an_earlier_one_never_counts() {
    let write = |to: &str| {
        format!("mkdir -p {to}/a; cp old.xml {to}/a/T.xml; echo \"<summary/>\" > {to}/other.xml")
    };
    for (command, junit, wanted) in [
        (write("{junit}"), "unused", "passed"),
        (write("{junit}.2"), "unused", "passed"),
        (write("{junit}.cache"), "unused", "broken"),
        (write("new"), "new", "passed"),
        (write("out"), "out", "passed"),
        (write("new"), "n*/**/*.xml", "passed"),
        ("cp old.xml out/stale.xml".into(), "out/", "passed"),
        ("true".into(), "out", "broken"),
        ("true".into(), "*.xml", "broken"),
    ] {
        let repo = one_test(&format!("command = '{command}'\njunit = '{junit}'"));
        let stale = suite("pytest", &[case("test_a", "test_locks", FAILURE)]);
        repo.write(".git/info/exclude", "stale.xml\n").write("out/stale.xml", stale);
        repo.sh("touch -t 200001010000 out/stale.xml").ok();
        assert_eq!(outcome(&prove(&repo, ""), "test_locks"), wanted, "{command} {junit}");
        assert_eq!(repo.git("status --porcelain -uall -- '*.xml'").ok().stdout, "", "{junit}");
        assert!(repo.exists("out/stale.xml") && repo.exists("old.xml"));
    }
    let repo = one_test("");
    repo.write("out [1]/a/T.xml", passing()).write("out [1]/b.xml", "<testsuite/>");
    repo.accord("prove lockout --junit 'out [1]'").ok();
    repo.gate("--prove --junit 'out [1]/*/T*.xml'").passes("PASS");
    repo.gate("--prove --junit 'out [1]/*.xml'").refuses("test-not-run");
    repo.gate("--prove --junit 'none/*.xml'").exits(2).says("nor a folder");
}
