//! A spec as text: its contract, its state and the decisions on it.

use std::fmt::Display;

use accord_formats::shortened;
use accord_gate::SpecState;
use accord_project::author::generate::{Changes, LeftOut, UntestableCriterion};
use accord_project::decisions::approval::{
    Entry, Log, Overview, Rebased, RebasedApproval, StateChange, StateChanged, WordDiff, Words,
    Written,
};
use accord_project::results::DecisionOutput;
use accord_run::engine::{State, Status};
use owo_colors::OwoColorize;

use super::escape::{sanitize, sanitize_line};
use super::text::{next_step, section, status_line, table, warning_line};

/// How many digits of a digest or a commit's ID are shown. `--digest` accepts as few.
const DIGITS: usize = 12;

pub(super) fn colored_state(state: SpecState, is_returned: bool) -> String {
    match state {
        _ if is_returned => "returned".yellow().to_string(),
        SpecState::Draft => state.to_string(),
        SpecState::PendingReview => state.yellow().to_string(),
        SpecState::Approved => state.green().to_string(),
        SpecState::Rejected | SpecState::Escalated => state.red().to_string(),
    }
}

fn spec_command(step: &str, overview: &Overview, branch: Option<&str>) -> String {
    let flag = branch.map(|name| format!(" --branch {name}")).unwrap_or_default();
    format!("accord spec {step} {}{flag}", overview.spec)
}

fn short_id(id: &str) -> String {
    id.chars().take(DIGITS).collect()
}

fn describe_superseded(overview: &Overview) -> String {
    let lines = overview.superseded.iter().map(ToString::to_string);
    section("Supersedes", &Vec::from_iter(lines))
}

fn describe_wishes(overview: &Overview) -> String {
    section("Wishes", &Vec::from_iter(overview.contract.wishes.iter().map(ToString::to_string)))
}

fn describe_contract(overview @ Overview { contract, .. }: &Overview) -> String {
    let mut criteria = String::new();
    for terms in &contract.criteria {
        let phase = terms.phase.map(|phase| format!(" ({phase})")).unwrap_or_default();
        criteria += &format!("  {} {}{phase}\n", terms.id, sanitize_line(&terms.requirement));
        for scenario in terms.inherited.iter().chain(&terms.scenarios) {
            criteria += &format!("    {}\n", sanitize_line(scenario).dimmed());
        }
    }
    format!("{}\n{criteria}\n", "Criteria".bold())
        + &describe_superseded(overview)
        + &section("Non-goals", &contract.non_goals)
        + &describe_wishes(overview)
        + &section("base_sha", contract.base_sha.as_slice())
}

fn describe_changes(overview: &Overview) -> String {
    let Some(changes) = &overview.changes else { return String::new() };
    let colored = |words: &Words| match words {
        Words::Kept(_) => format!(" {}", sanitize(words)),
        Words::Removed(_) => format!(" {}", sanitize(words).red()),
        Words::Added(_) => format!(" {}", sanitize(words).green()),
    };
    let lines = changes.diff.iter().map(|WordDiff { what, words }| {
        format!("  {}:{}\n", sanitize(what), words.iter().map(colored).collect::<String>())
    });
    let title = format!("Changed since the {} version", changes.since);
    format!("{}\n{}\n", title.bold(), lines.collect::<String>())
}

fn describe_written(written: &Written) -> String {
    match &written.commit {
        Some(commit) => {
            status_line("Committed", format_args!("{} to {}", short_id(&commit.id), commit.branch))
                + &next_step(format_args!("push {}, so that others see it", commit.branch))
        }
        None => {
            written.files.iter().map(|path| status_line("Wrote", path)).collect::<String>()
                + &next_step("commit this; a merge is judged only by what is committed")
        }
    }
}

/// The result of `spec submit`, `approve`, `return` or `reject`. `run` is the run whose worktree
/// has the spec, if one does.
pub(crate) fn describe_state_change(
    step: StateChange,
    changed: &StateChanged,
    branch: Option<&str>,
    run: Option<&State>,
) -> String {
    let StateChanged { overview, written } = changed;
    if written.files.is_empty() {
        let spec = sanitize(&overview.spec);
        let state = colored_state(overview.state, overview.returned);
        return format!("{spec} is {state} already; nothing was written.");
    }
    let command = |step| spec_command(step, overview, branch);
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
        text += &(describe_contract(overview) + &describe_changes(overview));
        text += &section("Binding rules", &overview.rules);
    }
    let spec = &overview.spec;
    let digest = overview.digest.cut(DIGITS);
    let state = if step == StateChange::Approve || overview.returned {
        String::new()
    } else {
        format!("; it is {}", overview.state)
    };
    text += &status_line(verb, format_args!("{spec}, contract {digest}{state}"));
    match run.map(|state| (&state.start.run, state.progress.end.as_ref().map(|end| end.status))) {
        Some((run, None)) => {
            text + &next_step(format_args!("let its run go on: accord resume {run}"))
        }
        Some((run, Some(Status::Success))) if step == StateChange::Approve => {
            text + &next_step(format_args!("deliver it with its run: accord apply {run}"))
        }
        Some((run, Some(_))) => {
            text + &next_step(format_args!(
                "its run has ended; to take it up again: accord redo {run} STEP"
            ))
        }
        None => text + &describe_written(written) + &then.map(next_step).unwrap_or_default(),
    }
}

/// The result of `spec rebase`.
pub(crate) fn describe_rebase(rebased: &Rebased, branch: Option<&str>) -> String {
    let Rebased { overview, written, approval } = rebased;
    let spec = &overview.spec;
    let base = overview.contract.base_sha.as_deref().unwrap_or_default();
    if written.files.is_empty() {
        return sanitize(format!(
            "{spec} is based on {} already; nothing was written.",
            short_id(base)
        ));
    }
    let line = |end: &str| {
        status_line("Rebased", format_args!("{spec} onto {}; {end}", short_id(base)))
            + &describe_written(written)
    };
    match approval {
        RebasedApproval::None => line(&format!("it is {}", overview.state)),
        RebasedApproval::Kept => line("no listed file changed in between, so the approval stands"),
        RebasedApproval::Lost { changed } => {
            let changed: Vec<String> = changed.iter().map(ToString::to_string).collect();
            let approve = spec_command("approve", overview, branch);
            section("Listed files that changed in between", &changed)
                + &line("it needs a new approval")
                + &next_step(format_args!("a person reads it and runs: {approve}"))
        }
    }
}

/// The result of `spec show`.
pub(crate) fn describe_spec(overview: &Overview, text: &str) -> String {
    let objection = overview.objection.as_ref().map(|entry| entry_row(entry).join("  "));
    let lines = text.trim_start_matches('\u{feff}').lines();
    format!(
        "{} is {}, contract {}\n\n{}{}{}{}{}{}",
        sanitize(&overview.spec).bold(),
        colored_state(overview.state, overview.returned),
        overview.digest.cut(DIGITS),
        section("Binding rules", &overview.rules),
        section("Last decision", objection.as_slice()),
        if overview.state == SpecState::Approved {
            String::new()
        } else {
            describe_changes(overview)
        },
        describe_superseded(overview),
        describe_wishes(overview),
        lines.map(|line| sanitize(line.replace('\t', "    ")) + "\n").collect::<String>()
    )
}

fn entry_row(entry: &Entry) -> Vec<String> {
    let about = entry.criterion.map(|id| format!(" {id}")).unwrap_or_default();
    let caveat = if entry.counts { "" } else { " (does not count: no approver signed it)" };
    vec![
        entry.when.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        format!("{}{about}{caveat}", entry.kind),
        sanitize(&entry.who) + &entry.via.map(|via| format!(" ({via})")).unwrap_or_default(),
        sanitize_line(&entry.why),
    ]
}

/// The result of `spec log`.
pub(crate) fn describe_log(log: &Log) -> String {
    let mut text =
        format!("{} is {}\n\n", sanitize(&log.spec).bold(), colored_state(log.state, log.returned));
    for version in &log.versions {
        let name = version.number.map_or("Draft".into(), |number| format!("Version {number}"));
        let by = version.author.as_ref().map(|who| format!(" by {}", sanitize(who)));
        let place = version.commit.as_ref().map(|id| format!(" in {}", short_id(id)));
        text += &format!(
            "{}{}{}, contract {}: {}{}\n",
            name.bold(),
            by.unwrap_or_default(),
            place.unwrap_or_default(),
            sanitize(version.digest.cut(DIGITS)),
            colored_state(
                version.state,
                version.state == SpecState::Rejected
                    && version.decisions.last().is_some_and(Entry::is_return)
            ),
            if version.current { " (current)" } else { "" },
        );
        text.extend(version.changes.iter().map(|change| format!("  - {}\n", sanitize(change))));
        text += &table(&version.decisions.iter().map(entry_row).collect::<Vec<_>>());
        text.extend(version.copy.iter().map(|path| format!("  kept as {}\n", sanitize(path))));
        text.push('\n');
    }
    text + &section("Binding rules", &log.rules)
}

/// Which criteria were added, reset or removed. Empty if none was.
pub(crate) fn changed_rows(Changes { added, reset, removed }: &Changes) -> String {
    let changes = [("added", added), ("reset", reset), ("removed", removed)];
    let phrases = changes.iter().filter(|(_, ids)| !ids.is_empty()).map(|(verb, ids)| {
        format!("{verb} {}", ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
    });
    phrases.collect::<Vec<_>>().join("; ")
}

/// The lines of a PRD or plan that look like requirements and became no criterion.
pub(crate) fn describe_left_out(lines: &[LeftOut]) -> String {
    let row = |LeftOut { path, line, text }: &LeftOut| {
        warning_line("Left out", format_args!("{path}:{line}: {}", shortened(text, 100)))
    };
    let advice = (!lines.is_empty()).then(|| {
        next_step(
            "what is left out looks like a requirement and is in no criterion; if it must hold, \
             write it as the criteria are written and run this again, or add it to the spec",
        )
    });
    lines.iter().map(row).chain(advice).collect()
}

pub(crate) fn suggest_approval(slug: impl Display) -> String {
    next_step(format_args!(
        "have a person read the spec and approve it: accord spec approve {slug}"
    ))
}

pub(crate) fn suggest_proof() -> String {
    next_step(
        "build it, with `ac_001` or `AC-001` in the name of that criterion's test, then: \
         accord prove",
    )
}

/// The criteria that no test could show, with what to do about each kind.
pub(crate) fn describe_untestable(criteria: &[UntestableCriterion]) -> String {
    let mut sorted = Vec::from_iter(criteria);
    sorted.sort_by_key(|criterion| criterion.kind);
    let mut text = String::new();
    for alike in sorted.chunk_by(|a, b| a.kind == b.kind) {
        for UntestableCriterion { id, requirement, .. } in alike {
            text += &warning_line(
                "No test",
                format_args!("could show {id}: {}", shortened(requirement, 80)),
            );
        }
        text.extend(alike.first().map(|first| next_step(first.help)));
    }
    if !criteria.is_empty() {
        text +=
            &next_step("or have your agent offer better ones, with its tool `propose_criteria`");
    }
    text
}

/// The line that says where a decision was recorded.
pub(crate) fn describe_decision(decision: &DecisionOutput) -> String {
    let DecisionOutput { who, path, .. } = decision;
    let signed = if decision.signed { "signed " } else { "" };
    status_line("Recorded", format_args!("{who}'s {signed}decision in {path}"))
}
