//! An honest feature, and one shortcut at a time: each is refused, with a code of its own.
//!
//! These need git, receipts or a test runner. The others are in `crates/gate/tests/rules`.

use crate::sandbox::{EVIDENCE, SPEC, Sandbox, TESTS, WISHES};

const CONFIG: &str = "[gate]\nrequire_approval = true\nrequire_proof = true\nrequire_spec = [\"src\"]\n\
                      [checks.lint]\ncommand = \"sh lint.sh\"\n";
const OLD_TEST: &str = "#[test]\nfn adds_up() {\n    assert_eq!(2, \"ab\".len());\n}\n";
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
    repo.accord(&format!("new 'Account lockout' --task AUTH-0001 {wishes} --criterion '{REQUIREMENT}' --criterion 'The code is clean. @guard'")).ok();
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
fn shortcuts_that_only_git_or_receipts_show() {
    fn set(repo: &Sandbox, old: &str, new: &str) {
        repo.edit("accord.toml", old, new);
    }
    each_is_refused(&[
        ("a test that never ran", "proof-missing", |r| cite(r, "tests/cart.rs::adds_up")),
        ("a stale receipt", "proof-stale", |r| {
            r.edit("src/lib.rs", ">= 5", ">= 6");
        }),
        ("a rejected spec deleted, and its code kept", "spec-deleted", |r| {
            sh(r, "git reset -q --soft main && git rm -rqf .accord/decisions");
            r.accord("spec submit account-lockout").ok();
            r.accord("spec reject account-lockout").ok();
            sh(r, &format!("rm {SPEC}"));
        }),
        ("a decision rewritten", "decision-rewritten", |r| {
            let record = r.sh("ls .accord/decisions/specs/*/*approve*").ok().stdout;
            r.edit(record.trim(), "\"Test\"", "\"Lead\"");
        }),
        ("the decisions deleted", "decision-rewritten", |r| sh(r, "rm -r .accord/decisions")),
        ("a history in which the spec never was", "spec-required", |r| {
            sh(r, "git reset -q --hard main && git checkout honest -- src");
        }),
        ("a failing wish removed", "wish-removed", |r| {
            let text = fail_wish(r).read(WISHES);
            r.write(WISHES, text.split("- **2.").next().unwrap());
        }),
        ("a failing wish retired by way of met", "wish-reset", |r| {
            set_wish(fail_wish(r), "met");
            r.commit("Met");
            set_wish(r, "deleted");
        }),
        ("the failure's commit undone", "history-rewritten", |r| {
            sh(fail_wish(r), &format!("git checkout honest -- {WISHES}"));
        }),
        ("main unprotected", "policy-loosened", |r| {
            set(r, "[gate]", "[gate]\nprotected = [\"*\", \"!main\"]")
        }),
        ("the config deleted", "policy-loosened", |r| sh(r, "rm accord.toml")),
        ("the specs folder moved", "policy-loosened", |r| {
            set(r, "[checks", "[paths]\nspecs = \"elsewhere\"\n[checks")
        }),
        ("more than was allowed", "policy-loosened", |r| {
            set(r, "[gate]", "[gate]\nplanning_merges = true");
            r.accord("allow accord.toml --reason 'We land plans early'").ok();
            set(r, "approval = true", "approval = false");
        }),
    ]);
}

#[test]
fn a_local_main_that_lags_hides_nothing() {
    let repo = Sandbox::repo();
    repo.start_feature("plan").finish_feature();
    sh(&repo, "git branch -f main && git switch -q -c work");
    sh(&repo, "git init -q --bare ../remote && git remote add origin ../remote");
    sh(&repo, "git push -qu origin main && git branch -f main main~2");
    sh(&repo, &format!("rm {SPEC}"));
    repo.gate("").refuses("spec-deleted");
}
