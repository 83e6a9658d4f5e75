//! A spec from its PRD: the parts of a new one, and the edits that bring an old one up to date.

mod draft;

use std::collections::HashSet;

pub use draft::Draft;
use draft::{file_entry, gherkin};

use super::compare::Pair;
use super::contract::list_item;
use super::provenance::{Mark, Provenance, key};
use super::sections::List;
use super::{Criterion, CriterionStatus, Scenario, Spec, edit};
use crate::frontmatter::Frontmatter;
use crate::markdown::fenced;
use crate::prd::{Prd, Requirement};
use crate::{CriterionId, Digest, Problem, Span, Splice, Text, yaml_string};

/// The spec as `prd` would have it. A person's rows, scenarios and list entries stay.
/// `used` is the highest ID that an earlier version is known to have had.
pub fn regenerate(text: &Text, spec: &Spec, prd: &Prd, used: CriterionId) -> Result<Text, Problem> {
    rewrite(text, spec, prd, used, true)
}

/// As [`regenerate`], but a row that a person removed stays out.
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
    let highest = spec.criteria.iter().map(|row| row.id).chain(old.criteria.keys().copied()).max();
    let mut editor = Regenerator {
        text,
        spec,
        restores_rows,
        splices: Vec::new(),
        appendix: String::new(),
        rows: String::new(),
        scenarios: String::new(),
        provenance: Provenance {
            last: old.last.max(used.0).max(highest.map_or(0, |id| id.0)),
            ..Provenance::default()
        },
    };
    spec.compare(&prd.outline).into_iter().for_each(|pair| editor.apply(pair));
    editor.add_rows_and_scenarios();
    let files = prd.outline.files.iter().map(|path| (key(path.as_str()), file_entry(path)));
    editor.provenance.files =
        editor.list("Files expected to be touched", &spec.file_list, &old.files, files.collect());
    let non_goals = prd.outline.non_goals.iter().map(|text| (key(text), list_item(text)));
    editor.provenance.non_goals =
        editor.list("Non-goals", &spec.non_goal_list, &old.non_goals, non_goals.collect());
    editor.finish(&prd.digest)
}

struct Regenerator<'a> {
    text: &'a Text,
    spec: &'a Spec,
    restores_rows: bool,
    splices: Vec<Splice>,
    /// Sections that the spec lacks.
    appendix: String,
    rows: String,
    scenarios: String,
    provenance: Provenance,
}

impl Regenerator<'_> {
    fn apply(&mut self, pair: Pair<'_>) {
        let (id, asked) = match pair {
            Pair::Own(_) => return,
            Pair::Withdrawn(row) => return self.withdraw(row),
            Pair::Same(row, asked) | Pair::Edited(row, asked) => {
                if self.spec.has_other_stories(row.id, asked) {
                    self.renew(row, asked);
                }
                (row.id, asked)
            }
            Pair::Reworded(row, asked) => {
                self.splices.push(edit::set_requirement(self.text, row, &asked.text));
                self.renew(row, asked);
                (row.id, asked)
            }
            Pair::Dropped(id, asked) if self.restores_rows => (self.add(id, asked), asked),
            Pair::Dropped(id, asked) => (id, asked),
            Pair::New(asked) => {
                self.provenance.last = self.provenance.last.saturating_add(1);
                (self.add(CriterionId(self.provenance.last), asked), asked)
            }
        };
        self.provenance.criteria.insert(id, Mark::of(asked));
    }

    fn add(&mut self, id: CriterionId, asked: &Requirement) -> CriterionId {
        self.rows
            .extend(self.spec.table.iter().map(|table| edit::new_row(self.text, table, id, asked)));
        if self.spec.scenarios_of(id).next().is_none() {
            self.scenarios.push_str(&gherkin(id, asked));
        }
        id
    }

    /// A scenario with no criterion is an error, so a person's own is kept as plain text.
    fn withdraw(&mut self, row: &Criterion) {
        self.remove_line(&row.id_span);
        for scenario in self.spec.scenarios_of(row.id).filter(|one| one.criteria.len() == 1) {
            self.remove_paragraph(&scenario.extent);
            if !self.is_generated(row, scenario) && scenario.stand_ins.is_empty() {
                let said = fenced(self.text.slice(&scenario.extent), "text");
                self.appendix.push_str(&format!("## No longer asked for\n\n{said}\n\n"));
            }
        }
    }

    fn is_generated(&self, row: &Criterion, scenario: &Scenario) -> bool {
        let steps = key(&scenario.steps.join(" "));
        scenario.criteria.len() == 1
            && (steps == key(&format!("Then {}", row.requirement))
                || self.spec.mark(row.id).is_some_and(|mark| mark.stories.contains(&steps)))
    }

    /// What was shown for the old wording says nothing of the new.
    fn renew(&mut self, row: &Criterion, asked: &Requirement) {
        self.splices.extend(edit::set_status(self.text, row, CriterionStatus::NotImplemented));
        self.splices.extend(edit::set_evidence(self.text, row, &[]));
        let mut generated: Vec<&Scenario> =
            self.spec.scenarios_of(row.id).filter(|it| self.is_generated(row, it)).collect();
        let has_own = self.spec.scenarios_of(row.id).count() > generated.len();
        if !has_own || !asked.stories.is_empty() {
            let new = gherkin(row.id, asked);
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

    /// Returns the keys of `asked`, each of which comes with its Markdown.
    fn list(
        &mut self,
        heading: &str,
        list: &List,
        taken: &[Digest],
        asked: Vec<(Digest, String)>,
    ) -> Vec<Digest> {
        let keys: Vec<Digest> = asked.iter().map(|(key, _)| key.clone()).collect();
        let (gone, new) = list.difference(taken, &keys);
        gone.iter().for_each(|span| self.remove_line(span));
        let new: HashSet<&Digest> = new.into_iter().collect();
        let bullets: String = asked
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

    /// Takes the line break before the lines, so that text can still be added after them.
    fn remove_line(&mut self, span: &Span) {
        let start = self.text.line_span(span.start).start;
        let from = self.text.line_span(start.saturating_sub(1)).end.min(start);
        self.splices.push(Splice::replace(from..self.line_end(span.end), ""));
    }

    /// As `remove_line`, with the blank lines before it.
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
