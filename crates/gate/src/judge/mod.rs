//! The gate's one entry point, and the steps that it takes.

mod in_scope;
mod revert;
mod spec_check;

use accord_formats::RepoPath;
use accord_formats::config::CONFIG_FILE;

use crate::documents::ReadError;
use crate::evidence::{Proof, TestInputs};
use crate::findings::{Code, Finding, Place};
use crate::input::GateInput;
use crate::report::{Report, ReportData};
use crate::rules::{RULES, count_not_run};
use in_scope::judge_documents_in_scope;
use revert::excuse_revert;
use spec_check::adapt_to_spec_check;

/// Judges a change.
///
/// An error means that something could not be read, so there is no verdict. It is never a pass.
pub fn judge(input: &GateInput<'_>) -> Result<Report, ReadError> {
    let trusted = input.trusted_policy()?;
    let input = &GateInput { policy: trusted.as_ref().unwrap_or(input.policy), ..*input };
    let mut report = ReportData::new(input.policy.clone().into(), input.layout.clone().into());
    report.checked.files = input.change.map(|change| change.paths.len());
    let test_inputs = TestInputs::new(input.policy, input.layout, input.head);
    let mut changed = input.unlanded_change().into_iter().flat_map(|change| &change.paths);
    report.changes_work = changed.any(|path| !test_inputs.is_document(path));

    let context = judge_documents_in_scope(input, &mut report)?;
    for rule in RULES {
        rule(&context, &mut report)?;
    }

    sort_findings(&mut report.findings);
    report.checked.not_run = count_not_run(input, &report)?;
    excuse_revert(input, &mut report)?;
    report.findings.extend_from_slice(input.setup_findings);
    report.findings.extend(unchecked_proof(input, &report));
    adapt_to_spec_check(input, &mut report)?;
    Ok(Report::new(report))
}

/// Sorts by severity and place, and drops repeats.
fn sort_findings(findings: &mut Vec<Finding>) {
    findings.sort_by_cached_key(|it| (it.severity, it.place.path.clone(), it.place.line));
    // Several rules may read one broken record.
    findings.dedup_by(|a, b| {
        a.code == b.code && a.place.is_same_line(&b.place) && a.message == b.message
    });
}

/// The note that the policy wants test results, and that none can be had here.
fn unchecked_proof(input: &GateInput<'_>, report: &ReportData) -> Option<Finding> {
    let is_required = input.policy.gate.require_proof;
    let wants_results = report.required_tests.iter().any(|it| is_required || it.target.is_case());
    (wants_results && matches!(input.proof, Proof::Unchecked)).then(|| {
        Finding::new(
            Code::ProofUnchecked,
            Place::file(&RepoPath::listed(CONFIG_FILE)),
            "a server has no receipts and runs no tests, so proof was not checked",
            "run `accord gate --prove` as a required CI job",
        )
    })
}
