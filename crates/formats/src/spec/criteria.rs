//! Reads the Acceptance Contract, a spec's table of criteria. It also reports anything that looks
//! like a criterion but is outside the table, since the gate would not check it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, parse_evidence};
use super::sections::Section;
use crate::markdown::{self, Block, Kind, Markdown, Row, cell_text, is_placeholder, split_row};
use crate::text::{keywords, label_key, shortened};
use crate::{CriterionId, Problem, RepoPath, Span};

keywords! {
    /// How far the work on a criterion is, according to its Status cell.
    CriterionStatus {
        /// Not started. An empty cell means this too.
        NotImplemented = "not-implemented" | "",
        /// Started.
        InProgress = "in-progress",
        /// Some of it works.
        Partial = "partial",
        /// It cannot go on for now.
        Blocked = "blocked",
        /// Claimed to be done. The gate checks the evidence.
        Implemented = "implemented" | "done" | "verified" | "passed",
        /// Not going to be done. This needs a person's decision.
        Waived = "waived",
        /// Left for later. This needs a person's decision too.
        Deferred = "deferred",
    }
}

/// Whether the evidence of a new criterion notices a wrong version of the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// It failed on one.
    Noticed,
    /// It failed on none.
    Unnoticed,
    /// None could be tried.
    Unknown,
    /// It need not: it is tagged `@guard`, or a person has accepted it.
    Exempt,
}

/// The number of the merge that delivers a criterion, when a spec is delivered in several.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Phase(
    /// The phase's number.
    pub u32,
);

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "phase {}", self.0)
    }
}

/// One row of the Acceptance Contract.
#[derive(Clone, Debug)]
pub struct Criterion {
    /// The row's ID.
    pub id: CriterionId,
    /// Where the ID is written.
    pub id_span: Span,
    /// What must be true, as plain text.
    pub requirement: String,
    /// The row's status. `None` if the cell holds an unknown word, which is reported as a problem.
    pub status: Option<CriterionStatus>,
    /// Where the status is written.
    pub status_span: Span,
    /// The tests, checks and files that the row cites.
    pub evidence: Vec<Evidence>,
    /// Where the evidence is written.
    pub evidence_span: Span,
    /// The phase that delivers it. With none it is always due.
    pub phase: Option<Phase>,
    /// The text of the Notes cell.
    pub notes: String,
    pub(super) requirement_cell: Cell,
    pub(super) status_cell: Cell,
    pub(super) evidence_cell: Cell,
}

impl Criterion {
    /// Its requirement without a `@guard` tag.
    pub fn without_tag(&self) -> &str {
        without_tag(&self.requirement)
    }
}

/// `requirement` without a `@guard` tag, which is the last word if there is one.
pub(super) fn without_tag(requirement: &str) -> &str {
    let split = requirement.rsplit_once(' ');
    split.filter(|(_, last)| last.eq_ignore_ascii_case("@guard")).map_or(requirement, |it| it.0)
}

/// The position of a cell, for editing it.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// The cell, including its padding.
    pub(super) span: Span,
    /// The HTML comments in it, which an edit keeps.
    pub(super) comments: Vec<Span>,
}

/// What was read from the Acceptance Contract.
#[derive(Default)]
pub(super) struct Criteria {
    pub(super) criteria: Vec<Criterion>,
    /// The IDs of all rows, broken ones included.
    pub(super) mentioned: HashSet<CriterionId>,
    /// Its last table.
    pub(super) table: Option<Table>,
}

/// The shape and position of a table, for adding a row to it.
#[derive(Debug)]
pub(super) struct Table {
    pub(super) columns: Columns,
    pub(super) header: Vec<Span>,
    pub(super) end: usize,
}

/// The index of each known column.
#[derive(Debug)]
pub(super) struct Columns {
    count: usize,
    pub(super) id: usize,
    pub(super) requirement: usize,
    pub(super) status: usize,
    evidence: usize,
    phase: Option<usize>,
    pub(super) notes: Option<usize>,
}

/// Reads the tables of one spec, and collects the problems in them.
struct Reader<'a> {
    markdown: &'a Markdown,
    folder: &'a RepoPath,
    found: Criteria,
    problems: &'a mut Vec<Problem>,
}

/// Reads the criteria from every table that is meant as the contract. Links are relative to
/// `folder`.
pub(super) fn read(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
    folder: &RepoPath,
    problems: &mut Vec<Problem>,
) -> Criteria {
    let mut reader = Reader { markdown, folder, found: Criteria::default(), problems };
    let mut others = Vec::new();
    for (section, top) in blocks {
        let quoted = top.kind == Kind::Quote;
        for block in top.walk() {
            if quoted || block.kind != Kind::Table || !reader.table(block, *section) {
                others.push((*section, block));
            }
        }
    }
    others.into_iter().for_each(|(section, block)| reader.report_stray_criteria(block, section));
    reader.found
}

impl<'a> Reader<'a> {
    fn report(&mut self, span: &Span, message: String, help: impl Into<String>) {
        self.problems.push(Problem::malformed(span.clone(), message, help));
    }

    fn text(&self, cell: &Span) -> Cow<'a, str> {
        cell_text(self.markdown.source(cell))
    }

    /// The cell's content, or the empty cell itself.
    fn content(&self, cell: &Span) -> Span {
        let content = self.markdown.lines(cell).next().filter(|(_, text)| !text.is_empty());
        content.map_or_else(|| cell.clone(), |(span, _)| span)
    }

    fn editable(&self, cell: &Span) -> Cell {
        Cell { span: cell.clone(), comments: self.markdown.comments_in(cell).to_vec() }
    }

    fn id_in(&self, cell: &Span) -> Option<CriterionId> {
        id_of_cell(self.markdown.source(cell))
    }

    fn first_id(&self, row: &Row) -> Option<CriterionId> {
        row.cells.iter().find_map(|cell| self.id_in(cell))
    }

    /// Reads `table` if it is meant as a contract, and says whether it was.
    fn table(&mut self, table: &Block, section: Section) -> bool {
        let mut rows = self.markdown.rows(table);
        let Some(header) = rows.next() else { return false };
        let rows: Vec<Row> = rows.collect();
        let ids = || rows.iter().filter_map(|row| self.first_id(row));
        match self.columns(&header) {
            Ok(columns) if section == Section::Contract || ids().next().is_some() => {
                rows.iter().for_each(|row| self.row(row, &columns));
                self.found.table =
                    Some(Table { columns, header: header.cells, end: table.span.end });
            }
            Err(cause)
                if section == Section::Contract
                    && ids().any(|id| !self.found.mentioned.contains(&id)) =>
            {
                let ids: Vec<CriterionId> = ids().collect();
                let help =
                    "the contract has one column each named ID, Requirement, Status and Evidence";
                self.report(&header.span, format!("the contract's table {cause}"), help);
                self.found.mentioned.extend(ids);
            }
            _ => return false,
        }
        true
    }

    fn columns(&self, header: &Row) -> Result<Columns, String> {
        let keys: Vec<String> =
            header.cells.iter().map(|cell| label_key(&self.text(cell))).collect();
        let optional = |name: &str, aliases: &[&str]| {
            let matches =
                |key: &String| key.eq_ignore_ascii_case(name) || aliases.contains(&key.as_str());
            match keys.iter().position(matches) {
                first if first == keys.iter().rposition(matches) => Ok(first),
                _ => Err(format!("has two {name} columns")),
            }
        };
        let required =
            |name, aliases| optional(name, aliases)?.ok_or_else(|| format!("has no {name} column"));
        Ok(Columns {
            count: keys.len(),
            id: required("ID", &["ac", "acid"])?,
            requirement: required("Requirement", &["requirements", "criterion", "требование"])?,
            status: required("Status", &["статус"])?,
            evidence: required("Evidence", &["доказательство"])?,
            phase: optional("Phase", &["фаза"])?,
            notes: optional("Notes", &["note", "примечания"]).unwrap_or_default(),
        })
    }

    fn row(&mut self, row: &Row, columns: &Columns) {
        if row.cells.iter().all(|cell| self.markdown.source(cell).trim().is_empty()) {
            return;
        }
        if row.cells.len() != columns.count {
            let id = self.first_id(row);
            self.found.mentioned.extend(id);
            let message = format!(
                "this row has {} cells, and the table has {} columns",
                row.cells.len(),
                columns.count
            );
            let help = "give the row one cell per column, on one line; write a `|` in a cell as \
                        `\\|`, even in backticks";
            return self.report(&row.span, message, help);
        }
        let cell = |column: usize| &row.cells[column];
        let id_span = self.content(cell(columns.id));
        let Some(id) = self.id_in(&id_span) else {
            let message =
                format!("`{}` is not a criterion ID", shortened(&self.text(&id_span), 40));
            return self.report(&id_span, message, "give the row an ID such as AC-001");
        };
        if !self.found.mentioned.insert(id) {
            return self.report(
                &id_span,
                format!("{id} is used twice"),
                "give each criterion an ID of its own",
            );
        }
        let requirement = self.text(cell(columns.requirement)).into_owned();
        if is_placeholder(&requirement) {
            self.problems
                .push(markdown::placeholder_problem(self.content(cell(columns.requirement))));
        }
        let status_span = self.content(cell(columns.status));
        let written = self.text(&status_span);
        let status = written.trim_matches(['—', '–']).parse::<CriterionStatus>().map_err(|help| {
            self.report(
                &status_span,
                format!("{id} has the unknown status `{}`", shortened(&written, 40)),
                help,
            );
        });
        let evidence = parse_evidence(self.markdown.source(cell(columns.evidence)), self.folder);
        let criterion = Criterion {
            id,
            id_span,
            requirement,
            status: status.ok(),
            status_span,
            evidence,
            evidence_span: self.content(cell(columns.evidence)),
            phase: columns.phase.and_then(|column| self.phase(cell(column))),
            notes: columns.notes.map(|column| self.text(cell(column)).into()).unwrap_or_default(),
            requirement_cell: self.editable(cell(columns.requirement)),
            status_cell: self.editable(cell(columns.status)),
            evidence_cell: self.editable(cell(columns.evidence)),
        };
        self.found.criteria.push(criterion);
    }

    /// Reads `2`, `P2` or `Phase 2`. A name may follow the number.
    fn phase(&mut self, cell: &Span) -> Option<Phase> {
        let text = self.text(cell);
        let number = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let number = number.split([' ', ':', '`']).next().unwrap_or_default().parse().ok();
        if number.is_none() && text.chars().any(char::is_alphanumeric) {
            let help = "number the phases 1, 2, 3; a row with an empty cell is always due";
            self.report(
                &self.content(cell),
                format!("`{}` is not a phase", shortened(&text, 40)),
                help,
            );
        }
        number.map(Phase)
    }

    /// Reports whatever in `block` looks like a criterion. It is outside the contract, so the gate
    /// would never check it.
    fn report_stray_criteria(&mut self, block: &Block, section: Section) {
        let mut strays = Vec::new();
        if matches!(
            block.kind,
            Kind::Paragraph | Kind::Heading(_) | Kind::Table | Kind::IndentedCode | Kind::Html
        ) {
            for (span, line) in
                self.markdown.lines(&block.span).filter(|(_, line)| line.contains('|'))
            {
                let row = split_row(span, line);
                let id = self.first_id(&row);
                // Another table may mention the contract's criteria. A row outside any table is
                // always a mistake.
                let loose = block.kind != Kind::Table;
                strays.extend(
                    id.filter(|id| loose || !self.found.mentioned.contains(id))
                        .map(|id| (id, row.span)),
                );
            }
        }
        if block.kind == Kind::Html {
            let cells = self.markdown.source(&block.span).split(['<', '>']);
            let ids = cells.filter_map(|cell| cell.trim().parse().ok());
            strays.extend(
                ids.filter(|id| !self.found.mentioned.contains(id))
                    .map(|id| (id, block.span.clone())),
            );
        }
        if strays.is_empty() && block.is_prose() && section != Section::NonGoals {
            let id = opening_id(&block.text, section.holds_criteria());
            strays.extend(
                id.filter(|id| !self.found.mentioned.contains(id))
                    .map(|id| (id, block.span.clone())),
            );
        }
        let is_open_box = checkbox(&block.text).is_some_and(|(state, _)| !"xX".contains(state));
        if block.is_prose()
            && section.holds_criteria()
            && is_open_box
            && CriterionId::all_in(&block.text).next().is_none()
        {
            let message = "this open checkbox looks like a criterion, but it has no ID";
            let help = "make it a row of the Acceptance Contract, or move it under another heading";
            self.report(&block.span, message.into(), help);
        }
        for (id, span) in strays {
            self.found.mentioned.insert(id);
            let help = "make it a row of the Acceptance Contract, with no blank line or comment \
                        above it and a `|---|` line below the table's header";
            self.report(
                &span,
                format!("{id} looks like a criterion, but it is not in the contract's table"),
                help,
            );
        }
    }
}

fn id_of_cell(markdown: &str) -> Option<CriterionId> {
    CriterionId::read(cell_text(markdown).trim_matches(['`', '@', ':', '.']))
}

/// Escapes `text` for a list item, so that it is not mistaken for a stray row of the contract.
pub(super) fn list_item(text: &str) -> String {
    let plain = markdown::escape_block(text);
    let is_like_row = plain.split('|').skip(1).any(|cell| id_of_cell(cell).is_some());
    if is_like_row { markdown::escape_block_and_bars(text) } else { plain }
}

/// The state and the text of `[ ] text`, `[x] text` or `[~] text`.
fn checkbox(text: &str) -> Option<(char, &str)> {
    let mut chars = text.strip_prefix('[')?.chars();
    let state = chars.next().filter(|state| !state.is_ascii_digit())?;
    Some((state, chars.as_str().strip_prefix("] ")?))
}

/// The ID that `text` defines, as in `AC-003: text`. Among criteria, no punctuation has to follow
/// it.
fn opening_id(text: &str, among_criteria: bool) -> Option<CriterionId> {
    let text = checkbox(text).map_or(text, |(_, rest)| rest);
    let (first, rest) = text.split_once(' ')?;
    let defines = first.ends_with([':', '.', ')', ']']) || rest.starts_with(['-', '—', '–', ':']);
    first
        .trim_matches(|c: char| !c.is_alphanumeric())
        .parse()
        .ok()
        .filter(|_| (defines || among_criteria) && !first.starts_with('@'))
}
