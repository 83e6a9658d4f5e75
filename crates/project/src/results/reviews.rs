//! The JSON of `review`.

use accord_formats::RepoPath;
use accord_formats::review::{Class, ItemId};
use accord_gate::ReviewItemStatus;
use schemars::JsonSchema;
use serde::Serialize;

use crate::author::review::{Resolved, Submitted};

/// A list of review items.
#[derive(Serialize, JsonSchema)]
pub struct ReviewListOutput {
    /// One item for each REVIEW comment or record.
    pub items: Vec<ReviewItemStatus>,
}

/// The result of `review submit` and `review strip`.
#[derive(Serialize, JsonSchema)]
pub struct ReviewSubmitOutput<'a> {
    items: Vec<RoutedItem<'a>>,
    /// The IDs of the items that were not on record before.
    recorded: &'a [ItemId],
}

/// A review item, and what is to happen with it.
#[derive(Serialize, JsonSchema)]
struct RoutedItem<'a> {
    #[serde(flatten)]
    item: &'a ReviewItemStatus,
    /// What is to happen with it, in words.
    route: String,
}

impl<'a> From<&'a Submitted> for ReviewSubmitOutput<'a> {
    fn from(submitted: &'a Submitted) -> Self {
        let routed = |item| RoutedItem { item, route: review_route(item, &submitted.rules) };
        Self { items: submitted.items.iter().map(routed).collect(), recorded: &submitted.recorded }
    }
}

/// The result of `review resolve`.
#[derive(Serialize, JsonSchema)]
pub struct ReviewResolveOutput<'a> {
    /// The first item. Null if there was none.
    item: Option<&'a ReviewItemStatus>,
    /// Every item.
    items: Vec<&'a ReviewItemStatus>,
    /// False if all were like this already.
    changed: bool,
}

impl<'a> From<&'a [Resolved]> for ReviewResolveOutput<'a> {
    fn from(all: &'a [Resolved]) -> Self {
        let items = Vec::from_iter(all.iter().map(|resolved| &resolved.item));
        Self { item: items.first().copied(), items, changed: all.iter().any(|it| it.changed) }
    }
}

/// What is to happen with `item`, in words. `rules` is the file that collects proposed rules.
pub fn review_route(item: &ReviewItemStatus, rules: &RepoPath) -> String {
    match item.class {
        _ if item.resolved => "closed".into(),
        Class::Fix => "back to implementation".into(),
        Class::Spec => "back to the spec".into(),
        Class::Question => "needs an answer".into(),
        class if !class.needs_action() && item.is_open() => {
            format!("open until a person confirms the {class}")
        }
        Class::Rule => format!("a candidate for the standards, in {rules}"),
        Class::Suggestion => "noted".into(),
    }
}
