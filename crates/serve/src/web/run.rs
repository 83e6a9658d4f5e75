//! A run's page.

use accord_formats::Digest;
use accord_gate::Layout;
use accord_project::Result;
use accord_project::author::review::{self, ScanScope};
use accord_project::inspect::try_it;
use accord_run::Journal;
use accord_run::engine::{Checks, Goal, State, Status, Wait};
use serde_json::{Value, json};

use super::reply::{Answer, Failure};
use super::{Visit, address, costs, diff, merged, overview, timeline, waker};

pub(super) struct Run {
    pub(super) journal: Journal,
    pub(super) state: State,
    pub(super) is_driven: bool,
}

impl Run {
    pub(super) fn read(visit: &Visit<'_>, journal: Journal) -> Result<Self> {
        // Asked first: a driver that has left by now has written all that it will.
        let is_driven = visit.app.waker.is_driven(&journal);
        Ok(Self { state: journal.state()?, journal, is_driven })
    }

    pub(super) fn find(visit: &Visit<'_>) -> Answer<Self> {
        let journal = Journal::find(&visit.project, &visit.name).map_err(Failure::not_found)?;
        Ok(Self::read(visit, journal)?)
    }

    /// The latest first.
    pub(super) fn all(visit: &Visit<'_>) -> Vec<Result<Self, (Journal, String)>> {
        let read = |it: Journal| Self::read(visit, it.clone()).map_err(|error| (it, error.message));
        Journal::all(&visit.project).into_iter().rev().map(read).collect()
    }

    pub(super) fn rows(visit: &Visit<'_>, is_wanted: impl Fn(&Goal) -> bool) -> Vec<Value> {
        let runs = Self::all(visit).into_iter().flatten();
        runs.filter(|run| is_wanted(&run.state.start.goal)).map(|run| run.row()).collect()
    }

    pub(super) fn row(&self) -> Value {
        let state = &self.state;
        let coverage = state.checks.as_ref().map_or(&[][..], |checks| &checks.coverage);
        let standing = match state.status() {
            _ if self.is_driven => json!(Status::Running),
            Status::Running => json!("interrupted"),
            status => json!(status),
        };
        json!({
            "run": self.journal.id,
            "page": address("runs", &self.journal.id),
            "status": state.status(),
            "standing": standing,
            "iterations": state.iteration,
            "cost": costs::in_words(state.spent),
            "criteria": coverage.len(),
            "covered": coverage.iter().filter(|row| row["covered"] == true).count(),
            "ended": state.end.is_some(),
            "applied": state.is_applied,
        })
    }

    /// Of the content and the question that a decision would be about.
    pub(super) fn digest(&self) -> Digest {
        let State { commit, wait, iteration, step, .. } = &self.state;
        Digest::of([json!([commit, wait, iteration, step]).to_string()])
    }
}

/// Why the code cannot be approved as it is.
fn obstacles(checks: &Checks) -> Vec<String> {
    let scope = match &checks.uncovered()[..] {
        [] => "the scope is incomplete".into(),
        open => format!("the scope is incomplete; not covered: {}", open.join(", ")),
    };
    let mut reasons = Vec::from_iter(checks.is_incomplete.then_some(scope));
    reasons.extend(checks.focus.iter().map(|wish| format!("the wish {wish} is not met")));
    reasons.extend(checks.failing().map(|check| format!("the check {} fails", check.name)));
    let is_refused = reasons.is_empty() && !checks.refusals.is_empty();
    reasons.extend(is_refused.then(|| "the gate refuses it, as Checks shows".into()));
    reasons
}

pub(super) fn view(visit: &Visit<'_>) -> Answer {
    let project = &visit.project;
    let run = Run::find(visit)?;
    let journal = &run.journal;
    let state = &run.state;
    let start = &run.state.start;
    let moments = accord_run::timeline(journal)?;
    let redoable = if run.is_driven { Vec::new() } else { state.redoable() };
    let wait = state.wait.as_ref().filter(|_| !run.is_driven && state.end.is_none());
    // An agent's worktree is left alone while it works.
    let worktree = (!run.is_driven).then(|| project.worktree_at(&start.worktree).ok()).flatten();
    let tried = worktree.as_ref().filter(|_| wait == Some(&Wait::CodeApproval));
    let settings = project.settings()?;
    let launch = tried.map(|work| try_it::launch(settings.try_it, work)).transpose()?;

    let reviews = worktree.and_then(|work| review::scan(&work, &ScanScope::default()).ok());
    let is_deliverable = state.status() == Status::Success && !run.is_driven;
    let shows_pr = matches!(wait, Some(Wait::Outward { .. })) || is_deliverable;

    let facts = json!({
        "title": overview::title(state),
        "goal": start.goal.brief().map(|brief| &brief.goal),
        "spec_page": start.goal.spec().map(|spec| address("specs", spec)),
        "digest": run.digest(),
        "is_driven": run.is_driven,
        "waiting_for": wait,
        "max_iterations": state.max_iterations,
        "autonomous": start.settings.autonomous,
        "read_web": state.spent.usage.read_web,
        "seconds": state.spent.usage.millis / 1000,
        "switches": {
            "ask-on-failure": state.asks_on_failure,
            "stop-after-step": state.stops_after_step,
        },
        "rules": state.rules,
        "plan": state.plan,
        "reply": state.reply,
        "review": state.review,
        "checks": state.checks,
        "skipped_checks": state.skipped_checks,
        "obstacles": state.checks.as_ref().map(obstacles).unwrap_or_default(),
    });
    let more = json!({
        "reviews": reviews,
        "try_it": launch,
        "pull_request": shows_pr.then(|| accord_run::pull_request(project, journal).ok()),
        "driver_error": waker::last_error(project, &journal.id),
        "costs": costs::by_iteration(&moments),
        "timeline": timeline::items(&moments, &redoable),
        "base": start.base,
        "commit": state.commit,
        "diff": diff::files(&accord_run::diff(journal)?, &Layout::new([settings.paths])),
    });
    Ok([run.row(), facts, more].into_iter().fold(state.summary(), merged))
}
