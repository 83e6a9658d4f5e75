//! A spec under a new name keeps the rules that its approvals gave it under the old one.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use accord_formats::contract::Terms;
use accord_formats::decision::{Decision, DecisionKind, FOLDER, Subject};
use accord_formats::spec::Spec;
use accord_formats::{RepoPath, Slug, wording};

use crate::{Decisions, Document, GateInput, ReadError, read_record};

/// The decisions on specs that no longer have a file, read when they are first needed.
#[derive(Default)]
pub struct FormerNames(OnceLock<Vec<Decisions>>);

impl FormerNames {
    /// The binding rules of a spec. Its first approval under a new name takes over the old ones.
    pub fn binding_rules(
        &self,
        case: &GateInput<'_>,
        document: &Document<Spec>,
        own: &Decisions,
    ) -> Result<Vec<String>, ReadError> {
        if own.iter().any(|decision| matches!(decision.act, DecisionKind::Approve { .. })) {
            return Ok(own.binding_rules());
        }
        if self.0.get().is_none() {
            let _ = self.0.set(without_spec(case)?);
        }
        let spec = &document.parsed;
        let is_kept = |was: &Terms| {
            let row = spec.criterion(was.id);
            row.is_some_and(|row| wording(&row.requirement) == wording(&was.requirement))
        };
        let is_same_spec = |old: &&Decisions| {
            let last = old.iter().rev().find_map(|decision| decision.act.contract());
            last.is_some_and(|was| was.task == spec.task && was.criteria.iter().any(is_kept))
        };
        let former = self.0.get().into_iter().flatten().filter(is_same_spec);
        let mut rules = Vec::from_iter(former.flat_map(Decisions::binding_rules));
        let mut seen = BTreeSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
        Ok(rules)
    }
}

fn without_spec(case: &GateInput<'_>) -> Result<Vec<Decisions>, ReadError> {
    let records = case.head.list(&RepoPath::listed(FOLDER).join("specs"))?;
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let folder_of = |spec: &RepoPath| Subject::Spec(Slug::from_file_stem(spec.stem())).folder();
    let mut seen: BTreeSet<RepoPath> =
        case.layout.specs(case.head)?.iter().map(folder_of).collect();
    let mut found = Vec::new();
    for path in records.iter().filter(|path| path.extension() == "json") {
        if seen.insert(path.parent())
            && let Some(Ok(first)) = read_record::<Decision>(case.head, path)?
        {
            let decisions = case.decisions(&first.subject)?;
            let is_retired =
                decisions.iter().any(|it| matches!(it.act, DecisionKind::Retire { .. }));
            found.extend((!is_retired).then_some(decisions));
        }
    }
    Ok(found)
}
