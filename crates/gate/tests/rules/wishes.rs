//! A task's files, the statuses of its wishes, and overrides.

use serde_json::json;

use crate::support::*;

const VERDICT: &str = "/expectations/0/verdict";
const FOCUS: &str = "/expectations/0/focus";
const BLOCKED: &[&str] = &["expectations-blocked"];
const BACKLOG: &str = "datarim/backlog.md";
const LINK: &str = "Related AC from PRD: V-AC-1";
const BY_AGENT: &str = "override: waits for the vendor\noverride_by: agent\n\
    override_class: external-blocker\noverride_artifact: AUTH-0002";

#[test]
fn only_partial_and_missed_wishes_block() {
    for status in ["partial", "missed"] {
        let repo = Repo::new().write(WISHES, wishes(&[("met", ""), (status, "")]));
        let report = repo.refuses(BLOCKED).has(VERDICT, "BLOCKED").has(FOCUS, json!(["wish-2"]));
        report.has("/checked/wishes", 2).has("/expectations/0/refused", true);
    }
    for status in ["met", "n-a", "deleted"] {
        Repo::new().wish(status, "").passes().has(VERDICT, "PASS");
    }
}

#[test]
fn a_pending_wish_warns_or_blocks_by_policy() {
    Repo::new().wish("pending", "").passes_with(&["wish-pending"]);
    let strict = with_config("[gate]\npending = 'block'\n");
    strict.wish("pending", "").refuses(&["wish-pending"]);
    strict.wish("met", "").passes();
}

#[test]
fn a_wish_that_is_not_filled_in_is_not_also_called_pending() {
    unfilled_wish().refuses(&["placeholder"; 3]);
}

#[test]
fn a_pending_wish_waits_for_the_phase_of_its_criterion() {
    let strict = with_config("[gate]\npending = 'block'\n");
    let repo = strict.phased(&[("1", "done"), ("2", "blocked")]).of_task();
    repo.wish("pending", LINK).refuses(&["wish-pending", "open-phase"]);
    repo.wish("pending", &LINK.replace('1', "2")).passes_with(&["open-phase"]);
    repo.wish("pending", "").passes_with(&["wish-pending", "open-phase"]);
    strict.finished().of_task().wish("pending", "").refuses(&["wish-pending"]);
}

#[test]
fn a_met_wish_rests_on_its_criterion() {
    let repo = finished().of_task().wish("met", LINK);
    repo.passes();
    repo.edit(WISHES, "V-AC-1", "V-AC-9").refuses(&["wish-uncovered"]).says("AC-009");
    // The criterion's own error says all.
    let report = repo.edit(SPEC, "implemented", "partial").refuses(&["incomplete-scope"]);
    assert_eq!(report.has("/expectations/0/verdict", "BLOCKED").subjects(), ["AC-001"]);
    repo.delete(SPEC).passes();
}

#[test]
fn an_operators_override_needs_ten_characters() {
    let with_reason = |reason: &str| {
        Repo::new().wish("partial", &format!("override: {reason}\noverride_by: operator"))
    };
    with_reason("ten chars!").passes_with(&["overridden"]).has(VERDICT, "CONDITIONAL_PASS");
    with_reason("nine char").refuses(BLOCKED).says("shorter than");
}

#[test]
fn an_agents_override_needs_a_class_and_a_follow_up_that_the_base_lists() {
    let listed = Repo::new().write(BACKLOG, "- AUTH-0001 · Lock\n- AUTH-0002 · pending · Limits\n");
    let repo = listed.land().wish("missed", BY_AGENT);
    repo.passes_with(&["overridden"]);
    repo.without_lines(WISHES, "override_by").passes_with(&["overridden"]);
    listed.wish("missed", BY_AGENT).refuses(BLOCKED).says("AUTH-0002 is not listed");
    listed.wish("missed", BY_AGENT).without_base().passes_with(&["overridden"]);
    for (broken, cause) in [
        (repo.without_lines(WISHES, "override_class"), "needs an override_class"),
        (repo.without_lines(WISHES, "override_artifact"), "needs an override_artifact"),
        (repo.edit(WISHES, "AUTH-0002", "AUTH-0001"), "its own follow-up"),
        (repo.edit(WISHES, "AUTH-0002", "AUTH-0003"), "AUTH-0003 is not listed"),
        (repo.edit(WISHES, "by: agent", "by: robot"), "neither operator nor agent"),
    ] {
        broken.refuses(BLOCKED).says(cause);
    }
}

#[test]
fn a_cancelled_follow_up_gets_advice_that_changes_no_verdict() {
    let repo = Repo::new().write(BACKLOG, "- AUTH-0002 · cancelled · Limits\n").land();
    repo.wish("missed", BY_AGENT).passes_with(&["overridden", "document-advice"]);
}

#[test]
fn a_broken_expectations_file_is_refused() {
    let repo = Repo::new().wish("met", "").edit(WISHES, "- met", "- mett");
    repo.refuses(&["malformed-expectations"]).has(VERDICT, "MALFORMED");
}

#[test]
fn a_broken_request_description_or_prd_is_refused() {
    let conflict = "# Lockout\n\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n";
    let repo = finished().frontmatter("prd: wiki/plans/lockout.md");
    for path in [REQUEST, DESCRIPTION, "wiki/plans/lockout.md"] {
        let sound = repo
            .write("wiki/plans/lockout.md", "# Lockout\n")
            .write(path, description("complexity: L1"));
        sound.passes();
        sound.write(path, conflict).refuses(&["malformed-task"]).says(path);
        sound.write(path, "---\nnote: a: b\n---\n").refuses(&["malformed-task"]).says(path);
    }
}

#[test]
fn a_task_above_l1_needs_expectations_unless_it_was_closed_before() {
    const MISSING: &[&str] = &["expectations-missing"];
    let with = |fields| Repo::new().write(DESCRIPTION, description(fields));
    with("complexity: L1").passes().has("/expectations/0/title", "Lockout");
    with("complexity: L2").refuses(MISSING).has(VERDICT, "BLOCKED");
    for fields in ["complexity: L2\nstatus: completed", "complexity: L3\nlegacy: true"] {
        with(fields).refuses(MISSING);
        with(fields).land().append(DESCRIPTION, REMARK).passes();
        with(fields).land().all().passes();
    }
}

#[test]
fn a_reproducible_wish_names_a_file_or_a_text_that_is_there() {
    let naming = |artifact: &str| {
        let fields = format!("verification_mode: reproducible\nevidence_artifact: {artifact}");
        Repo::new().wish("met", &fields).edit(WISHES, "schema_version: 2", "schema_version: 3")
    };
    let file = naming("a.test.js");
    file.refuses(&["malformed-expectations"]);
    file.write("a.test.js", "it.skip('a')\n\nit('b', run)\n").passes();
    file.write("a.test.js", "it.skip('a')\n\n").passes_with(&["document-advice"]);
    naming("big.bin").write_large("big.bin", (16 << 20) + 1).passes();
    let text = naming("locks_on_fifth");
    text.write(TESTS, REAL_TEST).passes();
    for path in ["target/a.rs", "notes.txt"] {
        text.write(path, REAL_TEST).write(CODE, "\n").refuses(&["malformed-expectations"]);
    }
}
