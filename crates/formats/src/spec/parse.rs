//! Reads a spec from its text, and checks that each scenario belongs to a criterion.

use std::collections::HashSet;

use serde::Deserialize;

use super::provenance::Provenance;
use super::sections::{self, Section};
use super::{Spec, criteria, gherkin, lists};
use crate::markdown::{Frontmatter, Markdown, placeholder_problem};
use crate::text::non_blank;
use crate::{CriterionId, Digest, InvalidValue, Problem, ProblemKind, RepoPath, Span, Text};

/// The value of the `schema` key that this program reads.
const SCHEMA: &str = "1";

#[derive(Default, Deserialize)]
#[serde(default)]
struct FrontmatterKeys {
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

impl Spec {
    /// Reads the spec at `path`, which relative links start from. Whatever is wrong with it ends up
    /// in `problems`.
    pub fn parse(text: &Text, path: &RepoPath) -> Self {
        let mut spec = Self::default();
        if let Err(problem) = spec.read(text, &path.parent()) {
            spec.problems.push(problem);
        }
        spec.problems.sort_by_key(|problem| problem.span.start);
        spec
    }

    fn read(&mut self, text: &Text, folder: &RepoPath) -> Result<(), Problem> {
        let (frontmatter, markdown) = Markdown::with_frontmatter(text)?;
        if let Err(problem) = self.read_frontmatter(&frontmatter, folder) {
            self.problems.push(problem);
        }
        self.title = markdown.title().map(|title| match title.split_once(':') {
            Some((label, name)) if label.eq_ignore_ascii_case("spec") => name.trim().to_owned(),
            _ => title.to_owned(),
        });
        self.problems.extend(markdown.problems.iter().cloned());
        self.problems.extend(markdown.placeholders());

        let blocks = sections::assign(&markdown);
        let contract = criteria::read(&markdown, &blocks, folder, &mut self.problems);
        self.criteria = contract.criteria;
        self.rows_by_id = self.criteria.iter().map(|row| row.id).zip(0..).collect();
        self.rows_by_id.sort_unstable();
        self.table = contract.table;
        self.provenance = Provenance::find(text, &markdown)?;
        self.scenarios = gherkin::read(&markdown, &blocks, self.criteria.iter().map(|row| row.id))?;
        for (index, scenario) in self.scenarios.iter().enumerate() {
            self.scenarios_by_id.extend(scenario.criteria.iter().map(|id| (*id, index)));
        }
        self.scenarios_by_id.sort_unstable();
        lists::read(&markdown, &blocks, folder, self);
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

    fn read_frontmatter(
        &mut self,
        frontmatter: &Frontmatter<'_>,
        folder: &RepoPath,
    ) -> Result<(), Problem> {
        let keys: FrontmatterKeys = frontmatter.read()?;
        let malformed =
            |key, message, help: &str| Problem::malformed(frontmatter.line_of(key), message, help);
        self.base_sha = non_blank(keys.base_sha);
        self.prd_digest = non_blank(keys.prd_digest).map(|digest| Digest::written(&digest));
        self.prd_span = frontmatter.line_of("prd");
        if let Some(task) = non_blank(keys.task) {
            self.task_span = frontmatter.line_of("task");
            let message = format!("`{task}` is not a task ID");
            let invalid = |error: InvalidValue| malformed("task", message, error.as_str());
            self.task = Some(task.parse().map_err(invalid)?);
        }
        if let Some(prd) = non_blank(keys.prd) {
            let path =
                if prd.starts_with("..") { folder.resolve(&prd) } else { RepoPath::parse(&prd) };
            let help = "give the PRD's path from the repository's root";
            self.prd = Some(path.ok_or_else(|| {
                malformed("prd", format!("`{prd}` is outside the repository"), help)
            })?);
        }
        if let Some(given) = keys.supersedes {
            self.supersedes_span = frontmatter.line_of("supersedes");
            let items = match given {
                OneOrMore::One(line) => line.split(',').map(str::to_owned).collect(),
                OneOrMore::More(items) => items,
            };
            for item in items.iter().map(|item| item.trim()).filter(|item| !item.is_empty()) {
                let invalid = |error: InvalidValue| {
                    malformed("supersedes", format!("`{item}` is no criterion"), error.as_str())
                };
                self.supersedes.push(item.parse().map_err(invalid)?);
            }
            self.supersedes.sort();
            self.supersedes.dedup();
        }
        match non_blank(keys.schema).filter(|schema| schema != SCHEMA) {
            Some(schema) => {
                let message =
                    format!("the spec has schema {schema}, and this accord reads schema {SCHEMA}");
                Err(malformed("schema", message, "update accord"))
            }
            None => Ok(()),
        }
    }

    /// Reports scenarios that have no criterion or no steps. `mentioned` includes the
    /// IDs of broken rows, so that their scenarios are not reported as well.
    fn pair_scenarios(&mut self, mentioned: &HashSet<CriterionId>) {
        let mut unpaired = |span: &Span, message: String, help: String| {
            self.problems.push(Problem::new(ProblemKind::Scenario, span.clone(), message, help));
        };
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
            self.problems.extend(scenario.placeholders.iter().cloned().map(placeholder_problem));
        }
    }
}
