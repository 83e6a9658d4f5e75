use accord_formats::CriterionId;
use accord_formats::spec::CriterionStatus;
use accord_gate::Severity;
use accord_project::Result;
use accord_project::author::spec;
use serde_json::json;

use super::{Context, decision};
use crate::output::Exit;
use crate::render::status::{rules, spec_rows};
use crate::render::{self, columns, count, done, next};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Create a spec from its PRD, or update it after the PRD has changed
    ///
    /// Unchanged criteria keep their ID, status and evidence; reworded ones start again. Rows,
    /// scenarios and list entries that a person wrote stay.
    #[command(after_help = "Example:\n  accord spec generate account-lockout")]
    Generate(super::generate::Args),
    /// Check that specs are well formed and that the tests they cite exist
    ///
    /// Criteria that are still open are listed, and are no error here. Criteria that only one of
    /// the spec and its PRD has are warnings.
    #[command(after_help = "Example:\n  accord spec check account-lockout")]
    Check {
        /// The specs to check [default: every spec]
        #[arg(value_name = "SLUG")]
        specs: Vec<String>,
    },
    /// Write a failing test for each scenario, and cite it
    ///
    /// Criteria that cite something already, or are waived, are left alone, and so are statuses
    /// and existing tests. The gate does not count a stub until it is filled in.
    #[command(after_help = "Example:\n  accord spec stubs account-lockout")]
    Stubs(super::stubs::Args),
    #[command(flatten)]
    Approval(super::approval::Command),
    /// Update the citations of tests that were moved or renamed
    ///
    /// Edits Evidence cells and the `proof:` fields of wishes, and nothing else. A test that is
    /// gone, or that may be one of several, is reported and left as it is cited (exit 1).
    #[command(after_help = "Example:\n  accord spec relink")]
    Relink(super::relink::Args),
    /// Set one criterion's status and evidence
    #[command(after_help = "\
Example:
  accord spec set account-lockout AC-001 implemented --evidence tests/lockout.rs::locks_on_fifth")]
    Set {
        /// The spec's slug, such as account-lockout
        #[arg(value_name = "SLUG")]
        spec: String,
        /// The criterion's ID, such as AC-001
        #[arg(value_name = "AC")]
        criterion: CriterionId,
        /// implemented, in-progress, partial, blocked or not-implemented
        status: CriterionStatus,
        /// What proves it: PATH::TEST, a unique test name, check:NAME or a file. Replaces the
        /// earlier evidence; repeat for more
        #[arg(long, value_name = "E")]
        evidence: Vec<String>,
    },
    /// Let a criterion merge unmet; rewording it ends the waiver
    #[command(after_help = "\
Example:
  accord spec waive account-lockout AC-003 --reason \"Support unlocks by hand\"")]
    Waive(super::waive::Waive),
    /// Accept a criterion as met, though no test or check proves it
    #[command(after_help = "\
Example:
  accord spec accept account-lockout AC-002 --reason \"Seen on the staging site\"")]
    Accept(super::waive::Accept),
}

pub(super) fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Generate(args) => super::generate::run(&args, context),
        Command::Stubs(args) => super::stubs::run(&args, context),
        Command::Approval(command) => super::approval::run(&command, context),
        Command::Waive(args) => super::waive::waive(&args, context),
        Command::Accept(args) => super::waive::accept(&args, context),
        Command::Relink(args) => super::relink::run(&args, context),
        Command::Check { specs } => check(&specs, context),
        Command::Set { spec, criterion, status, evidence } => {
            let change = spec::RowChange { status, evidence: &evidence };
            Ok(show_row(spec::set(&context.project()?, &spec, criterion, &change)?, context))
        }
    }
}

fn check(names: &[String], context: &Context) -> Result<Exit> {
    let report = spec::check(&context.project()?, names)?.report;
    let errors = report.findings.iter().filter(|finding| finding.is_error()).count();
    let data = json!({
        "valid": errors == 0,
        "specs": report.specs,
        "acceptanceCoverage": report.acceptance_coverage,
        "findings": report.findings,
    });
    context.out.result(&data, || {
        let rows = spec_rows(&report);
        let specs = count(rows.len(), "spec", "specs");
        format!(
            "{}{}\n{}Checked {specs}: {}.",
            render::findings(&report.findings),
            columns(&rows),
            rules(&report),
            count(errors, "error", "errors")
        )
    });
    Ok(Exit::refused_if(errors > 0))
}

pub(super) fn show_row(result: spec::EditedRow, context: &Context) -> Exit {
    let id = result.row.id;
    let status = result.row.status.map_or("", CriterionStatus::as_str);
    let doubts: Vec<_> =
        result.doubts.into_iter().map(|finding| finding.with_severity(Severity::Warning)).collect();
    if !doubts.is_empty() {
        context.out.say(render::findings(&doubts).trim_end());
    }
    let data = json!({
        "spec": result.slug,
        "path": result.path,
        "id": id,
        "status": status,
        "evidence": result.row.evidence,
        "findings": doubts,
        "decision": result.decision.as_ref().map(decision::data),
    });
    context.out.result(&data, || {
        let covered = result.covered;
        let total = result.criteria;
        let line = done(
            "Set",
            format_args!("{id} to {status} in {}; {covered} of {total} covered", result.path),
        ) + &result.decision.as_ref().map(decision::recorded).unwrap_or_default();
        if covered == total { line + &next("see whether it may merge: accord gate") } else { line }
    });
    Exit::Fine
}
