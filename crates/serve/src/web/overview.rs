//! The first page: what waits for a person, then every task, spec and run.

use accord_formats::expectations::WishStatus;
use accord_gate::{SpecReport, SpecState, TaskReport, WishVerdict};
use accord_project::author::spec;
use accord_project::judge::gate;
use accord_run::engine::{Goal, State, Wait};
use accord_run::{Journal, Submitted};
use serde_json::{Value, json};

use super::reply::Answer;
use super::run::Run;
use super::{Visit, address, merged};

pub(super) fn view(visit: &Visit<'_>) -> Answer {
    let mut report = gate::status(&visit.project)?.report.into_data();
    let runs = Run::all(visit);
    let mut specs = drafts(visit);
    report.specs.retain(|own| specs.iter().all(|draft| draft["spec"] != own.spec.as_str()));
    report.specs.sort_by_key(|spec| !spec.is_open());
    report.expectations.sort_by_key(|task| !task.is_open());
    specs.extend(report.specs.iter().map(spec_row));

    let needs_approval = report.policy.gate.require_approval;
    let of_specs = report.specs.iter().filter_map(|spec| spec_wait(spec, needs_approval));
    let waiting: Vec<Value> = runs.iter().flatten().filter_map(run_wait).chain(of_specs).collect();
    Ok(json!({
        "waiting": waiting,
        "tasks": report.expectations.iter().map(task_row).collect::<Vec<_>>(),
        "specs": specs,
        "runs": runs.iter().map(run_row).collect::<Vec<_>>(),
        "reviews": report.reviews,
        "backend": visit.project.settings()?.agent.backend,
    }))
}

pub(super) fn tasks(visit: &Visit<'_>) -> Answer {
    Ok(json!({ "tasks": view(visit)?["tasks"] }))
}

pub(super) fn specs(visit: &Visit<'_>) -> Answer {
    Ok(json!({ "specs": view(visit)?["specs"] }))
}

pub(super) fn runs(visit: &Visit<'_>) -> Answer {
    Ok(json!({ "runs": Run::all(visit).iter().map(run_row).collect::<Vec<_>>() }))
}

/// The specs that wait in a run's worktree.
fn drafts(visit: &Visit<'_>) -> Vec<Value> {
    let row = |draft: Submitted| {
        let report =
            spec::check(&draft.worktree, &[draft.spec.to_string()]).ok()?.report.into_data();
        Some(merged(spec_row(report.specs.first()?), json!({ "run": draft.journal.id })))
    };
    Submitted::all(&visit.project).into_iter().rev().filter_map(row).collect()
}

pub(super) fn spec_row(spec: &SpecReport) -> Value {
    merged(spec, json!({ "page": address("specs", &spec.spec) }))
}

pub(super) fn task_row(task: &TaskReport) -> Value {
    let having = |status| task.wishes.iter().filter(|wish| wish.status == status).count();
    let dropped = having(WishStatus::Deleted) + having(WishStatus::NotApplicable);
    // The gate lets a pending wish pass, but it is not done.
    let standing = match task.verdict {
        WishVerdict::Blocked | WishVerdict::Malformed => json!(task.verdict),
        _ if task.refused => json!(WishVerdict::Blocked),
        _ if task.is_open() => json!(WishStatus::Pending),
        verdict => json!(verdict),
    };
    let more = json!({
        "page": address("tasks", &task.task),
        "standing": standing,
        "met": having(WishStatus::Met),
        "wanted": task.wishes.len() - dropped,
    });
    merged(task, more)
}

/// A journal that cannot be read is listed too, with the cause.
fn run_row(run: &Result<Run, (Journal, String)>) -> Value {
    run.as_ref().map_or_else(
        |(Journal { id, .. }, error)| {
            json!({ "run": id, "page": address("runs", id), "standing": "broken", "error": error })
        },
        Run::row,
    )
}

fn spec_wait(spec: &SpecReport, needs_approval: bool) -> Option<Value> {
    let reason = match spec.state {
        SpecState::PendingReview => "the spec is up for review",
        SpecState::Escalated => "the spec was returned once too often, so a person takes it over",
        SpecState::Draft if needs_approval && !spec.malformed && !spec.landed => {
            "the spec is a draft, and its work cannot merge unapproved"
        }
        _ => return None,
    };
    Some(json!({
        "title": spec.title.clone().unwrap_or_else(|| spec.spec.to_string()),
        "reason": reason,
        "action": "Review the spec",
        "page": address("specs", &spec.spec),
    }))
}

fn run_wait(run: &Run) -> Option<Value> {
    let state = &run.state;
    let mut page = address("runs", &run.journal.id);
    let said = state.reason();
    let (action, reason) = match (&state.wait, state.start.goal.spec()) {
        _ if run.is_driven => return None,
        _ if state.awaits_delivery() => {
            ("Deliver", Some("the work is approved, and not yet on your branch".into()))
        }
        _ if state.end.is_some() => return None,
        (Some(Wait::SpecApproval { .. } | Wait::SpecEscalated), Some(spec)) => {
            page = address("specs", spec);
            ("Review the spec", said)
        }
        (Some(Wait::CodeApproval), _) => ("Review the code", said),
        (Some(Wait::Question { .. }), _) => ("Answer", said),
        (Some(_), _) => ("Decide", said),
        (None, _) => ("Resume", Some("nothing is driving the run".into())),
    };
    Some(json!({
        "title": title(state),
        "run": run.journal.id,
        "reason": reason,
        "action": action,
        "page": page,
    }))
}

/// What the run is about, in a few words.
pub(super) fn title(state: &State) -> String {
    match &state.start.goal {
        Goal::File(brief) => accord_formats::shortened(&accord_formats::one_line(&brief.goal), 90),
        Goal::Task { spec, .. } | Goal::Spec { spec } => spec.as_str().replace('-', " "),
    }
}
