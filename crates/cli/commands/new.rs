//! `new`: creates a feature's documents.

use accord_formats::markdown::PLACEHOLDER;
use accord_formats::task::Level;
use accord_formats::{CriterionRef, TaskId};
use accord_project::Result;
use accord_project::author::new::{Feature, Scaffold, scaffold};

use super::flags::non_empty;
use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::{suggest_approval, suggest_proof};
use crate::render::{next_step, status_line};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord new \"Account lockout\" --spec-only --criterion \"Five failed logins lock the account\"
  accord new \"Account lockout\" --wish \"Guessing a password gets nowhere\" \\
      --criterion \"Five failed logins lock the account\"

If only wishes or only criteria are given, they stand for both.")]
pub(crate) struct Args {
    /// The feature's name: a few words, in any language
    #[arg(value_parser = non_empty)]
    title: String,
    /// The task's ID, such as AUTH-0001 [default: the next free one]
    #[arg(long, value_name = "ID")]
    task: Option<TaskId>,
    /// Which files to create. L1: request and description. L2: also wishes. L3, L4: also PRD and
    /// spec [default: L3]
    #[arg(long)]
    level: Option<Level>,
    /// Write one file, the spec, and no task or PRD [default: `tasks.scaffold` in accord.toml]
    #[arg(long, conflicts_with_all = ["task", "level"])]
    spec_only: bool,
    /// The request, word for word [default: the title]
    #[arg(long, value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
    brief: Option<String>,
    /// Something that the person who asked wants; repeat for more
    #[arg(long = "wish", value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
    wishes: Vec<String>,
    /// Something that a test can show; repeat for more
    #[arg(long = "criterion", value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
    criteria: Vec<String>,
    /// A merged criterion that this work replaces, such as account-lockout/AC-001; repeat for more
    #[arg(long, value_name = "SLUG/AC")]
    supersedes: Vec<CriterionRef>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit> {
    let Args { title, task, level, spec_only, brief, wishes, criteria, supersedes } = args;
    let result = scaffold(
        &context.project()?,
        &Feature { title, task, level, spec_only, brief, wishes, criteria, supersedes },
    )?;
    context.out.warn(&result.warnings);
    context.out.print_result(&result, || describe(&result));
    Ok(Exit::Success)
}

fn describe(result: &Scaffold) -> String {
    let Scaffold { task, slug, .. } = result;
    let mut text: String = result.files.iter().map(|path| status_line("Created", path)).collect();
    if let Some(name) = &result.branch {
        text += &next_step(format_args!(
            "move to a branch, since this one takes only finished work: git switch -c {name}"
        ));
    }
    if !result.placeholders.is_empty() {
        let files: Vec<&str> = result.placeholders.iter().map(|path| path.as_str()).collect();
        text += &next_step(format_args!(
            "replace each placeholder, such as {PLACEHOLDER}, in {}",
            files.join(", ")
        ));
    }
    if result.spec.is_some() && result.gate.require_approval {
        text += &suggest_approval(slug);
    }
    text.extend(result.spec.is_some().then(suggest_proof));
    if let Some((task, wish)) = task.as_ref().zip(result.unlinked_wishes.first()) {
        text += &next_step(format_args!(
            "say what proves each wish that is no criterion: accord expect link {task} {wish} \
             --proof PATH::TEST"
        ));
    }
    text.extend(result.spec.is_none().then(|| next_step("see whether it may merge: accord gate")));
    text
}
