//! One criterion as a PRD states it.

use crate::text::keywords;

keywords! {
    /// The part of a PRD that its criteria come from.
    Basis {
        /// A section of acceptance criteria.
        Acceptance = "acceptance",
        /// Numbered requirements, or those of OpenSpec, spec-kit or Kiro.
        Requirements = "requirements",
        /// A test plan, or steps for checking the work.
        Verification = "verification",
        /// A list of to-dos or checkboxes.
        Todos = "to-dos",
    }
}

/// One criterion of a PRD. Each text is one line, with no Markdown except code spans.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirement {
    /// What must be true.
    pub text: String,
    /// Where in the PRD it comes from, for the Notes cell.
    pub origin: String,
    /// The PRD's own scenarios for it.
    pub scenarios: Vec<PrdScenario>,
}

/// A Given/When/Then scenario that a PRD spells out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrdScenario {
    /// Its title, if it has one.
    pub title: Option<String>,
    /// Its steps, each starting with its Gherkin keyword.
    pub steps: Vec<String>,
}
