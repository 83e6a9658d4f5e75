//! Chooses the few remarks on tests that block nothing, and that a reviewer should see.

use std::collections::{HashMap, HashSet};

use super::Context;
use crate::evidence::{CitedBy, Target};
use crate::{Code, Finding, ReadError, ReportData};

/// How many remarks of each kind are kept. A reviewer who gets many reads none.
const MAX_OF_A_KIND: usize = 3;

pub(super) fn check(_: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let mut seen = HashSet::new();
    report.for_reviewer.retain(|survivor| seen.insert(survivor.diff.clone()));
    report.for_reviewer.truncate(MAX_OF_A_KIND);
    if report.strength_checks.is_empty() {
        return Ok(());
    }
    let mut citing = HashMap::<&Target, Vec<&CitedBy>>::new();
    for required in &report.required_tests {
        if matches!(required.cited_by, CitedBy::Criterion { .. }) {
            citing.entry(&required.target).or_default().push(&required.cited_by);
        }
    }
    let shared = report.strength_checks.iter().filter_map(|check| {
        let [only] = &check.tests[..] else { return None };
        let name = check.cited_by.full_name();
        let other = citing.remove(only)?.iter().map(|it| it.full_name()).find(|it| *it != name)?;
        let message = format!("the only evidence of {name}, `{only}`, also stands for {other}");
        let finding =
            Finding::new(Code::TestShared, check.place.clone(), message, "see that it checks both");
        Some(finding.with_subject(check.cited_by.subject()))
    });
    let shared = Vec::from_iter(shared.take(MAX_OF_A_KIND));
    report.for_reviewer.extend(shared);
    Ok(())
}
