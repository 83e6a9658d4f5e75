//! `spec relink`.

use crate::sandbox::{EVIDENCE, SPEC, Sandbox, TESTS, WISHES};

const BODY: &str = "let mut account = Account::new(\"ann\");\n    account.fail(5);\n    assert!(account.is_locked());";

fn test(name: &str, body: &str) -> String {
    format!("#[test]\nfn {name}() {{\n    {body}\n}}\n")
}

/// A finished feature on `main`, whose criterion and wish cite `evidence`, defined by `source`.
fn landed(evidence: &str, source: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature().git(&format!("rm -q {TESTS}")).ok();
    repo.write(evidence.split_once("::").map_or(TESTS, |(path, _)| path), source);
    repo.edit(SPEC, EVIDENCE, &format!("`{evidence}`"));
    repo.edit(WISHES, "  - evidence_type:", &format!("  - proof: {evidence}\n  - evidence_type:"));
    repo.commit("Cite the test");
    repo.sh("git switch -q main && git merge -q work && git switch -q -c tidy").ok();
    repo
}

#[test]
fn follows_what_is_clear_and_reports_the_rest() {
    let repo = landed(EVIDENCE, &test("locks_on_fifth", BODY));
    repo.accord("spec relink").ok().says("Fresh");
    let spec = repo.read(SPEC);
    let wishes = repo.read(WISHES);
    let edited = format!("{BODY}\n    account.close();");
    let other = test("other", "assert_eq!(price(2), 4);");
    let rows = [
        (test("locks_on_fifth", "assert!(locks());"), Ok(("locks_on_fifth", "same-name"))),
        (format!("mod a {{ {} }}{other}", test("locks", BODY)), Ok(("locks", "same-body"))),
        (test("locks", &edited) + &other, Ok(("locks", "similar-body"))),
        (test("locks", BODY) + &test("close", &edited), Ok(("locks", "same-body"))),
        (test("one", BODY) + &test("two", BODY), Err(2)),
        (test("one", &edited) + &test("two", &edited.replace("close", "open")), Err(2)),
        (test("locks_on_fifth", "assert!(locks());") + &test("two", BODY), Err(2)),
        (other, Err(0)),
    ];
    for (number, (source, expected)) in rows.into_iter().enumerate() {
        repo.sh(&format!("git reset -q --hard main && git rm -q {TESTS}")).ok();
        repo.write("tests/auth.rs", &source);
        if number % 2 == 0 {
            repo.commit("Move the tests");
        }
        repo.gate("").refuses("evidence-broken");
        repo.accord("spec relink --dry-run").exits(i32::from(expected.is_err()));
        assert_eq!(repo.read(SPEC), spec);
        let run = repo.accord("spec relink account-lockout --format json");
        let cited = match expected {
            Ok((name, by)) => {
                assert_eq!(run.ok().json()["relinked"][0]["by"], by, "{source}");
                repo.gate("").passes("PASS");
                format!("tests/auth.rs::{name}")
            }
            Err(count) => {
                let lost = &run.exits(1).json()["unresolved"][0];
                assert_eq!(lost["candidates"].as_array().unwrap().len(), count, "{source}");
                EVIDENCE.to_owned()
            }
        };
        assert_eq!(repo.read(WISHES), wishes.replace(EVIDENCE, &cited));
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(words(&repo.read(SPEC)), words(&spec.replace(EVIDENCE, &cited)));
    }
}

#[test]
fn follows_a_rename_in_each_language() {
    for (evidence, source) in [
        ("old_name", test("old_name", BODY)),
        (
            "test_a.py::test_old_name",
            "def test_old_name():\n    assert locks(5)\n\ndef test_b():\n    assert opens(1)\n"
                .into(),
        ),
        (
            "a.test.js::old_name locks",
            "test('old_name locks', () => { expect(locks(5)).toBe(true) })\n".into(),
        ),
        (
            "a_test.go::Test_old_name",
            "package a\nfunc Test_old_name(t *testing.T) { if !Locks(5) { t.Fail() } }\n".into(),
        ),
    ] {
        let repo = landed(evidence, &source);
        repo.edit(
            evidence.split_once("::").map_or(TESTS, |(path, _)| path),
            "old_name",
            "new_name",
        );
        repo.write(SPEC, repo.read(SPEC).replace('\n', "\r\n"));
        repo.accord("spec relink").ok().says("new_name").says("same content");
        assert!(!repo.read(SPEC).replace("\r\n", "").contains('\n'));
        repo.gate("").passes("PASS");
    }
}

#[test]
fn a_test_that_was_there_all_along_is_no_successor() {
    let repo = Sandbox::repo();
    repo.start_feature("work").write("tests/auth.rs", test("locks_on_fifth", BODY));
    repo.finish_feature().git(&format!("rm -q {TESTS}")).ok();
    repo.accord("spec relink").exits(1).says("Gone").says(EVIDENCE);
}
