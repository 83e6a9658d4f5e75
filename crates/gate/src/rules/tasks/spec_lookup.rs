//! The judged specs, arranged for the wishes that link to their criteria.

use std::collections::HashMap;

use accord_formats::{CriterionId, RepoPath};

use crate::documents::{Successors, TaskRef, group_by_task};
use crate::evidence::{CitedBy, RequiredTest};
use crate::rules::specs::JudgedSpec;

/// Finds the specs of a task, and the tests of a criterion.
pub(crate) struct SpecLookup<'a> {
    by_task: HashMap<String, Vec<&'a JudgedSpec>>,
    tests: HashMap<(&'a RepoPath, CriterionId), Vec<&'a RequiredTest>>,
    pub(super) successors: &'a Successors,
}

impl<'a> SpecLookup<'a> {
    /// `required_tests` are those that `specs` cite.
    pub(crate) fn new(
        specs: &'a [JudgedSpec],
        successors: &'a Successors,
        required_tests: &'a [RequiredTest],
    ) -> Self {
        let mut tests: HashMap<_, Vec<_>> = HashMap::new();
        for required in required_tests {
            if let CitedBy::Criterion { spec, id, .. } = &required.cited_by {
                tests.entry((spec, *id)).or_default().push(required);
            }
        }
        Self { by_task: group_by_task(specs, |spec| &spec.summary), tests, successors }
    }

    pub(super) fn specs_of(&self, task: &TaskRef) -> &[&'a JudgedSpec] {
        self.by_task.get(&task.name.to_ascii_uppercase()).map_or(&[], Vec::as_slice)
    }

    /// Whether the criterion `id` of one of `specs` cites something to run.
    pub(super) fn has_tests(&self, specs: &[&'a JudgedSpec], id: CriterionId) -> bool {
        specs.iter().any(|spec| !self.tests_of(spec, id).is_empty())
    }

    /// The tests and checks that the criterion `id` of `spec` cites.
    pub(super) fn tests_of(&self, spec: &'a JudgedSpec, id: CriterionId) -> &[&'a RequiredTest] {
        self.tests.get(&(&spec.summary.path, id)).map_or(&[], Vec::as_slice)
    }
}
