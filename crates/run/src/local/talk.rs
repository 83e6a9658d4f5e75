//! A conversation with the agent that has asked a question.

use accord_project::{Error, Project, Result};
use serde_json::json;

use super::{Local, keep_edits};
use crate::engine::{Event, Outcome, Wait};
use crate::journal::Journal;

pub struct Reply {
    pub text: String,
    /// The rule that the agent takes from the conversation so far.
    pub rule: Option<String>,
}

/// Says one thing to the asking agent. It settles nothing, and what the agent changes is undone.
pub fn talk(
    project: &Project,
    journal: &Journal,
    said: &str,
    report: &dyn Fn(&str),
) -> Result<Reply> {
    let _seat = journal.take_seat()?;
    let local = Local::new(project, journal)?;
    let id = &journal.id;
    let state = journal.replay()?;
    let Some(Wait::Question { question }) = state.wait.clone() else {
        return Err(Error::refused(format!("{id} asks nothing"), format!("accord log {id}")));
    };
    keep_edits(journal, &state)?;
    let state = journal.replay()?;
    let turn = local.turn(&state, report)?;
    let mut rule = None;
    let began = std::time::Instant::now();
    let values = json!({
        "template": "attach",
        "role": state.step.role(),
        "question": question,
        "conversation": state.conversation,
        "said": said,
    });
    let asked = turn.ask(values, |answer| {
        let offered = answer.object["rule"].as_str().map(str::trim);
        rule = offered.filter(|rule| !rule.is_empty()).map(str::to_owned);
        Ok(Outcome::Done { reply: answer.words() })
    });
    turn.set_aside("what changed during the conversation", |_| true)?;
    let (outcome, usage) = asked?;
    let text = match outcome {
        Outcome::Done { reply } => reply,
        Outcome::Asked { question } => question.text,
        Outcome::Failed { reason } => reason,
        Outcome::OverBudget => "the agent ran out of budget".into(),
        _ => "the agent ran out of time".into(),
    };
    let usage = usage.lasting(began.elapsed());
    journal.append(&Event::Talked { said: said.to_owned(), reply: text.clone(), usage })?;
    Ok(Reply { text, rule })
}
