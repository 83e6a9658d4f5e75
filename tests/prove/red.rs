//! `prove --red`.

use super::fresh::MANIFEST;
use crate::sandbox::{Run, SPEC, Sandbox};

/// Switches to a branch with a spec that has one implemented criterion for each of `evidence`.
fn cite(repo: &Sandbox, evidence: &[&str]) {
    let base = repo.rev("main");
    repo.git("switch -q -c lockout").ok();
    let mut rows = String::new();
    let mut scenarios = String::new();
    for (test, n) in evidence.iter().zip(1..) {
        rows += &format!("| AC-00{n} | Rule {n} holds. | implemented | {test} |\n");
        scenarios += &format!("  Scenario: AC-00{n} Rule {n} holds\n    Then rule {n} holds\n");
    }
    let head = "| ID | Requirement | Status | Evidence |\n| - | - | - | - |";
    repo.write(SPEC, format!("---\nbase_sha: \"{base}\"\n---\n# Spec: Account lockout\n\n## Acceptance Contract\n\n{head}\n{rows}\n## Acceptance criteria\n\n```gherkin\nFeature: Lockout\n{scenarios}```\n"));
}

/// The names of the tests whose `passed_before` is `value`.
fn with_passed_before(run: &Run, value: bool) -> Vec<String> {
    let results = run.json()["results"].as_array().unwrap().clone();
    let found = results.iter().filter(|result| result["passed_before"] == value);
    let name = |target: &str| target.rsplit("::").next().unwrap().to_owned();
    found.map(|result| name(result["target"].as_str().unwrap())).collect()
}

const OLD: &str = "pub fn limit() -> u32 { 3 }\npub fn name() -> &'static str { \"shop\" }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn unit_limit() { assert_eq!(super::limit(), 3); }\n}\n";
const NEW: &str = r#"pub fn limit() -> u32 { 5 }
pub fn name() -> &'static str { "shop" }
pub fn is_locked(failures: u32) -> bool { failures >= limit() }
#[cfg(test)]
mod support;
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn unit_limit() { assert_eq!(limit(), 5); }
    #[test]
    fn unit_new() { assert!(is_locked(5)); }
    #[test]
    fn unit_idle() { assert_eq!(name(), support::NAME); }
}
"#;
const OUTER: &str = r#"mod common;
use shop::{is_locked, name};
fn locked_at(failures: u32) -> bool { is_locked(failures) }
#[test]
fn outer_new() { assert!(locked_at(5)); }
#[test]
fn outer_idle() { assert_eq!(name(), common::NAME); }
"#;

#[test]
fn rust_tests_that_do_not_compile_hide_none_that_pass() {
    let repo = Sandbox::repo();
    repo.write("Cargo.toml", MANIFEST).write("src/lib.rs", OLD).write(".gitignore", "target\n");
    repo.write("accord.toml", "[proof]\nstrength = 'off'\nred = \"block\"\n");
    repo.sh("cargo generate-lockfile").ok();
    repo.commit("Add a package");
    let tests = ["unit_limit", "unit_new", "unit_idle", "outer_new", "outer_idle"];
    cite(&repo, &tests);
    let name = "pub const NAME: &str = \"shop\";\n";
    repo.write("src/lib.rs", NEW).write("src/support.rs", name);
    repo.write("tests/lockout.rs", OUTER).write("tests/common/mod.rs", "pub use kit::NAME;\n");
    repo.write("testutil/Cargo.toml", MANIFEST.replace("shop", "kit"))
        .write("testutil/src/lib.rs", name);
    repo.write("Cargo.toml", format!("{MANIFEST}[dev-dependencies]\nkit.path = \"testutil\"\n"));
    repo.sh("cargo generate-lockfile").ok();

    let run = repo.accord("prove --red --format json").exits(1);
    assert_eq!(with_passed_before(&run, true), ["unit_idle", "outer_idle"], "{run:?}");
    assert_eq!(with_passed_before(&run, false), ["unit_limit", "unit_new", "outer_new"]);

    repo.edit(SPEC, "  Scenario: AC-003", "  @guard\n  Scenario: AC-003").commit("Lock");
    let run = repo.gate("--prove --head HEAD").refuses("test-never-red");
    assert_eq!(with_passed_before(&run, true), ["outer_idle"]);
    repo.edit(SPEC, "  Scenario: AC-005", "  @guard\n  Scenario: AC-005");
    repo.gate("--prove").passes("PASS");
}

/// Stands in for a runner that gives up if any test file needs a module that is not there.
const RUNNER: &str = r#"for module in $(sed -n 's|^// needs ||p' tests/*.js); do test -f "$module" || exit 1; done
{ echo '<testsuites><testsuite name="all">'
for file in tests/*.js; do
  echo "<testcase file=\"$file\" classname=\"$file\" name=\"$(basename "$file" .test.js)\"/>"
done
echo '</testsuite></testsuites>'; } > "$1"
"#;

#[test]
fn a_test_that_passed_before_is_a_warning_and_the_base_is_never_guessed() {
    let repo = Sandbox::repo();
    repo.write("accord.toml", "[proof]\nstrength = 'off'\ncommand = \"sh run.sh {junit}\"\n");
    repo.write("run.sh", RUNNER).write("old.js", "").commit("Add a runner");
    cite(&repo, &["tests/idle.test.js::idle", "tests/locks.test.js::locks"]);
    for (name, module) in [("idle", "old.js"), ("locks", "new.js")] {
        let test =
            format!("// needs {module}\ntest('{name}', () => {{ expect(f()).toBe(1); }});\n");
        repo.write(&format!("tests/{name}.test.js"), test).write(module, "");
    }
    let run = repo.accord("prove --red --format json").ok();
    assert_eq!(with_passed_before(&run, true), ["idle"], "{run:?}");
    assert_eq!(with_passed_before(&run, false), ["locks"]);
    repo.accord("prove --red").ok().says("passes without the change too").says("@guard");
    repo.accord("prove").ok().never_says("without the change");

    let base = repo.rev("main");
    repo.edit(SPEC, &base, "main");
    repo.accord("prove --red").exits(2).says("is not a commit here");
    repo.edit(SPEC, "base_sha: \"main\"", "base_sha:");
    repo.accord("prove --red").exits(2).says("has no base_sha");
}
