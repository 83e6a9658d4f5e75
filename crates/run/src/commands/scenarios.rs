//! `import --agent`: the architect fills in the scenarios of a spec that was derived from a plan.

use std::time::Duration;

use accord_engine::RunId;
use accord_formats::delivery::Role;
use accord_formats::spec::Spec;
use accord_formats::{RepoPath, yaml_string};
use accord_gate::{Document, Finding, Topic};
use accord_git::Checkout;
use accord_project::author::spec;
use accord_project::inspect::bundle;
use accord_project::judge::sandbox;
use accord_project::{Error, Project, Result};
use serde_json::json;

use crate::agent::{self, Answer, Call, Ending};
use crate::documents::{self, with_frontmatter};
use crate::worktree::TemporaryWorktree;

/// Has the architect write the scenarios of the spec at `path`, and returns how the spec then
/// differs from its PRD. The agent works in a checkout of its own, from which only a valid spec is
/// taken.
pub(super) fn fill_in_scenarios(
    project: &Project,
    path: &RepoPath,
    report: &dyn Fn(&str),
) -> Result<Vec<Finding>> {
    let found = bundle::find(project, path.as_str())?;
    let config = project.settings()?;
    let settings = config.agent;
    let budget = config.budget.step;
    let top = project.top()?;
    let unchanged = |why: String| {
        Error::refused(
            format!("{why}, so {path} is as it was derived"),
            "edit its scenarios by hand",
        )
    };
    let old = found
        .spec
        .as_ref()
        .ok_or_else(|| Error::not_found(format!("{path} is gone"), "try again"))?;
    let prd = found.prd.as_ref().map(|prd| project.read(prd)).transpose()?.flatten();
    let values = json!({ "spec_path": path, "spec": old.text.as_str(), "prd": prd });
    let prompt = project.render("prompt-scenarios.md", &values)?;

    let checkout = Checkout::new(top);
    let commit = checkout.head().map_err(|error| {
        Error::invalid("the architect reads a commit, and there is none", "commit something first")
            .caused_by(error)
    })?;
    let scratch = TemporaryWorktree::new(checkout, &commit)?;
    let work = project.open_run_worktree(scratch.path())?;
    for document in documents::paths_of(&found) {
        project.read(document)?.map_or(Ok(()), |text| work.write(document, &text))?;
    }
    let ending = agent::call(&Call {
        run: &RunId::new(format!("import-{}", found.slug)),
        role: Role::Architect,
        iteration: 1,
        prompt: &prompt,
        worktree: scratch.path(),
        sandbox: &sandbox::for_run(project, scratch.path())?,
        questions: None,
        spec: Some(path),
        agent: &agent::select(&settings, Role::Architect, Default::default(), top),
        timeout: Duration::from_secs(settings.timeout.get().into()),
        idle_timeout: Duration::from_secs(settings.idle_timeout.get().into()),
        budget,
        report,
        report_usage: &|_| {},
    })?;
    match ending {
        Ending::TimedOut => return Err(unchanged("the architect timed out".into())),
        Ending::OverBudget => return Err(unchanged("the architect ran out of budget".into())),
        Ending::Failed(why) => return Err(unchanged(format!("the architect failed: {why}"))),
        Ending::Said(text) => {
            if let Some(question) = Answer::in_text(&text).question {
                return Err(unchanged(format!("the architect asks \"{}\"", question.text)));
            }
        }
    }
    let Spec { task, prd, prd_digest, base_sha, .. } = &old.parsed;
    let frontmatter = [
        ("task", task.as_ref().map(ToString::to_string)),
        ("prd", prd.as_ref().map(|prd| yaml_string(prd.as_str()))),
        ("prd_digest", prd_digest.as_ref().map(|digest| yaml_string(digest.as_str()))),
        ("base_sha", base_sha.as_deref().map(yaml_string)),
    ];
    let text = work.read(path)?.filter(|text| text != old.text.as_str());
    let text = text.ok_or_else(|| unchanged("the architect wrote nothing".into()))?;
    let new = Document::<Spec>::new(path, with_frontmatter(text.into(), &frontmatter));
    let findings: Vec<Finding> = new.findings().into_iter().filter(Finding::is_error).collect();
    if !findings.is_empty() {
        return Err(
            unchanged("the architect's version is not sound".into()).with_findings(findings)
        );
    }
    if project.read(path)?.as_deref() != Some(old.text.as_str()) {
        let message = format!("{path} was edited while the architect worked");
        return Err(Error::refused(message, "your edit is kept; fill in the scenarios by hand"));
    }
    project.write(path, new.text.as_str())?;
    let mut drift = spec::check(project, &[path.to_string()])?.report.into_data().findings;
    drift.retain(|finding| finding.code.topic() == Topic::Drift);
    Ok(drift)
}
