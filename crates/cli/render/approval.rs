//! A spec's contract, its state and the decisions on it.

use accord_formats::one_line;
use accord_gate::SpecState;
use accord_project::decisions::approval::{
    Entry, Log, Overview, Rebased, RebasedApproval, StateChange, StateChanged, Written,
};
use accord_run::engine::{State, Status};
use owo_colors::OwoColorize;

use super::{columns, done, next, safe};

/// How much of a digest or a commit's ID is shown. `--digest` takes as much.
const DIGITS: usize = 12;

pub(super) fn state(state: SpecState) -> String {
    match state {
        SpecState::Draft => state.to_string(),
        SpecState::PendingReview => state.yellow().to_string(),
        SpecState::Approved => state.green().to_string(),
        SpecState::Rejected | SpecState::Escalated => state.red().to_string(),
    }
}

/// A heading and its items, or nothing if there are none.
pub(super) fn section(title: &str, items: &[String]) -> String {
    let lines: String = items.iter().map(|item| format!("  {}\n", safe(one_line(item)))).collect();
    if lines.is_empty() { lines } else { format!("{}\n{lines}\n", safe(title).bold()) }
}

fn command(step: &str, overview: &Overview, branch: Option<&str>) -> String {
    let flag = branch.map(|name| format!(" --branch {name}")).unwrap_or_default();
    format!("accord spec {step} {}{flag}", overview.spec)
}

fn short(id: &str) -> String {
    id.chars().take(DIGITS).collect()
}

fn superseded(overview: &Overview) -> String {
    let lines = overview.superseded.iter().map(|old| {
        format!("{}: {}", old.criterion, old.requirement.as_deref().unwrap_or("no spec has it"))
    });
    section("Supersedes", &Vec::from_iter(lines))
}

fn terms(overview @ Overview { contract, .. }: &Overview) -> String {
    let mut criteria = String::new();
    for terms in &contract.criteria {
        let phase = terms.phase.map(|phase| format!(" ({phase})")).unwrap_or_default();
        criteria += &format!("  {} {}{phase}\n", terms.id, safe(one_line(&terms.requirement)));
        for scenario in terms.inherited.iter().chain(&terms.scenarios) {
            criteria += &format!("    {}\n", safe(one_line(scenario)).dimmed());
        }
    }
    let wishes = contract.wishes.iter().map(|wish| {
        let parts =
            [Some(&wish.title), wish.wish.as_ref(), wish.criterion.as_ref(), wish.budget.as_ref()];
        let mut parts: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
        parts.dedup();
        format!("{}: {}", wish.id, parts.join(" / "))
    });
    format!("{}\n{criteria}\n", "Criteria".bold())
        + &superseded(overview)
        + &section("Non-goals", &contract.non_goals)
        + &section("Wishes", &wishes.collect::<Vec<_>>())
        + &section("base_sha", contract.base_sha.as_slice())
}

fn changes(overview: &Overview) -> String {
    overview.changes.as_ref().map_or_else(String::new, |changes| {
        section(&format!("Changed since the {} version", changes.since), &changes.list)
    })
}

fn saved(written: &Written) -> String {
    match &written.commit {
        Some(commit) => {
            done("Committed", format_args!("{} to {}", short(&commit.id), commit.branch))
                + &next(format_args!("push {}, so that others see it", commit.branch))
        }
        None => {
            written.files.iter().map(|path| done("Wrote", path)).collect::<String>()
                + &next("commit this; a merge is judged only by what is committed")
        }
    }
}

pub(crate) fn describe_move(
    step: StateChange,
    moved: &StateChanged,
    branch: Option<&str>,
    run: Option<&State>,
) -> String {
    let StateChanged { overview, written } = moved;
    if written.files.is_empty() {
        let spec = safe(&overview.spec);
        let state = state(overview.state);
        return format!("{spec} is {state} already; nothing was written.");
    }
    let command = |step| command(step, overview, branch);
    let approve = command("approve");
    let reject = command("reject");
    let (verb, then) = match step {
        StateChange::Submit => {
            ("Submitted", Some(format!("a person reads it and runs: {approve}")))
        }
        StateChange::Approve => ("Approved", None),
        StateChange::Return if overview.state == SpecState::Escalated => {
            ("Escalated", Some(format!("a person takes over, and runs `{approve}` or `{reject}`")))
        }
        StateChange::Return => {
            ("Returned", Some(format!("rework it, then: {}", command("submit"))))
        }
        StateChange::Reject => ("Rejected", None),
    };
    let mut text = String::new();
    if step == StateChange::Approve {
        text += &(terms(overview) + &changes(overview));
        text += &section("Binding rules", &overview.rules);
    }
    let spec = &overview.spec;
    let digest = overview.digest.cut(DIGITS);
    text += &done(verb, format_args!("{spec}, contract {digest}; it is {}", overview.state));
    match run.map(|state| (&state.start.run, state.end.as_ref().map(|end| end.status))) {
        Some((run, None)) => text + &next(format_args!("let its run go on: accord resume {run}")),
        Some((run, Some(Status::Success))) if step == StateChange::Approve => {
            text + &next(format_args!("deliver it with its run: accord apply {run}"))
        }
        Some((run, Some(_))) => {
            text + &next(format_args!(
                "its run has ended; to take it up again: accord redo {run} STEP"
            ))
        }
        None => text + &saved(written) + &then.map(next).unwrap_or_default(),
    }
}

pub(crate) fn describe_rebase(rebased: &Rebased, branch: Option<&str>) -> String {
    let Rebased { overview, written, approval } = rebased;
    let spec = &overview.spec;
    let base = overview.contract.base_sha.as_deref().unwrap_or_default();
    if written.files.is_empty() {
        return safe(format!("{spec} is based on {} already; nothing was written.", short(base)));
    }
    let line = |end: &str| {
        done("Rebased", format_args!("{spec} onto {}; {end}", short(base))) + &saved(written)
    };
    match approval {
        RebasedApproval::None => line(&format!("it is {}", overview.state)),
        RebasedApproval::Kept => line("no listed file changed in between, so the approval stands"),
        RebasedApproval::Lost { changed } => {
            let changed: Vec<String> = changed.iter().map(ToString::to_string).collect();
            let approve = command("approve", overview, branch);
            section("Listed files that changed in between", &changed)
                + &line("it needs a new approval")
                + &next(format_args!("a person reads it and runs: {approve}"))
        }
    }
}

pub(crate) fn describe_spec(overview: &Overview, text: &str) -> String {
    let objection = overview.objection.as_ref().map(|entry| entry_row(entry).join("  "));
    let lines = text.trim_start_matches('\u{feff}').lines();
    format!(
        "{} is {}, contract {}\n\n{}{}{}{}{}",
        safe(&overview.spec).bold(),
        state(overview.state),
        overview.digest.cut(DIGITS),
        section("Binding rules", &overview.rules),
        section("Last decision", objection.as_slice()),
        if overview.state == SpecState::Approved { String::new() } else { changes(overview) },
        superseded(overview),
        lines.map(|line| safe(line.replace('\t', "    ")) + "\n").collect::<String>()
    )
}

fn entry_row(entry: &Entry) -> Vec<String> {
    let about = entry.criterion.map(|id| format!(" {id}")).unwrap_or_default();
    let doubt = if entry.counts { "" } else { " (does not count: no approver signed it)" };
    vec![
        entry.when.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        format!("{}{about}{doubt}", entry.kind),
        safe(&entry.who),
        safe(one_line(&entry.why)),
    ]
}

pub(crate) fn describe_log(log: &Log) -> String {
    let mut text = format!("{} is {}\n\n", safe(&log.spec).bold(), state(log.state));
    for version in &log.versions {
        let name = version.number.map_or("Draft".into(), |number| format!("Version {number}"));
        let by = version.author.as_ref().map(|who| format!(" by {}", safe(who)));
        let place = version.commit.as_ref().map(|id| format!(" in {}", short(id)));
        text += &format!(
            "{}{}{}, contract {}: {}{}\n",
            name.bold(),
            by.unwrap_or_default(),
            place.unwrap_or_default(),
            safe(version.digest.cut(DIGITS)),
            state(version.state),
            if version.current { " (current)" } else { "" },
        );
        text.extend(version.changes.iter().map(|change| format!("  - {}\n", safe(change))));
        text += &columns(&version.decisions.iter().map(entry_row).collect::<Vec<_>>());
        text.extend(version.copy.iter().map(|path| format!("  kept as {}\n", safe(path))));
        text.push('\n');
    }
    text + &section("Binding rules", &log.rules)
}
