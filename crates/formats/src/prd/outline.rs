//! What a PRD asks for.

use super::survey::Survey;
use super::{files, node};
use crate::RepoPath;
use crate::keyword::keywords;
use crate::markdown::Markdown;

keywords! {
    /// The part of a PRD that its criteria come from.
    Basis {
        Acceptance = "acceptance",
        Requirements = "requirements",
        Verification = "verification",
        Todos = "to-dos",
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    /// `None` if there is nothing to derive criteria from.
    pub basis: Option<Basis>,
    pub goals: Vec<String>,
    /// No two have the same wording.
    pub criteria: Vec<Requirement>,
    pub files: Vec<RepoPath>,
    pub non_goals: Vec<String>,
}

/// One criterion. All texts are one line as a reader sees it: code spans, and no other markup.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirement {
    pub text: String,
    /// Where in the PRD it stands, for the Notes cell.
    pub origin: String,
    /// The PRD's own scenarios for it.
    pub stories: Vec<Story>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Story {
    pub title: Option<String>,
    /// Each with its Gherkin keyword.
    pub steps: Vec<String>,
}

impl Outline {
    pub(super) fn read(markdown: &Markdown, folder: &RepoPath) -> Self {
        let nodes = node::read(markdown);
        let survey = Survey::of(&nodes);
        let goals = survey.goals();
        let non_goals = survey.non_goals();
        let (basis, criteria) = match super::requirements::read(markdown) {
            none if none.is_empty() => survey.criteria(),
            asked => (Some(Basis::Requirements), asked),
        };
        Self { basis, goals, criteria, files: files::read(&nodes, folder), non_goals }
    }
}
