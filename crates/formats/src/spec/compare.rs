//! A spec beside what its PRD asks for.

use std::collections::{HashMap, HashSet};

use super::provenance::{Mark, key};
use super::{Criterion, Spec};
use crate::markdown::{PLACEHOLDER, is_stand_in};
use crate::prd::{Outline, Requirement};
use crate::{CriterionId, Digest, shortened, wording};

/// How much of their text two wordings share if one is a rewording of the other.
const ALIKE: f64 = 0.55;
/// Each new wording is compared with this many old ones at most, to bound the work.
const CANDIDATES: usize = 200;

#[derive(Clone, Copy, Debug)]
pub enum Pair<'a> {
    Same(&'a Criterion, &'a Requirement),
    /// The PRD has reworded the row.
    Reworded(&'a Criterion, &'a Requirement),
    /// A person has reworded the row, and the PRD has not.
    Edited(&'a Criterion, &'a Requirement),
    New(&'a Requirement),
    /// The spec had a row for it, which a person removed.
    Dropped(CriterionId, &'a Requirement),
    /// The PRD asked for the row once.
    Withdrawn(&'a Criterion),
    /// A person wrote the row.
    Own(&'a Criterion),
}

impl Spec {
    pub(super) fn mark(&self, id: CriterionId) -> Option<&Mark> {
        self.provenance.as_ref()?.0.criteria.get(&id)
    }

    /// Whether the row holds no words of a person's.
    fn is_as_generated(&self, row: &Criterion) -> bool {
        row.requirement.starts_with(PLACEHOLDER)
            || is_stand_in(&row.requirement)
            || self.mark(row.id).is_some_and(|mark| mark.text == key(&row.requirement))
    }

    /// The PRD's criteria in its order, then the rows that it does not ask for.
    pub fn compare<'a>(&'a self, outline: &'a Outline) -> Vec<Pair<'a>> {
        let mut free: HashMap<CriterionId, &Criterion> =
            self.criteria.iter().map(|row| (row.id, row)).collect();
        let by_wording: HashMap<Digest, CriterionId> =
            self.criteria.iter().rev().map(|row| (key(&row.requirement), row.id)).collect();
        let marks = self.provenance.iter().flat_map(|(provenance, _)| &provenance.criteria);
        let by_mark: HashMap<&Digest, CriterionId> =
            marks.map(|(id, mark)| (&mark.text, *id)).collect();
        let in_spec: HashSet<CriterionId> = free.keys().copied().collect();

        let mut same = |asked: &'a Requirement| {
            let row = by_wording.get(&key(&asked.text)).and_then(|id| free.remove(id));
            row.map_or(Pair::New(asked), |row| Pair::Same(row, asked))
        };
        let mut pairs: Vec<Pair<'a>> = outline.criteria.iter().map(&mut same).collect();
        for pair in &mut pairs {
            if let Pair::New(asked) = *pair
                && let Some(id) = by_mark.get(&key(&asked.text))
            {
                match free.remove(id) {
                    Some(row) => *pair = Pair::Edited(row, asked),
                    None if !in_spec.contains(id) => *pair = Pair::Dropped(*id, asked),
                    None => {}
                }
            }
        }
        let left = self.criteria.iter().filter(|row| free.contains_key(&row.id));
        let replaceable: Vec<&Criterion> = left.filter(|row| self.is_as_generated(row)).collect();
        for (index, row, asked) in rewordings(&pairs, &replaceable) {
            if matches!(pairs[index], Pair::New(_)) && free.remove(&row.id).is_some() {
                pairs[index] = Pair::Reworded(row, asked);
            }
        }
        let left = self.criteria.iter().filter(|row| free.contains_key(&row.id));
        pairs.extend(left.map(|row| {
            if self.is_as_generated(row) { Pair::Withdrawn(row) } else { Pair::Own(row) }
        }));
        pairs
    }

    /// Each way in which the PRD would now give another contract.
    pub fn outdated_by(&self, outline: &Outline) -> Vec<String> {
        let describe = |pair: &Pair<'_>| match *pair {
            Pair::New(asked) => Some(format!("asks for \"{}\"", shortened(&asked.text, 60))),
            Pair::Reworded(row, _) => Some(format!("rewords {}", row.id)),
            Pair::Withdrawn(row) => Some(format!("drops {}", row.id)),
            Pair::Same(row, asked) | Pair::Edited(row, asked) => self
                .has_other_stories(row.id, asked)
                .then(|| format!("changes the scenarios of {}", row.id)),
            Pair::Dropped(..) | Pair::Own(_) => None,
        };
        let mut changes: Vec<String> = self.compare(outline).iter().filter_map(describe).collect();
        let taken =
            self.provenance.as_ref().map_or(&[][..], |(provenance, _)| &provenance.non_goals);
        let asked: Vec<Digest> = outline.non_goals.iter().map(|text| key(text)).collect();
        let (gone, new) = self.non_goal_list.difference(taken, &asked);
        changes.extend((gone.len() + new.len() > 0).then(|| "changes the non-goals".to_owned()));
        changes
    }

    pub(super) fn has_other_stories(&self, id: CriterionId, asked: &Requirement) -> bool {
        self.mark(id).is_some_and(|mark| mark.stories != Mark::of(asked).stories)
    }
}

/// New criteria with the rows that they may reword, the likeliest first.
fn rewordings<'a>(
    pairs: &[Pair<'a>],
    rows: &[&'a Criterion],
) -> Vec<(usize, &'a Criterion, &'a Requirement)> {
    let rows: Vec<_> =
        rows.iter().take(CANDIDATES).map(|row| (*row, letter_pairs(&row.requirement))).collect();
    let mut found = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let Pair::New(asked) = *pair else { continue };
        let new = letter_pairs(&asked.text);
        for (row, old) in &rows {
            let shared =
                2.0 * new.intersection(old).count() as f64 / (new.len() + old.len()).max(1) as f64;
            let likeness = if row.requirement.starts_with(PLACEHOLDER) { ALIKE } else { shared };
            found.extend((likeness >= ALIKE).then_some((likeness, index, *row, asked)));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, index, row, asked)| (index, row, asked)).collect()
}

/// Pairs of letters measure likeness in scripts that have no spaces, too.
fn letter_pairs(text: &str) -> HashSet<(char, char)> {
    let text = wording(text);
    text.chars().zip(text.chars().skip(1)).collect()
}
