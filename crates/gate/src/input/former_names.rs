//! A renamed spec keeps the rules that its approvals gave it under the old name.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use accord_formats::decision::{Decision, DecisionKind, FOLDER, Subject};
use accord_formats::spec::Spec;
use accord_formats::{CriterionId, RepoPath, Slug, TaskId, wording};

use super::gate_input::GateInput;
use crate::documents::{Document, ReadError, SpecSummary, list_documents};
use crate::records::{Decisions, read_record};

/// The decisions on specs that no longer have a file. They are read when they are first needed.
#[derive(Default)]
pub struct FormerNames(OnceLock<Result<FormerSpecs, ReadError>>);

#[derive(Default)]
struct FormerSpecs {
    /// The task and the binding rules of each spec that has some.
    specs: Vec<(Option<TaskId>, Vec<String>)>,
    /// For the ID and wording of a criterion, the indexes of the specs that had it.
    by_criterion: HashMap<(CriterionId, String), Vec<usize>>,
}

impl FormerNames {
    /// The binding rules of a spec whose own decisions are `own`.
    ///
    /// Until it is approved under its present name, it has the rules of each former spec with the
    /// same task and a criterion in common.
    pub fn binding_rules(
        &self,
        input: &GateInput<'_>,
        document: &Document<Spec>,
        own: &Decisions,
    ) -> Result<Vec<String>, ReadError> {
        if own.iter().any(|decision| matches!(decision.kind, DecisionKind::Approve { .. })) {
            return Ok(own.binding_rules());
        }
        let former = self.0.get_or_init(|| FormerSpecs::read(input));
        Ok(former.as_ref().map_err(ReadError::clone)?.rules_for(&document.parsed))
    }
}

impl FormerSpecs {
    fn read(input: &GateInput<'_>) -> Result<Self, ReadError> {
        let mut former = Self::default();
        let records = input.head.list(&RepoPath::listed(FOLDER).join("specs"))?;
        if records.is_empty() {
            return Ok(former);
        }
        let folder_of = |spec: &RepoPath| Subject::Spec(Slug::from_file_stem(spec.stem())).folder();
        let present = list_documents::<SpecSummary>(input.head, input.layout)?;
        let mut seen: BTreeSet<RepoPath> = present.iter().map(folder_of).collect();
        for path in records.iter().filter(|path| path.extension() == "json") {
            if seen.insert(path.parent())
                && let Some(Ok(first)) = read_record::<Decision>(input.head, path)?
            {
                former.add(&input.decisions(&first.subject)?);
            }
        }
        Ok(former)
    }

    fn add(&mut self, decisions: &Decisions) {
        let rules = decisions.binding_rules();
        let is_retired = decisions.iter().any(|it| matches!(it.kind, DecisionKind::Retire { .. }));
        let last = decisions.iter().rev().find_map(|decision| decision.kind.contract());
        let Some(contract) = last.filter(|_| !is_retired && !rules.is_empty()) else { return };
        for terms in &contract.criteria {
            let key = (terms.id, wording(&terms.requirement));
            self.by_criterion.entry(key).or_default().push(self.specs.len());
        }
        self.specs.push((contract.task.clone(), rules));
    }

    fn rules_for(&self, spec: &Spec) -> Vec<String> {
        if self.specs.is_empty() {
            return Vec::new();
        }
        let keys = spec.criteria.iter().map(|it| (it.id, wording(&it.requirement)));
        let related: BTreeSet<&usize> =
            keys.filter_map(|key| self.by_criterion.get(&key)).flatten().collect();
        let related = related.into_iter().filter_map(|index| self.specs.get(*index));
        let rules = related.filter(|(task, _)| *task == spec.task).flat_map(|(_, rules)| rules);
        let mut seen = BTreeSet::new();
        rules.filter(|rule| seen.insert(*rule)).cloned().collect()
    }
}
