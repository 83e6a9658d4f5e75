//! The values that the template of a new spec is filled with.

use serde::Serialize;

use crate::markdown::{PLACEHOLDER, escape_cell, table};
use crate::prd::{Outline, Requirement};
use crate::spec::CriterionStatus;
use crate::spec::criteria::list_item;
use crate::{CriterionId, RepoPath, shortened};

/// The variables of the spec template. The strings are Markdown. Users can write their own
/// template, so the field names must not change.
#[derive(Serialize)]
pub struct Draft {
    contract: String,
    criteria: Vec<DraftCriterion>,
    files: Vec<String>,
    non_goals: Vec<String>,
}

#[derive(Serialize)]
struct DraftCriterion {
    id: CriterionId,
    text: String,
    title: String,
    scenarios: Vec<DraftScenario>,
}

#[derive(Serialize)]
struct DraftScenario {
    title: String,
    steps: Vec<String>,
}

impl Draft {
    /// The variables for a spec made from `outline`. If that has no criteria, there is one
    /// placeholder row, which the gate refuses.
    pub fn of(outline: &Outline) -> Self {
        let placeholder = [Requirement {
            text: format!("{PLACEHOLDER}: one thing that a test can show"),
            ..Requirement::default()
        }];
        let from_prd =
            if outline.criteria.is_empty() { &placeholder[..] } else { &outline.criteria };
        let numbered = || (1..).map(CriterionId).zip(from_prd);
        let has_notes = from_prd.iter().any(|it| !it.origin.is_empty());
        let mut columns = vec!["ID", "Requirement", "Status", "Evidence"];
        columns.extend(has_notes.then_some("Notes"));
        let row = |(id, from_prd): (CriterionId, &Requirement)| {
            let status = CriterionStatus::NotImplemented.to_string();
            let mut cells =
                vec![id.to_string(), escape_cell(&from_prd.text), status, String::new()];
            cells.extend(has_notes.then(|| escape_cell(&from_prd.origin)));
            cells
        };
        let criterion = |(id, from_prd): (CriterionId, &Requirement)| DraftCriterion {
            id,
            text: from_prd.text.clone(),
            title: scenario_title(&from_prd.text),
            scenarios: scenarios(from_prd),
        };
        Self {
            contract: table(&columns, &numbered().map(row).collect::<Vec<_>>()),
            criteria: numbered().map(criterion).collect(),
            files: outline.files.iter().map(file_entry).collect(),
            non_goals: outline.non_goals.iter().map(|text| list_item(text)).collect(),
        }
    }
}

/// A path as an entry of the file list.
pub(super) fn file_entry(path: &RepoPath) -> String {
    format!("`{path}`")
}

/// The PRD's own scenarios for a criterion. One that only repeated it would add nothing.
fn scenarios(from_prd: &Requirement) -> Vec<DraftScenario> {
    let draft = |title: Option<&str>, steps| DraftScenario {
        title: scenario_title(title.unwrap_or(&from_prd.text)),
        steps,
    };
    from_prd
        .scenarios
        .iter()
        .map(|scenario| draft(scenario.title.as_deref(), scenario.steps.clone()))
        .collect()
}

fn scenario_title(requirement: &str) -> String {
    let title = shortened(requirement.trim_end_matches(['.', '。']), 80);
    // An ID at the start of a title would be read as a second criterion of the scenario.
    let opens_with_id =
        title.split(' ').next().is_some_and(|word| CriterionId::all_in(word).next().is_some());
    if opens_with_id { format!("- {title}") } else { title }
}

/// The criterion's scenarios, each after a blank line.
pub(super) fn gherkin(id: CriterionId, from_prd: &Requirement) -> String {
    let scenario = |DraftScenario { title, steps }| {
        format!("\n\n  Scenario: {id} {title}\n    {}", steps.join("\n    "))
    };
    scenarios(from_prd).into_iter().map(scenario).collect()
}
