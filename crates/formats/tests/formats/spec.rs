//! Reading and editing specs.

use accord_formats::ProblemKind::{Advice, Malformed, Placeholder, Scenario};
use accord_formats::spec::{CriterionStatus, Evidence, Phase, edit, parse_evidence};
use accord_formats::{CriterionId, Text};

use crate::samples::{SPEC, assert_reports, path, spec, spec_meaning, with};

const ROW: &str = "| AC-002 | A login resets. | not-implemented | | |\n";
const GOALS: &str = "## Non-goals";

fn with_scenarios(scenarios: &str) -> String {
    let start = SPEC.find("```").unwrap();
    let end = SPEC.rfind("```").unwrap() + 3;
    format!("{}{scenarios}{}", &SPEC[..start], &SPEC[end..])
}

#[test]
fn reads_each_part() {
    let spec =
        spec(&format!("---\ntask: auth-0001\nprd: ../plans/a.md\nbase_sha: 0012e3\n---\n{SPEC}"));
    assert_eq!(spec.problems, []);
    assert_eq!(
        (spec.title.as_deref(), spec.base_sha.as_deref()),
        (Some("Lockout"), Some("0012e3"))
    );
    assert_eq!(
        (&spec.task, &spec.prd),
        (&"AUTH-0001".parse().ok(), &Some(path("wiki/plans/a.md")))
    );
    let first = spec.criterion(CriterionId(1)).unwrap();
    assert_eq!((&*first.requirement, &*first.notes), ("Five failures lock.", "hard"));
    assert_eq!(first.evidence, [Evidence::Test { path: path("tests/a.rs"), name: "locks".into() }]);
    let wording = spec.scenarios_of(CriterionId(2)).next().unwrap().wording();
    assert_eq!(wording, "Given an account Resets Then the count is zero");
    assert_eq!(
        (spec.files, spec.non_goals),
        (vec![path("src/lockout.rs")], vec!["No unlock e-mail.".into()])
    );
    assert_eq!((&*spec.routing[0].stage, &*spec.routing[0].choice), ("editor", "default"));
}

#[test]
fn spelling_comments_and_examples_change_nothing() {
    let example = "| AC-009 | x | done | | |\n## Files\nScenario: AC-009 x";
    for (old, new) in [
        ("| AC-001 |", "| **AC-001** |"),
        ("| AC-001 |", "| `ac-1` |"),
        ("| implemented", "| Done"),
        ("not-implemented", "NOT\\_IMPLEMENTED"),
        ("not-implemented", ""),
        ("Five failures", "Five  *failures* <!-- x -->"),
        ("# Spec: Lockout", "# SPEC: Lockout"),
        ("## Acceptance Contract", "### 2. ACCEPTANCE CONTRACT"),
        ("## Acceptance criteria", "## Acceptance criteria\n\n## Acceptance Criteria"),
        ("## Acceptance criteria", "## Acceptance criteria\n\n## Behaviour"),
        ("```gherkin", "```"),
        ("Scenario: AC-001 Locks", "@slow @AC-001\n  # why\n  scenario: Locks"),
        ("unlock e-mail", "unlock\n  e-mail"),
        (GOALS, &format!("<!--\n{example}\n-->\n{GOALS}")),
        (GOALS, &format!("~~~~text\n{example}\n~~~\n~~~~\n{GOALS}")),
        (GOALS, &format!("## Risks\n\n| Row | Risk |\n|-|-|\n| AC-001 | low |\n\n{GOALS}")),
    ] {
        assert_eq!(spec_meaning(&with(SPEC, old, new)), spec_meaning(SPEC), "{new}");
    }
    let reverse = |line: &str| match line.starts_with('|') {
        true => line.rsplit('|').collect::<Vec<_>>().join("|") + "\n",
        false => format!("{line}\n"),
    };
    assert_eq!(spec_meaning(&SPEC.lines().map(reverse).collect::<String>()), spec_meaning(SPEC));
}

#[test]
fn scenarios_need_no_fence_and_survive_any_wrapping() {
    let plain = "Feature: Lockout\nBackground:\nGiven an account\nScenario: AC-001 Locks\n\
        When a fifth login fails\nThen it is locked\nScenario: AC-002 Resets\nThen the count is zero";
    let variants = [
        plain.to_owned(),
        plain.replace("Scenario: AC-002", "@slow @AC-002 @db\nScenario:"),
        plain.replace("Scenario:", "Scenario Outline:"),
        plain.replace("Scenario:", "scenario:"),
        plain.replace("Scenario:", "**Scenario:**").replace("AC-001", "**AC-001**"),
    ];
    let mut layouts = vec![
        plain.replace('\n', "\n\n"),
        plain.replace('\n', "\n- "),
        plain.replace('\n', "\\\n"),
        format!("    {}", plain.replace('\n', "\n    ")),
        format!("> {}", plain.replace('\n', "\n> ")),
        plain.replace("Scenario:", "\n### Scenario:").replace("Then", "* **Then**"),
    ];
    for variant in variants {
        layouts.extend([variant.replace('\n', " "), variant.replace(' ', "\n"), variant]);
    }
    for layout in layouts {
        assert_eq!(spec_meaning(&with_scenarios(&layout)), spec_meaning(SPEC), "{layout}");
    }
}

#[test]
fn what_was_not_counted_is_reported() {
    let table = "<table><tr><td>AC-003</td></tr></table>\n\n## Non-goals";
    for (old, new, kind, words) in [
        ("A login resets.", "Runs `a | b`.", Malformed, "6 cells"),
        (ROW, "| AC-002 | A login resets. |\n", Malformed, "2 cells"),
        (ROW, &format!("\n{ROW}"), Malformed, "AC-002 looks like a criterion"),
        (ROW, &format!("<!-- x -->\n{ROW}"), Malformed, "AC-002 looks like a criterion"),
        (ROW, &format!("## Stray\n{ROW}"), Malformed, "AC-002 looks like a criterion"),
        (ROW, &format!("> {ROW}"), Malformed, "AC-002 looks like a criterion"),
        (ROW, &format!("{ROW}\n1. [ ] AC-003 More\n"), Malformed, "AC-003 looks like"),
        (GOALS, "## AC-003: More", Malformed, "AC-003 looks like"),
        (GOALS, table, Malformed, "AC-003 looks like"),
        ("| --- | --- | --- | --- | --- |\n", "", Malformed, "AC-001 looks like"),
        ("| AC-002 |", "| AC-1 |", Malformed, "used twice"),
        ("| AC-002 |", "| two |", Malformed, "not a criterion ID"),
        ("| Status |", "| State |", Malformed, "no Status column"),
        ("| Notes |", "| Status |", Malformed, "two Status columns"),
        ("not-implemented", "~~done~~", Malformed, "unknown status"),
        ("not-implemented", "[~]", Malformed, "unknown status"),
        ("zero\n```", "zero", Malformed, "never closed"),
        (ROW, &format!("<<<<<<< HEAD\n{ROW}=======\n>>>>>>> b\n"), Malformed, "conflict"),
        (SPEC, "# Spec: Empty\n", Malformed, "no criteria"),
        ("# Spec", "---\ntask: nope\n---\n# Spec", Malformed, "not a task ID"),
        ("# Spec", "---\nprd: ../../../a.md\n---\n# Spec", Malformed, "outside the repository"),
        ("# Spec", "---\nschema: 2\n---\n# Spec", Malformed, "schema 2"),
        (ROW, "", Scenario, "which the contract does not have"),
        ("Scenario: AC-002", "Scenario:", Scenario, "names no criterion"),
        ("    Then the count is zero\n", "", Scenario, "no steps"),
        ("A login resets.", "TBD", Placeholder, "never filled"),
        ("the count is zero", "TODO(accord)", Placeholder, "never filled"),
        ("the count is zero", "...", Placeholder, "never filled"),
        ("src/lockout.rs", "../a.rs", Advice, "not a path inside"),
        ("editor: default", "editor: a\n- Editor: b", Advice, "routed twice"),
        ("editor: default", "whoever", Advice, "names no stage"),
    ] {
        assert_reports(&spec(&with(SPEC, old, new)).problems, kind, words, new);
    }
}

#[test]
fn phases() {
    let parse = |cell| spec(&with(&with(SPEC, "Notes", "Phase"), "hard", cell));
    for (cell, phase) in [("2", Some(2)), ("P2", Some(2)), ("Phase 2: UI", Some(2)), ("—", None)]
    {
        assert_eq!(parse(cell).problems, []);
        assert_eq!(parse(cell).criteria[0].phase, phase.map(Phase), "{cell}");
    }
    for cell in ["later", "1.5", "1-2"] {
        assert_reports(&parse(cell).problems, Malformed, "not a phase", cell);
    }
}

#[test]
fn file_lists() {
    for (list, want) in [
        ("- `a.rs`, `b/c.rs`: see `Foo`", "a.rs b/c.rs"),
        ("+ [x] a.rs, b/ (new)\n  1. Makefile", "a.rs b Makefile"),
        ("- New: src/a.rs", "src/a.rs"),
        ("- [a](../../src/a.rs)", "src/a.rs"),
        ("- src/\\*\\*/\\*.rs\n- **a.rs**", "src/**/*.rs a.rs"),
        ("- p/__init__.py\n- q/**init**.py", "p/__init__.py q/__init__.py"),
        ("| File | Why |\n|-|-|\n| a.rs | b.rs |", "a.rs"),
        ("- None", ""),
    ] {
        let files = spec(&with(SPEC, "- src/lockout.rs (new)", list)).files;
        assert_eq!(files.iter().map(|f| f.as_str()).collect::<Vec<_>>().join(" "), want);
    }
}

fn test(file: &str, name: &str) -> Evidence {
    Evidence::Test { path: path(file), name: name.into() }
}

#[test]
fn evidence_lists_are_read_and_written() {
    use Evidence::{Check, File, Manual, Name, Outside};
    for (cell, want) in [
        (
            "a.rs::x, `a.rs::m::y`; z()<BR>check: fast",
            vec![test("a.rs", "x"), test("a.rs", "m::y"), Name("z".into()), Check("fast".into())],
        ),
        ("`a.js::adds, then \\| <br> splits`", vec![test("a.js", "adds, then | <br> splits")]),
        ("a.js::\"a, b\"; a.py::t[1,2]", vec![test("a.js", "a, b"), test("a.py", "t[1,2]")]),
        ("**tests**/a.js::x, **b.rs::y**", vec![test("__tests__/a.js", "x"), test("b.rs", "y")]),
        ("`a.js::keeps **bold**`", vec![test("a.js", "keeps **bold**")]),
        (
            "[x](../../tests/a.rs#L3), [doc](d.md)",
            vec![test("tests/a.rs", "x"), File(path("d.md"))],
        ),
        ("src/a.rs:12-20, check::it", vec![File(path("src/a.rs")), Name("check::it".into())]),
        (
            "manual: red, then `green`; a.rs::x",
            vec![Manual("red, then `green`".into()), test("a.rs", "x")],
        ),
        (
            "../a.rs, https://ci.test/1",
            vec![Outside("../a.rs".into()), Outside("https://ci.test/1".into())],
        ),
        ("—, n/a, TBD", vec![]),
    ] {
        assert_eq!(parse_evidence(cell, &path("wiki/specs")), want, "{cell}");
        for row in [0, 1] {
            let text = Text::from(SPEC);
            let before = spec(SPEC);
            let splice = edit::set_evidence(&text, &before.criteria[row], &want);
            let after = spec(text.spliced(splice.into_iter().collect()).as_str());
            assert_eq!((&after.criteria[row].evidence, after.problems), (&want, vec![]));
        }
    }
}

#[test]
fn a_title_in_an_argument_keeps_its_commas() {
    let read = |typed| {
        let list = Evidence::parse_argument(typed, &path("wiki/specs"));
        let text = Text::from(SPEC);
        let splice = edit::set_evidence(&text, &spec(SPEC).criteria[1], &list);
        let after = spec(text.spliced(splice.into_iter().collect()).as_str());
        assert_eq!(after.criteria[1].evidence, list);
        list.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    for one in [
        "a.test.ts::locks, then unlocks",
        "a.test.ts::lockout > locks, waits; unlocks",
        "a.test.ts::rounds 1,000.5, then reads config.json",
        "a_test.go::TestLock/locks, then unlocks",
        "locks, then unlocks",
        "manual: red, then green, then off",
    ] {
        assert_eq!(read(one), [one]);
    }
    let title = "a.test.ts::locks, then unlocks";
    for (typed, items) in [
        ("a.rs::x, b.rs::y", ["a.rs::x", "b.rs::y"]),
        ("a.rs::x, unlocks", ["a.rs::x", "unlocks"]),
        ("a_test.go::TestX, unlocks", ["a_test.go::TestX", "unlocks"]),
        ("locks, unlocks", ["locks", "unlocks"]),
        ("a.ts::x, test_y", ["a.ts::x", "test_y"]),
        ("a.ts::x, b.md (the manual)", ["a.ts::x", "b.md"]),
        ("`a.ts::x`, y z", ["a.ts::x", "y z"]),
        ("a.ts::x, `y z`", ["a.ts::x", "y z"]),
        ("a.ts::\"x\", y z", ["a.ts::x", "y z"]),
        ("a.test.ts::locks, then unlocks, b.test.ts::a, b", [title, "b.test.ts::a, b"]),
        ("a.test.ts::locks, then unlocks; check:fast,", [title, "check:fast"]),
    ] {
        assert_eq!(read(typed), items);
    }
}

#[test]
fn an_edit_keeps_a_cells_comments_and_nothing_that_only_looks_like_one() {
    for (old, new) in [
        ("`a.js::strips <!-- x -->`", " b.js::y "),
        ("a.js::x<!-- why -->,a.js::z", " b.js::y <!-- why --> "),
        (" <!-- one --> a.js::x <!-- two --> ", " b.js::y <!-- one --> <!-- two --> "),
    ] {
        let row = |cell: &str| with(SPEC, ROW, &format!("|AC-002|R||{cell}||\n"));
        let text = Text::from(row(old));
        let splice = edit::set_evidence(&text, &spec(&row(old)).criteria[1], &[test("b.js", "y")]);
        assert_eq!(text.spliced(splice.into_iter().collect()).as_str(), row(new));
    }
}

#[test]
fn a_row_edit_changes_one_cell() {
    for (old, new) in [
        (ROW, "| AC-002 | A login resets. | waived | | |\n"),
        (
            "| AC-002 | R | not-implemented |   |   |\r\n",
            "| AC-002 | R | waived          |   |   |\r\n",
        ),
        ("|AC-002|R||||\n", "|AC-002|R| waived |||\n"),
        ("AC-002 | R | **done** <!-- x --> | | n\n", "AC-002 | R | waived <!-- x --> | | n\n"),
        ("|AC-002|R|not<!-- x -->-implemented|||\n", "|AC-002|R| waived <!-- x --> |||\n"),
        ("|AC-002|R|<!-- x -->|||\n", "|AC-002|R| waived <!-- x --> |||\n"),
        ("| AC-002 | R | Waived | | |\n", "| AC-002 | R | Waived | | |\n"),
    ] {
        let text = Text::from(with(SPEC, ROW, old));
        let splice =
            edit::set_status(&text, &spec(text.as_str()).criteria[1], CriterionStatus::Waived);
        assert_eq!(text.spliced(splice.into_iter().collect()).as_str(), with(SPEC, ROW, new));
    }
}

#[test]
fn open_questions_are_read_however_they_are_listed() {
    use accord_formats::spec::notes::open_questions;
    let read = |section: &str| {
        let found = open_questions(&format!("{SPEC}\n{section}\n\n## More\n\n- Why?\n").into());
        let lines =
            found.iter().map(|one| format!("{}/{}/{:?}", one.text, one.reading, one.options));
        lines.collect::<Vec<_>>()
    };
    for section in [
        "## Open questions\n\n- How long?\n  - Found: a while\n  - An hour\n- Who?",
        "## 7. OPEN QUESTIONS\r\n1. **How long?**\r\n   * **Reading:** a while\r\n   * Option: An hour\r\n2. Who?",
        "## Open questions\n\n### How long?\n\n- Found: a while\n- An hour\n\n### Who?",
    ] {
        assert_eq!(read(section), ["How long?/a while/[\"An hour\"]", "Who?//[]"], "{section}");
    }
    for section in ["", "## Open questions\n\nNone.", "## Open questions\n\n- None so far."] {
        assert!(read(section).is_empty(), "{section}");
    }
}

#[test]
fn a_code_span_that_wraps_reads_the_same_with_crlf() {
    for wrapped in ["No ` e-mail\n  `.", "No `\n  e-mail `.", "No `an\n  e-mail`."] {
        let text = with(SPEC, "No unlock e-mail.", wrapped);
        assert_eq!(spec_meaning(&text.replace('\n', "\r\n")), spec_meaning(&text), "{wrapped}");
    }
}

#[test]
fn a_base_on_the_line_below_its_key_is_replaced_whole() {
    let head = |base: &str| format!("---\nbase_sha:{base}\n\n# why\ntask: AUTH-0001\n---\n{SPEC}");
    for old in ["\n  abcdef1", " >-\n  abcdef1", " main", " main\u{a0}", " a\n  \u{a0}"] {
        let text = Text::from(head(old));
        let splice = edit::set_base_sha(&text, &spec(text.as_str()), "1234567").unwrap();
        assert_eq!(text.spliced(vec![splice]).as_str(), head(" \"1234567\""));
    }
}

#[test]
fn a_base_is_set_among_indented_or_quoted_keys() {
    for (old, new) in [
        ("# why\n  schema: 1", "# why\n  schema: 1\n  base_sha: \"1234567\""),
        ("  base_sha:\n    main\n  schema: 1", "  base_sha: \"1234567\"\n  schema: 1"),
        ("\"base_sha\": abcdef1", "\"base_sha\": 1234567"),
    ] {
        let document = |head: &str| format!("---\n{head}\n---\n{SPEC}");
        let text = Text::from(document(old));
        let splice = edit::set_base_sha(&text, &spec(text.as_str()), "1234567").unwrap();
        assert_eq!(text.spliced(vec![splice]).as_str(), document(new));
        assert_eq!(spec(&document(new)).base_sha.as_deref(), Some("1234567"));
    }
}
