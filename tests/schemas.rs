//! What the commands really print matches the JSON Schemas that the binary gives for them.

use serde_json::{Value, json};

use crate::run::scripted;
use crate::sandbox::Sandbox;

const WHY: &str = "--reason 'Agreed with the team'";

/// Why `value` does not match `schema`, if it does not. Panics if `schema` is not a valid schema.
pub(crate) fn mismatch(schema: Value, value: &Value) -> Option<String> {
    let mut compiler = boon::Compiler::new();
    let mut schemas = boon::Schemas::new();
    compiler.add_resource("schema.json", schema).unwrap();
    let index = compiler.compile("schema.json", &mut schemas).unwrap();
    schemas.validate(value, index).err().map(|error| format!("{error:#}\n{value:#}"))
}

impl Sandbox {
    fn schema(&self, name: &str) -> Value {
        self.accord(&format!("explain --schema {name}")).ok().json()
    }

    #[track_caller]
    pub(crate) fn assert_matches_schema(&self, name: &str, value: &Value) {
        if let Some(why) = mismatch(self.schema(name), value) {
            panic!("the schema {name} does not fit: {why}");
        }
    }

    /// Runs each line, and checks its result against the schema that has its command's name.
    fn assert_results_match(&self, lines: &[&str]) {
        for line in lines {
            let words: Vec<&str> = line.split(' ').collect();
            let is_nested = ["agents", "expect", "hooks", "review", "spec"].contains(&words[0]);
            let name = if is_nested { words[..2].join("-") } else { words[0].to_owned() };
            let result = self.accord(&format!("{line} --format json")).json();
            self.assert_matches_schema(&name, &result);
        }
    }
}

#[test]
fn the_results_of_setting_up() {
    Sandbox::repo().assert_results_match(&[
        "init --no-hooks",
        "doctor",
        "hooks status",
        "hooks install",
        "hooks status",
        "hooks recover",
        "hooks uninstall",
        "agents install claude",
        "agents uninstall",
        "explain",
        "explain placeholder",
        "explain --schema",
        "completions fish",
        "man",
    ]);
}

#[test]
fn the_results_of_working_on_a_feature() {
    let repo = scripted("", "");
    repo.start_feature("work").write("lock.txt", "five");
    repo.write("plan.md", "# Cart\n\n## Acceptance criteria\n\n- The total is shown.\n");
    repo.assert_results_match(&[
        "gate",
        "status",
        "spec generate account-lockout",
        "spec stubs account-lockout --lang pytest --dry-run",
        "spec set account-lockout AC-001 implemented --evidence README.md",
        "spec check",
        "spec relink",
        "rename account-lockout lock",
        "rename lock account-lockout",
        "spec set account-lockout AC-001 implemented --evidence check:locks",
        "spec submit account-lockout",
        "spec approve account-lockout",
        "spec rebase account-lockout",
        "spec show account-lockout",
        "spec log account-lockout",
        "expect add AUTH-0001 Mail --proof lock.txt --contains five",
        "expect link AUTH-0001 mail --proof check:locks",
        "expect set AUTH-0001 no-guessing missed --reason Never",
        "expect check --verify AUTH-0001",
        "expect check --all",
        &format!("expect override AUTH-0001 no-guessing {WHY}"),
        "expect sync",
        "expect show AUTH-0001",
        "prove",
        "gate --prove",
        &format!("spec waive account-lockout AC-001 {WHY}"),
        &format!("allow accord.toml {WHY}"),
        "new Refunds --wish Fast",
        "import",
        "import plan.md",
        "spec submit cart",
        "spec return cart --comment Again",
        &format!("retire cart {WHY}"),
    ]);
}

#[test]
fn the_results_of_reviewing() {
    let repo = Sandbox::repo();
    repo.write("a.py", concat!("# REVIEW", ": name the number\n"));
    let scan = repo.accord("review scan --format json").ok().json();
    let resolve = format!("review resolve {} {WHY}", scan["items"][0]["id"]);
    repo.assert_results_match(&[
        "review scan",
        "review submit",
        "status",
        &resolve,
        "review strip",
    ]);
}

#[test]
fn the_results_of_a_run() {
    let repo = scripted("builder-*) echo five $ACCORD_ITERATION >lock.txt ;;", "");
    repo.git("switch -qc work").ok();
    repo.write(".git/accord/runs/broken-1/journal.jsonl", "{}\n");
    repo.with_env("EDITOR", "true").assert_results_match(&[
        "run --spec goal.yaml",
        "status",
        "note goal-1 Hurry",
        "edit goal-1 plan",
        "decide goal-1 return --comment Again --no-resume",
        "runs",
        "stop goal-1",
        "resume goal-1",
        "decide goal-1 approve",
        "apply goal-1",
        "log goal-1 --all",
    ]);
}

#[test]
fn a_failure_has_a_schema_of_its_own() {
    let repo = Sandbox::repo();
    repo.write("accord.toml", "[gate]\nmood = 1\n");
    let failure = repo.accord("spec check --format json").exits(2).json();
    repo.assert_matches_schema("error", &failure);
    assert!(mismatch(repo.schema("spec-check"), &failure).is_some());
}

#[test]
fn the_schema_of_the_settings_refuses_an_unknown_key() {
    let folder = Sandbox::empty();
    folder.assert_matches_schema("config", &json!({ "gate": { "mode": "report" } }));
    assert!(mismatch(folder.schema("config"), &json!({ "gate": { "mood": "report" } })).is_some());
}

#[test]
fn a_schema_is_found_by_its_command() {
    let folder = Sandbox::empty();
    assert_eq!(folder.schema("'spec waive'"), folder.schema("spec-set"));
    folder.accord("explain --schema").ok().says("spec-set, spec-accept, spec-waive");
    folder.accord("explain --schema nothing").exits(2).says("`accord explain --schema` lists");
}
