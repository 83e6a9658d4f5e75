//! The open step: the run's first commit has the documents that it is held to.

use accord_engine::{Goal, Outcome};
use accord_gate::SpecState;
use accord_project::decisions::approval::{self, StateChange};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::inspect::bundle;
use accord_project::judge::sandbox;
use accord_project::{Error, ErrorKind, Result};

use super::context::Context;
use crate::documents::{self, describe_refusal, has_wishes, target, version_of};

pub(super) fn commit_documents(step: &Context<'_>) -> Result<Outcome> {
    if !step.input.work.has_begun() {
        for warning in sandbox::warnings(step.environment.source)? {
            step.report(&format!("warning: {}; {}", warning.message, warning.help));
        }
    }
    let goal = &step.input.start.goal;
    match goal.document().map_or(Ok(()), |name| copy_documents(step, name)) {
        Ok(()) => {
            let sources = documents::source_versions(step.environment.source, goal)?;
            Ok(Outcome::Opened { sources })
        }
        Err(error) if error.kind == ErrorKind::Refused => {
            Ok(Outcome::Failed { reason: format!("{}; {}", describe_refusal(&error), error.help) })
        }
        Err(error) => Err(error),
    }
}

fn copy_documents(step: &Context<'_>, name: &str) -> Result<()> {
    let start = &step.input.start;
    let source = step.environment.source;
    let project = &step.project;
    let found = bundle::find(source, name)?;
    let has_spec = matches!(start.goal, Goal::Spec { .. });
    if has_spec && documents::approved_base(source, &found, &start.settings)? != start.base {
        return Err(Error::refused(
            "the spec's base_sha has moved since the run began",
            format!("start a new run: accord run {name}"),
        ));
    }
    for path in documents::paths_of(&found) {
        let Some(text) = source.read(path)? else { continue };
        // Wishes that ask for the same as before keep the statuses that the run has given them.
        let is_same = |own: String| version_of(path, &own) == version_of(path, &text);
        let is_kept = step.input.work.has_begun()
            && has_wishes(path)
            && project.read(path)?.is_some_and(is_same);
        if !is_kept {
            project.write(path, &text)?;
        }
    }
    if has_spec && approval::show(project, target(name))?.overview.state == SpecState::Draft {
        // Once a spec is submitted, the gate refuses edits that weaken it.
        let why = format!("taken up by the run {}", start.run);
        let options = DecisionOptions { reason: &why, key: None };
        approval::decide(project, target(name), StateChange::Submit, options)?;
    }
    step.tree.commit_all(&format!("Bring in the documents of {name}")).map(drop)
}
