//! Starting a run. All that can be wrong with the request is found before any agent starts.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use accord_engine::{Goal, RunId, Settings, Start};
use accord_formats::delivery::{Backend, EngineKind};
use accord_formats::spec::{CriterionStatus, Spec};
use accord_formats::{CriterionId, RepoPath, Slug, TaskId};
use accord_gate::Topic;
use accord_git::Checkout;
use accord_project::inspect::bundle::{self, FeatureDocuments};
use accord_project::judge::{gate, sandbox};
use accord_project::{Error, Project, Result};

use super::live_run;
use crate::documents::{approved_base, is_claimed};
use crate::local::{Journal, branch_of, create_run, worktrees_folder};
use crate::shared::Sharing;
use crate::{agent, goal_file, trust};

/// What a run is started from.
pub enum Source<'a> {
    /// The spec or the task with this name.
    Named(&'a str),
    /// A goal file, with the values of its placeholders.
    File(&'a Path, BTreeMap<String, String>),
}

/// A request for a new run.
pub struct Request<'a> {
    /// What it is to build.
    pub source: Source<'a>,
    /// A back end in place of the one in the settings.
    pub backend: Option<Backend>,
    /// A number of rounds in place of the one in the settings.
    pub max_iterations: Option<NonZeroU32>,
    /// Whether it decides by itself wherever it would ask a person.
    pub autonomous: bool,
    /// Whether it ends with a pull request.
    pub opens_pr: bool,
}

/// Creates a run with the settings as they are now. Nothing else happens until it is driven.
pub fn start(project: &Project, request: &Request<'_>) -> Result<Journal> {
    let config = project.settings()?;
    let top = project.top()?;
    let checkout = Checkout::new(top);
    if !checkout.has_identity() {
        return Err(Error::invalid(
            "a run makes commits, and git has no user.name or user.email here",
            "set both: git config --global user.name NAME; git config --global user.email ADDRESS",
        ));
    }
    let mut settings = Settings {
        agent: config.agent,
        human: config.human,
        budget: config.budget,
        delivery: config.delivery,
        autonomous: request.autonomous,
        opens_pr: request.opens_pr,
    };
    let (name, goal, base) = find_goal(project, &request.source, &mut settings)?;
    settings.agent.backend = request.backend.unwrap_or(settings.agent.backend);
    settings.agent.max_iterations = request.max_iterations.unwrap_or(settings.agent.max_iterations);
    // The folder is this machine's, so it goes into the journal's location and not the settings.
    settings.agent.worktrees = None;
    let worktrees = worktrees_folder(project)?;
    let is_shared = config.engine.kind == EngineKind::Temporal;
    if !is_shared {
        sandbox::require(project)?;
        agent::require_installed(&agent::required_agents(project, &goal, &settings.agent)?, top)?;
    } else if let Some(command) = commands_to_land(project, &goal)?.first() {
        return Err(trust::not_protected(command));
    }

    let has_branch = |id: &RunId| {
        checkout.read_ref(&format!("refs/heads/{}", branch_of(id))).is_ok_and(|tip| tip.is_some())
    };
    let name = Slug::from_title(&name).map_or("run".into(), |slug| slug.to_string());
    let sharing = is_shared.then(|| Sharing::prepare(project, &goal, &settings, &base));
    let sharing = sharing.transpose()?;
    loop {
        let _only = live_run::reserve(project, &goal, None)?;
        let journal = Journal::create(project, &name, &worktrees, &has_branch)?;
        let run = journal.id.clone();
        let (goal, settings, base) = (goal.clone(), settings.clone(), base.clone());
        let start = Start { branch: branch_of(&run), run, goal, settings, base };
        let Some(sharing) = &sharing else { return create_run(&journal, start).map(|()| journal) };
        if let Some(journal) = sharing.publish(journal, start)? {
            return Ok(journal);
        }
    }
}

/// What the run is named after, its goal, and the commit that it starts at.
fn find_goal(
    project: &Project,
    source: &Source<'_>,
    settings: &mut Settings,
) -> Result<(String, Goal, String)> {
    let checkout = Checkout::new(project.top()?);
    let head = || {
        checkout.head().map_err(|error| {
            Error::invalid(
                "a run starts from a commit, and there is none",
                "commit something first",
            )
            .caused_by(error)
        })
    };
    Ok(match source {
        Source::File(typed, variables) => {
            let file = goal_file::read(
                &project.absolute_path(typed)?,
                project.top()?,
                variables,
                settings,
            )?;
            let stem = typed.file_stem().unwrap_or_default().to_string_lossy();
            (stem.into_owned(), Goal::File(file), head()?)
        }
        Source::Named(name) => match bundle::find(project, name)? {
            FeatureDocuments { spec: None, task: Some(task), slug, task_files, prd, .. } => {
                require_valid_task(project, &task, task_files.iter().chain(&prd))?;
                let base = gate::base_of_work(project, &project.settings()?)?
                    .map_or_else(head, |base| Ok(base.to_string()))?;
                (task.to_string(), Goal::Task { task, spec: slug }, base)
            }
            bundle => {
                let base = approved_base(project, &bundle, settings)?;
                require_earlier_phases(project, &bundle, &base)?;
                (bundle.slug.to_string(), Goal::Spec { spec: bundle.slug }, base)
            }
        },
    })
}

/// The commands that a run of `goal` takes from this checkout, as the protected branch lacks them.
pub fn commands_to_land(project: &Project, goal: &Goal) -> Result<Vec<String>> {
    if goal.spec().is_none() {
        return Ok(Vec::new());
    }
    let own = project.settings()?;
    let landed = gate::policy(project)?;
    let checks = own.checks.keys().filter(|name| !landed.checks.contains_key(*name));
    let lacks_runner = own.proof.command.is_some() && landed.proof.command.is_none();
    let runner = lacks_runner.then(|| "`proof.command`".to_owned());
    Ok(checks.map(|name| format!("check:{name}")).chain(runner).collect())
}

/// Refuses a task whose files have errors. No agent may fix them, so the gate would refuse the
/// work.
fn require_valid_task<'a>(
    project: &Project,
    task: &TaskId,
    paths: impl Iterator<Item = &'a RepoPath>,
) -> Result<()> {
    let paths: Vec<&RepoPath> = paths.collect();
    let mut findings = gate::status(project)?.report.into_data().findings;
    findings.retain(|finding| {
        let is_malformed = finding.code.topic() == Topic::Document;
        is_malformed && finding.is_error() && paths.contains(&&finding.place.path)
    });
    if findings.is_empty() {
        return Ok(());
    }
    let message = format!("{task} is not ready for the architect");
    Err(Error::refused(message, "fix it, then try again").with_findings(findings))
}

/// A later phase cannot be built on a base that lacks the phases which have landed.
fn require_earlier_phases(project: &Project, bundle: &FeatureDocuments, base: &str) -> Result<()> {
    let checkout = Checkout::new(project.top()?);
    let path = &bundle.spec_path;
    let slug = &bundle.slug;
    let done_at = |commit: &str| {
        let text = checkout.file_at(commit, path.as_str());
        let rows = Spec::parse(&text.unwrap_or_default().into(), path).criteria;
        rows.into_iter().filter(is_claimed).map(|row| row.id).collect::<Vec<_>>()
    };
    let Some(landed) = gate::base_of_work(project, &project.settings()?)? else { return Ok(()) };
    let at_base = done_at(base);
    let is_implemented = |id: &CriterionId| {
        let row = bundle.spec.as_ref().and_then(|spec| spec.parsed.criterion(*id));
        row.is_some_and(|row| row.status == Some(CriterionStatus::Implemented))
    };
    match done_at(&landed.to_string())
        .into_iter()
        .filter(is_implemented)
        .find(|id| !at_base.contains(id))
    {
        None => Ok(()),
        Some(id) => Err(Error::refused(
            format!("{id} has landed since the base_sha of {slug}, so a run there would lack it"),
            format!("move the base first: accord spec rebase {slug}"),
        )),
    }
}
