//! The words for each event of a run.

use std::fmt::Display;

use accord_engine::{
    Choice, Decision, EditConflict, Edited, Event, Outcome, PartialReview, Remark, State, Switch,
    Wait,
};
use accord_formats::delivery::Limits;
use accord_formats::{one_line, shortened};
use schemars::JsonSchema;
use serde::Serialize;

/// A longer reply or reason is shortened.
const MAX_TEXT: usize = 300;
const DROPPED_PR: &str = "kept the result without a pull request";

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

/// The kind of `event`, which happened in `state`, and its text.
pub(super) fn describe(event: &Event, state: &State) -> (TimelineKind, String) {
    use TimelineKind::{Activity, Began, Finished, Notice};
    let decision = |what: &str, by: &dyn Display, comment: &str| {
        (TimelineKind::Decision, with_comment(format!("{what} ({by})"), comment))
    };
    match event {
        Event::Started(start) => (Notice, format!("started at {:.12}", start.base)),
        Event::StepStarted { step } => (Began, step.title().to_owned()),
        Event::Activity { text } => (Activity, text.clone()),
        Event::UsageReported { .. } => (Activity, String::new()),
        Event::AttemptFailed(error) => {
            (Finished, with_comment("an attempt failed".into(), &error.reason))
        }
        Event::Cancelled { by, comment } => decision("cancelled the run", by, comment),
        Event::StepFinished { outcome, .. } => (Finished, describe_outcome(outcome).join("\n")),
        Event::SpecDecided { decision, who, comment } => {
            let decision = format!("{decision:?}").to_lowercase();
            (TimelineKind::Decision, with_comment(format!("spec {decision} by {who}"), comment))
        }
        Event::Decided(Decision { choice, comment, by, .. }) => {
            decision(&describe_choice(choice, state), by, comment)
        }
        Event::PrDropped { by, comment } => decision(DROPPED_PR, by, comment),
        Event::StopRequested { by } => decision("stopped the run", by, ""),
        Event::StepStopped { .. } => (Finished, "stopped".into()),
        Event::TalkStarted { said } => (Activity, with_comment("a person".into(), said)),
        Event::Redo { step, note, .. } => {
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

/// What was chosen, as the thing that was done.
fn describe_choice(choice: &Choice, state: &State) -> String {
    let wait = state.clone().at_rest().progress.wait;
    let words = match (choice, wait) {
        (Choice::Approve, Some(Wait::CodeApproval)) => "approved the code",
        (Choice::Approve, Some(Wait::PublishApproval { .. })) => "approved the pull request",
        (Choice::Approve, _) => "approved the spec",
        (Choice::Return, _) => "returned the code",
        (Choice::Reject, Some(Wait::PublishApproval { .. })) => DROPPED_PR,
        (Choice::Reject, _) => "rejected the work",
        (Choice::Answer, _) => "answered",
        (Choice::Retry, _) => "sent it back to the builder",
        (Choice::TestIsWrong, _) => "found a test wrong",
        (Choice::FixByHand, _) => "paused to fix it by hand",
        (Choice::Skip(checks), _) => return format!("went on without {}", checks.join(", ")),
        (Choice::BackToSpec, _) => "went back to the spec",
        (Choice::OneMoreRound, _) => "gave the builder one more round",
        (Choice::AddBudget(more), _) => return format!("added {}", describe_budget(*more)),
        (Choice::FinishIncomplete, _) => "ended it incomplete",
        (Choice::Mine, _) => "kept the person's version",
        (Choice::Theirs, _) => "kept the agent's version",
        (Choice::Merge, _) => "merged both versions",
        (Choice::Continue, _) => "let the run go on",
    };
    words.to_owned()
}

fn describe_budget(more: Limits) -> String {
    let amounts = [
        more.cost_usd.map(|cost| format!("${cost:.2}")),
        more.tokens.map(|tokens| format!("{tokens} tokens")),
        more.seconds.map(|seconds| format!("{seconds} s")),
    ];
    match Vec::from_iter(amounts.into_iter().flatten()).join(", ") {
        none if none.is_empty() => "as much budget again".into(),
        amounts => amounts + " to the budget",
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
        Outcome::Reviewed(review) | Outcome::PartlyReviewed(PartialReview { review, .. }) => {
            with_comment(review.verdict().into(), &review.reason)
        }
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
