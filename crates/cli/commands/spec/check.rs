//! `spec check`: whether specs are well formed.

use accord_project::Result;
use accord_project::author::spec;
use accord_project::results::SpecCheckOutput;

use crate::context::Context;
use crate::output::Exit;
use crate::render::status::{describe_rules, spec_rows};
use crate::render::{count, describe_findings, table};

pub(super) fn run(names: &[String], context: &Context) -> Result<Exit> {
    let report = spec::check(&context.project()?, names)?.report;
    let result = SpecCheckOutput::from(&*report);
    context.out.print_result(&result, || {
        let errors = report.findings.iter().filter(|finding| finding.is_error()).count();
        format!(
            "{}{}\n{}Checked {}: {}.",
            describe_findings(&report.findings),
            table(&spec_rows(&report.specs, &report.acceptance_coverage)),
            describe_rules(&report.specs),
            count(report.specs.len(), "spec", "specs"),
            count(errors, "error", "errors")
        )
    });
    Ok(Exit::refused_if(!result.valid))
}
