use accord_formats::expectations::edit::NewOverride;
use accord_formats::expectations::{EvidenceType, OverrideAuthor, OverrideClass, Wish, WishStatus};
use accord_formats::{CriterionId, TaskId, WishId, shortened};
use accord_project::author::expect::{self, Edited, NewWish, StatusChange};
use accord_project::{Result, Warning};
use clap::ArgMatches;
use owo_colors::OwoColorize;
use serde_json::{Value, json};

use super::expect_link::{self, Link, ProofFlags};
use super::{Context, decision, validator};
use crate::args::text;
use crate::output::Exit;
use crate::render::{self, columns, done, next, safe};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add a wish to a task
    #[command(after_help = "\
Example:
  accord expect add AUTH-0001 \"Guessing passwords is slow\" --link AC-001")]
    Add(Add),
    /// Link a wish to a check, test or file that proves it
    #[command(after_help = "\
Example:
  accord expect link AUTH-0001 fast-login --proof check:latency --budget \"< 100 ms\"")]
    Link(Link),
    /// Change a wish's status, and record why in its history
    #[command(after_help = "\
Example:
  accord expect set AUTH-0001 no-guessing met --reason \"The sixth login was refused\"")]
    Set(Set),
    /// Let a wish merge though it is partial, missed, reset or retired
    #[command(after_help = "\
Example:
  accord expect override AUTH-0001 no-guessing --reason \"Admins follow next week\"")]
    Override(Override),
    /// Add a wish for each criterion of the task's spec that has none
    #[command(after_help = "Example:\n  accord expect sync AUTH-0001")]
    Sync {
        /// The task's ID [default: every task that has a spec]
        #[arg(value_name = "ID")]
        task: Option<TaskId>,
    },
    /// Show a task's wishes and their verdict
    #[command(after_help = "Example:\n  accord expect show AUTH-0001")]
    Show {
        /// The task's ID, such as AUTH-0001
        #[arg(value_name = "ID")]
        task: TaskId,
    },
    /// Validate expectations files, in place of Datarim's check-expectations-checklist.sh
    #[command(after_help = "\
Examples:
  accord expect check --task AUTH-0001
  accord expect check --verify AUTH-0001")]
    Check(validator::Args),
}

#[derive(clap::Args)]
pub(crate) struct Add {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// What is wanted, in the words of the person who asked
    #[arg(value_parser = text)]
    text: String,
    /// How to tell that the wish is met [default: the text]
    #[arg(long, value_name = "TEXT", value_parser = text, allow_hyphen_values = true)]
    verify: Option<String>,
    /// The wish's permanent ID [default: made from the text]
    #[arg(long, value_name = "WISH")]
    id: Option<WishId>,
    #[command(flatten)]
    proof: ProofFlags,
    /// A criterion of the task's spec that delivers the wish; repeat for more
    #[arg(long, value_name = "AC")]
    link: Vec<CriterionId>,
}

#[derive(clap::Args)]
pub(crate) struct Set {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// The wish's ID, as `accord expect show` lists it
    wish: WishId,
    /// pending, met, partial, missed, n-a or deleted
    status: WishStatus,
    /// What you saw that gives it this status
    #[arg(long, value_name = "TEXT", value_parser = text, allow_hyphen_values = true)]
    reason: String,
    /// The phase of the work that this belongs to
    #[arg(long, value_parser = text)]
    phase: Option<String>,
    /// The pipeline step that the history line names, such as /dr-qa [default: accord]
    #[arg(long, value_parser = text)]
    stage: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct Override {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// The wish's ID, as `accord expect show` lists it
    wish: WishId,
    /// Why the wish may stay unmet; at least 10 characters
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
    /// Who overrides: operator or agent; an agent must give --class and --artifact
    #[arg(long, value_name = "WHO", default_value = "operator")]
    by: OverrideAuthor,
    /// The kind of reason: time-dependent, external-blocker, operator-authorized or plan-scope-boundary
    #[arg(long)]
    class: Option<OverrideClass>,
    /// The follow-up task, which the protected branch's backlog must list
    #[arg(long, value_name = "ID")]
    artifact: Option<TaskId>,
    #[command(flatten)]
    key: decision::Key,
}

pub(super) fn run(command: Command, matches: &ArgMatches, context: &Context) -> Result<Exit> {
    match command {
        Command::Add(args) => add(args, context)?,
        Command::Link(args) => expect_link::run(args, context)?,
        Command::Set(args) => set(&args, context)?,
        Command::Override(args) => override_wish(&args, context)?,
        Command::Sync { task } => sync(task.as_ref(), context)?,
        Command::Show { task } => show(&task, context)?,
        Command::Check(args) => return Ok(validator::run(&args, matches, context)),
    }
    Ok(Exit::Fine)
}

fn wish_data(wish: &Wish) -> Value {
    json!({
        "id": wish.id,
        "title": wish.title,
        "wish": wish.wish,
        "verify": wish.criterion,
        "status": wish.status,
        "evidence_type": wish.evidence_type,
        "links": wish.links,
        "proof": wish.proof,
        "budget": wish.budget,
        "contains": wish.contains,
        "lacks": wish.lacks,
        "override": wish.override_.as_ref().map(|written| &written.reason),
        "history": wish.history.iter().map(|line| &line.text).collect::<Vec<_>>(),
    })
}

pub(super) fn edited_data(edited: &Edited) -> Value {
    json!({
        "path": edited.path,
        "wishes": edited.wishes.iter().map(wish_data).collect::<Vec<_>>(),
    })
}

fn added(edited: &Edited) -> String {
    edited
        .wishes
        .iter()
        .map(|wish| done("Added", format_args!("wish `{}` to {}", wish.id, edited.path)))
        .collect()
}

fn add(args: Add, context: &Context) -> Result<()> {
    let Add { task, text, verify, id, proof, link } = args;
    let proof = proof.into_proof();
    let evidence_type = proof.evidence_type.unwrap_or(EvidenceType::Empirical);
    let edited = expect::add(
        &context.project()?,
        &task,
        NewWish { text, verify, id, evidence_type, links: link },
        &proof,
    )?;
    let step = |wish: &Wish| {
        if wish.has_own_proof() {
            return next(format_args!("once it should hold: accord prove {task}"));
        }
        next(format_args!(
            "once you have seen it work: accord expect set {task} {} met --reason \"what you saw\"",
            wish.id
        ))
    };
    context.out.result(&edited_data(&edited), || {
        added(&edited) + &edited.wishes.iter().map(step).collect::<String>()
    });
    Ok(())
}

fn set(args: &Set, context: &Context) -> Result<()> {
    let change = StatusChange {
        status: args.status,
        reason: &args.reason,
        phase: args.phase.as_deref(),
        stage: args.stage.as_deref(),
    };
    let (before, edited) = expect::set(&context.project()?, &args.task, &args.wish, &change)?;
    let failing =
        edited.wishes.iter().filter(|_| args.status.is_failing() && args.status != before);
    for earlier in failing.filter_map(|wish| wish.override_.as_ref()) {
        context.out.warn(&[Warning::new(
            format!("wish `{}` still has an earlier override: {}", args.wish, earlier.reason),
            format!("if it should not excuse this, remove its lines from {}", edited.path),
        )]);
    }
    context.out.result(&edited_data(&edited), || {
        done(
            "Set",
            format_args!(
                "wish `{}` from {before} to {} in {}",
                args.wish, args.status, edited.path
            ),
        )
    });
    Ok(())
}

fn override_wish(args: &Override, context: &Context) -> Result<()> {
    let new = NewOverride {
        reason: &args.reason,
        by: args.by,
        class: args.class,
        artifact: args.artifact.as_ref(),
    };
    let project = context.project()?;
    let (edited, decided) =
        expect::override_wish(&project, &args.task, &args.wish, &new, args.key.file())?;
    if let (OverrideAuthor::Agent, Some(follow_up)) = (args.by, &args.artifact)
        && let Ok((_, judgement)) = expect::show(&project, &args.task)
        && let Some(task) = judgement.report.expectations.first()
        && task.focus.iter().any(|id| id.same_as(&args.wish))
    {
        context.out.warn(&[Warning::new(
            "the override does not count for the gate yet",
            format!("list {follow_up} in the protected branch's backlog.md or tasks.md"),
        )]);
    }
    let mut data = edited_data(&edited);
    data["decision"] = json!(decided.as_ref().map(decision::data));
    context.out.result(&data, || {
        let what = format!("the {}'s override of wish `{}` in {}", args.by, args.wish, edited.path);
        let is_written = edited.wishes.iter().any(|wish| wish.status.is_failing());
        let written = if is_written { done("Recorded", what) } else { String::new() };
        written + &decided.as_ref().map(decision::recorded).unwrap_or_default()
    });
    Ok(())
}

fn sync(task: Option<&TaskId>, context: &Context) -> Result<()> {
    let all = expect::sync(&context.project()?, task)?;
    context.out.result(
        &json!({ "synced": all.iter().map(edited_data).collect::<Vec<_>>() }),
        || {
            let text: String = all.iter().map(added).collect();
            if all.is_empty() {
                done("Synced", "no spec names a task of this project; nothing was changed")
            } else if text.is_empty() {
                done("Synced", "each criterion already has a wish; nothing was changed")
            } else {
                text
            }
        },
    );
    Ok(())
}

fn show(id: &TaskId, context: &Context) -> Result<()> {
    let (wishes, judgement) = expect::show(&context.project()?, id)?;
    let report = &judgement.report;
    let (verdict, focus) =
        report.expectations.first().map(|task| (task.verdict, &task.focus)).unzip();
    let listed: Vec<Value> = wishes.iter().map(wish_data).collect();
    let data = json!({
        "task": id,
        "verdict": verdict,
        "focus": focus,
        "wishes": listed,
        "findings": report.findings,
    });
    context.out.result(&data, || {
        let row = |wish: &Wish| {
            let status = match wish.status {
                WishStatus::Met => wish.status.green().to_string(),
                status if status.is_failing() => status.red().to_string(),
                status => status.to_string(),
            };
            let links: Vec<String> = wish.links.iter().map(ToString::to_string).collect();
            vec![status, safe(&wish.id), safe(shortened(&wish.title, 70)), links.join(", ")]
        };
        let causes =
            report.findings.iter().filter(|finding| finding.code != accord_gate::Code::WishPending);
        let verdict = verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
        format!(
            "{}{}: {verdict}\n{}",
            render::findings(causes),
            id.bold(),
            columns(&wishes.iter().map(row).collect::<Vec<_>>())
        )
    });
    Ok(())
}
