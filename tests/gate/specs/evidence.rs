//! The kinds of evidence, and the tree in which they are resolved.

use super::{COVERED, HOLLOW_TEST, REAL_TEST, branch, cite, finished, judge, land, spec};
use crate::sandbox::{SPEC, TESTS};

#[test]
fn a_list_counts_however_it_is_written_if_all_of_it_resolves() {
    cite(
        &branch(),
        &[
            ("`tests/lockout.rs::locks_on_fifth`; README.md", COVERED),
            ("./tests/lockout.rs::locks_on_fifth()<br>README.md", COVERED),
            ("[locks_on_fifth](../../tests/lockout.rs#L2)", COVERED),
            ("tests/lockout.rs::locks\\_on\\_fifth", COVERED),
            ("`tests/lockout.rs::locks_on_fifth` (unit, fast)", COVERED),
            ("tests/lockout.rs::locks_on_fifth (new), README.md (usage)", COVERED),
            ("tests/lockout.rs::locks (new)", "evidence-not-found"),
            ("tests/lockout.rs::locks_on_fifth, tests/gone.rs::x", "evidence-not-found"),
            ("tests/lockout.rs#locks_on_fifth, tests/lockout.rs: locks_on_fifth", COVERED),
            ("tests/lockout.rs:2::locks_on_fifth, tests/lockout.rs#L2", COVERED),
            ("tests/lockout.rs#gone", "evidence-not-found"),
            ("tests/lockout.rs::", "evidence-not-found"),
            ("covered by the unit tests", "evidence-not-found"),
        ],
    );
}

#[test]
fn a_file_counts_if_it_shows_work() {
    let repo = branch();
    repo.write("Makefile", "all:\n").write("empty.txt", "").write("blank.txt", " \n\n");
    repo.write("tests/stub.rs", HOLLOW_TEST).write("tests/a.rb", "def test_a; end\n");
    repo.write("tests/mixed.rs", format!("#[test] fn later() {{}}\n{REAL_TEST}"));
    repo.write("src/lock.rs", format!("pub fn lock() {{ run() }}\n{HOLLOW_TEST}"));
    cite(
        &repo,
        &[
            ("README.md:1", COVERED),
            ("Makefile", COVERED),
            ("tests/mixed.rs", COVERED),
            ("src/lock.rs", COVERED),
            ("tests/a.rb", COVERED),
            ("tests/a.rb::test_a", "evidence-invalid"),
            ("tests/stub.rs", "test-hollow"),
            ("empty.txt", "evidence-invalid"),
            ("blank.txt", "evidence-invalid"),
            (SPEC, "evidence-invalid"),
            ("../home/.gitconfig", "evidence-invalid"),
            ("https://example.com/run/1", "evidence-invalid"),
            ("manual: I saw it lock", "acceptance-missing"),
            ("tests/", "evidence-not-found"),
            ("src/gone.rs", "evidence-not-found"),
        ],
    );
}

#[test]
fn a_link_is_no_evidence() {
    let repo = branch();
    repo.sh("ln -s lockout.rs tests/link.rs").ok();
    cite(&repo, &[("tests/link.rs::locks_on_fifth", "evidence-invalid")]);
}

#[test]
fn a_bare_name_must_fit_one_test() {
    let repo = branch();
    let module = "mod tests { #[test] fn parses() { run() } }";
    repo.write("src/dates.rs", module).write("src/money/mod.rs", module);
    let twice =
        "#[cfg(unix)] #[test] fn opens() { a() }\n#[cfg(windows)] #[test] fn opens() { b() }";
    repo.write("tests/open.rs", twice);
    cite(
        &repo,
        &[
            ("locks_on_fifth", COVERED),
            ("opens", COVERED),
            ("dates::tests::parses", COVERED),
            ("shop::money::tests::parses", COVERED),
            ("parses", "evidence-ambiguous"),
            ("tests::parses", "evidence-ambiguous"),
            ("on_fifth", "evidence-not-found"),
        ],
    );
}

#[test]
fn a_check_counts_once_the_protected_branch_defines_it() {
    let repo = branch();
    repo.write("accord.toml", "[checks.latency]\ncommand = \"./bench.sh\"\n");
    land(&repo);
    repo.write("accord.toml", repo.read("accord.toml") + "[checks.mine]\ncommand = \"true\"\n");
    cite(&repo, &[("check:latency", COVERED), ("check:mine", "evidence-not-found")]);
}

#[test]
fn a_commit_is_judged_by_its_own_files() {
    let repo = branch();
    repo.write(SPEC, finished()).write(TESTS, HOLLOW_TEST).commit("Claim it");
    repo.write(TESTS, REAL_TEST).gate("").passes("PASS");
    repo.gate("--head work").refuses("test-hollow");
    repo.commit("Test it");
    repo.write(TESTS, "").gate("--head work").passes("PASS");
}

#[test]
fn a_git_ignored_test_is_no_evidence() {
    let repo = branch();
    repo.write(".gitignore", "tests/\n");
    judge(&repo, finished()).refuses("evidence-not-found");
    judge(&repo, spec(&[("done", "locks_on_fifth")])).refuses("evidence-not-found");
}

#[test]
fn one_specs_criterion_does_not_cover_anothers_with_the_same_id() {
    let repo = branch();
    repo.write("wiki/specs/refunds.md", spec(&[("not-implemented", "")]));
    let report = judge(&repo, finished()).refuses("incomplete-scope").json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["path"], "wiki/specs/refunds.md");
}
