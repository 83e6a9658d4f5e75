//! What has landed goes on holding, under the settings that `init` writes.

mod edits;
mod promises;
mod regressions;
mod status;
mod superseding;
mod wishes;

use crate::sandbox::Sandbox;

pub(crate) const CODE: &str = "shop.py";
pub(crate) const LOCK_TESTS: &str = "test_lock.py";
pub(crate) const LOCK_SPEC: &str = "wiki/specs/lock.md";

/// Stands in for pytest, which these tests do without. It knows `def f(): return N` in the code,
/// and `assert f() == N` and `NAME = N` in tests. Each start is counted outside the repository.
const RUNNER: &str = r#"echo run >>"$HOME/runs"
report=$1
shift
awk '
function finish() {
    if (test) printf "<testcase classname=\"%s\" name=\"%s\">%s</testcase>\n", class, test, failure
    test = failure = ""
}
function fail(why) { if (!failure) failure = "<failure message=\"" why "\"/>" }
BEGIN { print "<testsuite>" }
{ sub(/\r$/, "") }
FILENAME == "shop.py" { if ($1 == "def") value[$2] = $4; next }
$2 == "=" { constant[$1] = $3 }
$1 == "def" { finish(); test = $2; sub(/\(.*/, "", test); class = FILENAME; sub(/\.py/, "", class) }
$1 == "assert" && !(($2 ":") in value) { fail("NameError: name &apos;" $2 "&apos; is not defined"); next }
$1 == "assert" && value[$2 ":"] != ($4 in constant ? constant[$4] : $4) { fail("assert " value[$2 ":"] " == " $4) }
END { finish(); print "</testsuite>" }' shop.py "$@" >"$report"
"#;

/// `main` has the landed specs `lock` and `cart`, and a branch `change` is checked out.
pub(crate) fn with_landed_specs() -> Sandbox {
    with_landed_specs_and("")
}

/// The same, with `more` added to the settings.
pub(crate) fn with_landed_specs_and(more: &str) -> Sandbox {
    let work = Sandbox::repo();
    work.accord("init").ok();
    let pytest = "# command = \"pytest --junitxml={junit} {files}\"";
    work.edit("accord.toml", pytest, "command = 'sh runner.sh {junit} {files}'");
    work.write("accord.toml", work.read("accord.toml") + more).write("runner.sh", RUNNER);
    work.commit("Set up");
    work.write(CODE, "def limit(): return 5\ndef wait(): return 60\n");
    let lock = "def test_locks():\n    assert limit() == 5\n    assert wait() == 60\n";
    land(&work, "lock", (LOCK_TESTS, lock), "test_locks");
    work.write(CODE, work.read(CODE) + "def size(): return 9\n");
    land(
        &work,
        "cart",
        ("test_cart.py", "def test_holds():\n    assert size() == 9\n"),
        "test_holds",
    );
    work.git("switch -qc change").ok();
    work
}

fn land(work: &Sandbox, slug: &str, (file, tests): (&str, &str), name: &str) {
    work.git(&format!("switch -qc {slug}")).ok();
    work.accord(&format!("new {slug} --criterion 'The {slug} works.'")).ok();
    work.write(file, tests);
    finish(work, slug, &format!("{file}::{name}"));
    merge(work).ok();
}

/// Approves the spec, cites `evidence` and proves it.
fn finish(work: &Sandbox, slug: &str, evidence: &str) {
    work.accord(&format!("spec approve {slug}")).ok();
    work.accord(&format!("spec set {slug} AC-001 in-progress --evidence {evidence}")).ok();
    work.accord("prove").ok();
}

/// Commits all, and merges this branch into `main`, which is then checked out.
pub(crate) fn merge(work: &Sandbox) -> crate::sandbox::Run {
    work.commit("Work");
    work.sh("git switch -q main && git merge --no-ff -")
}

/// Commits all on `main`, past the gate, and starts a new branch there.
fn force_onto_main(work: &Sandbox) {
    work.commit("Forced");
    work.with_env("ACCORD_SKIP", "a test").git("branch -f main HEAD").ok();
}

/// How often the runner has started since this was last asked.
fn runs(work: &Sandbox) -> usize {
    let home = work.sibling("home");
    let count = home.read("runs").lines().count();
    home.write("runs", "");
    count
}
