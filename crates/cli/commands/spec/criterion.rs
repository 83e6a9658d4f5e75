//! `spec set`, `spec waive` and `spec accept`, which each change one criterion.

use accord_formats::CriterionId;
use accord_formats::spec::CriterionStatus;
use accord_project::Result;
use accord_project::author::spec;
use accord_project::results::CriterionEditOutput;

use crate::commands::flags::Reason;
use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::describe_decision;
use crate::render::{describe_findings, status_line};

#[derive(clap::Args)]
pub(crate) struct Set {
    /// The spec's slug, such as account-lockout
    #[arg(value_name = "SLUG")]
    spec: String,
    /// The criterion's ID, such as AC-001
    #[arg(value_name = "AC")]
    criterion: CriterionId,
    /// implemented, in-progress, partial, blocked or not-implemented
    status: CriterionStatus,
    /// What proves it: PATH::TEST, a unique test name, check:NAME or a file. Replaces the earlier
    /// evidence; repeat for more
    #[arg(long, value_name = "E")]
    evidence: Vec<String>,
}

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

pub(super) fn set(args: &Set, context: &Context) -> Result<Exit> {
    let change = spec::RowChange { status: args.status, evidence: &args.evidence };
    Ok(print_criterion(
        spec::set(&context.project()?, &args.spec, args.criterion, &change)?,
        context,
    ))
}

pub(super) fn waive(args: &Waive, context: &Context) -> Result<Exit> {
    let Waive { spec, criterion, defer, why } = args;
    Ok(print_criterion(
        spec::waive(&context.project()?, spec, *criterion, *defer, why.options())?,
        context,
    ))
}

pub(super) fn accept(args: &Accept, context: &Context) -> Result<Exit> {
    let Accept { spec, criterion, evidence, why } = args;
    Ok(print_criterion(
        spec::accept(&context.project()?, spec, *criterion, evidence, why.options())?,
        context,
    ))
}

fn print_criterion(edited: spec::EditedRow, context: &Context) -> Exit {
    let result = CriterionEditOutput::from(&edited);
    if !result.findings.is_empty() {
        context.out.eprint(describe_findings(&result.findings).trim_end());
    }
    context.out.print_result(&result, || {
        let spec::EditedRow { slug, row, covered, criteria, needs_proof, .. } = &edited;
        let status = row.status.map_or("", CriterionStatus::as_str);
        let then = if *needs_proof {
            format!("now run it: accord prove {slug}")
        } else {
            format!("{covered} of {criteria} covered")
        };
        let line = status_line("Set", format_args!("{slug}/{} to {status}; {then}", row.id));
        line + &result.decision.as_ref().map(describe_decision).unwrap_or_default()
    });
    Exit::Success
}
