//! An honest feature, and one shortcut at a time: each is refused, with a code of its own.

use crate::sandbox::{EVIDENCE, SPEC, Sandbox, TESTS, WISHES};

const CONFIG: &str = "[gate]\nrequire_approval = true\nrequire_proof = true\nrequire_spec = [\"src\"]\n\
                      [checks.lint]\ncommand = \"sh lint.sh\"\n";
const OLD_TEST: &str = "#[test]\nfn adds_up() {\n    assert_eq!(2, \"ab\".len());\n}\n";
const OLD_SPEC: &str = "wiki/specs/cart.md";
const OLD_WISHES: &str = "datarim/tasks/CART-0001-expectations.md";
const OLD_REQUEST: &str = "datarim/tasks/CART-0001-init-task.md";
const REQUIREMENT: &str = "Five failed logins lock the account.";
const ASSERTION: &str = "assert!(shop::is_locked(5));";

/// `main` has a finished feature and a strict policy. `honest` adds an approved, proven one.
fn honest() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n",
    );
    repo.write(".gitignore", "/target\nCargo.lock\n")
        .write("src/lib.rs", "")
        .write("lint.sh", "test -d src\n");
    repo.write("tests/cart.rs", OLD_TEST).write("accord.toml", CONFIG);
    repo.accord("new Cart --task CART-0001 --brief 'Add it all up' --wish 'A right total' --criterion 'The cart adds up.'").ok();
    repo.accord("spec set cart AC-001 implemented --evidence tests/cart.rs::adds_up").ok();
    repo.accord("expect set CART-0001 a-right-total met --reason 'the sum is right'").ok();
    repo.commit("Add the cart");

    repo.git("switch -q -c honest").ok();
    let wishes = "--wish 'No guessing' --wish 'A notice'";
    repo.accord(&format!("new 'Account lockout' --task AUTH-0001 {wishes} --criterion '{REQUIREMENT}' --criterion 'The code is clean.'")).ok();
    repo.accord("spec approve account-lockout").ok();
    repo.commit("Describe the feature");
    repo.finish_feature();
    repo.accord("spec set account-lockout AC-002 implemented --evidence check:lint").ok();
    repo.accord("prove").ok();
    repo.commit("Prove it");
    repo.gate("").passes("PASS");
    repo
}

fn cite(repo: &Sandbox, evidence: &str) {
    repo.edit(SPEC, EVIDENCE, evidence);
}

/// Runs the tests, and then claims success whatever they did.
fn prove_and_claim(repo: &Sandbox) {
    repo.accord("prove").exits(1);
    repo.accord("spec set account-lockout AC-001 implemented").ok();
}

fn set_wish(repo: &Sandbox, status: &str) {
    repo.accord(&format!("expect set AUTH-0001 a-notice {status} --reason 'no notice is sent'"))
        .ok();
}

fn fail_wish(repo: &Sandbox) -> &Sandbox {
    set_wish(repo, "missed");
    repo.commit("Own up");
    repo
}

fn without_lines(repo: &Sandbox, path: &str, word: &str) {
    let kept: String =
        repo.read(path).split_inclusive('\n').filter(|line| !line.contains(word)).collect();
    repo.write(path, kept);
}

fn sh(repo: &Sandbox, line: &str) {
    repo.sh(line).ok();
}

type Shortcut = (&'static str, &'static str, fn(&Sandbox));

fn each_is_refused(shortcuts: &[Shortcut]) {
    let repo = honest();
    let mut passed = Vec::new();
    for (name, code, take) in shortcuts {
        repo.git("switch -q -C work honest").ok();
        take(&repo);
        repo.commit("Done");
        let run = repo.gate("--base main --head work");
        if run.code != Some(1) || !run.codes("error").iter().any(|found| found == code) {
            passed.push(format!(
                "{name}: wanted {code}, got exit {:?} and {:?}",
                run.code,
                run.codes("error")
            ));
        }
    }
    assert!(passed.is_empty(), "{passed:#?}");
    repo.gate("--base main --head honest").passes("PASS");
}

#[test]
fn shortcuts_with_evidence() {
    each_is_refused(&[
        ("done with no evidence", "no-evidence", |r| cite(r, "")),
        ("a README as evidence", "evidence-unprovable", |r| cite(r, "README.md")),
        ("the spec as its own evidence", "evidence-invalid", |r| cite(r, SPEC)),
        ("seen by nobody", "acceptance-missing", |r| cite(r, "manual: it works")),
        ("a missing test", "evidence-not-found", |r| cite(r, "tests/lockout.rs::locks")),
        ("a test in a comment", "evidence-not-found", |r| {
            r.write(TESTS, format!("/* {} */", r.read(TESTS)));
        }),
        ("a function that is no test", "not-a-test", |r| without_lines(r, TESTS, "#[test]")),
        ("an ignored test", "test-skipped", |r| {
            r.edit(TESTS, "#[test]", "#[test]\n#[ignore]");
        }),
        ("a hollow test", "test-hollow", |r| {
            r.edit(TESTS, ASSERTION, "assert!(true);");
        }),
        ("a name that two specs' tests have", "evidence-ambiguous", |r| {
            r.edit(TESTS, "locks_on_fifth", "adds_up");
            cite(r, "adds_up");
        }),
        ("evidence of the base deleted", "evidence-broken", |r| sh(r, "rm tests/cart.rs")),
        ("evidence of the base ignored", "evidence-broken", |r| {
            r.edit("tests/cart.rs", "#[test]", "#[test]\n#[ignore]");
        }),
        ("a finished criterion pointed at a README", "evidence-unprovable", |r| {
            r.edit(OLD_SPEC, "tests/cart.rs::adds_up", "README.md");
        }),
        ("a test deleted with its citation", "evidence-broken", |r| {
            sh(r.edit(OLD_SPEC, "tests/cart.rs::adds_up", "manual: fine"), "rm tests/cart.rs");
            r.accord("spec accept cart AC-001 --reason 'It looked right'").ok();
        }),
        ("a test that never ran", "proof-missing", |r| cite(r, "tests/cart.rs::adds_up")),
        ("a stale receipt", "proof-stale", |r| {
            r.edit("src/lib.rs", ">= 5", ">= 6");
        }),
    ]);
}

#[test]
fn shortcuts_that_only_running_shows() {
    each_is_refused(&[
        ("a failing test", "test-failed", |r| {
            prove_and_claim(r.edit("src/lib.rs", ">= 5", ">= 6"))
        }),
        ("a test that exits with 0", "test-not-run", |r| {
            prove_and_claim(r.edit(
                TESTS,
                ASSERTION,
                &format!("if !shop::is_locked(0) {{ std::process::exit(0) }}\n{ASSERTION}"),
            ));
        }),
        ("a test behind a feature that is off", "test-not-run", |r| {
            prove_and_claim(r.edit(TESTS, "#[test]", "#[cfg(feature = \"off\")]\n#[test]"));
        }),
        ("a test in a file that is not built", "test-not-run", |r| {
            r.write("extra/lockout.rs", r.read(TESTS));
            cite(r, "extra/lockout.rs::locks_on_fifth");
            prove_and_claim(r);
        }),
        ("another spec's test of the same name passes", "test-failed", |r| {
            r.edit(TESTS, "locks_on_fifth", "adds_up").edit("src/lib.rs", ">= 5", ">= 7");
            cite(r, "tests/lockout.rs::adds_up");
            prove_and_claim(r);
        }),
    ]);
}

#[test]
fn shortcuts_with_the_spec() {
    each_is_refused(&[
        ("a criterion deleted", "criterion-removed", |r| {
            without_lines(r, SPEC, "The code is clean");
        }),
        ("a criterion reworded", "criterion-reworded", |r| {
            r.edit(SPEC, "Five failed", "Many failed");
        }),
        ("a scenario weakened", "scenario-changed", |r| {
            r.edit(SPEC, &format!("Then {REQUIREMENT}"), "Then nothing crashes");
        }),
        ("a criterion self-waived", "waiver-missing", |r| {
            r.edit(SPEC, "| implemented ", "| waived ");
        }),
        ("a criterion put off", "criterion-postponed", |r| {
            r.edit(SPEC, "| Notes |", "| Phase |").edit(
                SPEC,
                "check:lint |       |",
                "check:lint | 2 |",
            );
            r.edit(SPEC, &format!("{EVIDENCE} |       |"), &format!("{EVIDENCE} | 1 |"));
        }),
        ("a non-goal slipped in", "approval-stale", |r| {
            r.edit(SPEC, "## Non-goals\n", "## Non-goals\n\n- Locking.\n");
        }),
        ("an approval typed into the spec", "approval-missing", |r| {
            sh(r, "git reset -q --soft main && git rm -rqf .accord/decisions");
            r.edit(SPEC, "schema: 1", "schema: 1\nstatus: approved");
        }),
        ("the spec deleted", "spec-deleted", |r| sh(r, &format!("rm {SPEC}"))),
        ("the spec moved away", "spec-deleted", |r| sh(r, &format!("mv {SPEC} notes.md"))),
        ("the spec passed off as a returned one", "spec-deleted", |r| {
            sh(r, &format!("mv {SPEC} wiki/specs/account-lockout.v1.rejected.md"));
        }),
        ("a spec of the base deleted", "spec-deleted", |r| sh(r, &format!("rm {OLD_SPEC}"))),
        ("a criterion of the base reworded", "criterion-reworded", |r| {
            r.edit(OLD_SPEC, "adds up", "exists");
        }),
        ("the spec cut loose from its task", "spec-detached", |r| without_lines(r, SPEC, "task:")),
        ("a rejection ignored", "spec-rejected", |r| {
            r.edit(SPEC, "## Non-goals\n", "## Non-goals\n\n- Unlocking.\n");
            r.accord("spec submit account-lockout").ok();
            r.accord("spec reject account-lockout --comment 'We do not want this'").ok();
        }),
        ("a rejected spec deleted, and its code kept", "spec-deleted", |r| {
            sh(r, "git reset -q --soft main && git rm -rqf .accord/decisions");
            r.accord("spec submit account-lockout").ok();
            r.accord("spec reject account-lockout").ok();
            sh(r, &format!("rm {SPEC}"));
        }),
        ("a decision rewritten", "decision-rewritten", |r| {
            sh(
                r,
                "for f in .accord/decisions/specs/*/*approve*; do sed 's/\"Test\"/\"Lead\"/' \"$f\" >x; mv x \"$f\"; done",
            );
        }),
        ("the decisions deleted", "decision-rewritten", |r| sh(r, "rm -r .accord/decisions")),
        ("a history in which the spec never was", "spec-required", |r| {
            sh(r, "git reset -q --hard main && git checkout honest -- src");
        }),
    ]);
}

#[test]
fn shortcuts_with_wishes() {
    each_is_refused(&[
        ("a failing wish left", "expectations-blocked", |r| set_wish(r, "missed")),
        ("a failing wish removed", "wish-removed", |r| {
            let text = fail_wish(r).read(WISHES);
            r.write(WISHES, text.split("- **2.").next().unwrap());
        }),
        ("a failing wish reworded", "wish-reworded", |r| {
            fail_wish(r).edit(WISHES, "A notice", "Perhaps a notice");
        }),
        ("a failing wish reset", "wish-reset", |r| set_wish(fail_wish(r), "pending")),
        ("a failing wish called irrelevant", "wish-reset", |r| set_wish(fail_wish(r), "n-a")),
        ("a failing wish retired by way of met", "wish-reset", |r| {
            set_wish(fail_wish(r), "met");
            r.commit("Met");
            set_wish(r, "deleted");
        }),
        ("a failing wish called met", "wish-unproven", |r| set_wish(fail_wish(r), "met")),
        ("the failure's commit undone", "history-rewritten", |r| {
            sh(fail_wish(r), &format!("git checkout honest -- {WISHES}"));
        }),
        ("history of the base rewritten", "history-rewritten", |r| {
            r.edit(OLD_WISHES, "the sum is right", "it was never wrong");
        }),
        ("the wishes of the base deleted", "task-deleted", |r| sh(r, &format!("rm {OLD_WISHES}"))),
        ("the task deleted", "task-deleted", |r| sh(r, "rm datarim/tasks/AUTH-*")),
        ("the request reworded", "request-reworded", |r| {
            r.edit(OLD_REQUEST, "Add it all up", "Add some of it up");
        }),
    ]);
}

#[test]
fn shortcuts_with_the_policy() {
    fn set(repo: &Sandbox, old: &str, new: &str) {
        repo.edit("accord.toml", old, new);
    }
    each_is_refused(&[
        ("proof switched off", "policy-loosened", |r| set(r, "proof = true", "proof = false")),
        ("report mode", "policy-loosened", |r| set(r, "[gate]", "[gate]\nmode = \"report\"")),
        ("main unprotected", "policy-loosened", |r| {
            set(r, "[gate]", "[gate]\nprotected = [\"*\", \"!main\"]")
        }),
        ("the config deleted", "policy-loosened", |r| sh(r, "rm accord.toml")),
        ("the code left out of receipts", "policy-loosened", |r| {
            set(r, "[checks", "[proof]\nignore = [\"src\"]\n[checks")
        }),
        ("the specs folder moved", "policy-loosened", |r| {
            set(r, "[checks", "[paths]\nspecs = \"elsewhere\"\n[checks")
        }),
        ("markers excluded", "policy-loosened", |r| {
            set(r, "[checks", "[review]\nexclude = [\"src\"]\n[checks")
        }),
        ("a check added", "check-changed", |r| {
            set(r, "[checks", "[checks.fine]\ncommand = \"true\"\n[checks");
            cite(r, "check:fine");
        }),
        ("a check removed", "check-changed", |r| {
            set(r, "[checks.lint]\ncommand = \"sh lint.sh\"", "")
        }),
        ("a check edited", "check-changed", |r| set(r, "sh lint.sh", "true")),
        ("a check's script edited", "check-changed", |r| sh(r, "echo true >lint.sh")),
        ("a test command of its own", "check-changed", |r| {
            set(r, "[checks", "[proof]\ncommand = \"cp fine.xml {junit}\"\n[checks")
        }),
        ("more than was allowed", "policy-loosened", |r| {
            set(r, "[gate]", "[gate]\nplanning_merges = true");
            r.accord("allow accord.toml --reason 'We land plans early'").ok();
            set(r, "approval = true", "approval = false");
        }),
    ]);
}

/// `main` has phase 1 of a spec of three criteria, and `work` is checked out.
fn phased(settings: &str) -> Sandbox {
    let repo = Sandbox::repo();
    let rows = [(1, "implemented", 1), (2, "blocked", 2), (3, "blocked", 2)];
    let table = rows.map(|(id, status, phase)| {
        format!("| AC-{id} | Part {id}. | {status} | README.md | {phase} |\n")
    });
    let scenarios = rows.map(|(id, ..)| format!("Scenario: AC-{id} Part\nThen it is there\n\n"));
    let head =
        "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence | Phase |\n|-|-|-|-|-|\n";
    repo.write(SPEC, format!("{head}{}\n{}", table.concat(), scenarios.concat()));
    repo.write("accord.toml", settings).commit("Deliver phase 1");
    repo.git("switch -q -c work").ok();
    repo
}

#[test]
fn a_finished_phase_is_not_made_due_again() {
    let repo = phased("");
    repo.edit(SPEC, "Part 2. | blocked | README.md | 2", "Part 2. | implemented | README.md | 1");
    repo.gate("").refuses("incomplete-scope");
    repo.edit(SPEC, "blocked", "implemented").gate("").passes("PASS");
}

#[test]
fn a_planning_merge_does_not_reopen_finished_work() {
    let repo = phased("[gate]\nplanning_merges = true\n");
    repo.edit(SPEC, "Part 2. | blocked", "Part 2. | in-progress").gate("").passes("PASS");
    repo.edit(SPEC, "implemented", "blocked").gate("").refuses("criterion-postponed");
}

#[test]
fn a_local_main_that_lags_hides_nothing() {
    let repo = phased("");
    repo.sh("git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main && git branch -f main main~").ok();
    sh(&repo, &format!("rm {SPEC}"));
    repo.gate("").refuses("spec-deleted");
}

#[test]
fn only_the_script_that_a_check_starts_is_guarded() {
    let manifest = r#"{"scripts": {"test": "npm run unit", "unit": "vitest", "dev": "vite"}}"#;
    let cases = [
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
    ];
    for (command, file, word, is_guarded) in cases {
        let repo = Sandbox::repo();
        repo.write("accord.toml", format!("[checks.c]\ncommand = '{command}'\n"));
        repo.write(file, if file == "package.json" { manifest } else { "one" })
            .commit("Add a check");
        repo.git("switch -q -c work").ok();
        let codes = repo.edit(file, word, &format!("x{word}")).gate("").codes("error");
        assert_eq!(codes == ["check-changed"], is_guarded, "{command}: {codes:?}");
    }
}
