use std::fmt::Display;

use accord_formats::markdown::PLACEHOLDER;
use accord_formats::task::Level;
use accord_formats::{CriterionRef, TaskId};
use accord_project::Result;
use accord_project::author::new::{Feature, Scaffold, scaffold};

use super::Context;
use crate::args::text;
use crate::output::Exit;
use crate::render::{done, next};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  accord new \"Account lockout\" --wish \"Guessing a password gets nowhere\" \\
      --criterion \"Five failed logins lock the account\"

If only wishes or only criteria are given, they stand for both.")]
pub(crate) struct Args {
    /// The feature's name: a few words, in any language
    #[arg(value_parser = text)]
    title: String,
    /// The task's ID, such as AUTH-0001 [default: the next free one]
    #[arg(long, value_name = "ID")]
    task: Option<TaskId>,
    /// Which files to create. L1: request and description. L2: also wishes. L3, L4: also PRD and
    /// spec
    #[arg(long, default_value = "L3")]
    level: Level,
    /// The request, word for word [default: the title]
    #[arg(long, value_name = "TEXT", value_parser = text, allow_hyphen_values = true)]
    brief: Option<String>,
    /// Something that the person who asked wants; repeat for more
    #[arg(long = "wish", value_name = "TEXT", value_parser = text, allow_hyphen_values = true)]
    wishes: Vec<String>,
    /// Something that a test can show; repeat for more
    #[arg(long = "criterion", value_name = "TEXT", value_parser = text, allow_hyphen_values = true)]
    criteria: Vec<String>,
    /// A merged criterion that this work replaces, such as account-lockout/AC-001; repeat for more
    #[arg(long, value_name = "SLUG/AC")]
    supersedes: Vec<CriterionRef>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Exit> {
    let Args { title, task, level, brief, wishes, criteria, supersedes } = args;
    let result = scaffold(
        &context.project()?,
        &Feature { title, task, level, brief, wishes, criteria, supersedes },
    )?;
    context.out.warn(&result.warnings);
    context.out.result(&result, || describe(&result));
    Ok(Exit::Fine)
}

pub(super) fn approve_next(slug: impl Display) -> String {
    next(format_args!("have a person read the spec and approve it: accord spec approve {slug}"))
}

pub(super) fn prove_next(slug: impl Display) -> String {
    next(format_args!("once it is built, run the cited tests: accord prove {slug}"))
}

fn describe(result: &Scaffold) -> String {
    let Scaffold { task, slug, .. } = result;
    let mut text: String = result.files.iter().map(|path| done("Created", path)).collect();
    if let Some(name) = &result.branch {
        text += &next(format_args!(
            "move to a branch, since this one takes only finished work: git switch -c {name}"
        ));
    }
    if !result.placeholders.is_empty() {
        let files: Vec<&str> = result.placeholders.iter().map(|path| path.as_str()).collect();
        text += &next(format_args!(
            "replace each placeholder, such as {PLACEHOLDER}, in {}",
            files.join(", ")
        ));
    }
    if result.spec.is_some() && result.gate.require_approval {
        text += &approve_next(slug);
    }
    if result.spec.is_some() {
        text += &next(format_args!(
            "build it, and cite each criterion's test: accord spec set {slug} AC-001 implemented \
             --evidence PATH::TEST"
        ));
    }
    if result.spec.is_some() && result.gate.require_proof {
        text += &prove_next(slug);
    }
    if let Some(wish) = result.wishes.first() {
        text += &next(format_args!(
            "check each wish, and record it: accord expect set {task} {wish} met --reason \"what \
             you saw\""
        ));
    }
    text + &next("see whether it may merge: accord gate")
}
