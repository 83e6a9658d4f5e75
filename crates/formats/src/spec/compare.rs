//! Matches the rows of a spec with the criteria that its PRD asks for.

use std::collections::{HashMap, HashSet};

use super::provenance::{Mark, key};
use super::{Criterion, Spec};
use crate::markdown::{PLACEHOLDER, is_placeholder};
use crate::prd::{Outline, Requirement};
use crate::{CriterionId, Digest, shortened, wording};

/// How similar two texts must be, from 0 to 1, for one to count as a rewording of the other.
const MIN_SIMILARITY: f64 = 0.55;
/// The most rows that a new criterion is compared with, to bound the work.
const MAX_CANDIDATES: usize = 200;

/// How a row of the spec and a criterion of the PRD relate.
#[derive(Clone, Copy, Debug)]
pub enum CriterionMatch<'a> {
    /// Both have the same wording.
    Same(&'a Criterion, &'a Requirement),
    /// The PRD has reworded the criterion.
    Reworded(&'a Criterion, &'a Requirement),
    /// A person has reworded the row, and the PRD has not.
    Edited(&'a Criterion, &'a Requirement),
    /// The PRD asks for something that the spec never had.
    New(&'a Requirement),
    /// The PRD asks for it, but a person removed its row, which had this ID.
    Dropped(CriterionId, &'a Requirement),
    /// The row came from the PRD, which has dropped it.
    Withdrawn(&'a Criterion),
    /// A person wrote the row; it never came from the PRD.
    Own(&'a Criterion),
}

impl Spec {
    /// What the PRD said for the criterion `id` when the spec was generated.
    pub(super) fn mark(&self, id: CriterionId) -> Option<&Mark> {
        self.provenance.as_ref()?.0.criteria.get(&id)
    }

    /// Whether no person has changed the row's requirement.
    fn is_as_generated(&self, row: &Criterion) -> bool {
        row.requirement.starts_with(PLACEHOLDER)
            || is_placeholder(&row.requirement)
            || self.mark(row.id).is_some_and(|mark| mark.text == key(&row.requirement))
    }

    /// Matches the rows with the PRD's criteria. The result has the PRD's criteria in their order,
    /// then the remaining rows. A step of the PRD counts only where the spec has a row for it.
    pub fn compare<'a>(&'a self, outline: &'a Outline) -> Vec<CriterionMatch<'a>> {
        let mut unmatched: HashMap<CriterionId, &Criterion> =
            self.criteria.iter().map(|row| (row.id, row)).collect();
        let by_wording: HashMap<Digest, CriterionId> =
            self.criteria.iter().rev().map(|row| (key(&row.requirement), row.id)).collect();
        let marks = self.provenance.iter().flat_map(|(provenance, _)| &provenance.criteria);
        let by_mark: HashMap<&Digest, CriterionId> =
            marks.map(|(id, mark)| (&mark.text, *id)).collect();
        let in_spec: HashSet<CriterionId> = unmatched.keys().copied().collect();

        let mut same = |from_prd: &'a Requirement| {
            let row = by_wording.get(&key(&from_prd.text)).and_then(|id| unmatched.remove(id));
            row.map_or(CriterionMatch::New(from_prd), |row| CriterionMatch::Same(row, from_prd))
        };
        let asked = outline.criteria.iter().chain(&outline.steps);
        let mut pairs: Vec<CriterionMatch<'a>> = asked.map(&mut same).collect();
        for pair in &mut pairs {
            if let CriterionMatch::New(from_prd) = *pair
                && let Some(id) = by_mark.get(&key(&from_prd.text))
            {
                match unmatched.remove(id) {
                    Some(row) => *pair = CriterionMatch::Edited(row, from_prd),
                    None if !in_spec.contains(id) => *pair = CriterionMatch::Dropped(*id, from_prd),
                    None => {}
                }
            }
        }
        let left = self.criteria.iter().filter(|row| unmatched.contains_key(&row.id));
        let replaceable: Vec<&Criterion> = left.filter(|row| self.is_as_generated(row)).collect();
        for (index, row, from_prd) in rewordings(&pairs, &replaceable) {
            let may_replace =
                index < outline.criteria.len() || !row.requirement.starts_with(PLACEHOLDER);
            if may_replace
                && matches!(pairs[index], CriterionMatch::New(_))
                && unmatched.remove(&row.id).is_some()
            {
                pairs[index] = CriterionMatch::Reworded(row, from_prd);
            }
        }
        let mut steps = pairs.split_off(outline.criteria.len());
        steps.retain(|pair| !matches!(pair, CriterionMatch::New(_) | CriterionMatch::Dropped(..)));
        pairs.extend(steps);
        let left = self.criteria.iter().filter(|row| unmatched.contains_key(&row.id));
        pairs.extend(left.map(|row| {
            if self.is_as_generated(row) {
                CriterionMatch::Withdrawn(row)
            } else {
                CriterionMatch::Own(row)
            }
        }));
        pairs
    }

    /// A phrase for each change that regenerating from `outline` would make, such as "drops
    /// AC-002".
    pub fn outdated_by(&self, outline: &Outline) -> Vec<String> {
        let describe = |pair: &CriterionMatch<'_>| match *pair {
            CriterionMatch::New(from_prd) => {
                Some(format!("asks for \"{}\"", shortened(&from_prd.text, 60)))
            }
            CriterionMatch::Reworded(row, _) => Some(format!("rewords {}", row.id)),
            CriterionMatch::Withdrawn(row) => Some(format!("drops {}", row.id)),
            CriterionMatch::Same(row, from_prd) | CriterionMatch::Edited(row, from_prd) => self
                .has_other_scenarios(row.id, from_prd)
                .then(|| format!("changes the scenarios of {}", row.id)),
            CriterionMatch::Dropped(..) | CriterionMatch::Own(_) => None,
        };
        let mut changes: Vec<String> = self.compare(outline).iter().filter_map(describe).collect();
        let taken =
            self.provenance.as_ref().map_or(&[][..], |(provenance, _)| &provenance.non_goals);
        let from_prd: Vec<Digest> = outline.non_goals.iter().map(|text| key(text)).collect();
        let (gone, new) = self.non_goal_list.difference(taken, &from_prd);
        changes.extend((gone.len() + new.len() > 0).then(|| "changes the non-goals".to_owned()));
        changes
    }

    /// Whether the PRD's scenarios for this criterion have changed since the spec was generated.
    pub(super) fn has_other_scenarios(&self, id: CriterionId, from_prd: &Requirement) -> bool {
        self.mark(id).is_some_and(|mark| mark.scenarios != Mark::of(from_prd).scenarios)
    }
}

/// Each new criterion (by its index in `pairs`) with a row that it may reword, the most similar
/// first.
fn rewordings<'a>(
    pairs: &[CriterionMatch<'a>],
    rows: &[&'a Criterion],
) -> Vec<(usize, &'a Criterion, &'a Requirement)> {
    let rows: Vec<_> = rows
        .iter()
        .take(MAX_CANDIDATES)
        .map(|row| (*row, letter_pairs(&row.requirement)))
        .collect();
    let mut found = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let CriterionMatch::New(from_prd) = *pair else { continue };
        let new = letter_pairs(&from_prd.text);
        for (row, old) in &rows {
            let shared =
                2.0 * new.intersection(old).count() as f64 / (new.len() + old.len()).max(1) as f64;
            let similarity =
                if row.requirement.starts_with(PLACEHOLDER) { MIN_SIMILARITY } else { shared };
            found.extend(
                (similarity >= MIN_SIMILARITY).then_some((similarity, index, *row, from_prd)),
            );
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, index, row, from_prd)| (index, row, from_prd)).collect()
}

/// The pairs of adjacent letters in `text`. Unlike words, they also work for scripts without
/// spaces.
fn letter_pairs(text: &str) -> HashSet<(char, char)> {
    let text = wording(text);
    text.chars().zip(text.chars().skip(1)).collect()
}
