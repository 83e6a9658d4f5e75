//! Generates a spec from its PRD: the parts of a new spec, and the edits that update an existing
//! one.

mod draft;

use std::collections::HashSet;

pub use draft::Draft;
use draft::{file_entry, gherkin};

use super::compare::CriterionMatch;
use super::criteria::list_item;
use super::provenance::{Mark, Provenance, key};
use super::sections::List;
use super::{Criterion, CriterionStatus, Scenario, Spec, edit};
use crate::markdown::Frontmatter;
use crate::markdown::fenced;
use crate::prd::{Prd, Requirement};
use crate::{CriterionId, Digest, Problem, Span, Splice, Text, yaml_string};

/// Updates a spec to match `prd`. Rows, scenarios and list entries that a person wrote are kept.
///
/// `used` is the highest ID that an earlier version is known to have had. New rows get higher ones.
pub fn regenerate(text: &Text, spec: &Spec, prd: &Prd, used: CriterionId) -> Result<Text, Problem> {
    rewrite(text, spec, prd, used, true)
}

/// Like [`regenerate`], but does not restore a row that a person removed.
pub fn refresh(text: &Text, spec: &Spec, prd: &Prd, used: CriterionId) -> Result<Text, Problem> {
    rewrite(text, spec, prd, used, false)
}

fn rewrite(
    text: &Text,
    spec: &Spec,
    prd: &Prd,
    used: CriterionId,
    restores_rows: bool,
) -> Result<Text, Problem> {
    let old = spec.provenance.as_ref().map(|(old, _)| old.clone()).unwrap_or_default();

    let mut editor = Regenerator {
        text,
        spec,
        restores_rows,
        splices: Vec::new(),
        appendix: String::new(),
        rows: String::new(),
        scenarios: String::new(),
        provenance: Provenance { last: spec.last_id().max(used).0, ..Provenance::default() },
    };
    spec.compare(&prd.outline).into_iter().for_each(|pair| editor.apply(pair));
    editor.add_rows_and_scenarios();
    let files = prd.outline.files.iter().map(|path| (key(path.as_str()), file_entry(path)));
    editor.provenance.files = editor.update_list(
        "Files expected to be touched",
        &spec.file_list,
        &old.files,
        files.collect(),
    );
    let non_goals = prd.outline.non_goals.iter().map(|text| (key(text), list_item(text)));
    editor.provenance.non_goals =
        editor.update_list("Non-goals", &spec.non_goal_list, &old.non_goals, non_goals.collect());
    editor.finish(&prd.digest)
}

/// Collects the edits to one spec.
struct Regenerator<'a> {
    text: &'a Text,
    spec: &'a Spec,
    restores_rows: bool,
    splices: Vec<Splice>,
    /// New sections, which go at the end.
    appendix: String,
    /// New rows for the contract's table.
    rows: String,
    /// New scenarios, as Gherkin.
    scenarios: String,
    provenance: Provenance,
}

impl Regenerator<'_> {
    fn apply(&mut self, pair: CriterionMatch<'_>) {
        let (id, from_prd) = match pair {
            CriterionMatch::Own(_) => return,
            CriterionMatch::Withdrawn(row) => return self.withdraw(row),
            CriterionMatch::Same(row, from_prd) | CriterionMatch::Edited(row, from_prd) => {
                if self.spec.has_other_scenarios(row.id, from_prd) {
                    self.reset(row, from_prd);
                }
                (row.id, from_prd)
            }
            CriterionMatch::Reworded(row, from_prd) => {
                self.splices.push(edit::set_requirement(self.text, row, &from_prd.text));
                self.reset(row, from_prd);
                (row.id, from_prd)
            }
            CriterionMatch::Dropped(id, from_prd) if self.restores_rows => {
                (self.add(id, from_prd), from_prd)
            }
            CriterionMatch::Dropped(id, from_prd) => (id, from_prd),
            CriterionMatch::New(from_prd) => {
                self.provenance.last = self.provenance.last.saturating_add(1);
                (self.add(CriterionId(self.provenance.last), from_prd), from_prd)
            }
        };
        self.provenance.criteria.insert(id, Mark::of(from_prd));
    }

    fn add(&mut self, id: CriterionId, from_prd: &Requirement) -> CriterionId {
        self.rows.extend(
            self.spec.table.iter().map(|table| edit::new_row(self.text, table, id, from_prd)),
        );
        if self.spec.scenarios_of(id).next().is_none() {
            self.scenarios.push_str(&gherkin(id, from_prd));
        }
        id
    }

    /// Removes a row and its scenarios. One that a person wrote is kept as plain text, since a
    /// scenario with no criterion is an error.
    fn withdraw(&mut self, row: &Criterion) {
        self.remove_line(&row.id_span);
        for scenario in self.spec.scenarios_of(row.id).filter(|one| one.criteria.len() == 1) {
            self.remove_paragraph(&scenario.extent);
            if !self.is_generated(row, scenario) && scenario.placeholders.is_empty() {
                let source = fenced(self.text.slice(&scenario.extent), "text");
                self.appendix.push_str(&format!("## No longer asked for\n\n{source}\n\n"));
            }
        }
    }

    fn is_generated(&self, row: &Criterion, scenario: &Scenario) -> bool {
        let steps = key(&scenario.steps.join(" "));
        scenario.criteria.len() == 1
            && (steps == key(&format!("Then {}", row.requirement))
                || self.spec.mark(row.id).is_some_and(|mark| mark.scenarios.contains(&steps)))
    }

    /// Clears a row's status and evidence, which were about its old wording, and replaces its
    /// generated scenarios.
    fn reset(&mut self, row: &Criterion, from_prd: &Requirement) {
        self.splices.extend(edit::set_status(self.text, row, CriterionStatus::NotImplemented));
        self.splices.extend(edit::set_evidence(self.text, row, &[]));
        let mut generated: Vec<&Scenario> =
            self.spec.scenarios_of(row.id).filter(|it| self.is_generated(row, it)).collect();
        if !from_prd.scenarios.is_empty() {
            let new = gherkin(row.id, from_prd);
            match generated.iter().position(|scenario| scenario.is_fenced) {
                Some(index) => self
                    .splices
                    .push(Splice::replace(generated.remove(index).extent.clone(), new.trim())),
                None => self.scenarios.push_str(&new),
            }
        }
        generated.iter().for_each(|scenario| self.remove_paragraph(&scenario.extent));
    }

    fn add_rows_and_scenarios(&mut self) {
        let rows = std::mem::take(&mut self.rows);
        let end = self.spec.table.as_ref().map(|table| self.line_end(table.end));
        self.splices.extend(end.map(|end| Splice::insert(end, rows)));
        if self.scenarios.is_empty() {
            return;
        }
        let fence = fenced(self.scenarios.trim_start_matches('\n'), "gherkin");
        match self.spec.scenarios.last() {
            Some(last) if last.is_fenced => {
                self.splices.push(Splice::insert(self.line_end(last.extent.end), &self.scenarios))
            }
            Some(last) => self
                .splices
                .push(Splice::insert(self.line_end(last.extent.end), format!("\n\n{fence}\n"))),
            None => self.appendix.push_str(&format!("## Acceptance criteria\n\n{fence}\n\n")),
        }
    }

    /// Updates the list of files or non-goals. `from_prd` has the key and the Markdown of each entry
    /// in the PRD. Returns those keys.
    fn update_list(
        &mut self,
        heading: &str,
        list: &List,
        taken: &[Digest],
        from_prd: Vec<(Digest, String)>,
    ) -> Vec<Digest> {
        let keys: Vec<Digest> = from_prd.iter().map(|(key, _)| key.clone()).collect();
        let (gone, new) = list.difference(taken, &keys);
        gone.iter().for_each(|span| self.remove_line(span));
        let new: HashSet<&Digest> = new.into_iter().collect();
        let bullets: String = from_prd
            .iter()
            .filter(|(key, _)| new.contains(key))
            .map(|(_, entry)| format!("\n- {entry}"))
            .collect();
        match list.end {
            _ if bullets.is_empty() => {}
            Some(end) => {
                let gap = if list.ends_in_item { "" } else { "\n" };
                self.splices.push(Splice::insert(self.line_end(end), format!("{gap}{bullets}")));
            }
            None => self.appendix.push_str(&format!("## {heading}\n{bullets}\n\n")),
        }
        keys
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text.line_span(offset).end
    }

    /// Removes the lines of `span` with the line break before them, so that text can still be
    /// inserted after them.
    fn remove_line(&mut self, span: &Span) {
        let start = self.text.line_span(span.start).start;
        let from = self.text.line_span(start.saturating_sub(1)).end.min(start);
        self.splices.push(Splice::replace(from..self.line_end(span.end), ""));
    }

    /// Like `remove_line`, but also removes the blank lines before them.
    fn remove_paragraph(&mut self, span: &Span) {
        let before = self.text.slice(&(0..self.text.line_span(span.start).start)).trim_end().len();
        self.splices.push(Splice::replace(self.line_end(before)..self.line_end(span.end), ""));
    }

    fn finish(mut self, digest: &Digest) -> Result<Text, Problem> {
        if self.spec.prd_digest.as_ref() != Some(digest) {
            self.splices.push(
                Frontmatter::find(self.text)?.set("prd_digest", &yaml_string(digest.as_str())),
            );
        }
        let ending = format!("{}{}", self.appendix, self.provenance.comment());
        match &self.spec.provenance {
            Some((old, _)) if *old == self.provenance && self.appendix.is_empty() => {}
            Some((_, span)) => self.splices.push(Splice::replace(span.clone(), ending)),
            None => {
                let end = self.line_end(self.text.as_str().trim_end().len());
                self.splices.push(Splice::insert(end, format!("\n\n{ending}")));
            }
        }
        Ok(self.text.spliced(self.splices))
    }
}
