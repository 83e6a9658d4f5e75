//! The tools that put a question to a person.

use accord_project::agents::questions;
use accord_project::{Project, Result};
use accord_run::engine::Question;
use accord_run::{Asked, ask_question};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{Effect, Tool};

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

#[derive(Serialize, JsonSchema)]
pub(super) struct QuestionReceipt {
    #[serde(flatten)]
    asked: Asked,
    next: String,
}

impl Tool for AskQuestion {
    const NAME: &str = "ask_question";
    const TITLE: &str = "Ask a person";
    const DESCRIPTION: &str = "Ask a person when the spec and its rules leave something open that \
                               you cannot safely assume, or when only they can decide. It does \
                               not wait for the answer: end your turn after it.";
    const EFFECT: Effect = Effect::Records;

    type Output = QuestionReceipt;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let Self { question: text, reading, options } = self;
        let asked = ask_question(project, &Question { text, reading, options })?;
        let next = match &asked {
            Asked::Run(_) => "end your turn now; you are called again with the answer".to_owned(),
            Asked::Id(id) => format!(
                "put the question in your reply too, and end your turn. `accord status` shows it \
                 until a person runs `accord agents answer {id} TEXT`, and `status` then gives you \
                 the answer. If they answer you directly, call `withdraw_question`"
            ),
        };
        Ok(QuestionReceipt { asked, next })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WithdrawQuestion {
    /// The ID that `ask_question` gave.
    id: u32,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Withdrawn {
    withdrawn: u32,
}

impl Tool for WithdrawQuestion {
    const NAME: &str = "withdraw_question";
    const TITLE: &str = "Withdraw a question";
    const DESCRIPTION: &str = "Take an open question off a person's list, because they have \
                               answered you directly or it does not matter any more.";
    const EFFECT: Effect = Effect::Records;

    type Output = Withdrawn;

    fn call(self, project: &Project) -> Result<Self::Output> {
        questions::withdraw(project, self.id).map(|()| Withdrawn { withdrawn: self.id })
    }
}
