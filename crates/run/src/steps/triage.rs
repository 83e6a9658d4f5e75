//! The triage step: an agent says what kind of answer each of a person's `REVIEW:` comments needs.

use accord_engine::{Outcome, Remark};
use accord_formats::review::{Class, ClassifiedBy};
use accord_gate::ReviewItemStatus;
use accord_project::Result;

use super::context::Context;
use super::prompt::Subject;
use crate::agent::Answer;
use crate::remarks;

pub(super) fn classify(step: &Context<'_>) -> Result<Outcome> {
    let items = remarks::untriaged(&step.project, step.tree, &step.input.work)?;
    step.ask(Subject::Triage { items: &items }, |answer| {
        remarks::store(&step.project, step.tree)?;
        Ok(Outcome::Triaged { remarks: items.iter().map(|item| remark(item, &answer)).collect() })
    })
}

fn remark(item: &ReviewItemStatus, answer: &Answer) -> Remark {
    let said = answer.object["classes"][item.id.as_str()].as_str();
    let class = match said.and_then(|class| class.parse().ok()) {
        // A person's own tag counts for more than the agent's word.
        _ if item.classified_by != ClassifiedBy::Guess => item.class,
        Some(class) => class,
        // accord's guess is never a reason to leave a remark unanswered.
        None if item.class == Class::Question => Class::Question,
        None => Class::Fix,
    };
    let place = format!("{}:{}", item.path, item.line);
    Remark { id: item.id.clone(), place, text: item.text.clone(), class }
}
