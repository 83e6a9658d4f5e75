//! `accord import` on Cursor's plans.

use serde_json::Value;

use crate::sandbox::{SPEC, Sandbox, WISHES};

const PATH: &str = ".cursor/plans/account_lockout_1a2b3c4d.plan.md";
const PLAN: &str = "\
---
name: Account lockout
overview: Stop guessing: see #12
owner: security
todos:
  - id: count
    content: Count failures in <Login>
    status: completed
phases:
  - name: Later
    todos:
      - id: mail
        content: Send a mail
        status: cancelled
      - id: lock
        content: Lock it
        status: dnf
        dependencies:
          - count
---

# Lock accounts

Edit [the readme](README.md).

## Acceptance criteria

- Five failed logins lock the account.
- A good login resets the count.
";

fn with_plan() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(PATH, PLAN).commit("Plan");
    repo.git("switch -q -c work").ok();
    repo
}

fn import(repo: &Sandbox, flags: &str) -> Value {
    repo.accord(&format!("import --format json {flags}")).ok().json()["imported"].take()
}

fn changes(repo: &Sandbox) -> String {
    repo.git("status --porcelain").ok().stdout
}

#[test]
fn a_plan_becomes_a_contract_that_the_gate_holds() {
    let repo = with_plan();
    repo.accord(&format!("import {PATH} --dry-run")).ok().says("Would write").says(SPEC);
    assert_eq!(changes(&repo), "");

    let plan =
        &import(&repo, "-C .cursor plans/account_lockout_1a2b3c4d.plan.md --task AUTH-0001")[0];
    assert_eq!((&plan["source"], &plan["spec"]), (&PATH.into(), &SPEC.into()));
    assert_eq!((&plan["tasks"], &plan["criteria"]), (&3.into(), &2.into()));
    let prd = repo.read(plan["prd"].as_str().unwrap());
    for part in [
        PATH,
        "\"owner\": \"security\"",
        "# Lock accounts\n\nStop guessing: see #12\n\nEdit [the readme](../../README.md).",
        "## To-dos\n\n- [x] Count failures in \\<Login> <!-- id: count; status: completed -->\n",
        "### Later\n\n- [ ] ~~Send a mail~~ <!--",
        "- [ ] Lock it <!-- id: lock; status: dnf; depends on: count -->\n",
    ] {
        assert!(prd.contains(part), "no {part:?} in\n{prd}");
    }
    assert!(repo.read(WISHES).contains("V-AC-2"));
    assert_eq!(repo.gate("").refuses("incomplete-scope").codes("error"), ["incomplete-scope"; 2]);
}

#[test]
fn a_pasted_plan_keeps_its_lists_and_headings() {
    let repo = Sandbox::repo();
    repo.write("a.md", "# A\n\n##\u{a0}Acceptance criteria\n\n-\u{a0}One.\n-\u{a0}Two.\n");
    assert_eq!(import(&repo, "a.md")[0]["criteria"], 2);
}

#[test]
fn importing_again_changes_nothing() {
    let repo = with_plan();
    let prd = import(&repo, PATH)[0]["prd"].as_str().unwrap().to_owned();
    // As if that had been on an earlier day.
    let old = "wiki/plans/account-lockout-2020-01-31.md";
    repo.sh(&format!("mv {prd} {old}")).ok();
    repo.edit(SPEC, &prd, old).edit(old, "Edit ", "Please edit ");
    repo.write(PATH, format!("\u{feff}{}", PLAN.replace('\n', "\r\n"))).commit("Import");
    assert_eq!(import(&repo, PATH)[0]["prd"], old);
    assert_eq!(changes(&repo), "");

    let archived = PATH.replace("plans/", "plans/done/");
    repo.sh(&format!("mkdir .cursor/plans/done && mv {PATH} {archived}")).ok();
    repo.commit("Archive");
    assert_eq!(import(&repo, &archived)[0]["outcome"], "unchanged");
    assert_eq!(changes(&repo), "");
}

#[test]
fn a_renamed_plan_is_watched_again_once_it_is_imported() {
    let repo = with_plan();
    let prd = import(&repo, PATH)[0]["prd"].take();
    repo.git(&format!("mv {PATH} moved.md")).ok();
    assert_eq!(import(&repo, "moved.md")[0]["files"][0], prd);
    repo.edit("moved.md", "Five", "Six").gate("").refuses("stale-spec");
}

#[test]
fn a_changed_plan_loses_nobodys_edits() {
    let repo = with_plan();
    let prd =
        import(&repo, &format!("{PATH} --task AUTH-0001"))[0]["prd"].as_str().unwrap().to_owned();
    repo.edit(&prd, "not-started", "in-progress").edit(PATH, "Five", "Six");
    repo.accord(&format!("import {PATH}")).ok().says("reset AC-001");
    assert!(repo.read(&prd).contains("Six") && repo.read(&prd).contains("in-progress"));
    assert!(repo.read(SPEC).contains("Six") && repo.read(WISHES).contains("Six"));

    repo.edit(&prd, "Six", "Nine").edit(PATH, "Six", "Ten").commit("Edit both");
    let refusal = repo.accord(&format!("import {PATH}")).exits(1).says("have both changed");
    assert_eq!(changes(&repo), "");
    let advised = refusal.stderr.split('`').find(|part| part.starts_with("source_digest")).unwrap();
    let text = repo.read(&prd);
    repo.edit(&prd, text.lines().find(|line| line.starts_with("source_digest")).unwrap(), advised);
    import(&repo, PATH);
    assert!(repo.read(SPEC).contains("Nine"));
    repo.edit(PATH, "dnf", "done").gate("").refuses("incomplete-scope").never_says("stale-spec");
}

#[test]
fn many_plans_with_a_namesake_a_finished_one_and_bad_ones() {
    let repo = with_plan();
    repo.write(".cursor/plans/later/again.md", PLAN.replace("Five", "Two"));
    repo.write(".cursor/plans/done/old.plan.md", PLAN.replace("dnf", "done"));
    repo.write(".cursor/plans/latin.plan.md", b"# Caf\xe9\n").write(".cursor/plans/empty.md", "");
    repo.write(".gitignore", ".cursor\n").commit("More");

    repo.accord("import").ok().says("later/again.md").says("1 of 3 open").says("cannot be read");
    repo.accord("import --all --task AUTH-0001").exits(2).says("one plan at a time");
    repo.accord("import missing.md").exits(2).says("missing.md");
    let dry = repo.accord("import --all --dry-run --format json").exits(1).json();
    assert_eq!(changes(&repo), "");
    let run = repo.accord("import --all --format json").exits(1).says("not UTF-8").says("empty.md");
    let imported = &run.json()["imported"];
    assert_eq!(*imported, dry["imported"]);
    assert_eq!(
        [&imported[0]["slug"], &imported[1]["slug"]],
        ["account-lockout", "account-lockout-2"]
    );
    assert_eq!([&imported[0]["task"], &imported[1]["task"]], ["TASK-0001", "TASK-0002"]);
    repo.accord("import --all").exits(1).says("1 plan with no open to-do");
    assert_eq!(import(&repo, ".cursor/plans/done/old.plan.md")[0]["slug"], "account-lockout-3");
}

#[test]
fn plans_from_outside_publish_no_home_folder() {
    let repo = Sandbox::repo();
    let home = repo.sibling("home");
    let text = format!(
        "---\noverview: Edit /Users/kim/work/README.md\n---\n[a](<{}/README.md>)\n\n```sh\ncat {}/.netrc\n",
        repo.dir.display(),
        home.dir.display()
    );
    home.write(".cursor/plans/p.plan.md", text);
    repo.sibling("a").write("p.plan.md", "One\n");
    repo.sibling("b").write("p.plan.md", "Two\n");
    let paths = "../home/.cursor/plans/p.plan.md ../a/p.plan.md ../b/p.plan.md";
    let imported = import(&repo, paths);
    let prd = repo.read(imported[0]["prd"].as_str().unwrap());
    for part in ["\"~/.cursor/plans/p.plan.md\"", "(<../../README.md>)", "cat ~/.netrc\n```"] {
        assert!(prd.contains(part), "no {part:?} in\n{prd}");
    }
    repo.commit("Import");
    repo.git("grep -e kim -e 'accord test'").exits(1);
    assert_eq!(import(&repo, paths)[2]["slug"], "p-3");
    assert_eq!(changes(&repo), "");
}

#[test]
fn a_plan_with_nothing_to_derive_from_is_refused_by_the_gate() {
    let repo = Sandbox::repo();
    repo.write("idea.md", "# Idea\n\nSome day.\n");
    repo.accord("import idea.md --no-task").ok().says("nothing that a test could show");
    assert!(!repo.exists("datarim"));
    repo.gate("--all").exits(1).says("wiki/specs/idea.md");
}
