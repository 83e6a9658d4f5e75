//! The test writer's tests must fail first, and the builder may not weaken them.

use std::collections::BTreeMap;

use accord_formats::source::{Definition, test_body, tests_with_bodies};
use accord_formats::spec::{Evidence, Spec, edit};
use accord_formats::{CriterionId, Digest, RepoPath};
use accord_gate::{CitedBy, Document, Outcome as Verdict, RequiredTest, Target};
use accord_project::Result;
use accord_source::is_run_by_cargo;

use super::contract::is_set_aside;
use super::{Turn, citations};
use crate::engine::{Event, Outcome, Step};

pub(super) fn see_them_fail(turn: &Turn<'_>) -> Result<Outcome> {
    let proved = turn.prove()?;
    let later = turn.later()?;
    let start = &turn.state.start;
    let changed = turn.tree.changed_since(&start.base)?;
    let is_written = |path: &RepoPath| changed.iter().any(|it| it == path.as_str());
    let approved = (turn.spec_path()?.zip(turn.state.started_at.get(&Step::Plan)))
        .and_then(|(path, commit)| turn.document_at::<Spec>(commit, &path));
    let was_cited = |id, path: &RepoPath| {
        let row = approved.as_ref().and_then(|spec| spec.parsed.criterion(id));
        row.is_some_and(|row| !row.evidence.is_empty()) && !is_written(path)
    };
    let mut tests = BTreeMap::new();
    let mut problems = citations::dropped_checks(turn, &[Step::Plan])?;
    for RequiredTest { target, owner, .. } in &proved.report.needs {
        let (Target::Test { path, .. }, &CitedBy::Criterion { id, is_new, .. }) = (target, owner)
        else {
            continue;
        };
        let trial = proved.trials.get(target);
        if let Some(trial) =
            trial.filter(|_| !is_run_by_cargo(path) && !turn.can_run(target, &proved.report.policy))
        {
            return Ok(Outcome::Failed {
                reason: format!("{target} cannot be run: {}", trial.output),
            });
        }
        // Once there is code, a test that was written anew may well pass.
        let must_fail = is_new && turn.state.iteration == 0 && !was_cited(id, path);
        if must_fail && trial.is_some_and(|trial| trial.outcome == Verdict::Passed) {
            problems
                .push(format!("{target} passes before any code is written, so it shows nothing"));
        }
        let text = turn.read(path).filter(|_| !later.contains(&id));
        tests.extend(text.and_then(|text| digest(target, &text)).map(|it| (key(target, id), it)));
    }
    for row in &proved.report.acceptance_coverage {
        let flaw = row
            .flaw
            .as_ref()
            .filter(|_| row.evidence.iter().filter_map(Evidence::path).any(is_written));
        problems.extend(flaw.map(|flaw| format!("{} {flaw}", row.id)));
    }
    Ok(if problems.is_empty() {
        Outcome::Red { tests }
    } else {
        Outcome::Unfit { problems: problems.join("; ") }
    })
}

/// A test is held to its criterion, so that it cannot be swapped for another's.
fn key(target: &Target, id: CriterionId) -> String {
    format!("{target} for {id}")
}

/// Of the test's body, and of the attributes and decorators that could turn its result around.
fn digest(target: &Target, text: &str) -> Option<Digest> {
    let Target::Test { path, scope, name } = target else { return None };
    let body = test_body(path, text.as_bytes(), scope, name)?;
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let heads = [format!("fn {name}("), format!("def {name}(")];
    let head = lines.iter().position(|line| heads.iter().any(|head| line.contains(head)));
    let above = lines[..head.map_or(0, |at| at + 1)].iter().rev().enumerate();
    let marks = above
        .take_while(|(distance, line)| *distance == 0 || !line.ends_with('}'))
        .take_while(|(distance, line)| *distance == 0 || !line.starts_with("def "))
        .flat_map(|(_, line)| {
            ["should_panic", "xfail", "expectedFailure"]
                .into_iter()
                .filter(|mark| line.starts_with(['#', '@']) && line.contains(mark))
        });
    Some(Digest::of(body.iter().map(String::as_str).chain(marks)))
}

/// A line for each test that failed first and is not cited as it was written.
pub(super) fn weakened(turn: &Turn<'_>, needs: &[RequiredTest]) -> Result<Vec<String>> {
    let spec = turn.spec()?;
    let by_hand = hand_edits(turn)?;
    let written = turn.state.started_at.get(&Step::Red).map_or("", |it| it.get(..10).unwrap_or(it));
    let mut lines = Vec::new();
    for (name, was) in &turn.state.tests {
        let need = needs.iter().find(|need| match need.owner {
            CitedBy::Criterion { id, .. } => key(&need.target, id) == *name,
            CitedBy::Wish { .. } => false,
        });
        let path = RepoPath::listed(name.split("::").next().unwrap_or_default());
        let now = need.and_then(|need| digest(&need.target, &turn.read(&path)?));
        // A person may change a test, or set its criterion aside. Their version is then kept.
        let is_theirs = by_hand
            .get(path.as_str())
            .and_then(|commit| turn.text_at(commit, &path))
            .is_some_and(|theirs| {
                need.map_or(
                    turn.read(&path).as_deref().map(str::trim_end) == Some(theirs.trim_end()),
                    |need| digest(&need.target, &theirs) == now,
                )
            });
        let row = name
            .rsplit(' ')
            .next()
            .and_then(|id| spec.as_ref()?.parsed.criterion(id.parse().ok()?));
        if now.as_ref() != Some(was) && !is_theirs && !row.is_some_and(is_set_aside) {
            lines.push(format!(
                "the test {name} was changed, skipped, removed or is no longer cited; restore it \
                 from `git show {written}:{path}`, and cite it"
            ));
        }
    }
    Ok(lines)
}

/// Each file that a person edited since the tests failed, with the commit of its last such edit.
fn hand_edits(turn: &Turn<'_>) -> Result<BTreeMap<String, String>> {
    let mut edits = BTreeMap::new();
    for entry in turn.local.journal.entries()? {
        match entry.event {
            Event::StepFinished { step: Step::Red, .. } => edits.clear(),
            Event::HandEdit { commit, files, .. } => {
                edits.extend(files.into_iter().map(|file| (file, commit.clone())));
            }
            _ => {}
        }
    }
    Ok(edits)
}

/// The files with the test writer's tests that differ from what it left, as a helper in them may.
pub(super) fn touched(turn: &Turn<'_>) -> Result<Vec<String>> {
    let Some(written) = turn.state.started_at.get(&Step::Red) else { return Ok(Vec::new()) };
    let mut files = turn.tree.changed_since(written)?;
    files.retain(|file| turn.state.tests.keys().any(|test| test.starts_with(&format!("{file}::"))));
    Ok(files)
}

/// Fills each empty Evidence cell with the run's tests that are named after its criterion.
pub(super) fn link(turn: &Turn<'_>) -> Result<()> {
    let Some(Document { path, text, parsed }) = turn.spec()? else { return Ok(()) };
    let base = &turn.state.start.base;
    let mut written: Vec<(RepoPath, Definition)> = Vec::new();
    for file in turn.tree.changed_since(base)?.into_iter().map(RepoPath::listed) {
        let tests = |text: Option<String>| {
            let found = tests_with_bodies(&file, text.unwrap_or_default().as_bytes());
            found.into_iter().map(|(test, _)| test).collect::<Vec<_>>()
        };
        let mut new = tests(turn.read(&file));
        if !new.is_empty() {
            // Another spec has an AC-001 too.
            let old = tests(turn.text_at(base, &file));
            new.retain(|test| !old.contains(test));
        }
        written.extend(new.into_iter().map(|test| (file.clone(), test)));
    }
    let open = parsed.criteria.iter().filter(|row| row.evidence.is_empty() && !is_set_aside(row));
    let cells = open.filter_map(|row| {
        let own = written.iter().filter(|(_, test)| is_named_after(&test.name, row.id));
        let cite = |(file, test): &(RepoPath, Definition)| Evidence::Test {
            path: file.clone(),
            name: test.full_name(),
        };
        edit::set_evidence(&text, row, &own.map(cite).collect::<Vec<_>>())
    });
    let cells: Vec<_> = cells.collect();
    if cells.is_empty() { Ok(()) } else { turn.work.write(&path, text.spliced(cells).as_str()) }
}

/// As `ac_001_locks`, `test_ac_001_locks`, `TestAC001Locks` and `AC-001 locks` are.
fn is_named_after(name: &str, id: CriterionId) -> bool {
    let name = name.to_lowercase();
    let is_gap = |c: char| !c.is_alphanumeric();
    let rest = name.trim_start_matches("test").trim_start_matches(is_gap).strip_prefix("ac");
    let digits = rest
        .and_then(|it| it.trim_start_matches(is_gap).split(|c: char| !c.is_ascii_digit()).next());
    digits.and_then(|digits| digits.parse().ok()) == Some(id.0)
}
