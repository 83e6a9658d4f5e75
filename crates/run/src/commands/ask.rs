//! Takes a question from an agent's tool call to wherever a person will see it.

use accord_engine::Question;
use accord_project::agents::claims::{require_short, require_text};
use accord_project::agents::{enclosing_run, questions};
use accord_project::{Error, Project, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::local::Journal;

const MAX_OPTIONS: usize = 9;

/// Where a question waits for its answer.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Asked {
    /// In this run, which stops when the agent's turn ends.
    Run(String),
    /// Under this number in `accord status`, because the agent works outside a run.
    Id(u32),
}

/// Checks `question`, and hands it to the run that started the agent or else to `accord status`.
pub fn ask_question(project: &Project, question: &Question) -> Result<Asked> {
    let Question { text, reading, options } = question;
    require_text("question", text)?;
    require_short("reading", reading)?;
    if options.len() > MAX_OPTIONS {
        let message = format!("a question has at most {MAX_OPTIONS} options");
        return Err(Error::invalid(message, "keep the likely ones"));
    }
    options.iter().try_for_each(|option| require_text("options", option))?;
    let Some(run) = enclosing_run() else {
        return Ok(Asked::Id(questions::ask(project, text, reading, options)?.id));
    };
    Journal::find(project, &run)?.leave_question(question)?;
    Ok(Asked::Run(run))
}
