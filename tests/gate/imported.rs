//! A spec whose source changes after it was imported.

use crate::sandbox::Sandbox;

const PLAN: &str = "---\nname: Holds\ntodos:\n  - id: a\n    content: Keep a book for a week\n    status: pending\n---\n\n# Holds\n\nSee /Users/kim/shop/README.md.\n";
const DELTA: &str = "## ADDED Requirements\n\n### Requirement: Holds\nThe library SHALL keep a book for a week.\n\n#### Scenario: Usual\n- **WHEN** a member asks\n- **THEN** the book *stays*\n";
const FINES: &str = "\n### Requirement: Fines\nThe library SHALL charge fines.\n";
const FEATURE: &str = "# Feature Specification: Holds\n\n## Requirements\n\n- **FR-001**: It MUST keep a book for a week, as [the tasks](./tasks.md) say\n";
const KIRO: &str =
    "# Requirements\n\n### Requirement 1\n\n1. THE library SHALL keep a book for a week\n";
const TASKS: &str = "# Tasks\n\n- [ ] 1. Build a shelf\n";
const SPEC: &str = "wiki/specs/holds.md";
const WISHES: &str = "datarim/tasks/LIB-0001-expectations.md";

struct Format {
    /// What is imported, and where its tool archives that.
    place: (&'static str, &'static str),
    /// The one with the requirements first.
    files: &'static [(&'static str, &'static str)],
    /// A text of the first file, and the same with a requirement about fines.
    more: (&'static str, &'static str),
}

const CURSOR: Format = Format {
    place: (".cursor/plans/holds.plan.md", ".cursor/plans/done/holds.plan.md"),
    files: &[("", PLAN)],
    more: ("---\n\n#", "  - id: b\n    content: Now charge fines\n---\n\n#"),
};
const OPENSPEC: Format = Format {
    place: ("openspec/changes/holds", "openspec/changes/archive/2026-01-05-holds"),
    files: &[
        ("/specs/loans/spec.md", DELTA),
        ("/proposal.md", "## Why\n\nAsked.\n"),
        ("/tasks.md", TASKS),
    ],
    more: ("Requirements\n", "Requirements\n\n### Requirement: Fines\nIt SHALL charge fines.\n"),
};
const SPECKIT: Format = Format {
    place: ("specs/001-holds", "specs/archive/001-holds"),
    files: &[("/spec.md", FEATURE), ("/tasks.md", TASKS)],
    more: ("say\n", "say\n- **FR-002**: It MUST charge fines\n"),
};
const KIRO_SPEC: Format = Format {
    place: (".kiro/specs/holds", ".kiro/archive/holds"),
    files: &[("/requirements.md", KIRO), ("/tasks.md", TASKS)],
    more: ("\n1. ", "\n1. THE desk SHALL charge fines\n2. "),
};
const FORMATS: [Format; 4] = [CURSOR, OPENSPEC, SPECKIT, KIRO_SPEC];

impl Format {
    fn first(&self) -> String {
        format!("{}{}", self.place.0, self.files[0].0)
    }

    /// The finished feature, on its branch.
    fn finished(&self) -> Sandbox {
        let repo = Sandbox::repo();
        repo.git("switch -q -c work").ok();
        for (name, text) in self.files {
            repo.write(&format!("{}{name}", self.place.0), text);
        }
        repo.accord(&format!("import {} --task LIB-0001", self.place.0)).ok();
        repo.write("tests/holds.rs", "#[test]\nfn keeps() {\n    assert!(shop::keeps());\n}\n");
        repo.accord("spec set holds AC-001 implemented --evidence tests/holds.rs::keeps").ok();
        repo.write(WISHES, repo.read(WISHES).replace("- pending\n", "- met\n")).commit("Holds");
        repo
    }

    /// The same on `main`, with a new branch.
    fn landed(&self) -> Sandbox {
        let repo = self.finished();
        repo.sh("git switch -q main && git merge -q work && git switch -qc later").ok();
        repo
    }

    fn add_requirement(&self, repo: &Sandbox) {
        repo.edit(&self.first(), self.more.0, self.more.1);
    }

    fn tick(&self, repo: &Sandbox) {
        match self.files.len() {
            1 => repo.edit(self.place.0, "pending", "completed"),
            _ => repo.edit(&format!("{}/tasks.md", self.place.0), "[ ]", "[x]"),
        };
    }

    fn archive(&self, repo: &Sandbox) {
        let (from, to) = self.place;
        repo.sh(&format!("mkdir -p $(dirname {to}) && mv {from} {to}")).ok();
    }
}

fn prd(repo: &Sandbox) -> String {
    repo.sh("ls wiki/plans/holds-2*").ok().stdout.trim().to_owned()
}

/// The PRD as the first release wrote it.
fn make_old(repo: &Sandbox) {
    let text = repo.read(&prd(repo));
    let is_new = |line: &str| line.starts_with("source_terms") || line.starts_with("body_words");
    let old: String = text.split_inclusive('\n').filter(|line| !is_new(line)).collect();
    assert!(old.len() < text.len());
    repo.write(&prd(repo), old);
    repo.git("commit -qa --amend --no-edit").ok();
}

#[track_caller]
fn is_quiet(repo: &Sandbox, flags: &str) {
    repo.gate(flags).ok().never_says("stale-spec").never_says("prd-changed");
}

#[test]
fn a_new_requirement_is_refused_until_it_is_imported() {
    for (format, is_old) in FORMATS.iter().flat_map(|format| [(format, false), (format, true)]) {
        let repo = format.finished();
        is_old.then(|| make_old(&repo));
        format.add_requirement(&repo);
        let command = format!("accord import {}", format.place.0);
        repo.gate("").refuses("stale-spec").says("charge fines").says(&command);
        is_quiet(&repo, "--head HEAD");
        repo.commit("Ask for more");
        repo.gate("--head HEAD").refuses("stale-spec");
        repo.accord("spec approve holds").exits(1).says("stale");

        let again = repo.sh(&format!("{command} --format json")).ok().json()["imported"][0].take();
        assert_eq!((&again["outcome"], &again["added"][0]), (&"updated".into(), &"AC-002".into()));
        let rows = repo.gate("").refuses("incomplete-scope").never_says("stale-spec").json();
        assert_eq!(rows["acceptanceCoverage"][0]["covered"], true, "{rows}");
        let wishes = repo.read(WISHES);
        assert!(wishes.contains("V-AC-2") && wishes.contains("- met\n"), "{wishes}");
    }
}

#[test]
fn ticking_formatting_archiving_and_deleting_change_nothing() {
    for (format, is_old) in FORMATS.iter().flat_map(|format| [(format, false), (format, true)]) {
        let repo = format.finished();
        is_old.then(|| make_old(&repo));
        repo.accord("spec approve holds").ok();
        repo.commit("Approve");
        format.tick(&repo);
        is_quiet(&repo, "");
        let text = repo.read(&format.first()).replace("\n- ", "\n* ").replace("*stays*", "_stays_");
        let wrapped = text.replace("a book", "a\n        book").replace('\n', "\r\n");
        repo.write(&format.first(), format!("\u{feff}{wrapped}")).commit("Format");
        is_quiet(&repo, "");
        repo.sh("git switch -q main && git merge -q work && git switch -qc later").ok();
        is_quiet(&repo, "--all");
        format.archive(&repo);
        is_quiet(&repo, "--all");
        repo.accord(&format!("import {}", format.place.1)).ok();
        assert_eq!(repo.gate("--all").ok().json()["specs"][0]["state"], "approved");
        repo.sh(&format!("rm -r {}", format.place.1)).ok();
        is_quiet(&repo, "--all");
    }
}

#[test]
fn a_later_change_answers_for_the_source_that_it_touches_and_no_other_does() {
    for (format, is_archived) in FORMATS.iter().flat_map(|format| [(format, false), (format, true)])
    {
        let repo = format.landed();
        format.add_requirement(&repo);
        is_archived.then(|| format.archive(&repo));
        repo.commit("Ask for more");
        repo.gate("").refuses("stale-spec");
        repo.accord("hooks install").ok();
        repo.git("switch -q main").ok();
        repo.git("merge --no-ff later").fails().says("stale-spec");

        repo.accord("hooks uninstall").ok();
        repo.sh("git reset -q --hard later && git switch -qc unrelated").ok();
        repo.accord("status").ok().says("holds").says("stale");
        repo.edit("README.md", "Shop", "Library");
        (!is_archived).then(|| format.tick(&repo));
        is_quiet(&repo, "");
        repo.gate("--all").refuses("stale-spec");
    }
}

#[test]
fn each_kind_of_change_to_the_contract_is_named() {
    let repo = OPENSPEC.landed();
    let delta = OPENSPEC.first();
    for (path, text, said) in [
        (&*delta, DELTA.replace("a week", "a day"), "for a day"),
        (&delta, DELTA.replace("*stays*", "goes"), "changes the scenarios"),
        (&delta, "## ADDED Requirements\n".into(), "drops"),
        ("openspec/changes/holds/specs/fees/spec.md", FINES.into(), "charge fines"),
        ("openspec/changes/holds/specs/fees.md", FINES.into(), "charge fines"),
        ("openspec/changes/holds/proposal.md", "## Non-goals\n\n- E-mail\n".into(), "non-goal"),
    ] {
        repo.write(path, text).gate("").refuses("stale-spec").says(said);
        repo.sh("git checkout -q . && git clean -qfd").ok();
    }
    repo.write(&delta, b"caf\xe9").gate("").refuses("unreadable-document").says("UTF-8");
    repo.sh(&format!("rm {delta}")).ok();
    is_quiet(&repo, "--all");

    let repo = SPECKIT.landed();
    repo.write(
        &SPECKIT.first(),
        format!("{FEATURE}- **FR-002**: It MUST obey [a](/home/kim/a.md)\n"),
    );
    repo.accord("import specs").ok();
    repo.write(&SPECKIT.first(), FEATURE).gate("").refuses("stale-spec").says("drops");
}

#[test]
fn a_new_to_do_beside_acceptance_criteria_is_pointed_out() {
    let repo = CURSOR.landed();
    let plan = format!("{PLAN}\n## Acceptance criteria\n\n- Keep a book for a week\n");
    repo.write(CURSOR.place.0, plan).accord("import --all").ok();
    repo.commit("Say what counts");
    CURSOR.add_requirement(&repo);
    let run = repo.gate("").ok().says("Now charge fines");
    assert!(run.codes("warning").contains(&"prd-changed".into()));
}

#[test]
fn an_ignored_or_outside_source_refuses_nothing() {
    let repo = CURSOR.finished();
    repo.write(".gitignore", ".cursor\n").git("rm -rq --cached .cursor").ok();
    repo.commit("Ignore plans");
    CURSOR.add_requirement(&repo);
    is_quiet(&repo, "--all");

    let repo = Sandbox::repo();
    repo.sibling("elsewhere").write("holds.md", PLAN);
    repo.accord("import ../elsewhere/holds.md --no-task").ok();
    repo.write("holds.md", PLAN.replace("a week", "a day")).accord("spec check holds").ok();
}

#[test]
fn archiving_a_change_leaves_its_capability_fresh_and_a_hand_edit_does_not() {
    let capability = "openspec/specs/holds/spec.md";
    let text = DELTA.replace("ADDED ", "") + "\n### Requirement: Fax\nIt SHALL fax.\n";
    let repo = Sandbox::repo();
    repo.write(capability, &text).accord("import openspec/specs/holds --no-task").ok();
    repo.commit("Import");
    repo.git("switch -qc later").ok();
    let merged = DELTA.replace("ADDED ", "").replace("a week", "a day") + FINES;
    repo.write(capability, &merged).gate("").refuses("stale-spec");
    let modified = DELTA.replace("ADDED", "MODIFIED").replace("a week", "a day");
    let delta = format!(
        "{modified}\n## ADDED Requirements\n{FINES}\n## REMOVED Requirements\n\n### Requirement: Fax\n"
    );
    repo.write("openspec/changes/archive/2026-01-05-x/specs/holds/spec.md", delta);
    is_quiet(&repo, "");
    repo.edit(capability, "charge fines", "waive fines").gate("").refuses("stale-spec");
}

#[test]
fn a_new_change_may_take_the_name_of_an_archived_one() {
    let repo = OPENSPEC.landed();
    OPENSPEC.archive(&repo);
    repo.write("openspec/changes/holds/proposal.md", "## Why\n\nMoney.\n");
    repo.write(&OPENSPEC.first(), FINES);
    is_quiet(&repo, "--all");
    let spec = repo.read(SPEC);
    for _ in 0..2 {
        repo.accord("import openspec/changes/holds --format json").ok().says("holds-2.md");
    }
    assert_eq!(repo.read(SPEC), spec);
}

#[test]
fn importing_again_keeps_what_a_person_wrote() {
    for is_old in [false, true] {
        let repo = KIRO_SPEC.finished();
        is_old.then(|| make_old(&repo));
        let own = "1. THE library SHALL keep a book for a week\n\n### Requirement 2\n\n1. THE desk SHALL smile\n";
        repo.edit(&prd(&repo), "1. THE library SHALL keep a book for a week\n", own);
        repo.accord("spec generate holds").ok();
        repo.commit("Ask for a smile");
        KIRO_SPEC.tick(&repo);
        repo.accord("spec check holds").ok().never_says("stale-spec");
        repo.edit(
            &KIRO_SPEC.first(),
            "# Requirements\n",
            "# Requirements\n\n### Requirement 9\n\n1. THE desk SHALL charge fines\n",
        );
        repo.gate("").refuses("stale-spec").never_says("drops");
        repo.accord("import .kiro/specs/holds").ok().says("added AC-003");
        assert!(repo.read(&prd(&repo)).contains("smile") && repo.read(SPEC).contains("smile"));
    }
}

#[test]
fn a_formatted_prd_follows_its_plan_and_so_does_a_wish_that_only_repeats_a_criterion() {
    let repo = Sandbox::repo();
    repo.write(&SPECKIT.first(), format!("{FEATURE}- **FR-002**: Fines MUST be charged\n"));
    repo.accord("import specs --task LIB-0001").ok();
    repo.edit(&prd(&repo), "\n- **", "\n* **");
    let has_fines = |line: &&str| line.contains("AC-002 ") || line.contains("Then Fines");
    let text = repo.read(SPEC);
    repo.write(SPEC, text.split_inclusive('\n').filter(|it| !has_fines(it)).collect::<String>());
    repo.edit(&SPECKIT.first(), "a week", "a month");
    repo.accord("import specs --dry-run").ok().says("Would write");
    assert!(!repo.read(SPEC).contains("a month"));
    repo.accord("import specs").ok().says("reset AC-001");
    assert!(!repo.read(SPEC).contains("Fines"), "a row that a person removed stays out");
    let shown = repo.accord("expect show LIB-0001 --format json").stdout;
    let wishes = repo.read(WISHES);
    assert!(wishes.contains("a month") && wishes.matches("- deleted\n").count() == 1, "{shown}");
}
