//! A run's history in words, for the terminal and the page alike.

use accord_engine::{
    Choice, Decider, Decision, EditConflict, Edited, Event, Outcome, Remark, State, Step, Switch,
    Usage,
};
use accord_formats::{one_line, shortened};
use accord_project::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::journal::{Entry, Journal};

/// A longer reply or reason is shortened.
const MAX_TEXT: usize = 300;

/// One thing that happened in a run.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TimelineEntry {
    /// When it happened.
    #[schemars(with = "String")]
    pub at: jiff::Timestamp,
    /// The builder's round. It is 0 before the first.
    pub iteration: u32,
    /// The step that was running or due.
    pub step: Step,
    /// What kind of thing it is.
    pub kind: TimelineKind,
    /// Plain text, with a line for each result. Agents write it, so it must be escaped.
    pub text: String,
    /// Whether it is a decision that the run made by itself.
    pub automatic: bool,
    /// What it used, if it ends an attempt or a call.
    pub usage: Option<Usage>,
    /// Whether an agent was called, so that tokens and cost mean something.
    pub by_agent: bool,
    /// Whether the step's outcome was good. `None` unless it ends a step.
    #[serde(skip)]
    pub went_well: Option<bool>,
}

impl TimelineEntry {
    /// The entry for `event`, which happened in `state`.
    pub fn of(event: &Event, at: jiff::Timestamp, state: &State) -> Self {
        let (kind, text) = describe(event);
        let (usage, by_agent, went_well) = match event {
            Event::StepFinished { step, usage, outcome, .. } => {
                (Some(*usage), step.role().is_some(), Some(went_well(outcome)))
            }
            Event::Talked { usage, .. } | Event::UsageReported { usage } => {
                (Some(*usage), true, None)
            }
            _ => (None, false, None),
        };
        Self {
            at,
            iteration: state.progress.iteration,
            step: state.progress.step,
            kind,
            text,
            automatic: matches!(event, Event::Decided(Decision { by: Decider::Automatic, .. })),
            usage,
            by_agent,
            went_well,
        }
    }
}

/// The kinds of entry in a run's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TimelineKind {
    /// A step has started.
    Began,
    /// An agent reads, edits or runs something.
    Activity,
    /// A step has ended.
    Finished,
    /// A person or the run has decided something.
    Decision,
    /// A note, a switch, an edit, or a change outside the run.
    Notice,
}

/// All that has happened in the run, the oldest first.
pub fn timeline(journal: &Journal) -> Result<Vec<TimelineEntry>> {
    let is_driven = journal.is_driven();
    let entries = journal.entries()?;
    let mut state = journal.first_state(&entries)?;
    let mut timeline = Vec::new();
    // A step's end has all its usage, so its last report is shown only if that end never comes.
    let mut last_report: Option<TimelineEntry> = None;
    for Entry { event, at, .. } in &entries {
        // Made before the event is applied, so that it belongs to the step that it ends.
        let entry = TimelineEntry::of(event, *at, &state);
        state.apply(event);
        match event {
            Event::UsageReported { .. } => {
                last_report = Some(entry);
                continue;
            }
            Event::StepFinished { .. } => last_report = None,
            _ if can_happen_during_step(event) => {}
            _ => timeline.extend(last_report.take().map(|it| TimelineEntry { at: *at, ..it })),
        }
        timeline.push(entry);
    }
    if let Some((report, last)) = last_report.filter(|_| !is_driven).zip(entries.last()) {
        timeline.push(TimelineEntry { at: last.at, ..report });
    }
    Ok(timeline)
}

/// Whether `event` can come between a step's start and its end. Any other shows that the step was
/// interrupted.
fn can_happen_during_step(event: &Event) -> bool {
    matches!(
        event,
        Event::Activity { .. }
            | Event::Note { .. }
            | Event::Switched { .. }
            | Event::HandEdit { .. }
            | Event::EditConflict(_)
    )
}

/// The kind of `event`, and its text.
pub fn describe(event: &Event) -> (TimelineKind, String) {
    use TimelineKind::{Activity, Began, Finished, Notice};
    match event {
        Event::Started(start) => (Notice, format!("started at {:.12}", start.base)),
        Event::StepStarted { step } => (Began, step.title().to_owned()),
        Event::Activity { text } => (Activity, text.clone()),
        Event::UsageReported { .. } => (Notice, "an attempt was interrupted".into()),
        Event::AttemptFailed(error) => {
            (Notice, with_comment("an attempt failed".into(), &error.reason))
        }
        Event::Cancelled { by, comment } => {
            (TimelineKind::Decision, with_comment(format!("cancel ({by})"), comment))
        }
        Event::StepFinished { outcome, .. } => (Finished, describe_outcome(outcome).join("\n")),
        Event::SpecDecided { decision, who, comment } => {
            let decision = format!("{decision:?}").to_lowercase();
            (TimelineKind::Decision, with_comment(format!("spec {decision} by {who}"), comment))
        }
        Event::Decided(Decision { choice: Choice::Skip(checks), comment, by, .. }) => (
            TimelineKind::Decision,
            with_comment(format!("skip {} ({by})", checks.join(", ")), comment),
        ),
        Event::Decided(Decision { choice, comment, by, .. }) => {
            (TimelineKind::Decision, with_comment(format!("{} ({by})", choice.name()), comment))
        }
        Event::Redo { step, note } => {
            (TimelineKind::Decision, with_comment(format!("redo {step}"), note))
        }
        Event::Rewound { kept, old, .. } => {
            let edits = if kept.is_empty() { String::new() } else { kept_edits(kept) + "; " };
            (Notice, format!("{edits}the work that was undone is at {old}"))
        }
        Event::Edited { edited, by } => {
            let document = match edited {
                Edited::Spec | Edited::Goal(_) => "spec",
                Edited::Plan { .. } => "plan",
                Edited::Review(_) => "review",
            };
            (TimelineKind::Decision, format!("the {document} was edited by a person ({by})"))
        }
        Event::SourcesChanged { what, .. } => (Notice, format!("{what} changed")),
        Event::HandEdit { files, .. } if files.is_empty() => {
            (Notice, "committed the decision on the spec".into())
        }
        Event::HandEdit { files, .. } => (Notice, kept_edits(files)),
        Event::EditConflict(EditConflict { files, .. }) => {
            (Notice, format!("a person and the agent both changed {}", files.join(", ")))
        }
        Event::ConflictResolved { conflicts, .. } if conflicts.is_empty() => {
            (Notice, "the conflict is settled".into())
        }
        Event::ConflictResolved { conflicts, .. } => {
            (Notice, format!("the agent is to merge {}", conflicts.join(", ")))
        }
        Event::Talked { said, reply, .. } => (
            Notice,
            with_comment("a person".into(), said) + "\n" + &with_comment("the agent".into(), reply),
        ),
        Event::Note { text } => (Notice, with_comment("note".into(), text)),
        Event::Switched { switch, on } => {
            let name = match switch {
                Switch::AskOnFailure => "ask when tests fail",
                Switch::StopAfterStep => "stop after this step",
            };
            (Notice, format!("{name}: {}", if *on { "on" } else { "off" }))
        }
        Event::RemarksSubmitted => {
            (TimelineKind::Decision, "a person's remarks were submitted".into())
        }
        Event::LateDecisions { .. } => (Notice, "took in the decisions made since".into()),
        Event::PrRequested => (TimelineKind::Decision, "a pull request was asked for".into()),
        Event::Applied { branch, commit, .. } => {
            (Notice, format!("applied to {branch} as {commit:.12}"))
        }
    }
}

fn went_well(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Checked(checks) => checks.is_green(),
        Outcome::Reviewed(review) => review.approved,
        Outcome::Unusable { .. }
        | Outcome::OutOfTime
        | Outcome::OverBudget
        | Outcome::Failed { .. } => false,
        _ => true,
    }
}

fn with_comment(what: String, comment: &str) -> String {
    if comment.trim().is_empty() { what } else { format!("{what}: {}", one_line(comment)) }
}

fn kept_edits(files: &[String]) -> String {
    format!("kept a person's edits to {}", files.join(", "))
}

fn describe_outcome(outcome: &Outcome) -> Vec<String> {
    let line = match outcome {
        Outcome::Checked(checks) => {
            let results = checks.results.iter().map(|check| {
                let (word, aside) = match (check.passed, check.must_pass) {
                    (true, _) => ("pass", ""),
                    (false, true) => ("FAIL", ""),
                    (false, false) => ("fail", ", need not pass"),
                };
                let seconds = check.millis as f64 / 1000.0;
                format!("{word} {} ({seconds:.1} s{aside})", one_line(&check.name))
            });
            let lines = checks.refusals.iter().chain(&checks.unproven);
            return results.chain(lines.map(|line| one_line(line))).collect();
        }
        Outcome::Triaged { remarks } => {
            let line = |remark: &Remark| {
                with_comment(format!("{} ({})", remark.place, remark.class), &remark.text)
            };
            return remarks.iter().map(line).collect();
        }
        Outcome::Reviewed(review) => with_comment(review.verdict().into(), &review.reason),
        Outcome::Opened { .. } => String::new(),
        Outcome::Submitted { .. } => "the spec is submitted".into(),
        Outcome::Done { reply } => shortened(&one_line(reply), MAX_TEXT),
        Outcome::Red { tests } => format!("tests that the builder may not weaken: {}", tests.len()),
        Outcome::Unusable { problems } => one_line(problems),
        Outcome::Asked { question } => with_comment("asks".into(), &question.text),
        Outcome::Published { url } => url.clone(),
        Outcome::OverBudget => "ran out of budget".into(),
        Outcome::OutOfTime => "ran out of time".into(),
        Outcome::Failed { reason } => shortened(&one_line(reason), MAX_TEXT),
    };
    Vec::from_iter((!line.is_empty()).then_some(line))
}
