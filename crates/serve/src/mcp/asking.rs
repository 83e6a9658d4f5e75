//! The tools that put a question to a person.

use accord_project::agents::{enclosing_run, questions};
use accord_project::{Error, Project, Result};
use accord_run::Journal;
use accord_run::engine::Question;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::{Effect, Tool, require_short, require_text};

const MAX_CHARS: usize = 2000;
const MAX_OPTIONS: usize = 9;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AskQuestion {
    /// One question, which a person can answer without having read your conversation.
    question: String,
    /// How you read the sources, and what you would assume.
    #[serde(default)]
    reading: String,
    /// Up to 9 possible answers, the most cautious first.
    #[serde(default)]
    options: Vec<String>,
}

impl Tool for AskQuestion {
    const NAME: &str = "ask_question";
    const TITLE: &str = "Ask a person";
    const DESCRIPTION: &str = "Ask a person when the spec and its rules leave something open that \
                               you cannot safely assume, or when only they can decide. It does \
                               not wait for the answer: end your turn after it.";
    const EFFECT: Effect = Effect::Records;

    fn call(self, project: &Project) -> Result<Value> {
        let Self { question: text, reading, options } = self;
        require_text("question", &text, MAX_CHARS)?;
        require_short("reading", &reading, MAX_CHARS)?;
        if options.len() > MAX_OPTIONS {
            let message = format!("a question has at most {MAX_OPTIONS} options");
            return Err(Error::cannot(message, "keep the likely ones"));
        }
        options.iter().try_for_each(|option| require_text("options", option, MAX_CHARS))?;
        if let Some(run) = enclosing_run() {
            Journal::find(project, &run)?.leave_question(&Question { text, reading, options })?;
            let next = "end your turn now; you are called again with the answer";
            return Ok(json!({ "run": run, "next": next }));
        }
        let id = questions::ask(project, &text, &reading, &options)?.id;
        let next = format!(
            "put the question in your reply too, and end your turn. `accord status` shows it \
             until a person runs `accord agents answer {id} TEXT`, and `status` then gives you \
             the answer. If they answer you directly, call `withdraw_question`"
        );
        Ok(json!({ "id": id, "next": next }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WithdrawQuestion {
    /// The ID that `ask_question` gave.
    id: u32,
}

impl Tool for WithdrawQuestion {
    const NAME: &str = "withdraw_question";
    const TITLE: &str = "Withdraw a question";
    const DESCRIPTION: &str = "Take an open question off a person's list, because they have \
                               answered you directly or it does not matter any more.";
    const EFFECT: Effect = Effect::Records;

    fn call(self, project: &Project) -> Result<Value> {
        questions::withdraw(project, self.id).map(|()| json!({ "withdrawn": self.id }))
    }
}
