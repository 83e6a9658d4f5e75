//! `expect override`: lets a change merge although a wish is not met.

use std::path::Path;

use accord_formats::contract::WishTerms;
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::edit::{self, NewOverride};
use accord_formats::expectations::{
    Expectations, HistoryEntry, MIN_REASON_CHARS, OverrideAuthor, Wish,
};
use accord_formats::{TaskId, WishId, one_line};
use accord_gate::{Document, Remedy, Selection};

use super::file::{Edited, OWN_STAGE, open_wish};
use crate::author::progress;
use crate::decisions::decide::{self, DecisionOptions};
use crate::judge::gate;
use crate::workspace::lookup::find_task;
use crate::{Error, Project, Result};

/// Overrides the wish `id`. A person's override is also recorded as a decision. For a wish that was
/// reset or retired, only the decision is written.
pub fn override_wish(
    project: &Project,
    task: &TaskId,
    id: &WishId,
    new: &NewOverride<'_>,
    key: Option<&Path>,
) -> Result<(Edited, Option<Decision>)> {
    let is_decision = new.by == OverrideAuthor::Operator;
    let options = DecisionOptions { reason: new.reason, key };
    check(task, new, options)?;
    let editor = project.editor()?;
    let (old, wish) = open_wish(&editor, task, id)?;
    if !(wish.status.is_failing() || is_decision && is_status_refused(project, &old, &wish)?) {
        let message = format!(
            "wish `{id}` is {}, and only a partial or missed wish can be overridden",
            wish.status
        );
        return Err(Error::refused(
            message,
            format!(
                "record what happened first: accord expect set {task} {id} missed --reason \"…\""
            ),
        ));
    }
    // The task's ID is spelled as in its file names, since the gate looks it up that way.
    let subject = Subject::Task(
        find_task(&editor.layout, &editor.disk, task)?
            .name
            .parse()
            .unwrap_or_else(|_| task.clone()),
    );
    let kind = DecisionKind::Override { wish: wish.id.clone() };
    let digest = WishTerms::of(&wish).digest();
    let decision = is_decision
        .then(|| decide::create(project, &editor.disk, subject, kind, digest, options))
        .transpose()?;
    if let Some(decision) = decision.as_ref().filter(|_| !wish.status.is_failing()) {
        decide::write(&editor, decision)?;
        return Ok((Edited::of(old, &[wish.id]), Some(decision.clone())));
    }
    let replaced = wish
        .override_
        .as_ref()
        .map(|earlier| format!(" (in place of: {earlier})"))
        .unwrap_or_default();
    let logged = format!("overridden by the {}: {}{replaced}", new.by, one_line(new.reason));
    let entry = HistoryEntry {
        at: &jiff::ZonedDateTime::now(),
        stage: OWN_STAGE,
        from: wish.status,
        to: wish.status,
        reason: &logged,
    };
    // Datarim's format has a least length for this field.
    let is_short = one_line(new.reason).chars().count() < MIN_REASON_CHARS;
    let reason =
        if is_short { &format!("the {} says: {}", new.by, new.reason) } else { new.reason };
    let new = &NewOverride { reason, ..*new };
    let splices =
        [edit::set_override(&old.text, &wish, new), edit::set_status(&old.text, &wish, &entry)]
            .concat();
    let saved = decide::write_with(&editor, decision.as_ref(), || {
        editor.save(&old, old.text.spliced(splices), |new| {
            new.wish(id).is_some_and(|now| {
                now.override_.is_some() && now.history.len() == wish.history.len() + 1
            })
        })
    })?;
    progress::update(&editor, &[], std::slice::from_ref(task))?;
    Ok((Edited::of(saved, &[wish.id]), decision))
}

/// Fails for an override that the gate would not count.
fn check(task: &TaskId, new: &NewOverride<'_>, options: DecisionOptions<'_>) -> Result<()> {
    if options.key.is_some() && new.by != OverrideAuthor::Operator {
        let message = "an agent's override is no person's decision, so it cannot be signed";
        return Err(Error::invalid(message, "leave out `--key`, or `--by agent`"));
    }
    options.require_reason()?;
    if new.by == OverrideAuthor::Agent && (new.class.is_none() || new.artifact.is_none()) {
        return Err(Error::invalid(
            "an agent's override needs a class and a follow-up task",
            "pass `--class` and `--artifact TASK-ID`",
        ));
    }
    if new.artifact.is_some_and(|other| other.as_str().eq_ignore_ascii_case(task.as_str())) {
        return Err(Error::invalid(
            "a task cannot be its own follow-up",
            "pass the task that will finish the wish as `--artifact`",
        ));
    }
    Ok(())
}

/// Whether the gate refuses the edit that gave `wish` its status.
fn is_status_refused(
    project: &Project,
    file: &Document<Expectations>,
    wish: &Wish,
) -> Result<bool> {
    let report = gate::judge(project, &gate::Range::default(), Selection::InScope)?.report;
    let place = file.place(&wish.status_span);
    Ok(report.allowable.iter().any(|(finding, _)| {
        finding.code.remedy() == Remedy::Override
            && (&finding.place.path, finding.place.line) == (&place.path, place.line)
    }))
}
