//! Plans and PRDs, from another tool's file to the spec that is generated from it.
#![no_main]

use accord_formats::plan::bundle::{self, Folder, Part};
use accord_formats::plan::{ImportPaths, cursor};
use accord_formats::prd::Prd;
use accord_formats::spec::{Spec, generate};
use accord_formats::{CriterionId, RepoPath, Text};
use accord_fuzz::{assert_placed, attempt, document, from_windows, spans, start};

const SEEDS: [&str; 5] = [
    "---\nname: Lockout\noverview: Lock it.\ntodos:\n  - id: a\n    content: Count failures\n    status: pending\n---\n\n# Lockout\n\nEdit [it](/home/a/shop/src/a.rs).\n",
    "# Lockout\n\n## Goals\n\n- Stop guessing\n\n## Acceptance criteria\n\n- [ ] Five failures lock.\n- Given a user, when it fails, then it counts\n\n## Files\n\n| File | Change |\n| - | - |\n| `src/a.rs` | new |\n\n## Non-goals\n\n1. E-mail\n",
    "# Requirements Document\n\n## Requirements\n\n### Requirement 1\n\n**User Story:** As a user, I want a lock.\n\n#### Acceptance Criteria\n\n1. WHEN a login fails THEN the system SHALL count it\n",
    "## ADDED Requirements\n\n### Requirement: Lockout\nThe system SHALL lock.\n\n#### Scenario: Fifth\n- **WHEN** it fails\n- **THEN** it locks\n",
    "# Feature Specification: Lockout\n\n### User Story 1 - Lock (Priority: P1)\n\n**Acceptance Scenarios**:\n\n1. **Given** a user, **When** it fails, **Then** it locks\n\n### Functional Requirements\n\n- **FR-001**: System MUST lock\n",
];

const EMPTY_CONTRACT: &str = "# Spec: Lockout

## Acceptance Contract

| ID | Requirement | Status | Evidence | Notes |
| --- | --- | --- | --- | --- |
| AC-001 | A row of a person's own. | not-implemented | | |

## Acceptance criteria

```gherkin
Scenario: AC-001 Own
  Then it holds
```
";

libfuzzer_sys::fuzz_target!(init: start(SEEDS), |input: &[u8]| attempt(input, check));

fn path(text: &str) -> RepoPath {
    RepoPath::parse(text).unwrap()
}

fn check(input: &[u8]) {
    let Some(text) = document(input) else { return };
    let exists = &|path: &RepoPath| path.as_str().starts_with("src");
    let from = Some(path("plans"));
    let to = path("wiki/prd");
    let places = ImportPaths { top: "/home/a/shop", home: Some("/home/a"), from, to, exists };

    let mut plan = cursor::read(&text);
    assert_eq!(plan, cursor::read(&from_windows(&text)));
    if bundle::has_requirements(&text) {
        let parts =
            ["spec.md", "tasks.md"].map(|name| Part { name: name.into(), text: text.clone() });
        let folder = Folder { name: "001-lockout", path: places.from.clone(), exists };
        match bundle::read(&folder, &parts) {
            Ok(read) => plan = read,
            Err((_, problem)) => assert_placed(&text, [&problem.span]),
        }
    }
    let imported = Text::from(plan.without_local_paths(&places).markdown("Lockout", &places));

    let at = path("wiki/prd/lockout.md");
    let prd = Prd::parse(&imported, &at);
    let twin = Prd::parse(&from_windows(&imported), &at);
    assert_placed(&imported, spans(&prd.problems));
    assert_eq!((&prd.digest, &prd.outline.criteria), (&twin.digest, &twin.outline.criteria));
    generate::Draft::of(&prd.outline);
    spec_reads_back(&prd);
}

fn spec_reads_back(prd: &Prd) {
    let read = |text: &Text| Spec::parse(text, &path("wiki/specs/lockout.md"));
    let before = Text::from(EMPTY_CONTRACT);
    let Ok(text) = generate::regenerate(&before, &read(&before), prd, CriterionId(0)) else {
        return;
    };
    let spec = read(&text);
    assert!(!spec.is_malformed(), "{:?}", spec.problems);
    for asked in &prd.outline.criteria {
        let row = spec.criteria.iter().find(|row| row.requirement == asked.text);
        assert!(row.is_some(), "{asked:?} is not in\n{}", text.as_str());
    }
    assert!(spec.criteria.iter().all(|row| spec.scenarios_of(row.id).next().is_some()));
    let again = generate::regenerate(&text, &spec, prd, CriterionId(0)).unwrap();
    assert_eq!(again.as_str(), text.as_str());
}
