//! `import --agent`: the architect fills in the scenarios of a spec that was derived from a plan.

use std::time::Duration;

use accord_formats::delivery::Role;
use accord_formats::spec::Spec;
use accord_formats::{RepoPath, yaml_string};
use accord_gate::{Document, Finding, Topic};
use accord_project::author::spec;
use accord_project::inspect::bundle;
use accord_project::{Error, Project, Result};
use serde_json::json;

use crate::agent::{self, Answer, Call, Ending};
use crate::engine::RunId;
use crate::local::{documents_of, stamped};
use crate::worktree::{Checkout, temporary_folder};

/// Returns how the spec then differs from its PRD. The agent works in a checkout of its own, from
/// which only a sound spec is taken.
pub fn fill_in_scenarios(
    project: &Project,
    path: &RepoPath,
    report: &dyn Fn(&str),
) -> Result<Vec<Finding>> {
    let found = bundle::find(project, path.as_str())?;
    let config = project.settings()?;
    let mut settings = config.agent;
    let budget = config.budget.step;
    agent::anchor_programs(&mut settings, project.top()?);
    let kept = |why: String| {
        Error::refused(
            format!("{why}, so {path} is as it was derived"),
            "edit its scenarios by hand",
        )
    };
    let old =
        found.spec.as_ref().ok_or_else(|| Error::cannot(format!("{path} is gone"), "try again"))?;
    let prd = found.prd.as_ref().map(|prd| project.read(prd)).transpose()?.flatten();
    let values = json!({ "spec_path": path, "spec": old.text.as_str(), "prd": prd });
    let prompt = project.render("prompt-scenarios.md", &values)?;

    let scratch = Scratch::of(Checkout(project.top()?))?;
    let work = project.worktree_at(scratch.folder.path())?;
    for document in documents_of(&found) {
        project.read(document)?.map_or(Ok(()), |text| work.write(document, &text))?;
    }
    let reply = agent::call(&Call {
        run: &RunId(format!("import-{}", found.slug)),
        role: Role::Architect,
        iteration: 1,
        prompt: &prompt,
        worktree: scratch.folder.path(),
        spec: Some(path),
        agent: &agent::agent_for(&settings, Role::Architect, Default::default()),
        timeout: Duration::from_secs(settings.timeout.get().into()),
        idle_timeout: Duration::from_secs(settings.idle_timeout.get().into()),
        budget,
        report,
    })?;
    match reply.ending {
        Ending::TimedOut => return Err(kept("the architect timed out".into())),
        Ending::OverBudget => return Err(kept("the architect ran out of budget".into())),
        Ending::Failed(why) => return Err(kept(format!("the architect failed: {why}"))),
        Ending::Said(text) => {
            if let Some(question) = Answer::in_text(&text).question {
                return Err(kept(format!("the architect asks \"{}\"", question.text)));
            }
        }
    }
    let Spec { task, prd, prd_digest, base_sha, .. } = &old.parsed;
    let head = [
        ("task", task.as_ref().map(ToString::to_string)),
        ("prd", prd.as_ref().map(|prd| yaml_string(prd.as_str()))),
        ("prd_digest", prd_digest.as_ref().map(|digest| yaml_string(digest.as_str()))),
        ("base_sha", base_sha.as_deref().map(yaml_string)),
    ];
    let text = work.read(path)?.filter(|text| text != old.text.as_str());
    let text = text.ok_or_else(|| kept("the architect wrote nothing".into()))?;
    let new = Document::<Spec>::new(path, stamped(text.into(), &head));
    let findings: Vec<Finding> = new.findings().into_iter().filter(Finding::is_error).collect();
    if !findings.is_empty() {
        return Err(kept("the architect's version is not sound".into()).with_findings(findings));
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

/// A checkout of HEAD that lasts as long as this does.
struct Scratch<'a> {
    home: Checkout<'a>,
    folder: tempfile::TempDir,
}

impl<'a> Scratch<'a> {
    fn of(home: Checkout<'a>) -> Result<Self> {
        let head = home.head().map_err(|_| {
            Error::cannot(
                "the architect reads a commit, and there is none",
                "commit something first",
            )
        })?;
        let folder = temporary_folder()?;
        home.git(&["worktree", "add", "-q", "--detach", &folder.path().to_string_lossy(), &head])?;
        Ok(Self { home, folder })
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let _ = self.home.git(&[
            "worktree",
            "remove",
            "--force",
            &self.folder.path().to_string_lossy(),
        ]);
    }
}
