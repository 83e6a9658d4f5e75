//! How one contract differs from another, with the old and the new words in full.

use std::collections::HashSet;

use super::contract::{Contract, CriterionTerms, WishTerms, scenario_wording};
use crate::{shortened, wording};

/// How many unchanged words a summary keeps on each side of those that changed.
const CONTEXT_WORDS: usize = 4;

/// One part of a contract that was added, removed or reworded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The part, such as "AC-001" or "a non-goal".
    pub what: String,
    /// Its old text. Empty if it was added.
    pub old: String,
    /// Its new text. Empty if it was removed.
    pub new: String,
}

impl Difference {
    fn new(what: impl ToString, old: Option<impl ToString>, new: Option<impl ToString>) -> Self {
        let old = old.map(|text| text.to_string()).unwrap_or_default();
        let new = new.map(|text| text.to_string()).unwrap_or_default();
        Self { what: what.to_string(), old, new }
    }

    /// A short phrase for a message, which quotes the place where the texts differ.
    pub fn summary(&self) -> String {
        let [old, new] = [&self.old, &self.new].map(|text| Vec::from_iter(text.split_whitespace()));
        let same = old.iter().zip(&new).take_while(|(was, is)| was == is).count();
        let skipped = same.saturating_sub(CONTEXT_WORDS);
        let quoted = |words: &[&str]| {
            let dots = if skipped > 0 { "… " } else { "" };
            format!("\"{dots}{}\"", shortened(&words[skipped..].join(" "), 100))
        };
        let what = &self.what;
        match (old.is_empty(), new.is_empty()) {
            (true, _) => format!("{what} was added: {}", quoted(&new)),
            (_, true) => format!("{what} was removed: {}", quoted(&old)),
            _ => format!("{what} was {} and is {}", quoted(&old), quoted(&new)),
        }
    }
}

impl Contract {
    /// Each difference from `old` in what an approval covers.
    pub fn changes_since(&self, old: &Self) -> Vec<Difference> {
        let mut changes = Vec::new();
        for now in &self.criteria {
            changes.extend(of_criterion(old.criterion(now.id), Some(now)));
        }
        for was in old.criteria.iter().filter(|was| self.criterion(was.id).is_none()) {
            changes.extend(of_criterion(Some(was), None));
        }
        changes.extend(of_lists("a non-goal", &old.non_goals, &self.non_goals, wording));
        let [was, now] = [old, self].map(|contract| texts(&contract.supersedes));
        changes.extend(of_lists("a superseded criterion", &was, &now, str::to_owned));
        for now in &self.wishes {
            changes.extend(of_wish(old.wish(&now.id), Some(now)));
        }
        for was in old.wishes.iter().filter(|was| self.wish(&was.id).is_none()) {
            changes.extend(of_wish(Some(was), None));
        }
        if self.base_sha != old.base_sha {
            changes.push(Difference::new(
                "base_sha",
                old.base_sha.as_ref(),
                self.base_sha.as_ref(),
            ));
        }
        changes
    }

    /// Each difference from `old` in the list of files, which an approval does not cover.
    pub fn file_changes_since(&self, old: &Self) -> Vec<Difference> {
        of_lists("a listed file", &texts(&old.files), &texts(&self.files), str::to_owned)
    }
}

fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// Pairs the texts that only one list has, in their order. Two texts with one `key` are the same.
fn of_lists(
    what: &str,
    old: &[String],
    new: &[String],
    key: fn(&str) -> String,
) -> Vec<Difference> {
    let [gone, added] = [(old, new), (new, old)].map(|(these, others)| {
        let known = HashSet::<String>::from_iter(others.iter().map(|text| key(text)));
        Vec::from_iter(these.iter().filter(|text| !known.contains(&key(text))))
    });
    let pairs = 0..gone.len().max(added.len());
    pairs.map(|at| Difference::new(what, gone.get(at), added.get(at))).collect()
}

fn of_criterion(old: Option<&CriterionTerms>, new: Option<&CriterionTerms>) -> Vec<Difference> {
    let Some(id) = new.or(old).map(|terms| terms.id) else { return Vec::new() };
    let part = |what: String, read: fn(&CriterionTerms) -> Vec<String>, key| {
        let [old, new] = [old, new].map(|terms| terms.map(read).unwrap_or_default());
        of_lists(&what, &old, &new, key)
    };
    [
        part(id.to_string(), |terms| vec![terms.requirement.clone()], wording as fn(&str) -> _),
        part(format!("the phase of {id}"), |terms| texts(terms.phase.as_slice()), wording),
        part(format!("a scenario of {id}"), |terms| terms.scenarios.clone(), scenario_wording),
        part(format!("the background of {id}"), |terms| terms.inherited.clone(), scenario_wording),
    ]
    .concat()
}

fn of_wish(old: Option<&WishTerms>, new: Option<&WishTerms>) -> Vec<Difference> {
    let Some(id) = new.or(old).map(|terms| &terms.id) else { return Vec::new() };
    let part = |name: &str, read: fn(&WishTerms) -> Option<&String>, key| {
        let [old, new] = [old, new].map(|terms| Vec::from_iter(terms.and_then(read).cloned()));
        of_lists(&format!("{name} wish `{id}`"), &old, &new, key)
    };
    let mut changes = [
        part("the", |terms| Some(&terms.title), wording as fn(&str) -> _),
        part("the text of the", |terms| terms.wish.as_ref(), wording),
        part("the success criterion of the", |terms| terms.criterion.as_ref(), wording),
        part("the budget of the", |terms| terms.budget.as_ref(), wording),
        part("`contains` of the", |terms| terms.contains.as_ref(), str::to_owned),
        part("`lacks` of the", |terms| terms.lacks.as_ref(), str::to_owned),
    ]
    .concat();
    // A new wish often has the same words in several fields.
    changes.dedup_by(|a, b| (&a.old, &a.new) == (&b.old, &b.new));
    changes
}
