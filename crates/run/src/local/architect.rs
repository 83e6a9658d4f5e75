//! The architect drafts a spec from all that is known of the task, and the draft is submitted.

use accord_project::approval::{self, Move, Target};
use accord_project::decide::Voice;
use accord_project::{Fault, Result};
use serde_json::json;

use super::{Performed, Turn};
use crate::agent::Answer;
use crate::engine::Outcome;

pub(super) fn draft(turn: &Turn<'_>) -> Performed {
    let bundle = turn.bundle()?;
    let paths = bundle.iter().flat_map(|bundle| bundle.task_files.iter().chain(&bundle.prd));
    let packet: Vec<_> =
        paths.filter_map(|path| Some(json!({ "path": path, "text": turn.read(path)? }))).collect();
    turn.ask(json!({ "packet": packet }), |answer| submit(turn, &answer))
}

fn submit(turn: &Turn<'_>, answer: &Answer) -> Result<Outcome> {
    let slug = turn.state.start.goal.spec().map_or("", |slug| slug.as_str());
    match approval::decide(
        &turn.work,
        Target { spec: slug, ..Target::default() },
        Move::Submit,
        Voice::default(),
    ) {
        Ok(_) => Ok(Outcome::Submitted { open_questions: answer.open_questions() }),
        Err(error) if error.fault == Fault::Refused || error.place.is_none() => {
            let causes = error.findings.iter().map(|finding| {
                format!("\n- line {}: {}; {}", finding.place.line, finding.message, finding.help)
            });
            Ok(Outcome::Unfit {
                problems: format!(
                    "the spec cannot be submitted: {}{}",
                    error.message,
                    causes.collect::<String>()
                ),
            })
        }
        Err(error) => Err(error),
    }
}
