//! Wishes and scenarios, as they are shown beside a criterion.

use accord_formats::CriterionId;
use accord_formats::contract::WishTerms;
use accord_formats::expectations::{Wish, WishStatus};
use accord_formats::spec::Scenario;
use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::TracedTest;

/// A wish, with how it has fared.
#[derive(Clone, Serialize, JsonSchema)]
pub struct TracedWish {
    /// All that it asks for.
    #[serde(flatten)]
    pub terms: WishTerms,
    /// Its recorded status.
    pub status: WishStatus,
    /// The reason that its history gives for that status.
    pub reason: Option<String>,
    /// Why it may fail, if somebody has written that down.
    pub r#override: Option<String>,
    /// The criteria that deliver it.
    pub links: Vec<CriterionId>,
    /// The tests and checks that it cites itself.
    pub results: Vec<TracedTest>,
}

/// A scenario.
#[derive(Serialize, JsonSchema)]
pub struct TracedScenario {
    /// Its name, which may be empty.
    pub title: String,
    /// The steps of its background, then its own.
    pub steps: Vec<String>,
    /// Whether it is tagged `@guard`, and so says that behaviour stays as it is.
    pub guard: bool,
}

impl From<&Wish> for TracedWish {
    fn from(wish: &Wish) -> Self {
        let last = wish.history.last().filter(|line| line.to == Some(wish.status));
        Self {
            terms: WishTerms::of(wish),
            status: wish.status,
            reason: last.map(|line| line.reason.clone()),
            r#override: wish.override_.as_ref().map(ToString::to_string),
            links: wish.links.clone(),
            results: Vec::new(),
        }
    }
}

impl From<&Scenario> for TracedScenario {
    fn from(scenario: &Scenario) -> Self {
        let steps = scenario.background.iter().chain(&scenario.steps).cloned().collect();
        Self { title: scenario.title.clone(), steps, guard: scenario.is_guard }
    }
}
