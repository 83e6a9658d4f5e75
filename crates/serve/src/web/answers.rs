//! A person's answer to a reviewer's remark, or to a question that an agent asked outside a run.

use accord_project::Error;
use accord_project::agents::questions;
use accord_project::author::review::{self, Answer, Resolution};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::app::Context;
use super::reply::{HttpError, Reply};

/// The body of an answer.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    text: String,
}

/// What follows from an answer.
#[derive(Serialize, JsonSchema)]
pub(super) struct AnswerReply {
    message: &'static str,
}

pub(super) fn to_remark(context: &Context<'_>, Text { text }: Text) -> Reply<AnswerReply> {
    let answer = Answer { id: &context.name, reason: &text };
    let key = context.app.options.key.as_deref();
    review::resolve(&context.project, &[answer], Resolution::Close, key)?;
    Ok(AnswerReply { message: "Recorded, and its comment is removed from the code. Commit both." })
}

pub(super) fn to_question(context: &Context<'_>, Text { text }: Text) -> Reply<AnswerReply> {
    let id = context.name.parse().map_err(|error| {
        let unknown = Error::invalid("a question has a number", "`accord status` lists them");
        HttpError::bad_path(unknown.because(error))
    })?;
    questions::answer(&context.project, id, &text)?;
    Ok(AnswerReply { message: "Recorded. Tell the agent to go on, and it reads your answer." })
}
