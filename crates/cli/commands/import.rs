use std::io::IsTerminal;
use std::path::PathBuf;

use accord_formats::{TaskId, one_line, shortened};
use accord_gate::Finding;
use accord_project::author::import::{
    Failed, Imported, Listed, Outcome, PLANS, Report, Request, Task, import, list,
};
use accord_project::{Error, Project, Result, Warning};
use serde_json::json;

use super::Context;
use super::generate::{changed_rows, left_out};
use super::new::{approve_next, prove_next};
use crate::output::Exit;
use crate::render::{self, columns, count, done, next, safe};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  accord import .cursor/plans/account_lockout_1a2b3c4d.plan.md

With no PATH, offers the plans in .cursor/plans.")]
pub(crate) struct Args {
    /// A plan, or a folder of plans
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Import every plan, except those whose to-dos are all done
    #[arg(long)]
    all: bool,
    /// The task's ID, such as AUTH-0001 [default: the next free one]
    #[arg(long, value_name = "ID")]
    task: Option<TaskId>,
    /// Write only the PRD and the spec
    #[arg(long, conflicts_with = "task")]
    no_task: bool,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Have the agent in `[agent]` write the scenarios, and report where they leave the PRD
    #[arg(long, conflicts_with = "dry_run")]
    agent: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Exit> {
    let Args { mut paths, all, task, no_task, dry_run, agent } = args;
    let project = context.project()?;
    let out = &context.out;
    if paths.is_empty() && !all {
        let plans = list(&project)?;
        let is_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if plans.is_empty() || out.is_json() || !is_terminal {
            out.result(&json!({ "imported": [], "plans": plans }), || listing(&plans));
            return Ok(Exit::Fine);
        }
        paths = pick(&plans)?;
        if paths.is_empty() {
            out.say("Nothing was picked: Space picks a plan, and Enter imports those picked.");
            return Ok(Exit::Fine);
        }
    }
    let task = if no_task { Task::None } else { task.map_or(Task::NextFree, Task::Named) };
    let mut report = import(&project, &Request { paths, only_open: all, task, dry_run })?;
    if agent {
        ask_architect(&project, &mut report, context);
    }
    out.warn(&report.warnings);
    for failed in &report.failed {
        let is_named = failed.message.contains(&failed.source);
        let place = if is_named { String::new() } else { format!("{}: ", failed.source) };
        out.say(render::error(&Error::refused(place + &failed.message, &failed.help)));
    }
    out.result(&report, || describe(&report));
    Ok(Exit::refused_if(!report.failed.is_empty()))
}

/// Only a spec that was just made: another may hold a person's words.
fn ask_architect(project: &Project, report: &mut Report, context: &Context) {
    let say = |text: &str| context.out.say(format!("  {}", safe(one_line(text))));
    for plan in &mut report.imported {
        let Some(spec) = plan.spec.clone().filter(|_| plan.outcome == Outcome::Created) else {
            let message =
                format!("{} was imported earlier, so no agent edits its spec", plan.source);
            report.warnings.push(Warning::new(message, "edit its scenarios by hand"));
            continue;
        };
        context.out.say(format!("The architect fills in the scenarios of {}", safe(&spec)));
        match accord_run::fill_in_scenarios(project, &spec, &say) {
            Ok(drift) => {
                let warning = |found: &Finding| {
                    Warning::new(format!("{spec}: {}", found.message), &found.help)
                };
                report.warnings.extend(drift.iter().map(warning));
                plan.drift = Some(drift);
            }
            Err(error) => report.failed.push(Failed::of(plan.source.clone(), error)),
        }
    }
}

fn rows(plans: &[Listed]) -> String {
    let row = |plan: &Listed| {
        let state = match (&plan.problem, plan.tasks) {
            (Some(_), _) => "cannot be read".into(),
            (None, 0) => "no to-dos".into(),
            (None, tasks) => format!("{} of {tasks} open", plan.open),
        };
        vec![
            safe(&plan.source),
            state,
            safe(shortened(plan.title.as_deref().unwrap_or_default(), 50)),
        ]
    };
    columns(&plans.iter().map(row).collect::<Vec<_>>())
}

fn listing(plans: &[Listed]) -> String {
    if plans.is_empty() {
        return format!("There are no plans in {PLANS}.\n") + &next("name one: accord import PATH");
    }
    rows(plans)
        + &next("import one, or all that are unfinished: accord import PATH, accord import --all")
}

fn pick(plans: &[Listed]) -> Result<Vec<PathBuf>> {
    let picked = dialoguer::MultiSelect::new()
        .with_prompt("Plans to import (Space picks, Enter confirms)")
        .items(rows(plans).lines().map(str::trim))
        .report(false)
        .interact_opt()
        .map_err(|error| {
            Error::cannot(
                format!("cannot ask which plans: {error}"),
                "name them: accord import PATH",
            )
        })?;
    Ok(picked.into_iter().flatten().filter_map(|at| Some(plans.get(at)?.path.clone())).collect())
}

fn describe(report: &Report) -> String {
    let whole = |plan: &Imported| one(plan, report.dry_run) + &left_out(&plan.left_out);
    let mut text: String = report.imported.iter().map(whole).collect();
    if !report.finished.is_empty() {
        let plans = count(report.finished.len(), "plan", "plans");
        text += &done("Left", format_args!("{plans} with no open to-do; name one to import it"));
    }
    if text.is_empty() && report.failed.is_empty() {
        return listing(&[]);
    }
    let has_new_contract = |plan: &Imported| {
        plan.outcome == Outcome::Created || !changed_rows(&plan.changes).is_empty()
    };
    if !report.dry_run && report.imported.iter().any(has_new_contract) {
        text +=
            &next("read the criteria, which are the contract; then see what is open: accord gate");
        let slug = match &report.imported[..] {
            [plan] => plan.slug.to_string(),
            _ => "SLUG".into(),
        };
        text.extend(report.gate.require_approval.then(|| approve_next(&slug)));
        text.extend(report.gate.require_proof.then(|| prove_next(&slug)));
    }
    text
}

fn one(plan: &Imported, dry_run: bool) -> String {
    let Imported { source, prd, .. } = plan;
    let files = |verb| -> String {
        plan.files
            .iter()
            .map(|path| done(if dry_run { "Would write" } else { verb }, path))
            .collect()
    };
    match (plan.outcome, &plan.spec) {
        (Outcome::Unchanged, Some(_)) => done("Fresh", format_args!("{source} is already {prd}")),
        (Outcome::Unchanged, None) => {
            done("Fresh", format_args!("{source} is already {prd}"))
                + &next(format_args!("it has no spec; make one: accord spec generate {prd}"))
        }
        (Outcome::Updated, spec) => {
            let rows = changed_rows(&plan.changes);
            let advice = next(format_args!("it has no spec; make one: accord spec generate {prd}"));
            done(
                "Changed",
                if rows.is_empty() { source.clone() } else { format!("{source}: {rows}") },
            ) + &files("Updated")
                + if spec.is_none() { &advice } else { "" }
        }
        (Outcome::Created, spec) => {
            let todos = count(plan.tasks, "to-do", "to-dos");
            let criteria = count(plan.criteria, "criterion", "criteria");
            let basis = plan.basis.map(|basis| format!(" from its {basis}")).unwrap_or_default();
            let advice = spec.iter().filter(|_| plan.criteria == 0).map(|spec| {
                next(format_args!(
                    "the plan has nothing to derive criteria from; the gate refuses {spec} until \
                     you write them"
                ))
            });
            done("Read", format_args!("{source}: {todos}, {criteria}{basis}"))
                + &files("Created")
                + &advice.collect::<String>()
        }
    }
}
