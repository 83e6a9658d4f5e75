use accord_formats::CriterionId;
use accord_project::Result;
use accord_project::author::spec;

use super::Context;
use super::decision::Reason;
use super::spec::show_row;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Waive {
    /// The spec's slug, such as account-lockout
    #[arg(value_name = "SLUG")]
    spec: String,
    /// The criterion's ID, such as AC-001
    #[arg(value_name = "AC")]
    criterion: CriterionId,
    /// Set the status to deferred, for work that is only put off
    #[arg(long)]
    defer: bool,
    #[command(flatten)]
    why: Reason,
}

#[derive(clap::Args)]
pub(crate) struct Accept {
    /// The spec's slug, such as account-lockout
    #[arg(value_name = "SLUG")]
    spec: String,
    /// The criterion's ID, such as AC-001
    #[arg(value_name = "AC")]
    criterion: CriterionId,
    /// What shows it, such as "manual: what was seen". Replaces the earlier evidence; repeat for
    /// more [default: what it cites]
    #[arg(long, value_name = "E")]
    evidence: Vec<String>,
    #[command(flatten)]
    why: Reason,
}

pub(super) fn waive(args: &Waive, context: &Context) -> Result<Exit> {
    let Waive { spec, criterion, defer, why } = args;
    Ok(show_row(spec::waive(&context.project()?, spec, *criterion, *defer, why.voice())?, context))
}

pub(super) fn accept(args: &Accept, context: &Context) -> Result<Exit> {
    let Accept { spec, criterion, evidence, why } = args;
    Ok(show_row(
        spec::accept(&context.project()?, spec, *criterion, evidence, why.voice())?,
        context,
    ))
}
