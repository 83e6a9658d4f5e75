//! Java and C#, on reports alone. `.ci/languages` has real runners.

use crate::sandbox::{SPEC, Sandbox};

const JAVA: &str = "src/test/java/shop/LockTest.java";

/// A project in which AC-001 cites `test` in `file`.
fn citing(file: &str, source: &str, test: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("accord.toml", "[proof]\nstrength = \"off\"\n").write(".gitignore", "report*\n");
    repo.commit("Set up");
    repo.git("switch -q -c work").ok();
    let spec = format!(
        "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n|---|---|---|---|\n\
         | AC-001 | It locks. | implemented | {file}::{test} |\n\n\
         ## Acceptance criteria\n\nScenario: AC-001 Locks\nThen it locks\n"
    );
    repo.write(file, source).write(SPEC, spec);
    repo
}

#[track_caller]
fn proves(repo: &Sandbox, report: &str, code: i32) {
    repo.write("report.xml", report).accord("prove account-lockout --junit report.xml").exits(code);
}

fn suite(cases: &[(&str, &str, &str)]) -> String {
    let case = |(class, name, inside): &(&str, &str, &str)| {
        format!("<testcase classname='{class}' name='{name}'>{inside}</testcase>")
    };
    format!("<testsuite>{}</testsuite>", String::from_iter(cases.iter().map(case)))
}

#[test]
fn a_java_test_is_known_by_its_display_name_and_fails_with_its_class() {
    let source =
        "package shop; class LockTest { @Test @DisplayName(\"it shuts\") void locks() { f(); } }";
    let repo = citing(JAVA, source, "locks");
    let pass = ("shop.LockTest", "it shuts", "");
    proves(&repo, &suite(&[pass, ("shop.OtherTest", "", "<error/>")]), 0);
    proves(&repo, &suite(&[pass, ("shop.LockTest", "", "<error/>")]), 1);
    proves(&repo, &suite(&[("shop.OtherTest", "it shuts", "")]), 1);
}

#[test]
fn an_inherited_java_test_is_cited_in_the_file_of_its_heir() {
    let repo = citing(JAVA, "package shop; class LockTest extends Contract {}", "locks");
    proves(&repo, &suite(&[("shop.LockTest", "locks()", "")]), 0);
    proves(&repo, &suite(&[("bank.LockTest", "locks()", ""), ("shop.DoorTest", "locks()", "")]), 1);
    repo.write(JAVA, "package shop; class LockTest {}");
    repo.accord("spec set account-lockout AC-001 implemented");
    repo.gate("").refuses("evidence-not-found");
}

#[test]
fn a_trx_report_counts_only_if_each_run_of_the_method_passed() {
    let source = "namespace Shop; class LockTests { [Theory] public void Locks(int n) { F(n); } }";
    let repo = citing("Shop.Tests/LockTests.cs", source, "Locks");
    let trx = |second: &str| {
        format!(
            "<TestRun><Results><UnitTestResult testId='1' testName='any' outcome='Passed'/>\
             <UnitTestResult testId='2' outcome='{second}'><Message>a &lt; b</Message></UnitTestResult>\
             </Results><TestDefinitions>\
             <UnitTest id='1'><TestMethod className='Shop.LockTests' name='Locks'/></UnitTest>\
             <UnitTest id='2'><TestMethod className='Shop.LockTests, Shop' name='Locks(2)'/></UnitTest>\
             </TestDefinitions></TestRun>"
        )
    };
    proves(&repo, &trx("Passed"), 0);
    for outcome in ["Failed", "NotExecuted", "Timeout", ""] {
        proves(&repo, &trx(outcome), 1);
    }
    proves(&repo, trx("Passed").trim_end_matches("</TestRun>"), 1);
}
