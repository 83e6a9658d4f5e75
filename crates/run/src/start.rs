//! `run`: all that can be wrong with a request is found before any agent starts.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use accord_formats::delivery::Backend;
use accord_formats::spec::{CriterionStatus, Spec};
use accord_formats::{CriterionId, Digest, RepoPath, Slug, TaskId};
use accord_gate::{SpecState, Topic};
use accord_project::decisions::approval::{self, Overview, Target};
use accord_project::inspect::bundle::{self, FeatureDocuments};
use accord_project::judge::gate;
use accord_project::{Error, Project, Result};

use crate::agent;
use crate::engine::{Event, Goal, RunId, Settings, Start};
use crate::goal_file;
use crate::journal::Journal;
use crate::local::is_claimed;
use crate::worktree::Checkout;

pub enum Source<'a> {
    /// A spec, or a task.
    Named(&'a str),
    File(&'a Path, BTreeMap<String, String>),
}

pub struct Request<'a> {
    pub source: Source<'a>,
    pub backend: Option<Backend>,
    pub max_iterations: Option<NonZeroU32>,
    pub autonomous: bool,
    pub opens_pr: bool,
}

/// Puts a new run on record. Nothing else happens until it is driven.
pub fn start(project: &Project, request: &Request<'_>) -> Result<Journal> {
    let config = project.settings()?;
    let top = project.top()?;
    let checkout = Checkout(top);
    checkout.require_identity()?;
    let mut settings = Settings {
        agent: config.agent,
        human: config.human,
        budget: config.budget,
        delivery: config.delivery,
        autonomous: request.autonomous,
        opens_pr: request.opens_pr,
    };
    let (name, goal, base) = aim(project, &request.source, &mut settings)?;
    settings.agent.backend = request.backend.unwrap_or(settings.agent.backend);
    settings.agent.max_iterations = request.max_iterations.unwrap_or(settings.agent.max_iterations);
    agent::anchor_programs(&mut settings.agent, top);
    agent::ensure_present(agent::required_agents(project, &goal, &settings.agent)?, top)?;
    let chosen = settings.agent.worktrees.as_ref().map(|folder| top.join(folder));
    let home = chosen.unwrap_or_else(|| default_worktrees_folder(project, top));
    let branch = |id: &RunId| format!("accord/{id}");
    let is_taken = |id: &RunId| {
        home.join(&id.0).exists()
            || checkout
                .git(&["show-ref", "--verify", &format!("refs/heads/{}", branch(id))])
                .is_ok()
    };
    let name = Slug::from_title(&name).map_or("run".into(), |slug| slug.to_string());
    let journal = Journal::create(project, &name, &is_taken)?;
    let run = journal.id.clone();
    let start = Start {
        worktree: home.join(&run.0),
        branch: branch(&run),
        checkout: top.to_owned(),
        run,
        goal,
        settings,
        base,
    };
    journal.append(&Event::Started(Box::new(start)))?;
    Ok(journal)
}

/// What the run is named after, its goal, and the commit that it starts at.
fn aim(
    project: &Project,
    source: &Source<'_>,
    settings: &mut Settings,
) -> Result<(String, Goal, String)> {
    let checkout = Checkout(project.top()?);
    let head = || {
        checkout.head().map_err(|_| {
            Error::cannot("a run starts from a commit, and there is none", "commit something first")
        })
    };
    Ok(match source {
        Source::File(typed, variables) => {
            let brief = goal_file::read(&project.reach(typed)?, variables, settings)?;
            let stem = typed.file_stem().unwrap_or_default().to_string_lossy();
            (stem.into_owned(), Goal::File(brief), head()?)
        }
        Source::Named(name) => match bundle::find(project, name)? {
            FeatureDocuments { spec: None, task: Some(task), slug, task_files, prd, .. } => {
                require_sound(project, &task, task_files.iter().chain(&prd))?;
                let base = gate::base_of_work(project, &project.settings()?)?
                    .map_or_else(head, |base| Ok(base.to_string()))?;
                (task.to_string(), Goal::Task { task, spec: slug }, base)
            }
            bundle => {
                let base = base_of(project, &bundle, settings)?;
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

/// The commit that the spec was written against, if the spec may go into development.
pub(crate) fn base_of(
    project: &Project,
    bundle: &FeatureDocuments,
    settings: &Settings,
) -> Result<String> {
    let slug = &bundle.slug;
    let target = Target { spec: bundle.spec_path.as_str(), ..Target::default() };
    let base = approval::ready_base(project, target)?.to_string();
    let Overview { state, changes, .. } = approval::show(project, target)?.overview;
    // No automatic approval takes the place of one that a person gave to other words.
    let may_pass = settings.passes_specs()
        && changes.is_none_or(|changes| changes.since != approval::ReviewOutcome::Approved);
    let help = match state {
        SpecState::Approved => return Ok(base),
        SpecState::Draft | SpecState::PendingReview if may_pass => return Ok(base),
        SpecState::Rejected => format!("see why: accord spec show {slug}"),
        _ => format!("a person reads it and runs: accord spec approve {slug}"),
    };
    let message = format!("{slug} is {state}, and only an approved spec goes into development");
    Err(Error::refused(message, help))
}

/// No agent may mend a task's files, and the gate would refuse the work for them.
fn require_sound<'a>(
    project: &Project,
    task: &TaskId,
    paths: impl Iterator<Item = &'a RepoPath>,
) -> Result<()> {
    let paths: Vec<&RepoPath> = paths.collect();
    let mut findings = gate::status(project)?.report.into_data().findings;
    findings.retain(|finding| {
        let is_flaw = finding.code.topic() == Topic::Document;
        is_flaw && finding.is_error() && paths.contains(&&finding.place.path)
    });
    if findings.is_empty() {
        return Ok(());
    }
    let message = format!("{task} is not ready for the architect");
    Err(Error::refused(message, "mend it, then try again").with_findings(findings))
}

/// A later phase cannot be built on a base that lacks the phases which have landed.
fn require_earlier_phases(project: &Project, bundle: &FeatureDocuments, base: &str) -> Result<()> {
    let checkout = Checkout(project.top()?);
    let path = &bundle.spec_path;
    let slug = &bundle.slug;
    let done_at = |commit: &str| {
        let text = checkout.git(&["cat-file", "blob", &format!("{commit}:{path}")]);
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

/// Outside the repository: cargo would take a folder in it for part of the user's workspace, and
/// agents refuse to write below `.git`.
pub(crate) fn default_worktrees_folder(project: &Project, top: &Path) -> PathBuf {
    let state =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let state = state
        .or_else(|| Some(std::env::home_dir()?.join(".local/state")))
        .unwrap_or_else(std::env::temp_dir);
    let unique = Digest::of([project.state_dir().as_os_str().as_encoded_bytes()]).cut(8);
    state
        .join("accord/worktrees")
        .join(format!("{}-{unique}", top.file_name().unwrap_or_default().display()))
}
