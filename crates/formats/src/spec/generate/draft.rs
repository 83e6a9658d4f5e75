//! The parts of a spec as a PRD gives them.

use serde::Serialize;

use crate::markdown::{PLACEHOLDER, escape_cell, table};
use crate::prd::{Outline, Requirement};
use crate::spec::CriterionStatus;
use crate::spec::contract::list_item;
use crate::{CriterionId, RepoPath, shortened};

/// What the spec template is given. The lists hold Markdown.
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
    /// With no criteria it has a placeholder, which the gate refuses.
    pub fn of(outline: &Outline) -> Self {
        let stand_in = [Requirement {
            text: format!("{PLACEHOLDER}: one thing that a test can show"),
            ..Requirement::default()
        }];
        let asked = if outline.criteria.is_empty() { &stand_in[..] } else { &outline.criteria };
        let numbered = || (1..).map(CriterionId).zip(asked);
        let row = |(id, asked): (CriterionId, &Requirement)| {
            let status = CriterionStatus::NotImplemented.to_string();
            vec![
                id.to_string(),
                escape_cell(&asked.text),
                status,
                String::new(),
                escape_cell(&asked.origin),
            ]
        };
        let criterion = |(id, asked): (CriterionId, &Requirement)| DraftCriterion {
            id,
            text: asked.text.clone(),
            title: scenario_title(&asked.text),
            scenarios: scenarios(asked),
        };
        Self {
            contract: table(
                &["ID", "Requirement", "Status", "Evidence", "Notes"],
                &numbered().map(row).collect::<Vec<_>>(),
            ),
            criteria: numbered().map(criterion).collect(),
            files: outline.files.iter().map(file_entry).collect(),
            non_goals: outline.non_goals.iter().map(|text| list_item(text)).collect(),
        }
    }
}

pub(super) fn file_entry(path: &RepoPath) -> String {
    format!("`{path}`")
}

/// The PRD's own scenarios, or else the `Then` line alone.
fn scenarios(asked: &Requirement) -> Vec<DraftScenario> {
    let draft = |title: Option<&str>, steps| DraftScenario {
        title: scenario_title(title.unwrap_or(&asked.text)),
        steps,
    };
    if asked.stories.is_empty() {
        return vec![draft(None, vec![format!("Then {}", asked.text)])];
    }
    asked.stories.iter().map(|story| draft(story.title.as_deref(), story.steps.clone())).collect()
}

fn scenario_title(requirement: &str) -> String {
    let title = shortened(requirement.trim_end_matches(['.', '。']), 80);
    // An ID at the start of a title would be read as a second criterion of the scenario.
    let opens_with_id =
        title.split(' ').next().is_some_and(|word| CriterionId::all_in(word).next().is_some());
    if opens_with_id { format!("- {title}") } else { title }
}

/// The criterion's scenarios, each after a blank line.
pub(super) fn gherkin(id: CriterionId, asked: &Requirement) -> String {
    let scenario = |DraftScenario { title, steps }| {
        format!("\n\n  Scenario: {id} {title}\n    {}", steps.join("\n    "))
    };
    scenarios(asked).into_iter().map(scenario).collect()
}
