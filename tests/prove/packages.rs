//! Monorepos: only the package that holds a cited test is run, and only that test.

use super::fixture::write_spec;
use super::own_command::project;
use crate::sandbox::Sandbox;

/// Stands in for vitest. It notes where and how it is started, and reports the one test of each
/// file it is given. That fails if the file says `wrong`, or says `needs others` and is selected.
const NPX: &str = r#"echo "${PWD##*/repo} $*" >>"$HOME/started"
for word; do case $word in
  --outputFile=*) out=${word#*=} ;;
  --testNamePattern=*) bad='-e needs.others' ;;
  *.js) grep -q -e wrong $bad "$word" && inside='<failure/>' || inside=
    cases="$cases<testcase classname='$word' name='starts'>$inside</testcase>" ;;
esac; done
echo "<testsuite>$cases</testsuite>" >"$out""#;
const VITEST: &str = r#"{"scripts": {"test": "vitest run"}}"#;
const TEST: &str = "it('starts', () => { f() })\n";

fn workspace() -> Sandbox {
    let files = [
        ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ("apps/a/b/c/d e/package.json", VITEST),
        ("apps/a/b/c/d e/index.test.js", TEST),
        ("web/package.json", VITEST),
        ("web/index.test.js", TEST),
        ("shared/package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ("shared/index.test.js", TEST),
    ];
    project(&files, &[("npx", NPX)])
}

fn started(work: &Sandbox) -> Vec<String> {
    let home = work.sibling("home");
    let lines = home.read("started").lines().map(str::to_owned).collect();
    home.write("started", "");
    lines
}

#[test]
fn only_the_cited_test_of_its_own_package_is_run() {
    let work = workspace();
    work.write("web/index.test.js", format!("{TEST}// wrong"));
    write_spec(&work, "app", &[("implemented", "`apps/a/b/c/d e/index.test.js::starts`")]);
    work.accord("prove").ok().says("cd 'apps/a/b/c/d e' && ");
    let [line] = &started(&work)[..] else { panic!("one run") };
    assert!(line.contains("/apps/a/b/c/d e "), "{line}");
    assert!(line.ends_with(r" --testNamePattern=(starts)\s*$ index.test.js"), "{line}");

    write_spec(&work, "app", &[("implemented", "web/index.test.js::starts")]);
    work.gate("--prove").refuses("test-failed");
}

#[test]
fn a_package_with_no_settings_of_its_own_is_run_from_the_workspace() {
    let work = workspace();
    write_spec(&work, "app", &[("implemented", "shared/index.test.js::starts")]);
    work.accord("prove").ok().says(" 'shared/index.test.js'").never_says("cd ");
}

#[test]
fn a_test_that_cannot_run_alone_passes_with_its_file() {
    let work = workspace();
    work.write("web/index.test.js", format!("{TEST}// needs others"));
    write_spec(&work, "app", &[("implemented", "web/index.test.js::starts")]);
    work.accord("prove").ok();
    let selected = Vec::from_iter(started(&work).iter().map(|it| it.contains("NamePattern")));
    assert_eq!(selected, [true, false]);
}

#[test]
fn a_computed_title_is_not_selected() {
    let work = workspace();
    work.write("web/index.test.js", "it.each(rows)('start%s', () => { f() })\n");
    write_spec(&work, "app", &[("implemented", "web/index.test.js::start%s")]);
    work.accord("prove").ok().never_says("NamePattern");
}

#[test]
fn a_member_of_a_uv_workspace_runs_where_pytest_is_named() {
    let test = "def test_a():\n    assert f()\n";
    let files = [
        ("pyproject.toml", "[tool.uv.workspace]\n[tool.pytest.ini_options]\n"),
        ("uv.lock", ""),
        ("own/pyproject.toml", "[tool.pytest.ini_options]\n"),
        ("own/test_a.py", test),
        ("plain/pyproject.toml", "[project]\n"),
        ("plain/tests/requirements.txt", "pytest\n"),
        ("plain/tests/test_a.py", test),
    ];
    let work = project(&files, &[("uv", "exit 1")]);
    write_spec(&work, "app", &[("implemented", "own/test_a.py::test_a")]);
    work.accord("prove").exits(1).says("cd 'own' && uv run").says("'-k' 'test_a' 'test_a.py'");
    write_spec(&work, "app", &[("implemented", "plain/tests/test_a.py::test_a")]);
    work.accord("prove").exits(1).says(" 'plain/tests/test_a.py'").never_says("cd ");
}
