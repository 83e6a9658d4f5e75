//! Which specs and tasks a change answers for.

use crate::support::*;

const PRD: &str = "wiki/plans/lockout.md";
const OPEN: &[&str] = &["incomplete-scope"];
const DOCUMENTS: [&str; 5] = [SPEC, PRD, WISHES, REQUEST, DESCRIPTION];

/// An empty change, while the protected branch has an unfinished spec with a task and a PRD.
fn beside_unfinished() -> Repo {
    unfinished()
        .frontmatter(&format!("task: AUTH-0001\nprd: {PRD}"))
        .write(PRD, "---\ntask: AUTH-0001\n---\n# Lockout\n")
        .write(REQUEST, REQUEST_TEXT)
        .write(DESCRIPTION, description("complexity: L2"))
        .wish("met", "")
        .land()
}

#[test]
fn unfinished_work_elsewhere_blocks_only_when_everything_is_judged() {
    let repo = beside_unfinished().write(CODE, "fn total() {}\n");
    repo.passes().has("/checked/specs", 0).has("/checked/files", 1);
    repo.all().refuses(OPEN).has("/checked/tasks", 1);
    repo.without_base().refuses(OPEN).has("/checked/files", ());
}

#[test]
fn touching_any_document_brings_in_the_spec_and_the_task() {
    for path in DOCUMENTS {
        let report = beside_unfinished().append(path, REMARK).refuses(OPEN);
        report.has("/checked/specs", 1).has("/checked/tasks", 1);
    }
}

#[test]
fn reformatting_is_no_work_on_a_document() {
    let repo = DOCUMENTS.iter().fold(beside_unfinished(), |repo, path| {
        repo.write(path, format!("\u{feff}{}\r\n", repo.read(path).replace('\n', "\r\n")))
    });
    repo.passes().has("/checked/files", 5).has("/checked/tasks", 0);
}

#[test]
fn breaking_a_document_is_work_on_it_even_if_no_word_changes() {
    let repo = beside_unfinished();
    repo.edit(DESCRIPTION, "title: ", "title: : ").refuses(&["malformed-task", "incomplete-scope"]);
    repo.edit(WISHES, "status: canonical\n---", "status: canonical")
        .gate()
        .has("/checked/tasks", 1);
    repo.edit(SPEC, "holds\n```", "holds").gate().has("/checked/specs", 1);
}

#[test]
fn a_new_decision_brings_in_its_subject_and_a_reformatted_one_does_not() {
    beside_unfinished().submit().refuses(OPEN);
    beside_unfinished().override_wish().refuses(OPEN);
    let landed = beside_unfinished().submit().land();
    landed.edit(&landed.paths(DECISIONS)[0], "  ", "\t").passes();
}

#[test]
fn a_branch_names_a_slug_or_an_id_as_whole_words() {
    for name in ["account-lockout", "feat/Account_Lockout-2", "ann/auth-0001-fix", "AUTH-0001"] {
        beside_unfinished().on_branch(name).refuses(OPEN).has("/checked/tasks", 1);
    }
    for name in ["account-lockouts", "lockout", "lockout-account", "oauth-0001", "auth-00012"] {
        beside_unfinished().on_branch(name).passes();
    }
}

#[test]
fn a_branch_names_a_task_with_no_spec_and_a_spec_whose_task_is_absent() {
    Repo::new().wish("missed", "").land().on_branch("auth-0001").refuses(&["expectations-blocked"]);
    let repo = unfinished().of_task().land().on_branch("auth-0001");
    repo.refuses(&["incomplete-scope", "unknown-reference"]);
}

#[test]
fn a_protected_branch_names_nothing() {
    let repo = with_config("[gate]\nprotected = ['release/*']\n").spec(&[("blocked", "")]).land();
    repo.on_branch("release/account-lockout").passes();
}

#[test]
fn the_longer_name_in_a_branch_wins() {
    let open = spec(&[("blocked", "")]);
    let repo = finished().write("wiki/specs/account.md", &open);
    let repo = repo.write("wiki/specs/lockout.md", &open).land();
    repo.on_branch("account-lockout").passes().has("/checked/specs", 1);
    repo.on_branch("account-page").refuses(OPEN);
    repo.on_branch("lockout-for-account").refuses(&["incomplete-scope"; 2]);
}

#[test]
fn a_name_need_not_be_ascii() {
    let repo = Repo::new().write("wiki/specs/вход.md", spec(&[("blocked", "")])).land();
    repo.on_branch("fix/ВХОД").refuses(OPEN);
}

#[test]
fn a_trailer_names_a_spec_or_a_task_however_it_is_typed() {
    for trailer in [
        "Spec: account-lockout",
        "    spec: `wiki/specs/account-lockout.md`",
        "Task: auth-0001",
        "Task: #AUTH-0001",
        "Task: [AUTH-0001] lock it",
        "Task: SHOP-0007, AUTH-0001",
        "Task: SHOP-0007; AUTH-0001",
        "Task: SHOP-0007 AUTH-0001",
    ] {
        let report = beside_unfinished().commit(&format!("Work\n\n{trailer}")).gate();
        assert!(report.codes().contains(&"incomplete-scope"), "{trailer}");
    }
    let prose = "Task: AUTH-0001\n\nSee: AUTH-0001\n\nTask: JIRA-12 before AUTH-0001\nSpec: -";
    beside_unfinished().commit(prose).passes();
}

#[test]
fn a_trailer_names_a_task_with_no_spec_and_a_spec_whose_task_is_absent() {
    let message = "Work\n\nTask: AUTH-0001";
    Repo::new().wish("missed", "").land().commit(message).refuses(&["expectations-blocked"]);
    let repo = unfinished().of_task().land().commit(message);
    repo.refuses(&["incomplete-scope", "unknown-reference"]);
}

#[test]
fn a_trailer_that_names_nothing_is_one_warning() {
    let repo = unfinished().land();
    let typo = "Work\n\nSpec: acount-lockout";
    repo.commit(typo).commit(typo).passes_with(&["unknown-reference"]).says("wiki/specs:1");
    let report = repo.commit("Work\n\nTask: SHOP-0007").passes_with(&["unknown-reference"]);
    report.says("datarim/tasks:1");
}

#[test]
fn a_merge_commit_names_the_branches_that_it_merges() {
    for subject in [
        "Merge branch 'account-lockout'",
        "Merge branches 'typo' and 'account-lockout' into work",
        "Merge remote-tracking branch 'origin/account-lockout'",
        "Merge pull request #7 from ann/account-lockout",
    ] {
        beside_unfinished().commit(subject).refuses(OPEN);
    }
    for subject in [
        "Merge branch 'typo' into 'account-lockout'",
        "Merge remote-tracking branch 'account-lockout/typo'",
        "Merge pull request #7 from account-lockout/typo",
        "Merge the notes on 'account-lockout'",
    ] {
        beside_unfinished().commit(subject).passes();
    }
}

#[test]
fn an_archive_folder_is_still_checked_and_a_returned_copy_is_not() {
    let repo = beside_unfinished();
    repo.rename("wiki/specs", "wiki/specs/archive").refuses(OPEN).says("wiki/specs/archive/");
    repo.write("wiki/specs/account-lockout.v1.rejected.md", repo.read(SPEC)).passes();
    repo.write("wiki/specs/diagram.svg", "<svg/>").passes();
}

#[test]
fn the_inner_folder_decides_what_a_file_is() {
    let open = spec(&[("blocked", "")]);
    let repo = with_config("[paths]\nspecs = 'wiki'\nplans = 'wiki/plans'\n");
    repo.write("wiki/a.md", &open).refuses(OPEN);
    repo.write("wiki/plans/a.md", &open).all().passes();
    let repo = with_config("[paths]\nspecs = 'wiki/specs'\nplans = 'wiki'\n");
    repo.write(SPEC, &open).refuses(OPEN);
}

#[test]
fn a_prd_brings_in_its_task_with_no_spec_between_them() {
    let repo = beside_unfinished().delete(SPEC).wish("missed", "").land();
    repo.write("wiki/plans/other.md", "# Another plan\n").passes();
    repo.append(PRD, REMARK).refuses(&["expectations-blocked"]);
}

#[test]
fn a_prd_outside_the_plans_folder_brings_in_its_spec() {
    let repo = unfinished().frontmatter("prd: README.md").land();
    repo.append("README.md", REMARK).refuses(OPEN);
    let repo = Repo::new().wish("missed", "").land();
    repo.write("notes.md", "---\ntask: AUTH-0001\n---\n").passes();
}

#[test]
fn a_spec_brings_in_the_other_specs_of_its_task() {
    let repo = beside_unfinished();
    let second = format!("---\ntask: AUTH-0001\n---\n{}", spec(&[("done", EVIDENCE)]));
    repo.write("wiki/specs/second.md", second).refuses(OPEN).has("/checked/specs", 2);
}

#[test]
fn an_explicit_selection_judges_its_documents_and_not_the_change() {
    let repo = beside_unfinished().write(CODE, "// REVIEW(fix): no\n").delete(REQUEST);
    repo.only(SPEC).refuses(OPEN).has("/checked/tasks", 0);
    repo.only(WISHES).passes().has("/checked/tasks", 1).has("/checked/specs", 0);
    repo.spec_check(SPEC).passes().has("/checked/specs", 1);
}
