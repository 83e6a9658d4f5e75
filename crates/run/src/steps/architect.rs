//! The spec step: the architect drafts a spec from all that is known of the task, and it is
//! submitted.

use std::collections::BTreeMap;

use accord_engine::{Outcome, Question};
use accord_formats::spec::notes;
use accord_formats::{RepoPath, Text, wording, yaml_string};
use accord_project::decisions::approval;
use accord_project::decisions::decide::DecisionOptions;
use accord_project::inspect::bundle;
use accord_project::{ErrorKind, Result};
use serde_json::json;

use super::context::Context;
use super::packet;
use super::prompt::Subject;
use crate::agent::Answer;
use crate::documents::{describe_refusal, target, with_frontmatter};

pub(super) fn draft(step: &Context<'_>) -> Result<Outcome> {
    let source = step.environment.source;
    let goal = &step.input.start.goal;
    let name = goal.document().unwrap_or_default();
    // The user's checkout has more than the worktree, unless its owner has switched branches.
    let (project, bundle) = match bundle::find(source, name) {
        Ok(bundle) => (source, bundle),
        Err(_) => (&step.project, bundle::find(&step.project, name)?),
    };
    let packet = packet::gather(project, &bundle)?;
    let versions: BTreeMap<_, _> =
        packet.iter().filter_map(|it| Some((it.name.as_str(), it.version.as_ref()?))).collect();
    let prd_digest = bundle.prd.as_ref().and_then(|prd| versions.get(prd.as_str()));
    let frontmatter = [
        ("task", bundle.task.as_ref().map(ToString::to_string)),
        ("prd", bundle.prd.as_ref().map(|prd| yaml_string(prd.as_str()))),
        ("prd_digest", prd_digest.map(|digest| yaml_string(digest.as_str()))),
        ("base_sha", Some(yaml_string(&step.input.start.base))),
        ("source_versions", Some(json!(versions).to_string())),
    ];
    step.ask(Subject::Task { packet: &packet }, |answer| {
        let Some(spec) = step.spec()? else {
            let path = step.spec_path()?.unwrap_or_default();
            if step.tree.git.path(path.as_str()).exists() {
                // The file is no valid text. Submitting it gives a refusal that says why.
                return submit(step, &path, Vec::new());
            }
            return Ok(Outcome::Unusable { problems: format!("no spec was written to {path}") });
        };
        let text = with_frontmatter(spec.text, &frontmatter);
        step.project.write(&spec.path, text.as_str())?;
        submit(step, &spec.path, open_questions(&answer, &text))
    })
}

/// The questions in the architect's reply, and those in the spec.
fn open_questions(answer: &Answer, spec: &Text) -> Vec<Question> {
    let mut questions = answer.open_questions();
    for notes::OpenQuestion { text, reading, options } in notes::open_questions(spec) {
        match questions.iter_mut().find(|known| wording(&known.text) == wording(&text)) {
            Some(known) if known.options.is_empty() => known.options = options,
            Some(_) => {}
            None => questions.push(Question { text, reading, options }),
        }
    }
    questions
}

fn submit(step: &Context<'_>, path: &RepoPath, open_questions: Vec<Question>) -> Result<Outcome> {
    let start = &step.input.start;
    if start.settings.approves_specs() {
        let assumed = |one: &Question| format!("{} {}", one.text, one.assumption());
        step.write_assumptions(&open_questions.iter().map(assumed).collect::<Vec<_>>())?;
    }
    if step.tree.changed_files()?.is_empty() {
        step.report("the architect left the spec as it was");
    }
    let why = format!("drafted by the architect of the run {}", start.run);
    match approval::submit_rework(
        &step.project,
        target(path.as_str()),
        DecisionOptions { reason: &why, key: None },
    ) {
        Ok(()) => Ok(Outcome::Submitted { open_questions }),
        Err(error) if error.kind == ErrorKind::Refused => {
            Ok(Outcome::Unusable { problems: describe_refusal(&error) })
        }
        Err(error) => Err(error),
    }
}
