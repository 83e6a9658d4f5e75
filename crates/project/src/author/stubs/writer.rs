//! The code of the stubs.

use std::collections::HashSet;

use accord_formats::spec::{Criterion, Spec};
use accord_formats::{CriterionId, RepoPath, Text};
use accord_gate::Document;
use accord_source::stub::{Frame, Stub};
use accord_source::{TestState, definitions};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::words;
use crate::workspace::templates::Templates;
use crate::{Error, Result};

/// A failing test that stands for one scenario.
#[derive(Serialize, JsonSchema)]
pub struct WrittenStub {
    /// The name of the test.
    pub name: String,
    /// The criteria that cite it.
    pub criteria: Vec<CriterionId>,
}

/// One of the `tests` that a template is given.
#[derive(Serialize)]
struct Draft {
    id: CriterionId,
    name: String,
    steps: Vec<String>,
}

/// Writes the stubs for the end of `file`, whose text is `old`.
pub(super) struct Writer<'a> {
    pub(super) templates: Templates<'a>,
    pub(super) stub: &'a Stub,
    pub(super) file: &'a RepoPath,
    pub(super) old: &'a Text,
    pub(super) frame: &'a Frame,
}

impl Writer<'_> {
    /// The stubs of the `open` criteria, and the code of those that the file lacks.
    pub(super) fn compose(
        &self,
        spec: &Document<Spec>,
        open: &[&Criterion],
    ) -> Result<(Vec<WrittenStub>, String)> {
        let old = self.old.as_str().replace("\r\n", "\n");
        let known = definitions(self.file, old.as_bytes()).unwrap_or_default();
        let defined: HashSet<&str> = known.iter().map(|test| test.name.as_str()).collect();
        let mut stubs = Vec::new();
        let mut drafts = Vec::new();
        let mut taken = HashSet::new();
        let function = (self.stub.imported_test_function)(&old);
        let render = |tests: &[Draft], is_new: bool, imports: bool| {
            let values = json!({
                "spec": words::comment(spec.path.as_str()),
                "tests": tests,
                "package": self.frame.package,
                "class": self.frame.class,
                "library": self.frame.library,
                "is_new": is_new,
                "needs_import": imports,
                "function": function.unwrap_or("test"),
            });
            self.templates.render(self.stub.template_name, &values)
        };
        let plain = open.iter().filter(|row| spec.parsed.scenarios_of(row.id).next().is_none());
        let open: HashSet<CriterionId> = open.iter().map(|row| row.id).collect();
        let mut scenarios: Vec<_> = (spec.parsed.scenarios.iter())
            .filter_map(|one| Some((*one.criteria.iter().find(|id| open.contains(id))?, Some(one))))
            .chain(plain.map(|row| (row.id, None)))
            .collect();
        scenarios.sort_by_key(|(id, _)| *id);
        for (id, scenario) in scenarios {
            let requirement = spec.parsed.criterion(id).map_or("", Criterion::without_tag);
            let title = scenario
                .map(|it| it.title.as_str())
                .filter(|it| !it.is_empty())
                .unwrap_or(requirement);
            let heading = if scenario.is_some() {
                format!("Scenario: {title}")
            } else {
                format!("{id}: {title}")
            };
            let steps = scenario.into_iter().flat_map(|it| it.background.iter().chain(&it.steps));
            let steps: Vec<String> = [&heading]
                .into_iter()
                .chain(steps)
                .flat_map(|step| words::comment_lines(step))
                .collect();
            let stem = words::test_name(self.stub.name_prefix, id, title);
            for copy in 1.. {
                let name = if copy == 1 { stem.clone() } else { format!("{stem}_{copy}") };
                if !taken.insert(name.clone()) {
                    continue;
                }
                let draft = Draft { id, name: name.clone(), steps: steps.clone() };
                if !defined.contains(name.as_str()) {
                    drafts.push(draft);
                } else if !old.contains(render(&[draft], false, false)?.trim()) {
                    // Somebody's own test has this name. Only this very stub is cited again.
                    continue;
                }
                let criteria = scenario
                    .map_or(std::slice::from_ref(&id), |it| &it.criteria)
                    .iter()
                    .filter(|id| open.contains(id));
                stubs.push(WrittenStub { name, criteria: criteria.copied().collect() });
                break;
            }
        }
        let code = match drafts.is_empty() {
            true => String::new(),
            false => render(&drafts, old.is_empty(), function.is_none())?,
        };
        Ok((stubs, code))
    }

    /// Makes sure that each stub is a hollow test in `new`. A stub must never count as evidence,
    /// whatever a project's template or the file around it says.
    pub(super) fn check(&self, new: &Text, stubs: &[WrittenStub]) -> Result<()> {
        let found = definitions(self.file, new.as_str().as_bytes()).unwrap_or_default();
        let file = self.file;
        let help = "fix that, or choose another file with `--out`";
        stubs.iter().try_for_each(|WrittenStub { name, .. }| {
            match found.iter().find(|test| test.name == *name).map(|test| test.state) {
                Some(TestState::Hollow) => Ok(()),
                Some(TestState::Runs) => Err(Templates::unusable(
                    self.stub.template_name,
                    "a stub that the gate would take for a finished test",
                )),
                Some(TestState::Skipped) => Err(Error::refused(
                    format!("{name} would be skipped in {file}, so nothing was written"),
                    help,
                )),
                Some(TestState::NotATest) | None => Err(Error::refused(
                    format!(
                        "{name} would be no test at the end of {file}: something is left open \
                         there, or the template is at fault"
                    ),
                    help,
                )),
            }
        })
    }
}
