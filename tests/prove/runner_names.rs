//! Tests that no finder sees, which are cited by the runner's own name and decided by its report.

use super::junit::{COPY, FAILURE, case, check, outcome, project, prove, suite};

#[test]
fn python_tests_that_are_inherited_generated_or_named_by_the_settings() {
    let source = "from parameterized import parameterized
class Checks:\n    def test_rounds(self):\n        assert f(self)
class TestCash(Checks):\n    pass\nclass TestCard(Checks):\n    pass\nclass TestGift(Checks):\n    pass
class FeeTests:\n    def test_doubles(self):\n        assert f()
class Post(unittest.TestCase):
    @parameterized.expand(rows)\n    def test_costs(self, n):\n        assert f(n)
    @parameterized.expand(rows)\n    def test_weighs(self, n):\n        assert f(n)
    def test_plain(self):\n        assert f()\n    def test_plain_2(self):\n        assert g()\n";
    let own = |class: &str, name, inside| case(&format!("test_a.{class}"), name, inside);
    let cases = [
        own("TestCash", "test_rounds", ""),
        own("TestCard", "test_rounds", FAILURE),
        own("FeeTests", "test_doubles", ""),
        own("Post", "test_costs_0_small", ""),
        own("Post", "test_costs_1_large", ""),
        own("Post", "test_weighs_0", ""),
        own("Post", "test_weighs_1", FAILURE),
        own("Post", "test_plain_2", ""),
    ];
    check(
        &[("test_a.py", source), ("pytest.ini", "[pytest]\npython_classes = Test* *Tests\n")],
        &suite("pytest", &cases),
        &[
            ("test_a.py::TestCash::test_rounds", "passed"),
            ("test_a.py::TestCard::test_rounds", "failed"),
            ("test_a.py::TestGift::test_rounds", "absent"),
            ("test_a.py::FeeTests::test_doubles", "passed"),
            ("test_a.py::Post::test_costs", "passed"),
            ("test_a.py::Post::test_weighs", "failed"),
            ("test_a.py::Post::test_weighs_0", "passed"),
            ("test_a.py::Post::test_plain", "absent"),
        ],
    );
}

#[test]
fn javascript_titles_that_are_computed() {
    let source = "const withDb = test.extend({})\nwithDb('keeps a row', () => { f() })
        for (const u of units) describe(`in ${u}`, () => { it(`prints ${u} last`, () => { f() }) })
        describe(A.open.name, () => { it('gives a code', () => { f() }) })
        describe(A.shut.name, () => { it('gives a code', () => { f() }) })
        test.each(rows)('takes %i%% off', () => { f() }); test.each(rows)('adds $0 up', () => { f() })
        behavesLikeACart(basket)\n";
    let own = |name, inside| case("a.test.js", name, inside);
    let cases = [
        own("keeps a row", ""),
        own("in kg &gt; prints kg last", ""),
        own("open &gt; gives a code", ""),
        own("shut &gt; gives a code", FAILURE),
        own("takes 5% off", ""),
        own("adds 1 up", ""),
        own("adds 2 up", "<skipped/>"),
        own("a cart &gt; starts empty", ""),
    ];
    check(
        &[("a.test.js", source)],
        &suite("a.test.js", &cases),
        &[
            ("a.test.js::keeps a row", "passed"),
            ("a.test.js::open > gives a code", "passed"),
            ("a.test.js::shut > gives a code", "failed"),
            ("a.test.js::takes %i%% off", "passed"),
            ("a.test.js::adds $0 up", "ignored"),
            ("a.test.js::a cart > starts empty", "passed"),
            ("a.test.js::a cart > %s", "absent"),
        ],
    );
    let repo = project(COPY, &[("a.test.js", source)], &["a.test.js::prints kg last"]);
    prove(&repo, suite("a.test.js", &cases)).ok();
}

const GO: &str = "func TestWidth(t *testing.T) { t.Run(\"short\", func(t *testing.T) {
    for _, row := range []row{{name: \"one letter\"}} { t.Run(row.name, func(t *testing.T) { f(t) }) }
    }) }
func TestExits(t *testing.T) { f(t) }\nfunc TestWaits(t *testing.T) { f(t) }\n";

#[test]
fn go_test_is_read_from_its_own_json() {
    let event = |package, test, action| {
        format!("{{\"Action\":\"{action}\",\"Package\":\"{package}\",\"Test\":\"{test}\"}}\n")
    };
    let events = [
        event("shop", "TestWidth/short/one_letter", "pass"),
        event("shop", "TestWaits", "run"),
        event("shop", "TestWaits", "pause"),
        event("shop", "TestExits", "run"),
        event("shop", "", "fail"),
        "FAIL\tshop/old [build failed]\n".into(),
    ];
    let wanted = [
        ("a_test.go::TestWidth/short/one_letter", "passed"),
        ("a_test.go::TestExits", "failed"),
        ("a_test.go::TestWaits", "absent"),
        ("old/a_test.go::TestWaits", "broken"),
    ];
    let files = [("go.mod", "module shop\n"), ("a_test.go", GO), ("old/a_test.go", GO)];
    let run = prove(&project(COPY, &files, &wanted.map(|(cited, _)| cited)), events.concat());
    for (cited, wanted) in wanted {
        assert_eq!(outcome(&run, cited), wanted, "{cited}");
    }
}

#[test]
fn jest_and_ava_are_read_from_their_own_formats() {
    let source = ["locks", "opens", "waits"].map(|it| format!("test('{it}', () => {{ f() }})\n"));
    let cited = ["a.test.js::locks", "a.test.js::opens", "a.test.js::waits"];
    let repo = project(COPY, &[("a.test.js", &source.concat())], &cited);
    let test = |name, status| serde_json::json!({"fullName": name, "status": status});
    let tests = [test("locks", "passed"), test("opens", "failed"), test("waits", "todo")];
    let file =
        serde_json::json!({"name": "/ci/a.test.js", "status": "failed", "assertionResults": tests});
    let jest = serde_json::json!({"testResults": [file]}).to_string();
    let tap = "> xo\r\nTAP version 13\r\nok 1 - a › locks\r\nnot ok 2 - a › opens\r\nok 3 - a › waits # SKIP\r\n";
    for report in [jest.clone(), format!("{tap}1..3\r\n")] {
        let run = prove(&repo, report);
        assert_eq!(cited.map(|it| outcome(&run, it)), ["passed", "failed", "ignored"]);
    }
    for cut_off in [&jest[..jest.len() - 1], tap] {
        assert_eq!(outcome(&prove(&repo, cut_off), cited[0]), "broken");
    }
}

#[test]
fn a_mistake_is_still_found_and_the_source_still_counts() {
    let python = "class Checks:\n    def test_a(self):\n        assert f()\n    def test_empty(self):\n        pass
class TestCash(Checks):\n    pass\nclass FeeTests:\n    def test_b(self):\n        assert f()\n";
    let script = "import { it } from 'vitest'\nbeforeEach(() => { reset() })
describe('a', () => {\n  it('locks', () => {\n    f()\n  })\n})\n";
    let computed = "describe(A.name, () => { it.fails('locks', () => { f() }) })\n";
    let files = [
        ("test_a.py", python),
        ("a.test.js", script),
        ("b.test.js", computed),
        ("a_test.go", GO),
        ("a.feature", "Feature: A\n  Scenario: Empty\n  Scenario: Locks\n    Given a\n"),
    ];
    for (cited, code) in [
        ("test_a.py::TestCash::test_z", "evidence-not-found"),
        ("test_a.py::TestCahs::test_a", "evidence-not-found"),
        ("test_a.py::FeeTests::test_b", "not-a-test"),
        ("test_a.py::TestCash::test_empty", "test-hollow"),
        ("a.test.js::a > lokcs", "evidence-not-found"),
        ("b.test.js::A > lokcs", "evidence-not-found"),
        ("b.test.js::Lock > locks", "test-skipped"),
        ("a_test.go::TestWidth/short/two_letters", "evidence-not-found"),
        ("a.feature::Lokcs", "evidence-not-found"),
        ("a.feature::Empty", "test-hollow"),
        ("junit:", "evidence-invalid"),
    ] {
        project(COPY, &files, &[cited]).gate("").refuses(code);
    }
}

#[test]
fn any_case_of_any_report_can_be_cited_by_its_name() {
    let own = |name, inside| case("com.shop.LockTest", name, inside);
    let cases = [
        own("locks()", ""),
        own("counts(int)[1]", ""),
        own("counts(int)[2]", FAILURE),
        own("shared", ""),
        case("com.shop.CartTest", "shared", ""),
        own("twice", FAILURE),
        own("twice", ""),
        own("rerun", "<failure/><rerunFailure/>"),
        own("expected", "<properties><property name='fail' value=''/></properties>"),
        "<testcase name='off' status='notrun'/><testcase name='new' status='untested'/>".into(),
        case("com.shop.MailTest", "sends", ""),
        case("com.shop.MailTest", "", "<error/>"),
        case("shop::api", "auth::opens", ""),
    ];
    check(
        &[("notes.txt", "")],
        &suite("all", &cases),
        &[
            ("junit:locks", "passed"),
            ("junit:LockTest#locks()", "passed"),
            ("junit:com.shop.LockTest.counts", "failed"),
            ("junit:counts(int)[1]", "passed"),
            ("junit:shared", "ambiguous"),
            ("junit:CartTest.shared", "passed"),
            ("junit:twice", "failed"),
            ("junit:rerun", "failed"),
            ("junit:expected", "ignored"),
            ("junit:off", "ignored"),
            ("junit:new", "ignored"),
            ("junit:sends", "failed"),
            ("junit:shop::api auth::opens", "passed"),
            ("junit:lock", "absent"),
            ("junit:CartTest.locks", "absent"),
        ],
    );
}

#[test]
fn such_a_name_needs_a_pass_whatever_the_settings_and_a_retry_is_told() {
    let repo = project(COPY, &[("notes.txt", "")], &["junit:locks"]);
    repo.git("switch -q main").ok();
    repo.edit("accord.toml", "require_proof = true", "").commit("Trust the source");
    repo.git("rebase -q main work").ok();
    repo.gate("").refuses("proof-missing");
    prove(&repo, suite("a", &[case("A", "locks", "<flakyFailure message='slow'/>")])).ok();
    assert_eq!(repo.gate("").passes("PASS").codes("warning"), ["test-flaky"]);
    prove(&repo, suite("a", &[case("A", "locks", "")])).ok();
    assert!(repo.gate("").passes("PASS").codes("warning").is_empty());
    repo.write("notes.txt", "more").gate("").refuses("proof-stale");
}

#[test]
fn it_must_notice_a_wrong_version_like_any_other() {
    let command = "command = 'sh \"$HOME/runner\" > {junit}'";
    let repo = project(command, &[("shop.py", "def limit():\n    return 4\n")], &["junit:locks"]);
    repo.git("switch -q main").ok();
    repo.edit("accord.toml", "strength = 'off'", "").commit("Try the tests");
    repo.git("rebase -q main work").ok();
    repo.write("shop.py", "def limit():\n    return 5\n");
    let runner = |condition: &str| {
        let report = suite("a", &[case("A", "locks", "$bad")]).replace('"', "'");
        format!("{condition} || bad='<failure>AssertionError</failure>'\necho \"{report}\"\n")
    };
    repo.sibling("home").write("runner", runner("true"));
    repo.gate("--prove").refuses("weak-test");
    repo.sibling("home").write("runner", runner("grep -q 'return 5' shop.py"));
    repo.gate("--prove").passes("PASS");
}

#[test]
fn a_landed_test_cannot_be_removed_from_a_file_with_computed_ones() {
    let tests = "sharedTests(cart)\ndescribe('a', () => { it('locks', () => { f() }) })\n";
    let command = "command = 'sh \"$HOME/runner\" > {junit}'";
    let repo = project(command, &[("a.test.js", tests)], &["a.test.js::locks"]);
    let report = suite("a", &[case("a.test.js", "a > $name", "")]).replace('"', "'");
    let runner = format!("grep -q locks a.test.js && name=locks\necho \"{report}\"\n");
    repo.sibling("home").write("runner", runner);
    repo.gate("--prove").passes("PASS");
    repo.accord("spec relink").ok();
    repo.git("branch -f main").ok();
    repo.write("a.test.js", "sharedTests(cart)\n").gate("--prove").refuses("test-not-run");
}

#[test]
fn a_scenario_of_a_feature_file_is_a_test() {
    let feature = "\u{feff}# language: de\r\nFunktionalität: Sperre\r\n  Szenario: Sperrt\r\n    Dann a\r\n\
        Szenario: Öffnet\r\n    Dann a\r\n  Szenario: Wartet\r\n    Dann a\r\n  Rule: Versuche\r\n\
        Szenariogrundriss: Nach <n> Versuchen\r\n    Wenn <n>\r\n  Szenariogrundriss: Zählt <n>\r\n    Wenn <n>\r\n";
    let cases = [
        case("Sperre", "Sperrt", ""),
        case("a.Sperre", "Öffnet", FAILURE),
        case("Keine Sperre", "Wartet", ""),
        case("Sperre", "Versuche - Nach &lt;n> Versuchen - Wenige - #1.1: Nach 1 Versuchen", ""),
        case("a.Sperre", "Zählt 1 -- @1.1 ", ""),
        case("a.Sperre", "Zählt 2 -- @1.2 ", "<skipped/>"),
    ];
    check(
        &[("a.feature", feature)],
        &suite("Cucumber", &cases),
        &[
            ("a.feature::Sperrt", "passed"),
            ("a.feature::Öffnet", "failed"),
            ("a.feature::Wartet", "absent"),
            ("a.feature::Nach <n> Versuchen", "passed"),
            ("a.feature::Zählt <n>", "ignored"),
        ],
    );
    project(COPY, &[("a.feature", feature)], &["a.feature::Sperrt"]).accord("spec relink").ok();
}
