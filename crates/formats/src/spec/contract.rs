//! The Acceptance Contract: the table of criteria, and whatever should have been in it.

use schemars::JsonSchema;
use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, parse_evidence};
use super::sections::Section;
use crate::keyword::keywords;
use crate::markdown::{self, Block, Kind, Markdown, Row, cell_text, is_stand_in, split_row};
use crate::text::{label_key, shortened};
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
        /// Left for later.
        Deferred = "deferred",
    }
}

/// Which of several merges delivers a criterion.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Phase(pub u32);

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "phase {}", self.0)
    }
}

#[derive(Clone, Debug)]
pub struct Criterion {
    pub id: CriterionId,
    pub id_span: Span,
    pub requirement: String,
    /// `None` if the cell holds an unknown word, which is also a problem of the spec.
    pub status: Option<CriterionStatus>,
    pub status_span: Span,
    pub evidence: Vec<Evidence>,
    pub evidence_span: Span,
    pub phase: Option<Phase>,
    pub notes: String,
    pub(super) requirement_cell: Cell,
    pub(super) status_cell: Cell,
    pub(super) evidence_cell: Cell,
}

/// What editing a cell needs.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// With its padding.
    pub(super) span: Span,
    /// Only the parser can tell a comment from a `<!--` in backticks.
    pub(super) comments: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Contract {
    pub(super) criteria: Vec<Criterion>,
    /// The IDs of all rows, broken ones included.
    pub(super) mentioned: HashSet<CriterionId>,
    pub(super) table: Option<Table>,
}

/// What adding a row needs.
#[derive(Debug)]
pub(super) struct Table {
    pub(super) columns: Columns,
    pub(super) header: Vec<Span>,
    pub(super) end: usize,
}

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

struct Reader<'a> {
    markdown: &'a Markdown,
    folder: &'a RepoPath,
    contract: Contract,
    problems: &'a mut Vec<Problem>,
}

pub(super) fn read(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
    folder: &RepoPath,
    problems: &mut Vec<Problem>,
) -> Contract {
    let mut reader = Reader { markdown, folder, contract: Contract::default(), problems };
    let mut others = Vec::new();
    for (section, top) in blocks {
        let quoted = top.kind == Kind::Quote;
        for block in top.walk() {
            if quoted || block.kind != Kind::Table || !reader.table(block, *section) {
                others.push((*section, block));
            }
        }
    }
    others.into_iter().for_each(|(section, block)| reader.refuse_uncounted(block, section));
    reader.contract
}

impl<'a> Reader<'a> {
    fn refuse(&mut self, span: &Span, message: String, help: impl Into<String>) {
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

    fn id_among(&self, row: &Row) -> Option<CriterionId> {
        row.cells.iter().find_map(|cell| self.id_in(cell))
    }

    /// Reads `table` if it is meant as a contract, and says whether it was.
    fn table(&mut self, table: &Block, section: Section) -> bool {
        let mut rows = self.markdown.lines(&table.span).map(|(span, line)| split_row(span, line));
        let Some(header) = rows.next() else { return false };
        let rows: Vec<Row> = rows.skip(1).collect();
        let ids = || rows.iter().filter_map(|row| self.id_among(row));
        match self.columns(&header) {
            Ok(columns) if section == Section::Contract || ids().next().is_some() => {
                rows.iter().for_each(|row| self.row(row, &columns));
                self.contract.table =
                    Some(Table { columns, header: header.cells, end: table.span.end });
            }
            Err(fault)
                if section == Section::Contract
                    && ids().any(|id| !self.contract.mentioned.contains(&id)) =>
            {
                let ids: Vec<CriterionId> = ids().collect();
                let help =
                    "the contract has one column each named ID, Requirement, Status and Evidence";
                self.refuse(&header.span, format!("the contract's table {fault}"), help);
                self.contract.mentioned.extend(ids);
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
            let id = self.id_among(row);
            self.contract.mentioned.extend(id);
            let message = format!(
                "this row has {} cells, and the table has {} columns",
                row.cells.len(),
                columns.count
            );
            let help = "give the row one cell per column, on one line; write a `|` in a cell as \
                        `\\|`, even in backticks";
            return self.refuse(&row.span, message, help);
        }
        let cell = |column: usize| &row.cells[column];
        let id_span = self.content(cell(columns.id));
        let Some(id) = self.id_in(&id_span) else {
            let message =
                format!("`{}` is not a criterion ID", shortened(&self.text(&id_span), 40));
            return self.refuse(&id_span, message, "give the row an ID such as AC-001");
        };
        if !self.contract.mentioned.insert(id) {
            return self.refuse(
                &id_span,
                format!("{id} is used twice"),
                "give each criterion an ID of its own",
            );
        }
        let requirement = self.text(cell(columns.requirement)).into_owned();
        if is_stand_in(&requirement) {
            self.problems.push(markdown::placeholder(self.content(cell(columns.requirement))));
        }
        let status_span = self.content(cell(columns.status));
        let written = self.text(&status_span);
        let status = written.trim_matches(['—', '–']).parse::<CriterionStatus>().map_err(|help| {
            self.refuse(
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
        self.contract.criteria.push(criterion);
    }

    /// `2`, `P2` or `Phase 2`, which a name may follow.
    fn phase(&mut self, cell: &Span) -> Option<Phase> {
        let text = self.text(cell);
        let number = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let number = number.split([' ', ':', '`']).next().unwrap_or_default().parse().ok();
        if number.is_none() && text.chars().any(char::is_alphanumeric) {
            let help = "number the phases 1, 2, 3; a row with an empty cell is always due";
            self.refuse(
                &self.content(cell),
                format!("`{}` is not a phase", shortened(&text, 40)),
                help,
            );
        }
        number.map(Phase)
    }

    /// Whatever looks like a criterion outside the contract would otherwise go unjudged.
    fn refuse_uncounted(&mut self, block: &Block, section: Section) {
        let mut suspects = Vec::new();
        if matches!(
            block.kind,
            Kind::Paragraph | Kind::Heading(_) | Kind::Table | Kind::IndentedCode | Kind::Html
        ) {
            for (span, line) in
                self.markdown.lines(&block.span).filter(|(_, line)| line.contains('|'))
            {
                let row = split_row(span, line);
                let id = self.id_among(&row);
                // Another table may well speak of the contract's criteria; a loose row may not.
                let loose = block.kind != Kind::Table;
                suspects.extend(
                    id.filter(|id| loose || !self.contract.mentioned.contains(id))
                        .map(|id| (id, row.span)),
                );
            }
        }
        if block.kind == Kind::Html {
            let cells = self.markdown.source(&block.span).split(['<', '>']);
            let ids = cells.filter_map(|cell| cell.trim().parse().ok());
            suspects.extend(
                ids.filter(|id| !self.contract.mentioned.contains(id))
                    .map(|id| (id, block.span.clone())),
            );
        }
        if suspects.is_empty() && block.is_prose() && section != Section::NonGoals {
            let id = opening_id(&block.text, section.holds_criteria());
            suspects.extend(
                id.filter(|id| !self.contract.mentioned.contains(id))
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
            self.refuse(&block.span, message.into(), help);
        }
        for (id, span) in suspects {
            self.contract.mentioned.insert(id);
            let help = "make it a row of the Acceptance Contract, with no blank line or comment \
                        above it and a `|---|` line below the table's header";
            self.refuse(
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

/// `text` as a list item's content, which nobody takes for a row that has left the table.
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

/// The ID in `AC-003: text`. Among criteria no punctuation need follow it.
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
