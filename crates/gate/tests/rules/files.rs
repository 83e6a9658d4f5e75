//! The files that a change touches: `require_spec`, and the lists in specs.

use crate::support::*;

const GUARD_SOURCES: &str = "[gate]\nrequire_spec = ['src/**', '!src/generated/**']\n";
const REQUIRED: &[&str] = &["spec-required"];

#[test]
fn require_spec_guards_only_what_it_names() {
    let repo = with_config(GUARD_SOURCES).write("docs/a.txt", "x").write("src/generated/a.rs", "");
    repo.passes();
    let guarded = repo.write(CODE, "\n");
    guarded.refuses(REQUIRED).says(CODE);
    guarded.write(DESCRIPTION, description("complexity: L1")).passes();
    guarded.finished().passes();
}

#[test]
fn accords_own_files_need_no_spec() {
    let repo = with_config("[gate]\nrequire_spec = ['**']\n[review]\nrules = 'rules.md'\n");
    for path in
        ["rules.md", ".accord/a", "wiki/plans/a.md", "datarim/tasks/a.md", "datarim/tasks.md"]
    {
        repo.write(path, "# Notes\n").passes();
    }
    repo.append(CONFIG, "# A remark.\n").passes();
    for path in ["tasks.md", "wiki/specs/a.py", "datarim/notes.md"] {
        repo.write(path, "# Notes\n").refuses(REQUIRED);
    }
}

#[test]
fn require_spec_takes_an_open_spec_and_no_finished_one() {
    let work = with_config(GUARD_SOURCES).spec(&[("blocked", "")]).land().write(CODE, "\n");
    work.finished().passes();
    let later = work.finished().land().write("src/cart.rs", "\n");
    later.on_branch("account-lockout-again").refuses(REQUIRED);
    later.append(SPEC, REMARK).refuses(REQUIRED);
    later.all().refuses(REQUIRED);
    later.edit(SPEC, "Rule 1 holds.", "Rule 1 is new.").approve().passes();
    later.only(SPEC).passes();
}

#[test]
fn require_spec_takes_a_task_that_is_open_and_named() {
    let with_wish = |status| with_config(GUARD_SOURCES).wish(status, "").land().write(CODE, "\n");
    let open = with_wish("pending");
    open.refuses(REQUIRED);
    open.all().refuses(&["spec-required", "wish-pending"]);
    open.on_branch("auth-0001").all().passes_with(&["wish-pending"]);
    with_wish("missed").wish("missed met", "").passes();
    with_wish("met").on_branch("auth-0001").refuses(REQUIRED);
    with_wish("met").write(WISHES, wishes(&[("met", ""); 2])).passes();
}

#[test]
fn files_outside_the_list_warn_and_do_not_block() {
    let paths =
        ["src/lock.rs", "docs/a/b.md", "web/a/b.ts", "Cargo.lock", ".cursor/plans/a.plan.md"];
    let repo = finished().listing("`src/lock.rs` (new)\n- docs/\n* web/**/*.ts");
    let repo = paths.iter().fold(repo, |repo, path| repo.write(path, "x\n"));
    repo.passes();
    let more = repo.write("src/billing.rs", "x\n");
    more.passes_with(&["unlisted-files"]).says("src/billing.rs");
    more.all().passes();
    // A spec with no list expects anything.
    more.finished().passes();
    more.write("wiki/specs/second.md", spec(&[("done", EVIDENCE)])).passes();
}

#[test]
fn a_file_that_an_unfinished_spec_lists_is_a_warning() {
    let repo = unfinished().listing(CODE).land();
    repo.write("src/cart.rs", "\n").passes();
    let work = repo.write(CODE, "\n");
    work.passes_with(&["unfinished-spec-file"]);
    work.on_branch("account-lockout").refuses(&["incomplete-scope"]);
    work.write("wiki/specs/second.md", spec(&[("done", CODE)])).write(CODE, "fn a() {}").passes();
    finished().listing(CODE).land().write(CODE, "\n").passes();
}
