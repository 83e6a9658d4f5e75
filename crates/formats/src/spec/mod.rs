//! A spec: the Acceptance Contract, its scenarios, and the lists around them.

mod compare;
mod contract;
pub mod edit;
mod evidence;
pub mod generate;
mod gherkin;
pub mod notes;
mod provenance;
mod sections;

use std::collections::HashSet;

use serde::Deserialize;

pub use compare::Pair;
pub use contract::{Criterion, CriterionStatus, Phase};
pub use evidence::{Evidence, parse_evidence};
pub use gherkin::Scenario;
pub use sections::Route;

use crate::frontmatter::Frontmatter;
use crate::markdown::Markdown;
use crate::{
    CriterionId, CriterionRef, Digest, Problem, ProblemKind, RepoPath, Span, TaskId, Text,
};
use provenance::Provenance;
use sections::{List, Section};

const SCHEMA: &str = "1";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    schema: Option<String>,
    task: Option<String>,
    prd: Option<String>,
    prd_digest: Option<String>,
    base_sha: Option<String>,
    #[serde(alias = "supercedes")]
    supersedes: Option<OneOrMore>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list such as [account-lockout/AC-001]")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

#[derive(Debug, Default)]
pub struct Spec {
    pub title: Option<String>,
    pub task: Option<TaskId>,
    pub task_span: Span,
    pub prd: Option<RepoPath>,
    pub prd_span: Span,
    /// Of the PRD that the spec was generated from.
    pub prd_digest: Option<Digest>,
    /// As written. Only approving and running need it to be a commit.
    pub base_sha: Option<String>,
    /// The criteria of other specs that this one replaces, in order.
    pub supersedes: Vec<CriterionRef>,
    pub supersedes_span: Span,
    pub criteria: Vec<Criterion>,
    pub scenarios: Vec<Scenario>,
    /// The place of each criterion in `criteria`, ordered by ID.
    rows_by_id: Vec<(CriterionId, usize)>,
    /// The same for `scenarios`.
    scenarios_by_id: Vec<(CriterionId, usize)>,
    /// The files, folders and globs that the work is expected to touch.
    pub files: Vec<RepoPath>,
    pub files_span: Span,
    pub non_goals: Vec<String>,
    pub routing: Vec<Route>,
    pub problems: Vec<Problem>,
    provenance: Option<(Provenance, Span)>,
    /// The contract's last table.
    table: Option<contract::Table>,
    file_list: List,
    non_goal_list: List,
}

impl Spec {
    /// `path` is where the spec lies; links in it are relative to that.
    pub fn parse(text: &Text, path: &RepoPath) -> Self {
        let mut spec = Self::default();
        if let Err(problem) = spec.read(text, &path.parent()) {
            spec.problems.push(problem);
        }
        spec.problems.sort_by_key(|problem| problem.span.start);
        spec
    }

    pub fn is_malformed(&self) -> bool {
        self.problems.iter().any(Problem::is_fatal)
    }

    pub fn criterion(&self, id: CriterionId) -> Option<&Criterion> {
        self.criteria.get(places(&self.rows_by_id, id).next()?)
    }

    pub fn scenarios_of(&self, id: CriterionId) -> impl Iterator<Item = &Scenario> {
        places(&self.scenarios_by_id, id).filter_map(|place| self.scenarios.get(place))
    }

    fn read(&mut self, text: &Text, folder: &RepoPath) -> Result<(), Problem> {
        let frontmatter = Frontmatter::find(text)?;
        let markdown = Markdown::parse(text, frontmatter.body_start)?;
        if let Err(problem) = self.read_head(&frontmatter, folder) {
            self.problems.push(problem);
        }
        self.title = markdown.title().map(|title| match title.split_once(':') {
            Some((label, name)) if label.eq_ignore_ascii_case("spec") => name.trim().to_owned(),
            _ => title.to_owned(),
        });
        self.problems.extend(markdown.problems.iter().cloned());
        self.problems.extend(markdown.placeholders());

        let blocks = sections::assign(&markdown);
        let contract = contract::read(&markdown, &blocks, folder, &mut self.problems);
        self.criteria = contract.criteria;
        self.rows_by_id = self.criteria.iter().map(|row| row.id).zip(0..).collect();
        self.rows_by_id.sort_unstable();
        self.table = contract.table;
        self.provenance = Provenance::find(text, &markdown)?;
        self.scenarios = gherkin::read(&markdown, &blocks)?;
        for (place, scenario) in self.scenarios.iter().enumerate() {
            self.scenarios_by_id.extend(scenario.criteria.iter().map(|id| (*id, place)));
        }
        self.scenarios_by_id.sort_unstable();
        sections::read_lists(&markdown, &blocks, folder, self);
        if self.criteria.is_empty() && !self.is_malformed() {
            let heading = blocks.iter().find(|(section, _)| *section == Section::Contract);
            self.problems.push(Problem::malformed(
                heading.map_or_else(|| text.numbered_line(1), |(_, block)| block.span.clone()),
                "the spec has no criteria",
                "under `## Acceptance Contract`, write a table with the columns ID, Requirement, \
                 Status and Evidence, and a row for each criterion",
            ));
        }
        if !self.criteria.is_empty() {
            self.pair_scenarios(&contract.mentioned);
        }
        Ok(())
    }

    fn read_head(
        &mut self,
        frontmatter: &Frontmatter<'_>,
        folder: &RepoPath,
    ) -> Result<(), Problem> {
        let head: Head = frontmatter.read()?;
        let given =
            |value: Option<String>| value.map(|v| v.trim().to_owned()).filter(|v| !v.is_empty());
        let refuse =
            |key, message, help: &str| Problem::malformed(frontmatter.line_of(key), message, help);
        self.base_sha = given(head.base_sha);
        self.prd_digest = given(head.prd_digest).map(|digest| Digest::written(&digest));
        self.prd_span = frontmatter.line_of("prd");
        if let Some(task) = given(head.task) {
            self.task_span = frontmatter.line_of("task");
            self.task = Some(task.parse::<TaskId>().map_err(|error| {
                refuse("task", format!("`{task}` is not a task ID"), error.as_str())
            })?);
        }
        if let Some(prd) = given(head.prd) {
            let path =
                if prd.starts_with("..") { folder.resolve(&prd) } else { RepoPath::parse(&prd) };
            let help = "give the PRD's path from the repository's root";
            self.prd = Some(path.ok_or_else(|| {
                refuse("prd", format!("`{prd}` is outside the repository"), help)
            })?);
        }
        if let Some(given) = head.supersedes {
            self.supersedes_span = frontmatter.line_of("supersedes");
            let items = match given {
                OneOrMore::One(line) => line.split(',').map(str::to_owned).collect(),
                OneOrMore::More(items) => items,
            };
            for item in items.iter().map(|item| item.trim()).filter(|item| !item.is_empty()) {
                let unclear = |error: crate::InvalidValue| {
                    refuse("supersedes", format!("`{item}` is no criterion"), error.as_str())
                };
                self.supersedes.push(item.parse().map_err(unclear)?);
            }
            self.supersedes.sort();
            self.supersedes.dedup();
        }
        match given(head.schema).filter(|schema| schema != SCHEMA) {
            Some(schema) => {
                let message =
                    format!("the spec has schema {schema}, and this accord reads schema {SCHEMA}");
                Err(refuse("schema", message, "update accord"))
            }
            None => Ok(()),
        }
    }

    /// `mentioned` has the IDs of broken rows too, whose scenarios are not at fault.
    fn pair_scenarios(&mut self, mentioned: &HashSet<CriterionId>) {
        let mut unpaired = |span: &Span, message: String, help: String| {
            self.problems.push(Problem::new(ProblemKind::Scenario, span.clone(), message, help));
        };
        let lacks_one = |row: &&Criterion| places(&self.scenarios_by_id, row.id).next().is_none();
        for Criterion { id, id_span, .. } in self.criteria.iter().filter(lacks_one) {
            let help =
                format!("add `Scenario: {id} …` with a `Then` step under `## Acceptance criteria`");
            unpaired(id_span, format!("{id} has no scenario"), help);
        }
        for scenario in &self.scenarios {
            if scenario.criteria.is_empty() {
                let help = "start its title with the criterion's ID, or tag it `@AC-001`";
                unpaired(&scenario.span, "this scenario names no criterion".into(), help.into());
            }
            for id in scenario.criteria.iter().filter(|id| !mentioned.contains(id)) {
                let message =
                    format!("this scenario is for {id}, which the contract does not have");
                unpaired(&scenario.span, message, format!("add a row for {id}, or correct the ID"));
            }
            if !scenario.has_steps {
                let help = "add at least a `Then` step that says what is observed";
                unpaired(&scenario.span, "this scenario has no steps".into(), help.into());
            }
        }
        for scenario in &self.scenarios {
            self.problems
                .extend(scenario.stand_ins.iter().cloned().map(crate::markdown::placeholder));
        }
    }
}

fn places(by_id: &[(CriterionId, usize)], id: CriterionId) -> impl Iterator<Item = usize> {
    let first = by_id.partition_point(|(other, _)| *other < id);
    by_id.iter().skip(first).take_while(move |(other, _)| *other == id).map(|(_, place)| *place)
}
