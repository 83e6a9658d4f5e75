//! What waits for a person, the most pressing first.

use accord_formats::review::Class;
use accord_gate::{ReportData, ReviewItemStatus, SpecState};
use accord_project::agents::questions::Question;
use accord_project::inspect::status;
use accord_run::engine::RunId;
use accord_run::inspect::{Attention, RunSnapshot};
use schemars::JsonSchema;
use serde::Serialize;

use super::rows::{SpecRow, page_path, run_title};

/// A run, a spec or a question that waits for a person.
#[derive(Serialize, JsonSchema)]
pub(super) struct Waiting {
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunId>,
    /// Why it waits.
    reason: Option<String>,
    /// The label of its button.
    action: &'static str,
    /// Where the button leads.
    page: String,
    /// Where to POST the `text` of an answer, if that is all that it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
}

/// Somebody is held up by a run, a submitted spec or a question. A draft may wait much longer.
pub(super) fn list<'a>(
    runs: impl Iterator<Item = &'a RunSnapshot>,
    specs: &[SpecRow],
    questions: &[Question],
    report: &ReportData,
) -> Vec<Waiting> {
    let needs_approval = report.policy.gate.require_approval;
    let specs = |are_drafts| {
        let own =
            specs.iter().filter(move |it| (it.report.state == SpecState::Draft) == are_drafts);
        own.filter_map(move |spec| waiting_spec(spec, needs_approval))
    };
    let remarks = report.reviews.iter().filter(|item| item.class == Class::Question);
    (runs.filter_map(waiting_run).chain(specs(false)))
        .chain(questions.iter().filter(|it| it.is_open()).map(waiting_question))
        .chain(remarks.map(waiting_remark))
        .chain(specs(true))
        .collect()
}

fn waiting_question(Question { id, text, reading, options, .. }: &Question) -> Waiting {
    let mut reason = String::from("an agent asks");
    reason.extend((!reading.is_empty()).then(|| format!("; its reading: {reading}")));
    reason.extend((!options.is_empty()).then(|| format!("; it suggests: {}", options.join(" / "))));
    question(text, reason, format!("/api/questions/{id}/answer"))
}

fn waiting_remark(ReviewItemStatus { id, path, line, text, .. }: &ReviewItemStatus) -> Waiting {
    question(
        text,
        format!("a reviewer asks, at {path}:{line}"),
        format!("/api/reviews/{id}/answer"),
    )
}

fn question(text: &str, reason: String, answer: String) -> Waiting {
    let (title, page) = (text.to_owned(), "/#waiting".into());
    Waiting { title, run: None, reason: Some(reason), action: "Answer", page, answer: Some(answer) }
}

fn waiting_spec(
    SpecRow { report: spec, page, .. }: &SpecRow,
    needs_approval: bool,
) -> Option<Waiting> {
    let reason = status::wait_reason(spec, needs_approval)?;
    Some(Waiting {
        title: spec.title.clone().unwrap_or_else(|| spec.spec.to_string()),
        run: None,
        reason: Some(reason.to_owned()),
        action: "Review the spec",
        page: page.clone(),
        answer: None,
    })
}

fn waiting_run(run: &RunSnapshot) -> Option<Waiting> {
    let attention = run.attention()?;
    let action = match attention {
        Attention::ReviewSpec(_) => "Review the spec",
        Attention::ReviewCode => "Review the code",
        Attention::Answer => "Answer",
        Attention::Decide => "Decide",
        Attention::Resume => "Resume",
        Attention::Deliver => "Deliver",
    };
    let reason = match attention {
        Attention::Resume => Some("nothing is driving the run".into()),
        Attention::Deliver => Some("the work is approved, and not yet on your branch".into()),
        _ => run.state.reason(),
    };
    let page = match attention {
        Attention::ReviewSpec(spec) => page_path("specs", spec),
        _ => page_path("runs", &run.journal.id),
    };
    let title = run_title(&run.state);
    Some(Waiting { title, run: Some(run.journal.id.clone()), reason, action, page, answer: None })
}
