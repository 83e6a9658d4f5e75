//! Walks a PRD once, sorts its statements into criteria, goals and non-goals, and picks the best
//! source of criteria.

use std::collections::{HashMap, HashSet};

use super::line::{after_requirement_id, split_outside};
use super::node::{Form, Node};
use super::statements::{self, Statement, is_refusal};
use super::topic::{Topic, without_asides};
use super::{Basis, PrdScenario, Requirement};
use crate::text::{label_key, one_line, shortened, wording};

/// Statements, each with the name of the section that it is in.
type Found = Vec<(String, Statement)>;

/// The statements of a PRD, by the kind of section that they are in.
#[derive(Default)]
pub(super) struct Collector {
    acceptance: Found,
    verification: Found,
    todos: Found,
    checkboxes: Found,
    /// What follows labels such as `Verify:`. Each is about one step only, so these rank below the
    /// to-dos.
    step_checks: Found,
    /// Lines that start with `FR-n`, and table rows that start with that or `AC-n`, in any section.
    numbered: Found,
    has_acceptance_section: bool,
    /// Each section or label of goals, with its depth.
    goals: Vec<(usize, Vec<Statement>)>,
    non_goals: Vec<Statement>,
}

/// Where in the tree a node is.
#[derive(Clone, Copy, Default)]
struct Position<'a> {
    heading: &'a str,
    depth: usize,
    /// The topics of the enclosing sections. Their statements have been collected already.
    within: &'a [Topic],
}

impl Collector {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut collector = Self::default();
        nodes.iter().for_each(|node| collector.visit(node, Position::default()));
        collector
    }

    fn visit(&mut self, node: &Node, position: Position<'_>) {
        let inside = |topic| position.within.contains(&topic);
        if node.line.is_struck {
            return;
        }
        let is_out = inside(Topic::Scope) && label_key(node.name()) == "out";
        let topic = if is_out { Some(Topic::NonGoals) } else { node.topic };
        let is_imported_list = node.is_heading() && node.name().eq_ignore_ascii_case("to-dos");
        // A "Tasks" section with a heading for each task describes them, and is not a to-do list.
        let lists_todos =
            is_imported_list || (node.is_heading() && !node.children.iter().any(Node::is_heading));
        let topic = topic.filter(|&topic| !inside(topic) && (topic != Topic::Todos || lists_todos));
        self.collect_numbered(node, position.heading);
        let mut within = position.within.to_vec();
        within.extend(topic);
        let under = |topic| statements::of_section(node, topic);
        let here = |found| with_origin(position.heading, found);
        let named =
            |found| if node.is_heading() { with_origin(node.name(), found) } else { here(found) };
        let is_gherkin = matches!(&node.form, Form::Code { language, .. } if language == "gherkin");
        let is_scenario = node.is_heading() && label_key(node.name()).starts_with("scenario");
        match topic {
            _ if node.line.id.is_some() || is_gherkin => {
                self.has_acceptance_section |= is_gherkin;
                if !inside(Topic::Acceptance) {
                    self.acceptance.extend(here(statements::of_node(node, Topic::Acceptance)));
                    within.push(Topic::Acceptance);
                }
            }
            Some(Topic::Acceptance) => {
                self.has_acceptance_section = true;
                self.acceptance.extend(named(under(Topic::Acceptance)));
            }
            Some(Topic::Verification) if node.is_heading() => {
                self.verification.extend(named(under(Topic::Verification)));
            }
            Some(Topic::Verification) => self.step_checks.extend(here(under(Topic::Verification))),
            Some(Topic::Todos) => {
                let found = named(under(Topic::Todos));
                // An imported plan's own list comes last. An earlier list in its body only repeats
                // it.
                if is_imported_list && !found.is_empty() {
                    self.todos = found;
                    return;
                }
                self.todos.extend(found);
            }
            Some(Topic::Goals) if !node.is_item() || position.depth <= 2 => {
                self.goals.push((position.depth, under(Topic::Goals)));
            }
            Some(Topic::NonGoals) => return self.non_goals.extend(under(Topic::NonGoals)),
            _ if node.line.has_checkbox && !inside(Topic::Todos) => {
                self.checkboxes.extend(here(statements::of_node(node, Topic::Todos)));
                within.push(Topic::Todos);
            }
            None if is_scenario && !inside(Topic::Acceptance) => {
                let mut scenario_statements = statements::of_node(node, Topic::Acceptance);
                scenario_statements.retain(|one| !one.scenarios.is_empty());
                self.has_acceptance_section |= !scenario_statements.is_empty();
                self.acceptance.extend(here(scenario_statements));
                within.push(Topic::Acceptance);
            }
            _ => self.collect_non_goals(node, inside(Topic::Scope)),
        }
        let is_section = matches!(node.form, Form::Heading(2..));
        let heading = if is_section { node.name() } else { position.heading };
        let depth = position.depth + usize::from(!matches!(node.form, Form::Heading(1)));
        let position = Position { heading, depth, within: &within };
        node.children.iter().for_each(|child| self.visit(child, position));
    }

    fn collect_numbered(&mut self, node: &Node, heading: &str) {
        let is_leaf = node.children.is_empty();
        if let Form::Table(rows) = &node.form {
            let numbered = rows.iter().filter_map(|row| {
                let first = row.first()?;
                let text = &row.get(1)?.text;
                let is_numbered =
                    first.id.is_some() || after_requirement_id(&first.text) == Some("");
                (is_numbered && !text.is_empty()).then(|| Statement::plain(text))
            });
            self.numbered.extend(with_origin(heading, numbered.collect()));
        } else if let Some(text) =
            after_requirement_id(&node.line.text).filter(|s| is_leaf && !s.is_empty())
        {
            self.numbered.extend(with_origin(heading, vec![Statement::plain(text)]));
        }
    }

    fn collect_non_goals(&mut self, node: &Node, in_scope_section: bool) {
        let excludes = match &node.form {
            Form::Table(rows) => rows.first().is_some_and(|header| {
                header.iter().any(|cell| Topic::of_label(&cell.text) == Some(Topic::NonGoals))
            }),
            Form::Item => {
                in_scope_section && node.children.is_empty() && is_refusal(&node.line.text)
            }
            _ => false,
        };
        if excludes {
            self.non_goals.extend(statements::of_node(node, Topic::NonGoals));
        }
    }

    /// The goals of the whole PRD. If each step has its own, there are none.
    pub(super) fn goals(&self) -> Vec<String> {
        let depth = self.goals.iter().map(|(depth, _)| *depth).min();
        let top = || self.goals.iter().filter(|(own, _)| Some(*own) == depth);
        let of_whole_plan = depth == Some(0) || top().count() == 1;
        distinct(top().filter(|_| of_whole_plan).flat_map(|(_, goals)| goals))
    }

    pub(super) fn non_goals(&self) -> Vec<String> {
        distinct(self.non_goals.iter())
    }

    /// The criteria from the best source that has any, and which source that is.
    pub(super) fn criteria(mut self) -> (Option<Basis>, Vec<Requirement>) {
        // A stray `AC-1` among numbered requirements is one of them, not the whole contract.
        if !self.has_acceptance_section && !self.acceptance.is_empty() {
            self.acceptance.splice(..0, std::mem::take(&mut self.numbered));
        }
        let ranked = [
            (Basis::Acceptance, self.acceptance),
            (Basis::Verification, self.verification),
            (Basis::Todos, self.todos),
            (Basis::Todos, self.checkboxes),
            (Basis::Requirements, self.numbered),
            (Basis::Verification, self.step_checks),
        ];
        let best = ranked.into_iter().find(|(_, found)| !found.is_empty());
        best.map_or((None, Vec::new()), |(basis, found)| (Some(basis), merge_duplicates(found)))
    }
}

/// Pairs each statement with a short form of `heading`. "Step 3 — Verification (manual)" becomes
/// "Verification", and "Task 2: Parse" becomes "Task 2".
fn with_origin(heading: &str, found: Vec<Statement>) -> Found {
    if found.is_empty() {
        return Vec::new();
    }
    let heading = one_line(&without_asides(&shortened(heading, 200)));
    let parts = split_outside(&heading, &[':', '：', '—', '–']);
    let part = parts.iter().find(|part| Topic::of_label(part).is_some()).or(parts.first());
    let name = part.map_or("", |part| part.trim_start_matches(|c: char| !c.is_alphabetic()));
    let origin = shortened(name, 40);
    found.into_iter().map(|statement| (origin.clone(), statement)).collect()
}

fn distinct<'a>(statements: impl Iterator<Item = &'a Statement>) -> Vec<String> {
    let mut seen = HashSet::new();
    statements.filter(|one| seen.insert(wording(&one.text))).map(|one| one.text.clone()).collect()
}

/// Makes one criterion of statements with the same wording. A scenario that names a criterion's ID
/// is added to that criterion.
fn merge_duplicates(found: Found) -> Vec<Requirement> {
    let mut criteria: Vec<Requirement> = Vec::new();
    let mut by_wording = HashMap::new();
    let mut by_id = HashMap::new();
    let mut seen = HashSet::new();
    for (origin, Statement { text, id, scenarios }) in found {
        let is_scenario =
            scenarios.first().is_some_and(|scenario| scenario.title.as_ref() == Some(&text));
        let named = id.as_ref().filter(|_| is_scenario).and_then(|id| by_id.get(id)).copied();
        let index =
            named.unwrap_or_else(|| *by_wording.entry(wording(&text)).or_insert(criteria.len()));
        if index == criteria.len() {
            criteria.push(Requirement { text, origin, scenarios: Vec::new() });
        }
        by_id.extend(id.map(|id| (id, index)));
        let is_new =
            |scenario: &PrdScenario| seen.insert((index, wording(&scenario.steps.join(" "))));
        criteria[index].scenarios.extend(scenarios.into_iter().filter(is_new));
    }
    criteria
}
