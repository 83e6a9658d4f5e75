//! One message to the agent that has asked a question, and its reply.

use std::time::Instant;

use accord_engine::{Outcome, Question, StepInput, Usage};
use accord_project::Result;

use super::context::{Context, Environment};
use super::prompt::Subject;

/// What an agent says in a conversation about its question.
pub struct Reply {
    /// Its words.
    pub text: String,
    /// The rule that it takes from the conversation so far, if it offers one.
    pub rule: Option<String>,
    pub(crate) usage: Usage,
}

/// Passes on what a person `said`. Whatever the agent changes meanwhile is undone.
pub(crate) fn talk(
    input: &StepInput,
    environment: Environment<'_>,
    question: &Question,
    said: &str,
) -> Result<Reply> {
    let began = Instant::now();
    let step = Context::new(input, environment)?;
    let conversation = &input.instructions.conversation;
    let subject = Subject::Conversation { role: input.role, question, conversation, said };
    let mut rule = None;
    let outcome = step.ask(subject, |answer| {
        let offered = answer.object["rule"].as_str().map(str::trim);
        rule = offered.filter(|rule| !rule.is_empty()).map(str::to_owned);
        Ok(Outcome::Done { reply: answer.words() })
    });
    step.undo_all("what changed during the conversation")?;
    let text = match outcome? {
        Outcome::Done { reply } => reply,
        Outcome::Asked { question } => question.text,
        Outcome::Failed { reason } => reason,
        Outcome::OverBudget => "the agent ran out of budget".into(),
        _ => "the agent ran out of time".into(),
    };
    Ok(Reply { text, rule, usage: step.usage().with_duration(began.elapsed()) })
}
