//! The wishes and scenarios behind a gate's report, for the reports of a CI job.

use std::collections::BTreeMap;

use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::task::TaskFile;
use accord_formats::{CriterionId, Slug};
use accord_gate::{Document, Layout, Snapshot};
use accord_git::{Disk, Files};

use super::wanted::{TracedScenario, TracedWish};
use crate::workspace::policy::read_config;
use crate::{GateResult, Project, Result};

/// The wishes and scenarios behind the criteria of a gate's report, which the report leaves out.
#[derive(Default)]
pub struct Origins {
    /// By their task's name in upper case.
    wishes: BTreeMap<String, Vec<TracedWish>>,
    scenarios: BTreeMap<(Slug, CriterionId), Vec<TracedScenario>>,
}

impl Origins {
    /// Reads the documents that were judged, which need not be those of the work tree.
    pub fn read(project: &Project, result: &GateResult) -> Result<Self> {
        let files: Box<dyn Snapshot> = match result.head {
            Some(commit) => Box::new(Files::of_commit(&project.repo, commit)?),
            None => Box::new(Disk(project.top()?.to_owned())),
        };
        let files = &*files;
        let report = &result.report;
        let mut origins = Self::default();
        for spec in &report.specs {
            let document = Document::<Spec>::read(files, &spec.path)?;
            for scenario in document.iter().flat_map(|document| &document.parsed.scenarios) {
                for id in &scenario.criteria {
                    let own = origins.scenarios.entry((spec.spec.clone(), *id)).or_default();
                    own.push(scenario.into());
                }
            }
        }
        let names = report.expectations.iter().map(|task| task.task.to_uppercase());
        origins.wishes = names.map(|name| (name, Vec::new())).collect();
        let proposed = read_config(files)?.unwrap_or_default();
        let layout = Layout::new([report.policy.paths.clone(), proposed.paths]);
        for task in files.tasks(&layout)?.iter().cloned() {
            if let Some(wishes) = origins.wishes.get_mut(&task.name.to_uppercase())
                && let Some(file) =
                    Document::<Expectations>::read(files, &task.file(TaskFile::Expectations))?
            {
                wishes.extend(file.parsed.wishes.iter().map(TracedWish::from));
            }
        }
        Ok(origins)
    }

    /// The wishes of a task that was judged.
    pub fn wishes(&self, task: &str) -> &[TracedWish] {
        self.wishes.get(&task.to_uppercase()).map_or(&[], Vec::as_slice)
    }

    /// The scenarios of a criterion that was judged.
    pub fn scenarios(&self, spec: &Slug, id: CriterionId) -> &[TracedScenario] {
        self.scenarios.get(&(spec.clone(), id)).map_or(&[], Vec::as_slice)
    }
}
