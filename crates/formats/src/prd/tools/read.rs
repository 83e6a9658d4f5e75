//! Runs the reader of each tool, and merges what they find.

use std::collections::HashMap;

use super::flatten::append;
use super::section::sections;
use super::{kiro, openspec, speckit, unfinished};
use crate::markdown::Markdown;
use crate::prd::Requirement;
use crate::wording;

/// The criteria. There are none unless the PRD has the structure of one of the three tools.
pub(in crate::prd) fn read(markdown: &Markdown) -> Vec<Requirement> {
    let sections = sections(markdown);
    let readers = [openspec::read, kiro::read, speckit::read];
    let criteria: Vec<Requirement> =
        readers.iter().flat_map(|read| read(markdown, &sections)).collect();
    // An open question counts even where a document has strayed from its format.
    if criteria.is_empty() && sections.iter().all(|section| section.file() != Some("spec.md")) {
        return criteria;
    }
    let mut criteria = unfinished::without_template_lines(criteria);
    criteria.extend(unfinished::open_questions(&sections, &criteria));
    merge_duplicates(criteria)
}

/// Makes one criterion of those with the same wording, with the scenarios and origins of all.
fn merge_duplicates(all: Vec<Requirement>) -> Vec<Requirement> {
    let mut kept = Vec::<Requirement>::new();
    let mut indexes = HashMap::new();
    for criterion in all.into_iter().filter(|criterion| !criterion.text.is_empty()) {
        let index = *indexes.entry(wording(&criterion.text)).or_insert(kept.len());
        match kept.get_mut(index) {
            None => kept.push(criterion),
            Some(first) => {
                append(&mut first.origin, &criterion.origin);
                for scenario in criterion.scenarios {
                    if !first.scenarios.contains(&scenario) {
                        first.scenarios.push(scenario);
                    }
                }
            }
        }
    }
    kept
}
