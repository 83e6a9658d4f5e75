//! Finished criteria that have landed, when a later change touches what they rest on.

use crate::support::*;

const BROKEN: &[&str] = &["evidence-broken"];
const RECHECKED: &str = "/checked/rechecked";
const COMMENT: &str = "// More to come.\n";

/// The protected branch has a spec whose first row cites `evidence`, and whose second is open.
fn landed(evidence: &str) -> Repo {
    Repo::new().spec(&[("implemented", evidence), ("blocked", "")]).land()
}

/// The protected branch requires proof, and has a finished spec that lists the code.
fn proven() -> Repo {
    with_config(REQUIRE_PROOF).finished().listing(CODE).land()
}

#[test]
fn a_cited_test_may_be_edited_but_not_broken() {
    for evidence in [EVIDENCE, "locks_on_fifth"] {
        let repo = landed(evidence);
        let report = repo.edit(TESTS, "(5)", "(LIMIT)").passes().has(RECHECKED, 1);
        report.has("/acceptanceCoverage/0/covered", true).has("/acceptanceCoverage/0/landed", true);
        repo.write(CODE, "fn other() {}").passes().has(RECHECKED, 0);
        for broken in [
            HOLLOW_TEST.to_owned(),
            format!("#[ignore]\n{REAL_TEST}"),
            format!("/* {REAL_TEST} */"),
            REAL_TEST.replace("fifth", "sixth"),
            REAL_TEST.replace("#[test]", ""),
        ] {
            repo.write(TESTS, broken).refuses(BROKEN).has("/acceptanceCoverage/0/covered", false);
        }
    }
}

#[test]
fn only_the_rows_that_cite_a_touched_file_are_looked_at() {
    let repo = Repo::new().spec(&[("done", EVIDENCE), ("done", "README.md"), ("partial", TESTS)]);
    repo.land().append(TESTS, COMMENT).passes().has(RECHECKED, 1).has("/checked/specs", 0);
}

#[test]
fn a_cited_file_may_not_go_or_lose_its_last_real_test() {
    landed(TESTS).write(TESTS, HOLLOW_TEST).refuses(BROKEN);
    landed(TESTS).delete(TESTS).refuses(BROKEN);
    landed("Makefile").write("Makefile", "all:\n").land().delete("Makefile").refuses(BROKEN);
}

#[test]
fn a_moved_test_passes_once_the_row_follows_it() {
    let moved = landed(EVIDENCE).rename(TESTS, "tests/auth.rs");
    moved.refuses(BROKEN);
    let report = moved.edit(SPEC, TESTS, "tests/auth.rs").passes();
    report.has("/checked/specs", 0).has(RECHECKED, 1);
}

#[test]
fn every_renamed_spec_has_landed_however_many_there_are() {
    let path = |name: &str, n: usize| format!("wiki/specs/{name}-{n:02}.md");
    let mut repo = finished();
    for n in 0..30 {
        repo = repo.write(&path("old", n), repo.read(SPEC).replace("holds.", &format!("is {n}.")));
    }
    repo = repo.land();
    for n in 0..30 {
        repo = repo.rename(&path("old", n), &path("new", n));
    }
    repo.passes().has("/specs/0/landed", true).has("/specs/29/landed", true);
}

#[test]
fn a_bare_name_follows_its_test_unaided() {
    landed("locks_on_fifth").rename(TESTS, "tests/auth.rs").passes();
}

#[test]
fn an_edited_evidence_cell_must_resolve() {
    for (cell, code) in [
        ("tests/lockout.rs::gone", "evidence-broken"),
        ("", "evidence-broken"),
        ("manual: trust me", "acceptance-missing"),
    ] {
        landed(EVIDENCE).edit(SPEC, EVIDENCE, cell).refuses(&[code]);
    }
}

#[test]
fn new_evidence_for_a_finished_row_needs_a_result() {
    let repo = proven().write("tests/more.rs", REAL_TEST).land();
    let more = "tests/more.rs::locks_on_fifth";
    let relinked = repo.edit(SPEC, EVIDENCE, &format!("{EVIDENCE}, {more}"));
    relinked.refuses(&["proof-missing"]).says(more).has("/acceptanceCoverage/0/covered", false);
    relinked.ran(more, Run::passed()).passes();
    repo.edit(SPEC, EVIDENCE, "README.md").refuses(&["evidence-unprovable"]);
}

#[test]
fn evidence_that_was_already_broken_counts_only_when_its_spec_is_in_scope() {
    let repo = Repo::new().citing("tests/lockout.rs::gone").land().append(TESTS, COMMENT);
    repo.passes().has("/acceptanceCoverage/0/covered", false);
    repo.all().refuses(&["evidence-not-found", "incomplete-scope"]);
    repo.append(SPEC, REMARK).refuses(&["evidence-not-found", "incomplete-scope"]);
}

#[test]
fn any_other_edit_brings_the_whole_spec_into_scope() {
    landed(EVIDENCE).edit(SPEC, "blocked", "in-progress").refuses(&["incomplete-scope"]);
}

#[test]
fn a_hook_wants_a_result_only_if_the_change_touches_what_the_spec_cites_or_lists() {
    proven().write("src/other.rs", "\n").passes().has(RECHECKED, 0);
    for repo in [proven().write(CODE, "\n"), proven().append(TESTS, COMMENT)] {
        repo.refuses(&["proof-missing"]).says("the landed account-lockout/AC-001");
        repo.ran(EVIDENCE, Run::stale(CODE)).refuses(&["proof-stale"]);
        repo.ran(EVIDENCE, Run::passed()).passes().has(RECHECKED, 1);
        repo.all().refuses(&["proof-missing"]).says("accord prove account-lockout");
    }
}

#[test]
fn a_named_spec_wants_a_result_only_for_a_change_with_code() {
    let named = with_config(REQUIRE_PROOF).finished().land().on_branch("account-lockout");
    let prose = named.append("README.md", REMARK);
    prose.passes().has("/checked/not_run", 1).has("/specs/0/landed", true);
    prose.ran(EVIDENCE, Run::did_not_build()).passes().has("/checked/not_run", 1);
    prose
        .ran(EVIDENCE, Run::did_not_build())
        .proving()
        .refuses(&["test-not-run", "incomplete-scope"]);
    prose.ran(EVIDENCE, Run::failed()).refuses(&["test-failed", "incomplete-scope"]);
    named.write(CODE, "\n").refuses(&["proof-missing"]);
    named.write(CODE, "\n").all().passes();
}

#[test]
fn an_accepted_row_needs_no_new_result() {
    proven().accept().land().write(CODE, "\n").passes();
}

#[test]
fn a_failure_blocks_unless_the_base_has_it_too_or_a_retry_passes() {
    let with = |run| proven().write(CODE, "\n").ran(EVIDENCE, run);
    with(Run::failed()).refuses(&["test-failed"]);
    with(Run::failed().but_passes_on_base()).refuses(&["test-failed"]).says("supersedes: [");
    with(Run::passed().on_retry()).passes_with(&["test-flaky"]);
    let old_failure = with(Run::failed().on_base_too());
    old_failure.passes_with(&["already-failing"]).has("/checked/not_run", 0);
    old_failure.all().refuses(&["test-failed", "incomplete-scope"]).says("on the base too");
}

#[test]
fn a_hook_refuses_a_known_failure_of_a_spec_that_the_change_leaves_alone() {
    let repo = proven().write("src/other.rs", "\n").with_known_failures();
    repo.passes().has(RECHECKED, 0);
    repo.ran(EVIDENCE, Run::passed()).passes().has(RECHECKED, 0);
    repo.ran(EVIDENCE, Run::did_not_build()).passes().has(RECHECKED, 0);
    repo.ran(EVIDENCE, Run::failed()).refuses(&["test-failed"]);
    repo.ran(EVIDENCE, Run::did_not_build().but_passes_on_base()).refuses(&["test-not-run"]);
}

/// Asserts whether `--prove` runs the landed evidence of `repo` for a change to each path.
#[track_caller]
fn assert_rerun(repo: &Repo, is_rerun: bool, paths: &[&str]) {
    for path in paths {
        let report = repo.land().write(path, "Changed.\n").proving().gate();
        let wanted: &[&str] = if is_rerun { &["proof-missing"] } else { &[] };
        assert_eq!(report.codes(), wanted, "{path}");
    }
}

#[test]
fn proving_runs_landed_evidence_for_any_change_but_one_of_prose_or_settings() {
    let code = [CODE, "prompts/system.md", ".accord/check.sh", "data/history.txt", "data/notice"];
    assert_rerun(&finished(), true, &code);
    assert_rerun(
        &finished(),
        true,
        &["emails/license-expired.txt", "emails/notice.txt", "LICENSE-check.sh", "news.py"],
    );
    let prose = ["README.md", "notes.md", "docs/guide.md", "src/README.md", ".github/a.md"];
    assert_rerun(&finished(), false, &prose);
    let notices = ["LICENSE", "license", "LICENSE-APACHE-2.0", "web/CHANGELOG.rst", "AUTHORS.txt"];
    assert_rerun(&finished(), false, &notices);
    assert_rerun(&finished(), false, &[".gitignore", "web/.vscode/a.json", "shop.iml"]);
}

#[test]
fn prose_counts_as_code_where_a_test_a_check_or_the_source_names_it() {
    let test = |text: &str| finished().edit(TESTS, "5", text);
    assert_rerun(&test("read(\"../LICENSE\")"), true, &["LICENSE"]);
    assert_rerun(&test("read(\"docs\")"), true, &["docs/a.md", "docs/deep/a.md"]);
    assert_rerun(&test("read(\"docs\")"), false, &["docs/README.md", "docs/LICENSE", "doc/a.md"]);
    assert_rerun(&test("glob(\"docs/api/*.md\")"), true, &["docs/api/v1/a.md"]);
    assert_rerun(&test("glob(\"docs/api/*.md\")"), false, &["docs/a.md"]);
    assert_rerun(&test("glob(\"docs/*.txt\")"), false, &["docs/a.md"]);

    let check = with_config(CHECK).citing("check:latency");
    let script = check.write("bench.sh", "# See notes.md\ngrep -q polite prompt.md\n");
    assert_rerun(&script, true, &["prompt.md"]);
    assert_rerun(&script, false, &["notes.md"]);

    let source = finished().write(CODE, "load(\"docs/prompt.md\"); skip(\"*.md\");\n// `a.md`\n");
    assert_rerun(&source, true, &["docs/prompt.md"]);
    assert_rerun(&source, false, &["docs/other.md", "a.md"]);
}

#[test]
fn a_spec_is_landed_if_the_protected_branch_has_these_criteria_and_statuses() {
    const LANDED: &str = "/specs/0/landed";
    const ROW: &str = "/acceptanceCoverage/0/landed";
    let repo = finished().land();
    finished().passes().has(LANDED, false).has(ROW, false);
    repo.append(SPEC, REMARK).passes().has(LANDED, true).has(ROW, true);
    repo.rename(SPEC, "wiki/specs/old/account-lockout.md").passes().has(ROW, true);
    repo.rename(SPEC, "wiki/specs/lock.md").passes().has(ROW, true);
    repo.spec(&[("done", EVIDENCE); 2]).passes().has(LANDED, false).has(ROW, true);
    for (old, new) in [("Rule 1 holds.", "It locks."), ("Then rule 1", "Then no rule")] {
        repo.edit(SPEC, old, new).approve().passes().has(LANDED, false).has(ROW, false);
    }
    unfinished().land().finished().passes().has(ROW, false);
    let other =
        repo.retire(SPEC).write("wiki/specs/mail.md", repo.read(SPEC).replace("holds.", "mails."));
    other.passes_with(&["allowed"]).has(ROW, false);
}
