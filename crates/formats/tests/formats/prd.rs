//! Deriving criteria, files and non-goals from a PRD.

use accord_formats::prd::{Basis, Outline, Prd};
use accord_formats::spec::{Spec, generate};
use accord_formats::{CriterionId, RepoPath, Text, wording};
use proptest::prelude::*;

use crate::random::{seeded, soup};

const PLAN: &str = "\
# Invoice export: tests

**Goal:** Accountants download a month of invoices.
**Out of scope:** PDF layout, e-mail delivery, and currency conversion

## Phase 1

**Goal:** Write the exporter.

**Files:** [`export.rs`](../../src/export.rs#L10), `src/csv.rs:12-30` - calls `src/db.rs`

- **Acceptance:** An empty month gives a header row

```md
## Acceptance criteria
- An example
```

## Scope boundary

| In scope | Out of scope |
| --- | --- |
| CSV | [Excel](https://example.com) files |

## 3. Definition of Done (all phases)

The following must hold:

- [x] **AC-1:** Totals match the [ledger](docs/ledger.md)
- [ ] ~~Exports are signed~~
- An empty month gives a header row.
- The file names:
  - the customer
  - the month
- For a guest:
  - the button is not shown at all
  - the address answers with status 403

| # | Case | Result |
| --- | --- | --- |
| 1 | No invoices | a warning |

```bash
cd app
cargo test \\
  --workspace
```

## Files to modify

- `web/(shop)/[id]/page.tsx` (new)
  - reads `web/api.ts`
- `src/{a,b}.rs`
- `/etc/hosts`, `config.timeout`, `@scope/name`

## Verification

- Look at it
";

fn prd(text: &str) -> Prd {
    Prd::parse(&Text::from(text), &RepoPath::listed("wiki/plans/a.md"))
}

fn texts(outline: &Outline) -> Vec<&str> {
    outline.criteria.iter().map(|asked| asked.text.as_str()).collect()
}

#[test]
fn reads_each_part_of_a_plan() {
    let outline = prd(PLAN).outline;
    assert_eq!(outline.goals, ["Accountants download a month of invoices."]);
    assert_eq!(
        texts(&outline),
        [
            "An empty month gives a header row",
            "Totals match the ledger",
            "The file names: the customer; the month",
            "For a guest: the button is not shown at all",
            "For a guest: the address answers with status 403",
            "No invoices: a warning",
            "`cargo test --workspace` succeeds",
        ]
    );
    assert_eq!(outline.criteria[0].origin, "Phase 1");
    assert_eq!(outline.criteria[1].origin, "Definition of Done");
    assert!(outline.criteria.iter().all(|asked| asked.scenarios.is_empty()));
    assert_eq!(
        outline.files.iter().map(RepoPath::as_str).collect::<Vec<_>>(),
        ["src/export.rs", "src/csv.rs", "web/(shop)/[id]/page.tsx", "src/a.rs", "src/b.rs"]
    );
    assert_eq!(
        outline.non_goals,
        ["PDF layout", "e-mail delivery", "currency conversion", "Excel files"]
    );
}

#[test]
fn layout_changes_nothing() {
    let read = |text: &str| format!("{:?}", prd(text).outline).to_lowercase();
    for variant in [
        format!("\u{feff}{}", PLAN.replace('\n', "\r\n")),
        PLAN.replace("\n- ", "\n* "),
        PLAN.replace("Definition of Done", "DEFINITION OF DONE"),
        PLAN.replace("invoices.\n**Out", "invoices. **Out").replace("match the", "match\n  the"),
    ] {
        assert_eq!(read(&variant), read(PLAN), "{variant}");
    }
}

#[test]
fn steps_of_the_work_are_no_criteria() {
    let steps =
        ["Create README.md", "P0: add a cache", "lock.rs in two halves", "Unit tests for it"];
    let criteria = ["Five failures lock the account", "Add must refuse a negative price"];
    let boxes: String = steps.iter().chain(&criteria).map(|it| format!("- [ ] {it}\n")).collect();
    let outline = prd(&format!("# Export\n\n## To-dos\n\n{boxes}")).outline;
    assert_eq!(texts(&outline), criteria);
    assert_eq!(Vec::from_iter(outline.steps.iter().map(|it| it.text.as_str())), steps);
    // What is written down as a criterion stays one.
    let outline = prd("# Export\n\n## Acceptance criteria\n\n- Create README.md\n").outline;
    assert_eq!(texts(&outline), ["Create README.md"]);
}

#[test]
fn what_no_test_could_show_is_told_by_its_kind() {
    use accord_formats::prd::Untestable::{self, *};
    for (requirement, kind) in [
        ("`cargo build` succeeds", Some(Command)),
        ("Check the layout visually on a phone", Some(Manual)),
        ("The README explains the flag", Some(Document)),
        ("There are unit tests for the parser", Some(Tests)),
        ("Export works correctly", Some(Vague)),
        ("The correct total is 12", None),
        ("A wrong password passes no check and is counted as a failure", None),
        ("`docs` lists the `README` files", None),
    ] {
        assert_eq!(Untestable::of(requirement), kind, "{requirement}");
    }
}

#[test]
fn criteria_come_from_the_best_source() {
    const TODOS: &str =
        "\n\n## To-dos\n\n### Testing\n\n- [x] It exports <!-- id: a -->\n- [ ] ~~Sign it~~\n";
    let cases = [
        ("## 四、验收标准\n\n1. AC-1：可以导出", Basis::Acceptance, "可以导出"),
        ("**验收：**可以导出", Basis::Acceptance, "可以导出"),
        ("## Критерии готовности\n\nФайл скачивается", Basis::Acceptance, "Файл скачивается"),
        ("## Step 3 — Manual verification\n\n- It opens", Basis::Verification, "It opens"),
        ("## Acceptance criteria\n\n- It opens :", Basis::Acceptance, "It opens"),
        ("## Step 3 — Extend the tests\n\n- Mock it", Basis::Todos, "It exports"),
        ("## Input validation\n\n- Verify: it trims", Basis::Todos, "It exports"),
        ("## Acceptance criteria\n\n- TBD", Basis::Todos, "It exports"),
    ];
    for (body, basis, text) in cases {
        let outline = prd(&format!("# Export\n\n{body}{TODOS}")).outline;
        assert_eq!((outline.basis, texts(&outline)), (Some(basis), vec![text]), "{body}");
    }
    assert_eq!(prd("# Export\n\n## Notes\n\n- Think about it\n").outline.basis, None);
}

#[test]
fn scenarios_are_the_plans_own() {
    let cases = [
        (
            "- Given a cart, when I pay, then it is empty",
            "Given a cart|When I pay|Then it is empty",
        ),
        ("- WHEN I pay THE shop SHALL thank me", "When I pay|Then THE shop SHALL thank me"),
        ("- Paying\n  - **When** I pay\n  - **Then** it ends", "When I pay|Then it ends"),
        (
            "- Given a cart\n- Then it shows\n- And it sums",
            "Given a cart|Then it shows|And it sums",
        ),
        (
            "- AC-1: Paying works\n\n```gherkin\nScenario: AC-1 By card\n When I pay\n Then it ends\n```",
            "When I pay|Then it ends",
        ),
        ("- When idle the shop sleeps", ""),
    ];
    for (body, steps) in cases {
        let outline = prd(&format!("## Acceptance\n\n{body}\n")).outline;
        assert_eq!(outline.criteria.len(), 1, "{body}");
        let told: Vec<_> =
            outline.criteria[0].scenarios.iter().map(|s| s.steps.join("|")).collect();
        assert_eq!(told.concat(), steps, "{body}");
    }
}

#[test]
fn leaves_out_what_only_explains() {
    let outline = prd("# Export\n\n## Context\n\n- See [old](src/old.rs)\n\n\
        ## Step 1\n\n**Goal:** Parse.\n\n- Teach [it](src/parse.rs) dates\n- In `dev/prod` alike\n\n\
        ## Step 2\n\n**Goal:** Print.\n\nUpdate `src/print.rs` too.\n\n\
        ## Step 3: Quality gate\n\n```sh\nmake check\n```\n\nNo migrations.\n\nConfirm the total.\n")
    .outline;
    assert!(outline.goals.is_empty());
    assert_eq!(texts(&outline), ["`make check` succeeds", "Confirm the total."]);
    assert_eq!(outline.criteria[0].origin, "Quality gate");
    let files: Vec<&str> = outline.files.iter().map(RepoPath::as_str).collect();
    assert_eq!(files, ["src/parse.rs", "src/print.rs"]);
}

#[test]
fn numbered_requirements_count_only_without_an_acceptance_section() {
    let list = "## Needs\n\n- FR-1: It parses\n- AC-1 (FR-1): Dates are read\n";
    assert_eq!(texts(&prd(list).outline), ["It parses", "Dates are read"]);
    let outline = prd(&format!("{list}\n## Acceptance\n\n- It prints\n")).outline;
    assert_eq!(texts(&outline), ["Dates are read", "It prints"]);
}

#[test]
fn deep_labels_are_read_once() {
    let level = |depth: usize| format!("{0}Acceptance:\n\n{0}- It works\n\n", "  ".repeat(depth));
    assert!(!prd(&(0..40).map(level).collect::<String>()).outline.criteria.is_empty());
}

const EMPTY_SPEC: &str = "---\nschema: 1\n---\n\n# Spec: A\n\n## Acceptance Contract\n\n\
    | ID | Requirement | Status | Evidence | Notes |\n| --- | --- | --- | --- | --- |\n";

fn regenerated(old: &Text, prd: &Prd) -> (Text, Spec) {
    let path = RepoPath::listed("wiki/specs/a.md");
    let text = generate::regenerate(old, &Spec::parse(old, &path), prd, CriterionId(0)).unwrap();
    let spec = Spec::parse(&text, &path);
    (text, spec)
}

#[test]
fn a_requirement_that_quotes_a_comment_is_reworded_whole() {
    let asking =
        |verb| prd(&format!("## Acceptance\n\n- It {verb} each `<!-- x -->` in a page.\n"));
    let (first, _) = regenerated(&Text::from(EMPTY_SPEC), &asking("strips"));
    let (text, spec) = regenerated(&first, &asking("keeps"));
    let rows: Vec<_> = spec.criteria.iter().map(|row| (row.id, &*row.requirement)).collect();
    let want = (CriterionId(1), "It keeps each `<!-- x -->` in a page.");
    assert_eq!(rows, [want], "{}", text.as_str());
}

#[test]
fn a_non_goal_that_looks_like_a_row_stays_a_non_goal() {
    for said in ["Reading a | AC-7 | b", "Rows such as `| AC-1 | x |`"] {
        let prd = prd(&format!("## Acceptance\n\n- It opens\n\n## Non-goals\n\n- {said}\n"));
        let (text, spec) = regenerated(&Text::from(EMPTY_SPEC), &prd);
        assert!(!spec.is_malformed(), "{:?}", spec.problems);
        assert!(text.as_str().replace('\\', "").contains(said), "{}", text.as_str());
        assert_eq!(regenerated(&text, &prd).0.as_str(), text.as_str());
    }
}

fn assert_survives_generation(prd: &Prd) {
    let (text, spec) = regenerated(&Text::from(EMPTY_SPEC), prd);
    let read: Vec<String> = spec.criteria.iter().map(|row| wording(&row.requirement)).collect();
    let asked: Vec<String> = texts(&prd.outline).into_iter().map(wording).collect();
    assert_eq!(read, asked, "{}", text.as_str());
    assert!(asked.is_empty() || !spec.is_malformed(), "{:?}\n{}", spec.problems, text.as_str());
}

const PIECES: &str = "word§two words§я§验收§ § §\n§\n\n§\n- §\n  - §\n1. §\n## Tests\n§\n### §\n## Files\n§**Goal:** §**Out of scope:** §**§`§~~§[ ] §AC-1§: §：§; §, §|§\n| a | b |\n|-|-|\n| §Given §when §Then §shall §[a](../b.rs)§src/{a,b}.rs§(§)§\\§<b>§#§\n```sh\n§\n```gherkin\n§\n```\n§Scenario: ";

proptest! {
    #![proptest_config(seeded(3, 1000))]

    #[test]
    fn any_outline_survives_generation(text in soup(PIECES, 30)) {
        assert_survives_generation(&prd(&format!("## Acceptance\n\n- {text}")));
    }
}
