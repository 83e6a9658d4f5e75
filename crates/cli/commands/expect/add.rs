//! `expect add` and `expect sync`, which add wishes to a task.

use accord_formats::expectations::{EvidenceType, Wish};
use accord_formats::{CriterionId, TaskId, WishId};
use accord_project::author::evidence;
use accord_project::author::expect::{self, Edited, NewWish};
use accord_project::results::{WishSyncOutput, WishesOutput};
use accord_project::{Result, Warning};

use super::link::ProofFlags;
use crate::commands::flags::non_empty;
use crate::context::Context;
use crate::render::{next_step, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// What is wanted, in the words of the person who asked
    #[arg(value_parser = non_empty)]
    text: String,
    /// How to tell that the wish is met [default: the text]
    #[arg(long, value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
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

pub(super) fn run(args: Args, context: &Context) -> Result<()> {
    let Args { task, text, verify, id, proof, link } = args;
    let project = context.project()?;
    let proof = proof.into_proof(&project);
    let evidence_type = proof.evidence_type.unwrap_or(EvidenceType::Empirical);
    let edited = expect::add(
        &project,
        &task,
        NewWish { text, verify, id, evidence_type, links: link },
        &proof,
    )?;
    // A wish is often written before what will prove it.
    context.out.warn(evidence::require(&project, &proof.proof).err().map(Warning::from).as_slice());
    let step = |wish: &Wish| {
        if wish.has_own_proof() || !wish.links.is_empty() {
            return next_step(format_args!("once it should hold: accord prove {task}"));
        }
        next_step(format_args!(
            "once you have seen it work: accord expect set {task} {} met --reason \"what you saw\"",
            wish.id
        ))
    };
    context.out.print_result(&WishesOutput::from(&edited), || {
        describe_added(&edited) + &edited.wishes.iter().map(step).collect::<String>()
    });
    Ok(())
}

pub(super) fn sync(task: Option<&TaskId>, context: &Context) -> Result<()> {
    let all = expect::sync(&context.project()?, task)?;
    context.out.print_result(
        &WishSyncOutput { synced: all.iter().map(WishesOutput::from).collect() },
        || {
            let text: String = all.iter().map(describe_added).collect();
            if all.is_empty() {
                status_line("Synced", "no spec names a task of this project; nothing was changed")
            } else if text.is_empty() {
                status_line("Synced", "each criterion already has a wish; nothing was changed")
            } else {
                text
            }
        },
    );
    Ok(())
}

fn describe_added(edited: &Edited) -> String {
    edited
        .wishes
        .iter()
        .map(|wish| status_line("Added", format_args!("wish `{}` to {}", wish.id, edited.path)))
        .collect()
}
