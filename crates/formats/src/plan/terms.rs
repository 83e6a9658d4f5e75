//! The things that a plan or a PRD asks for, in a form that can be compared with a later version.

use crate::prd::Outline;
use crate::{Digest, wording};

/// A criterion with its scenarios, a step, or a non-goal.
#[derive(Clone, Debug)]
pub struct Term {
    /// A short digest of it. Layout, letter case and ticked checkboxes do not affect it.
    pub key: Digest,
    /// Like `key`, but with each path reduced to its last part, since importing rewrites local
    /// paths.
    pub key_without_paths: Digest,
    /// The criterion or non-goal itself.
    pub text: String,
    /// Where in its document it comes from.
    pub origin: String,
    /// Whether it is a non-goal and not a criterion.
    pub is_non_goal: bool,
}

impl Term {
    /// The criteria of `outline`, its steps, and then its non-goals.
    pub fn all(outline: &Outline) -> Vec<Self> {
        let criteria = outline.criteria.iter().chain(&outline.steps).map(|criterion| {
            let mut scenarios: Vec<String> =
                criterion.scenarios.iter().map(|scenario| scenario.steps.join(" ")).collect();
            scenarios.sort_by_cached_key(|scenario| wording(scenario));
            Self::new(&criterion.text, &scenarios, &criterion.origin, false)
        });
        let non_goals = outline.non_goals.iter().map(|text| Self::new(text, &[], "", true));
        criteria.chain(non_goals).collect()
    }

    fn new(text: &str, scenarios: &[String], origin: &str, is_non_goal: bool) -> Self {
        let key = |change: fn(&str) -> String| {
            let texts = std::iter::once(text).chain(scenarios.iter().map(String::as_str));
            let words = texts.map(|text| words(&change(text)));
            Digest::of(words.chain(is_non_goal.then(String::new))).cut(8)
        };
        Self {
            key: key(str::to_owned),
            key_without_paths: key(crate::prd::without_paths),
            text: text.to_owned(),
            origin: origin.to_owned(),
            is_non_goal,
        }
    }
}

/// `text` without spaces, and without the punctuation in code, since a formatter may change both.
fn words(text: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => part.replace(['"', '\'', ';', ','], ""),
    };
    wording(&text.split('`').enumerate().map(part).collect::<String>()).replace(' ', "")
}
