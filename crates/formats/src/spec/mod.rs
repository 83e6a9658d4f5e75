//! A spec: its table of criteria (the Acceptance Contract), their scenarios, and the lists of
//! files, non-goals and routes.

mod compare;
mod criteria;
mod document;
pub mod edit;
mod evidence;
mod feature_file;
pub mod generate;
mod gherkin;
mod keywords;
mod lists;
pub mod notes;
mod parse;
mod provenance;
mod sections;

pub use compare::CriterionMatch;
pub use criteria::{Criterion, CriterionStatus, Phase, Strength};
pub use document::Spec;
pub use evidence::{Evidence, parse_evidence};
pub use feature_file::{FeatureFile, FeatureScenario};
pub use gherkin::Scenario;
pub use sections::Route;
