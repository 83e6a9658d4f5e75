//! A run's history in words, for the terminal and the page alike.

use accord_formats::one_line;
use accord_project::Result;
use serde::Serialize;

use crate::engine::{Choice, Decider, Edited, Event, Outcome, State, Step, Switch, Usage};
use crate::journal::Journal;

/// One thing that happened. Its JSON is a public contract.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct TimelineEntry {
    #[schemars(with = "String")]
    pub at: jiff::Timestamp,
    /// 0 before the builder's first round.
    pub iteration: u32,
    pub step: Step,
    pub kind: TimelineKind,
    /// Plain text, with a line for each result. Agents write it, so it must be escaped.
    pub text: String,
    /// A decision that the run took by itself.
    pub automatic: bool,
    pub usage: Option<Usage>,
    /// Whether an agent was called, so that tokens and cost mean something.
    pub by_agent: bool,
    /// `None` unless it ends a step.
    #[serde(skip)]
    pub went_well: Option<bool>,
}

impl TimelineEntry {
    pub fn of(event: &Event, at: jiff::Timestamp, state: &State) -> Self {
        let (kind, text) = describe(event);
        let (usage, by_agent, went_well) = match event {
            Event::StepFinished { step, usage, outcome, .. } => {
                (Some(*usage), step.role().is_some(), Some(went_well(outcome)))
            }
            Event::Talked { usage, .. } => (Some(*usage), true, None),
            _ => (None, false, None),
        };
        let automatic = matches!(event, Event::Decided { by: Decider::Automatic, .. });
        Self {
            at,
            iteration: state.iteration,
            step: state.step,
            kind,
            text,
            automatic,
            usage,
            by_agent,
            went_well,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TimelineKind {
    Began,
    /// What an agent reads, edits or runs.
    Activity,
    Finished,
    Decision,
    /// A note, a switch, an edit, or a change outside the run.
    Notice,
}

/// All that has happened in the run, the oldest first.
pub fn timeline(journal: &Journal) -> Result<Vec<TimelineEntry>> {
    let entries = journal.entries()?;
    let Some(Event::Started(start)) = entries.first().map(|entry| &entry.event) else {
        return journal.state().map(|_| Vec::new());
    };
    let mut state = State::new((**start).clone());
    let moment = |entry: &crate::Entry| {
        // An outcome or a decision belongs to the step that it ends, not to the next one.
        let moment = TimelineEntry::of(&entry.event, entry.at, &state);
        state.apply(&entry.event);
        moment
    };
    Ok(entries.iter().map(moment).collect())
}

/// What `event` is, and its words.
pub fn describe(event: &Event) -> (TimelineKind, String) {
    use TimelineKind::{Activity, Began, Decision, Finished, Notice};
    match event {
        Event::Started(start) => (Notice, format!("started at {:.12}", start.base)),
        Event::StepStarted { step } => (Began, step.title().to_owned()),
        Event::Activity { text } => (Activity, text.clone()),
        Event::StepFinished { outcome, .. } => (Finished, results(outcome).join("\n")),
        Event::SpecDecided { ruling, who, comment } => {
            let ruling = format!("{ruling:?}").to_lowercase();
            (Decision, with(format!("spec {ruling} by {who}"), comment))
        }
        Event::Decided { choice: Choice::Skip(checks), comment, by } => {
            (Decision, with(format!("skip {} ({by})", checks.join(", ")), comment))
        }
        Event::Decided { choice, comment, by } => {
            (Decision, with(format!("{} ({by})", choice.name()), comment))
        }
        Event::Redo { step, note } => (Decision, with(format!("redo {step}"), note)),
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
            (Decision, format!("the {document} was edited by a person ({by})"))
        }
        Event::SourcesChanged { what, .. } => (Notice, format!("{what} changed")),
        Event::HandEdit { files, .. } if files.is_empty() => {
            (Notice, "committed the decision on the spec".into())
        }
        Event::HandEdit { files, .. } => (Notice, kept_edits(files)),
        Event::Clash(crate::engine::EditConflict { files, .. }) => {
            (Notice, format!("a person and the agent both changed {}", files.join(", ")))
        }
        Event::ClashSettled { conflicts, .. } if conflicts.is_empty() => {
            (Notice, "the clash is settled".into())
        }
        Event::ClashSettled { conflicts, .. } => {
            (Notice, format!("the agent is to merge {}", conflicts.join(", ")))
        }
        Event::Talked { said, reply, .. } => {
            (Notice, with("a person".into(), said) + "\n" + &with("the agent".into(), reply))
        }
        Event::Note { text } => (Notice, with("note".into(), text)),
        Event::Switched { switch, on } => {
            let name = match switch {
                Switch::AskOnFailure => "ask when tests fail",
                Switch::StopAfterStep => "stop after this step",
            };
            (Notice, format!("{name}: {}", if *on { "on" } else { "off" }))
        }
        Event::RemarksSubmitted => (Decision, "a person's remarks were submitted".into()),
        Event::LateDecisions { .. } => (Notice, "took in the decisions made since".into()),
        Event::PrRequested => (Decision, "a pull request was asked for".into()),
        Event::Applied { branch, commit, .. } => {
            (Notice, format!("applied to {branch} as {commit:.12}"))
        }
    }
}

fn went_well(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Checked(checks) => checks.is_green(),
        Outcome::Reviewed(review) => review.approved,
        Outcome::Unfit { .. }
        | Outcome::OutOfTime
        | Outcome::OverBudget
        | Outcome::Failed { .. } => false,
        _ => true,
    }
}

fn with(what: String, comment: &str) -> String {
    if comment.trim().is_empty() { what } else { format!("{what}: {}", one_line(comment)) }
}

fn kept_edits(files: &[String]) -> String {
    format!("kept a person's edits to {}", files.join(", "))
}

fn results(outcome: &Outcome) -> Vec<String> {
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
            let line = |remark: &crate::engine::Remark| {
                with(format!("{} ({})", remark.place, remark.class), &remark.text)
            };
            return remarks.iter().map(line).collect();
        }
        Outcome::Reviewed(review) => with(review.verdict().into(), &review.reason),
        Outcome::Opened { .. } => String::new(),
        Outcome::Submitted { .. } => "the spec is submitted".into(),
        Outcome::Done { reply } => accord_formats::shortened(&one_line(reply), 300),
        Outcome::Red { tests } => format!("tests that the builder may not weaken: {}", tests.len()),
        Outcome::Unfit { problems } => one_line(problems),
        Outcome::Asked { question } => with("asks".into(), &question.text),
        Outcome::Published { url } => url.clone(),
        Outcome::OverBudget => "ran out of budget".into(),
        Outcome::OutOfTime => "ran out of time".into(),
        Outcome::Failed { reason } => accord_formats::shortened(&one_line(reason), 300),
    };
    Vec::from_iter((!line.is_empty()).then_some(line))
}
