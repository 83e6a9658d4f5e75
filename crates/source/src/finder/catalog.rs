//! Definitions, sorted so that a citation is looked up without reading them all.

use std::collections::BTreeSet;
use std::ops::Deref;

use super::definition::{Definition, SEPARATORS, fixed_pieces, without_arguments};

/// A list of definitions with an index by name. It derefs to the list, and its look-ups give
/// indices into that.
pub struct Catalog {
    all: Vec<Definition>,
    /// Indices into `all`, sorted by name and then by innermost scope.
    sorted: Vec<usize>,
    /// The indices of the names that have placeholders.
    templates: Vec<usize>,
}

impl Catalog {
    /// Builds the index. The definitions keep their order.
    pub fn new(all: Vec<Definition>) -> Self {
        let mut sorted = Vec::from_iter(0..all.len());
        sorted.sort_unstable_by_key(|&at| (&all[at].name, all[at].scope.outwards().next()));
        let templates = (0..all.len()).filter(|&at| fixed_pieces(&all[at].name).len() > 1);
        Self { templates: templates.collect(), sorted, all }
    }

    /// The definitions that `cited` names, with or without their scopes.
    pub fn cited_as(&self, cited: &str) -> Vec<usize> {
        let mut found = BTreeSet::new();
        for spelling in BTreeSet::from([cited, without_arguments(cited)]) {
            for (before, name) in splits(spelling) {
                let named = self.named(name);
                if before.is_empty() {
                    found.extend(named);
                } else if !named.is_empty() {
                    let scopes = SEPARATORS.iter().filter_map(|mark| before.strip_suffix(mark));
                    for scope in scopes.flat_map(splits).map(|(_, end)| Some(end)).chain([None]) {
                        found.extend(
                            self.equal_range(named, scope, |it| it.scope.outwards().next()),
                        );
                    }
                }
            }
        }
        found.into_iter().filter(|&at: &usize| self.all[at].is_cited_as(cited)).collect()
    }

    /// The definitions that a runner would report as `cited`, with placeholders filled in.
    pub fn reported_as(&self, cited: &str) -> Vec<usize> {
        let spellings = [cited, &cited.replace(' ', "_")];
        let named = spellings.into_iter().flat_map(splits).flat_map(|(_, name)| self.named(name));
        let found: BTreeSet<usize> = named.chain(&self.templates).copied().collect();
        found.into_iter().filter(|&at| self.all[at].is_reported_as(cited)).collect()
    }

    fn named(&self, name: &str) -> &[usize] {
        self.equal_range(&self.sorted, name, |definition| definition.name.as_str())
    }

    /// Those of `sorted` whose `key` is `wanted`.
    fn equal_range<'a, 's, K: Ord>(
        &'a self,
        sorted: &'s [usize],
        wanted: K,
        key: impl Fn(&'a Definition) -> K,
    ) -> &'s [usize] {
        let rest = &sorted[sorted.partition_point(|&at| key(&self.all[at]) < wanted)..];
        &rest[..rest.partition_point(|&at| key(&self.all[at]) == wanted)]
    }
}

impl Deref for Catalog {
    type Target = [Definition];

    fn deref(&self) -> &[Definition] {
        &self.all
    }
}

/// Every way to cut `text` in two.
fn splits(text: &str) -> impl Iterator<Item = (&str, &str)> {
    (0..=text.len()).filter_map(|at| text.split_at_checked(at))
}
