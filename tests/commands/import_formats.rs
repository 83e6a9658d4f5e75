//! `accord import` of OpenSpec, spec-kit and Kiro specs.

use crate::sandbox::Sandbox;

const PROPOSAL: &str = "## Why\n\nLost parcels go unnoticed.\n";
const DELTA: &str = "\
## ADDED Requirements

### Requirement: Late parcels
The tracker SHALL flag a parcel
that has not moved for three days.

#### Scenario: A parcel stands still
- **GIVEN** a parcel in transit
- **WHEN** three days pass
- **THEN** its page shows:
  - the last depot
  - when it arrived there
- **AND** the sender is told

## MODIFIED Requirements

### Requirement: Search
Search MUST accept a partial number.

## REMOVED Requirements

### Requirement: Fax notices
**Reason**: Nobody has a fax.

#### Scenario: A fax is sent
- **THEN** the fax rings

## RENAMED Requirements

- FROM: `### Requirement: Lookup`
- TO: `### Requirement: Search`
";
const FEATURE: &str = "\
# Feature Specification: Seed swap

**Feature Branch**: `004-seed-swap`

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Offer seeds (Priority: P1)

**Acceptance Scenarios**:

1. **Given** a member, **When** they offer \"Now and Then\" beans, **Then** the offer
   is listed
2. **Given** [initial state], **When** [action], **Then** [expected outcome]

### Edge Cases

- FR-001 holds for guests too.

## Requirements *(mandatory)*

<!-- - **FR-000**: hidden -->
- **FR-001**: An offer MUST name:
  - the plant
  - the year

## Success Criteria *(mandatory)*

- **SC-001**: An offer takes under a minute.

## Review

- [x] No [NEEDS CLARIFICATION] markers remain
";
const REQUIREMENTS: &str = "\
# Requirements Document

## Introduction

Kilns are fired on a schedule.

### Requirement 1

**User Story:** As a potter, I want a schedule.

#### Acceptance Criteria

1. WHEN a firing starts THEN the kiln SHALL lock its door
1. WHILE it is hot, WHEN the door is pulled, THE Kiln SHALL beep
1. THE Kiln SHALL log each firing

### Requirement 3

3.1. WHEN it is idle (cold, shut), `kilnd` SHALL sleep
3.3. THE Kiln SHALL hum

## Requirement 2: Faults

- [ ] IF the probe fails, THEN the kiln SHALL cool down
";
const BUGFIX: &str = "\
# Bugfix Requirements Document

### Current Behavior (Defect)

1.1 WHEN the year ends THEN the clock stops

### Expected Behavior (Correct)

2.1 WHEN the year ends THEN the clock SHALL run on
2.2 WHEN it is set THEN the clock SHALL use TLS 1.3 only

### Unchanged Behavior (Regression Prevention)

3.1 WHEN a day ends THEN the clock SHALL CONTINUE TO chime
";
const DESIGN: &str = "# Design\n\nUse a relay.\n\n### Requirement 1\n\n1. The relay SHALL click\n";
const TASKS: &str = "\
# Tasks

## 1. Core

- [x] 1. Wire it
  - [-] 1.1 Solder the relay
    - _Requirements: 1.1_
  - [ ]* 1.2 Paint it

## Notes

Mind the fumes.
";

struct Example {
    folder: &'static str,
    files: &'static [(&'static str, &'static str)],
    slug: &'static str,
    title: &'static str,
    todos: u64,
    criteria: &'static [&'static str],
    in_spec: &'static [&'static str],
    in_prd: &'static [&'static str],
}

const EXAMPLES: [Example; 5] = [
    Example {
        folder: "openspec/changes/archive/2026-01-05-flag-late-parcels",
        files: &[
            ("proposal.md", PROPOSAL),
            ("specs/post/tracking/spec.md", DELTA),
            ("tasks.md", TASKS),
        ],
        slug: "flag-late-parcels",
        title: "Flag late parcels",
        todos: 3,
        criteria: &[
            "The tracker SHALL flag a parcel that has not moved for three days.",
            "Search MUST accept a partial number.",
            "“Fax notices” is removed from post/tracking.",
        ],
        in_spec: &[
            "AC-001 A parcel stands still\n    Given a parcel in transit\n    When three days pass\n    \
             Then its page shows: the last depot; when it arrived there\n    And the sender is told\n",
            "post/tracking: Search (modified)",
        ],
        in_prd: &["Lost parcels go unnoticed.", "Nobody has a fax.", "Lookup", "Mind the fumes."],
    },
    Example {
        folder: "openspec/specs/depots",
        files: &[(
            "spec.md",
            "# depots Specification\n\n## Requirements\n\n### Requirement: Hours\nA depot SHALL show its hours.\n",
        )],
        slug: "depots",
        title: "Depots",
        todos: 0,
        criteria: &["A depot SHALL show its hours."],
        in_spec: &[],
        in_prd: &[],
    },
    Example {
        folder: "specs/004-seed-swap",
        files: &[
            ("spec.md", FEATURE),
            ("plan.md", "# Plan\n\n- **FR-001**: a table of offers\n"),
            ("tasks.md", "## Phase 1: Setup\n\n- [ ] T001 [P] [US1] Add the table\n"),
        ],
        slug: "seed-swap",
        title: "Seed swap",
        todos: 1,
        criteria: &[
            "Given a member, When they offer \"Now and Then\" beans, Then the offer is listed",
            "An offer MUST name: the plant; the year",
            "An offer takes under a minute.",
        ],
        in_spec: &[
            "When they offer \"Now and Then\" beans\n    Then the offer is listed\n",
            "SC-001",
        ],
        in_prd: &["a table of offers", "Add the table"],
    },
    Example {
        folder: ".kiro/specs/kiln-schedule",
        files: &[("requirements.md", REQUIREMENTS), ("design.md", DESIGN), ("tasks.md", TASKS)],
        slug: "kiln-schedule",
        title: "Kiln schedule",
        todos: 3,
        criteria: &[
            "WHEN a firing starts THEN the kiln SHALL lock its door",
            "WHILE it is hot, WHEN the door is pulled, THE Kiln SHALL beep",
            "THE Kiln SHALL log each firing",
            "WHEN it is idle (cold, shut), `kilnd` SHALL sleep",
            "THE Kiln SHALL hum",
            "IF the probe fails, THEN the kiln SHALL cool down",
        ],
        in_spec: &[
            "Given it is hot\n    When the door is pulled\n    Then THE Kiln SHALL beep\n",
            "When it is idle (cold, shut)\n    Then `kilnd` SHALL sleep\n",
            "Requirement 1.3",
            "Requirement 3.3",
            "Requirement 2.1",
        ],
        in_prd: &["Use a relay.", "Solder the relay", "Requirements: 1.1", "Paint it"],
    },
    Example {
        folder: ".kiro/specs/new-year",
        files: &[("bugfix.md", BUGFIX)],
        slug: "new-year",
        title: "New year",
        todos: 0,
        criteria: &[
            "WHEN the year ends THEN the clock SHALL run on",
            "WHEN it is set THEN the clock SHALL use TLS 1.3 only",
            "WHEN a day ends THEN the clock SHALL CONTINUE TO chime",
        ],
        in_spec: &["Expected behavior 2.2", "Unchanged behavior 3.1"],
        in_prd: &["the clock stops"],
    },
];

fn criteria(repo: &Sandbox, slug: &str) -> Vec<String> {
    let report = repo.accord(&format!("spec check {slug} --format json")).ok().json();
    let rows = report["acceptanceCoverage"].as_array().unwrap().iter();
    rows.map(|row| row["requirement"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_format_converts_from_its_folder_or_any_file_however_it_was_saved() {
    let as_typed = |text: &str| text.to_owned();
    let on_windows =
        |text: &str| format!("\u{feff}{}", text.replace("\n- ", "\n* ").replace('\n', "\r\n"));
    let pasted = |text: &str| text.replace("# ", "#\u{a0}").replace("\n1. ", "\n1.\u{a0}");
    for saved in [as_typed, on_windows, pasted] {
        let repo = Sandbox::repo();
        for example in &EXAMPLES {
            let Example { folder, slug, .. } = example;
            for (name, text) in example.files {
                repo.write(&format!("{folder}/{name}"), saved(text));
            }
            let report =
                repo.accord(&format!("import {folder} --no-task --format json")).ok().json();
            let imported = &report["imported"][0];
            assert_eq!(imported["slug"], *slug);
            assert_eq!(imported["tasks"], example.todos, "{slug}");
            assert_eq!(criteria(&repo, slug), example.criteria);
            let has_design = example.files.contains(&("design.md", DESIGN));
            let left_out = imported["left_out"].as_array().unwrap();
            assert_eq!(left_out.len(), usize::from(has_design), "{left_out:?}");
            let read = |key: &str| repo.read(imported[key].as_str().unwrap());
            let spec = read("spec");
            let prd = read("prd");
            assert!(spec.contains(&format!("# Spec: {}\n", example.title)), "{spec}");
            example.in_spec.iter().for_each(|part| assert!(spec.contains(part), "{part}\n{spec}"));
            example.in_prd.iter().for_each(|part| assert!(prd.contains(part), "{part}\n{prd}"));

            let before = repo.git("status --porcelain -uall").ok().stdout;
            for (name, _) in example.files {
                assert!(prd.contains(&format!("{folder}/{name}")), "{prd}");
                repo.accord(&format!("import {folder}/{name} --no-task")).ok();
            }
            assert_eq!(repo.git("status --porcelain -uall").ok().stdout, before);
            assert_eq!((read("spec"), read("prd")), (spec, prd));
        }
    }
}

#[test]
fn what_is_undecided_or_half_filled_in_keeps_the_spec_from_passing() {
    let repo = Sandbox::repo();
    for (index, (old, new)) in [
        ("under a minute.", "[NEEDS CLARIFICATION: how long?]"),
        ("guests too.", "guests too. [Needs clarification: and for bots?]"),
        ("**When** [action]", "**When** the offer expires"),
    ]
    .into_iter()
    .enumerate()
    {
        repo.write(&format!("specs/open-{index}/spec.md"), FEATURE.replace(old, new));
        repo.accord(&format!("import specs/open-{index} --no-task")).ok();
        repo.accord(&format!("spec check open-{index}")).exits(1).says("never filled in");
    }
}

#[test]
fn a_plan_that_only_speaks_of_requirements_keeps_its_own_criteria() {
    let repo = Sandbox::repo();
    let plan = "# Dark mode\n\n## Requirements\n\n- FR-001: It MUST be dark\n\n\
        ### Requirement 1: Colours\n\n1. Pick some\n\n## Acceptance criteria\n\n- The page is dark.\n";
    repo.write("wiki/plans/dark-mode-2026-01-31.md", plan);
    repo.accord("spec generate wiki/plans/dark-mode-2026-01-31.md").ok();
    assert_eq!(criteria(&repo, "dark-mode"), ["The page is dark."]);
}

#[test]
fn an_unreadable_document_is_named_and_nothing_is_written() {
    let repo = Sandbox::repo();
    repo.write(".kiro/specs/kiln/requirements.md", REQUIREMENTS);
    repo.write(".kiro/specs/kiln/design.md", b"caf\xe9\n");
    repo.accord("import .kiro/specs/kiln").exits(1).says("design.md").says("UTF-8");
    assert!(!repo.exists("wiki/specs/kiln.md"));
}

#[test]
fn a_folder_of_specs_gives_one_import_for_each() {
    let repo = Sandbox::repo();
    repo.git("switch -q -c 004-seed-swap").ok();
    repo.write("specs/004-seed-swap/spec.md", FEATURE);
    repo.write("specs/004-seed-swap/checklists/requirements.md", "- [x] It is clear\n");
    repo.write("openspec/changes/notes.md", "# Notes\n\nLate ones first.\n");
    repo.write("openspec/project.md", "# About\n\nParcels.\n");
    repo.write("openspec/changes/late/proposal.md", PROPOSAL);
    repo.write(
        "openspec/changes/late/specs/post/spec.md",
        format!("[Why](../../proposal.md)\n\n{DELTA}"),
    );
    repo.write("docs/kiln/requirements.md", REQUIREMENTS);
    repo.write("docs/kiln/tasks.md", TASKS);
    let report = repo.accord("import specs openspec docs/kiln/tasks.md --format json").ok().json();
    let imported = report["imported"].as_array().unwrap();
    let slugs: Vec<&str> = imported.iter().map(|one| one["slug"].as_str().unwrap()).collect();
    assert_eq!(slugs, ["seed-swap", "late", "kiln"]);
    let prd = repo.read(imported[1]["prd"].as_str().unwrap());
    assert!(prd.contains("[Why](../../openspec/changes/late/proposal.md)"), "{prd}");
    repo.gate("").refuses("incomplete-scope");
}

#[test]
fn a_question_settled_in_the_source_leaves_the_spec() {
    let repo = Sandbox::repo();
    let path = "specs/001-loose/spec.md";
    let question = "[NEEDS CLARIFICATION: which plants?]";
    repo.write(path, format!("Swap {question}\n\n## Acceptance criteria\n\n- It swaps.\n"));
    repo.accord("import specs --no-task").ok();
    repo.accord("spec check loose").exits(1).says("never filled in");
    repo.edit(path, question, "beans.");
    repo.accord("import specs --no-task").ok();
    assert_eq!(criteria(&repo, "loose"), ["It swaps."]);
}

#[test]
fn a_change_is_found_at_any_depth_with_every_delta_wherever_it_was_saved() {
    let repo = Sandbox::repo();
    let delta = |what: &str| {
        format!("## ADDED Requirements\n\n### Requirement: {what}\nIt SHALL {what}.\n")
    };
    let folder = "openspec/changes/depot/north/weigh";
    for (name, what) in
        [("specs/scales.md", "weigh"), ("specs/a/more.md", "tare"), ("extra.md", "beep")]
    {
        repo.write(&format!("{folder}/{name}"), delta(what));
    }
    repo.write(&format!("{folder}/proposal.md"), PROPOSAL);
    repo.write(&format!("{folder}/specs/README.md"), "One file for each capability.\n");
    repo.write("openspec/changes/depot/sort/specs/belt/spec.md", delta("sort"));
    repo.write("openspec/specs/post/spec.md", delta("post"));
    repo.write("openspec/specs/post/air/spec.md", delta("fly"));
    repo.accord("import openspec/changes/depot openspec/specs/post --no-task")
        .ok()
        .never_says("Left out");
    assert_eq!(criteria(&repo, "weigh"), ["It SHALL beep.", "It SHALL tare.", "It SHALL weigh."]);
    assert_eq!(criteria(&repo, "sort"), ["It SHALL sort."]);
    assert_eq!(criteria(&repo, "air"), ["It SHALL fly."]);
}

#[test]
fn what_strays_from_its_format_is_still_taken_in() {
    let story = "# Feature Specification: A\n\n### User Story 1 - B (Priority: P1)\n\n";
    let translated = "### 用户故事 1 - 借书（优先级：P1）\n\n";
    for (name, text, expected) in [
        (
            "spec.md",
            format!("{translated}**验收场景**：\n\n1. 读者借书后显示期限\n"),
            "读者借书后显示期限",
        ),
        ("spec.md", format!("{story}#### Escenarios de aceptación\n\n- Se presta\n"), "Se presta"),
        (
            "spec.md",
            format!("{story}1. **Jos** a, **kun** b, **niin** c\n"),
            "Jos a, kun b, niin c",
        ),
        (
            "spec.md",
            format!("{story}**Why**: So.\n**Acceptance Scenarios**:\n- It lends\n"),
            "It lends",
        ),
        (
            "spec.md",
            "## Requirements\n\n- **FR-1**: A\n- **SEC-1**: Keys rotate\n".into(),
            "Keys rotate",
        ),
        ("spec.md", "## Requirements\n\n- **FR-1**: A\n- It MUST lend\n".into(), "It MUST lend"),
        (
            "spec.md",
            "## ADDED Requirements\n\n### Loans\nIt SHALL lend.\n".into(),
            "It SHALL lend.",
        ),
        ("spec.md", "### 需求：借书\n可以借书。\n\n#### 场景：借\n- 借出\n".into(), "可以借书。"),
        (
            "spec.md",
            "## ADDED Requirements\n\n### Loans\nIt lends.\n#### Scenario: A\n- THEN b\n".into(),
            "It lends.",
        ),
        ("spec.md", "## REMOVED Requirements\n\n### Fax\n".into(), "“Fax” is removed."),
        (
            "spec.md",
            format!("{story}- **Given** a\n- **When** b\n- **Then** c\n"),
            "Given a, When b, Then c",
        ),
        (
            "requirements.md",
            "## Requirement 1\n\n### Acceptance\n\nIt shall lend.\n".into(),
            "It shall lend.",
        ),
    ] {
        let repo = Sandbox::repo();
        repo.write(&format!("specs/001-a/{name}"), &text);
        repo.accord("import specs/001-a --no-task").ok().never_says("Left out");
        assert_eq!(criteria(&repo, "a").last().unwrap(), expected, "{text}");
    }
}

#[test]
fn what_looks_like_a_requirement_and_is_left_out_is_named_with_its_place() {
    let plan = "## Acceptance criteria\n\n- It lends.\n\n## Notes\n\n";
    let kiro = "### Requirement 1\n\n1. THE desk SHALL lend\n\n";
    let delta = "## ADDED Requirements\n\n### Requirement: A\nIt SHALL lend.\n\n";
    for (path, before, lost) in [
        ("a.plan.md", plan, "- FR-1: fines are due"),
        ("a.plan.md", plan, "Given a late book, when it is back, then fines are due"),
        ("a.plan.md", "---\ntodos:\n  - content: Lend\nacceptance:\n", "  - fines are due\n---"),
        ("a.plan.md", "## To-dos\n\n- [ ] Lend\n\n## Requirements\n\n", "- fines are due"),
        ("a.plan.md", "## Acceptance criteria\n\n- It lends.\n", "- ~~Fees~~ fines are due"),
        (".kiro/specs/a/requirements.md", kiro, "> Then fines SHALL be due"),
        (
            ".kiro/specs/a/requirements.md",
            &format!("{kiro}| No | Rule |\n|-|-|\n"),
            "| 2 | all fines are due |",
        ),
        (
            ".kiro/specs/a/requirements.md",
            &format!("{kiro}## Other requirements\n\n"),
            "1. fines are due",
        ),
        (
            ".kiro/specs/a/requirements.md",
            &format!("{kiro}#### Acceptance\n\n"),
            "All fines are due.",
        ),
        (
            "specs/001-a/spec.md",
            "# A\n\n## Requirements\n\n| ID | A | B |\n|-|-|-|\n",
            "| FR-1 | Pay | all fines are due |",
        ),
        (".kiro/specs/a/more.txt", "# More\n\n", "All fines SHALL be due."),
        ("openspec/specs/a/spec.md", &format!("{delta}## Notes\n\n"), "**Requirement: fines**"),
        ("openspec/specs/a/spec.md", &format!("{delta}## Success criteria\n\n"), "- fines are due"),
    ] {
        let repo = Sandbox::repo();
        repo.write(".kiro/specs/a/requirements.md", kiro).write(path, format!("{before}{lost}\n"));
        let line = before.lines().count() + 1;
        repo.accord(&format!("import {path} --dry-run")).ok().says(&format!("{path}:{line}: "));
        let report = repo.accord(&format!("import {path} --format json")).ok().json();
        let [found] = &report["imported"][0]["left_out"].as_array().unwrap()[..] else {
            panic!("{lost}: {report}")
        };
        assert_eq!((&found["path"], &found["line"]), (&path.into(), &line.into()));
        assert!(found["text"].as_str().unwrap().contains("fines"), "{found}");
    }
}
