//! Sample documents, their layouts, and what they mean whatever the layout.

use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::{Problem, ProblemKind, RepoPath, Text};

pub(crate) const WISHES: &str = "---
task_id: AUTH-0001
artifact: expectations
schema_version: 2
captured_at: 2026-09-01
captured_by: /dr-init
status: canonical
---

## Ожидания

- **1. Lock the account.**
  - wish_id: lock
  - Что хочу проверить: Five failures lock it.
  - Как проверить (success criterion): The sixth try fails.
  - Связанный AC из PRD: V-AC-1
  - evidence_type: empirical
  - #### История статусов
    - 2026-09-01 · /dr-qa · pending → missed · reason: never locks
  - #### Текущий статус
    - missed

- **2. Reset the count.**
  - wish_id: сброс
  - Что хочу проверить: A login resets it.
  - evidence_type: static
  - #### История статусов
    - 2026-09-02 · pending → met · /dr-qa · reason: seen
  - #### Текущий статус
    - met

## Append-log (operator amendments)
";

pub(crate) const SPEC: &str = "# Spec: Lockout

## Acceptance Contract

| ID | Requirement | Status | Evidence | Notes |
| --- | --- | --- | --- | --- |
| AC-001 | Five failures lock. | implemented | tests/a.rs::locks | hard |
| AC-002 | A login resets. | not-implemented | | |

## Acceptance criteria

```gherkin
Feature: Lockout
  Background:
    Given an account
  Scenario: AC-001 Locks
    When a fifth login fails
    Then it is locked

  Scenario: AC-002 Resets
    Then the count is zero
```

## Files expected to be touched

- src/lockout.rs (new)

## Non-goals

- No unlock e-mail.

## Stage routing (overrides)

- editor: default
";

/// Rewrites that change no document's meaning, in an order in which they can be combined.
pub(crate) const LAYOUTS: [fn(&str) -> String; 9] = [
    |text| text.replace("\n  - ", "\n\n  - "),
    |text| bullets(text, "  ", "* "),
    |text| bullets(text, "  ", "+ "),
    |text| bullets(text, "\t", "- "),
    |text| bullets(text, "    ", "-   "),
    |text| text.replace('\n', " \n"),
    |text| text.trim_end().to_owned(),
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
];

fn bullets(text: &str, indent: &str, bullet: &str) -> String {
    let restyle = |line: &str| match line.split_once("- ") {
        Some((before, rest)) if before.bytes().all(|b| b == b' ') => {
            format!("{}{bullet}{rest}", indent.repeat(before.len() / 2))
        }
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(restyle).collect()
}

/// `text` with the first `old` replaced. A case whose `old` is absent would test nothing.
pub(crate) fn with(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "the sample has no {old:?}");
    text.replacen(old, new, 1)
}

pub(crate) fn path(text: &str) -> RepoPath {
    RepoPath::parse(text).unwrap()
}

pub(crate) fn wishes(text: &str) -> Expectations {
    Expectations::parse(&Text::from(text), "AUTH-0001")
}

pub(crate) fn spec(text: &str) -> Spec {
    Spec::parse(&Text::from(text), &path("wiki/specs/lockout.md"))
}

pub(crate) fn messages(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|problem| problem.message.as_str()).collect()
}

#[track_caller]
pub(crate) fn assert_reports(problems: &[Problem], kind: ProblemKind, words: &str, case: &str) {
    let found = problems.iter().any(|p| p.kind == kind && p.message.contains(words));
    assert!(found, "{case:?}: no {kind:?} {words:?} in {:?}", messages(problems));
}

pub(crate) fn wishes_meaning(text: &str) -> String {
    let file = wishes(text);
    let each = file.wishes.iter().map(|w| {
        let history: Vec<_> = w.history.iter().map(|line| (&line.text, line.to)).collect();
        let reason = w.override_.as_ref().map(|written| &written.reason);
        (&w.id, &w.title, &w.wish, &w.criterion, &w.links, w.status, history, reason)
    });
    format!("{:?} {:?}", each.collect::<Vec<_>>(), messages(&file.problems))
}

pub(crate) fn spec_meaning(text: &str) -> String {
    let spec = spec(text);
    let rows =
        spec.criteria.iter().map(|c| (c.id, &c.requirement, c.status, &c.evidence, &c.notes));
    let rows: Vec<_> = rows.collect();
    let scenarios: Vec<_> = spec.scenarios.iter().map(|s| (&s.criteria, s.wording())).collect();
    let lists = (&spec.files, &spec.non_goals, &spec.routing);
    format!("{:?} {rows:?} {scenarios:?} {lists:?} {:?}", spec.title, messages(&spec.problems))
}
