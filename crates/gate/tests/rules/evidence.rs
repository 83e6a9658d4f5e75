//! The kinds of evidence, and whether the tree has what a criterion cites.

use crate::support::*;

const NOT_FOUND: &str = "evidence-not-found";
const INVALID: &str = "evidence-invalid";
const AMBIGUOUS: &str = "evidence-ambiguous";

#[test]
fn a_list_counts_however_it_is_written_if_all_of_it_resolves() {
    finished().judges_evidence(&[
        ("`tests/lockout.rs::locks_on_fifth`; README.md", COVERED),
        ("./tests/lockout.rs::locks_on_fifth()<br>README.md", COVERED),
        ("[locks_on_fifth](../../tests/lockout.rs#L2)", COVERED),
        ("tests/lockout.rs::locks\\_on\\_fifth", COVERED),
        ("`tests/lockout.rs::locks_on_fifth` (unit, fast)", COVERED),
        ("tests/lockout.rs::locks_on_fifth (new), README.md (usage)", COVERED),
        ("tests/lockout.rs::locks (new)", NOT_FOUND),
        ("tests/lockout.rs::locks_on_fifth, tests/gone.rs::x", NOT_FOUND),
        ("tests/lockout.rs#locks_on_fifth, tests/lockout.rs: locks_on_fifth", COVERED),
        ("tests/lockout.rs:2::locks_on_fifth, tests/lockout.rs#L2", COVERED),
        ("tests/lockout.rs#gone", NOT_FOUND),
        ("tests/lockout.rs::", NOT_FOUND),
        ("covered by the unit tests", NOT_FOUND),
    ]);
}

#[test]
fn a_file_counts_if_it_shows_work() {
    Repo::new()
        .write("Makefile", "all:\n")
        .write("empty.txt", "")
        .write("blank.txt", " \n\n")
        .write_large("large.txt", 1 << 20)
        .write("tests/stub.rs", HOLLOW_TEST)
        .write("tests/helped.rs", format!("fn helper() {{ run() }}\n{HOLLOW_TEST}"))
        .write("tests/helpers.rs", "fn helper() { run() }")
        .write("tests/a.lua", "def test_a; end\n")
        .write("tests/mixed.rs", format!("#[test] fn later() {{}}\n{REAL_TEST}"))
        .write("src/lock.rs", format!("pub fn lock() {{ run() }}\n{HOLLOW_TEST}"))
        .judges_evidence(&[
            ("README.md:1", COVERED),
            ("Makefile", COVERED),
            ("large.txt", COVERED),
            ("tests/mixed.rs", COVERED),
            ("tests/helpers.rs", COVERED),
            ("src/lock.rs", COVERED),
            ("tests/a.lua", COVERED),
            ("tests/a.lua::test_a", INVALID),
            ("tests/stub.rs", "test-hollow"),
            ("tests/helped.rs", "test-hollow"),
            ("empty.txt", INVALID),
            ("blank.txt", INVALID),
            (SPEC, INVALID),
            ("../home/.gitconfig", INVALID),
            ("https://example.com/run/1", INVALID),
            ("manual: I saw it lock", "acceptance-missing"),
            ("tests/", NOT_FOUND),
            ("src/gone.rs", NOT_FOUND),
        ]);
}

#[test]
fn a_bare_name_must_fit_one_test() {
    let module = "mod tests { #[test] fn parses() { run() } }";
    let twice =
        "#[cfg(unix)] #[test] fn opens() { a() }\n#[cfg(windows)] #[test] fn opens() { b() }";
    let repo = finished().write("src/dates.rs", module).write("src/money/mod.rs", module);
    repo.write("tests/open.rs", twice).write("src/plain.rs", "fn helper() {}").judges_evidence(&[
        ("locks_on_fifth", COVERED),
        ("opens", COVERED),
        ("dates::tests::parses", COVERED),
        ("shop::money::tests::parses", COVERED),
        ("parses", AMBIGUOUS),
        ("tests::parses", AMBIGUOUS),
        ("on_fifth", NOT_FOUND),
        ("helper", NOT_FOUND),
    ]);
}

#[test]
fn a_check_counts_once_the_protected_branch_defines_it() {
    with_config(CHECK).citing("check:latency").passes();
    let own = Repo::new().write(CONFIG, CHECK).citing("check:latency");
    own.refuses(&[NOT_FOUND, "incomplete-scope"]);
    own.allow_content(CONFIG).passes();
    own.allow_content(CONFIG)
        .append(CONFIG, "# Edited.\n")
        .refuses(&[NOT_FOUND, "incomplete-scope"]);
}

#[test]
fn each_fault_of_a_cited_test_is_named() {
    for (source, code) in [
        (HOLLOW_TEST.to_owned(), "test-hollow"),
        (format!("#[ignore]\n{REAL_TEST}"), "test-skipped"),
        (REAL_TEST.replace("#[test]", ""), "not-a-test"),
        (REAL_TEST.replace("fifth", "sixth"), NOT_FOUND),
        ("fn helper() {}".to_owned(), NOT_FOUND),
        (format!("#[cfg(a)] {REAL_TEST}#[cfg(b)] {HOLLOW_TEST}"), "test-hollow"),
        (format!("mod a {{ {REAL_TEST} }} mod b {{ {REAL_TEST} }}"), AMBIGUOUS),
        ("mod a { fn locks_on_fifth() {} } mod b { fn locks_on_fifth() {} }".into(), "not-a-test"),
    ] {
        let report = finished().write(TESTS, source).refuses(&[code, "incomplete-scope"]);
        assert!(report.evidence_problem().unwrap().starts_with(&format!("cites `{EVIDENCE}`, ")));
    }
}

#[test]
fn each_fault_of_a_cited_file_is_named() {
    finished().delete(TESTS).refuses(&[NOT_FOUND, "incomplete-scope"]);
    for repo in [
        finished().write_link(TESTS),
        finished().write_large(TESTS, (16 << 20) + 1),
        Repo::new().citing("README.md::start"),
        Repo::new().citing("empty.txt").write("empty.txt", ""),
        Repo::new().citing("../outside.txt"),
        Repo::new().citing(SPEC),
    ] {
        repo.spec_check(SPEC).refuses(&[INVALID]);
    }
    Repo::new().citing(TESTS).write(TESTS, HOLLOW_TEST).spec_check(SPEC).refuses(&["test-hollow"]);
}

#[test]
fn a_long_list_of_tests_is_cut_after_five() {
    let with_tests = |count| {
        let tests = (1..=count).map(|n| REAL_TEST.replace("locks_on_fifth", &format!("t{n}")));
        finished().write(TESTS, String::from_iter(tests)).refuses(&[NOT_FOUND, "incomplete-scope"])
    };
    with_tests(5).says("`t4`, `t5`\n");
    with_tests(6).says("`t5` and 1 more");
}
