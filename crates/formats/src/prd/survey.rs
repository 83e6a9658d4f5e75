//! One walk over a PRD, which sorts its statements by what they are.

use std::collections::{HashMap, HashSet};

use super::node::{Form, Node};
use super::statements::{self, Statement, is_refusal};
use super::topic::{Topic, without_asides};
use super::{Asked, Basis};
use crate::text::{label_key, one_line, shortened, wording};

/// Statements, each with where it stands.
type Placed = Vec<(String, Statement)>;

#[derive(Default)]
pub(super) struct Survey {
    acceptance: Placed,
    verification: Placed,
    todos: Placed,
    checkboxes: Placed,
    /// Labels such as `Verify:` speak of one step, so they rank below the to-dos.
    step_checks: Placed,
    /// With the depth of each: a phase's goal counts only where the plan has none.
    goals: Vec<(usize, Statement)>,
    non_goals: Vec<Statement>,
}

#[derive(Clone, Copy, Default)]
struct Place<'a> {
    heading: &'a str,
    depth: usize,
    /// The topics of the sections around, which have read all that is theirs already.
    within: &'a [Topic],
}

impl Survey {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut survey = Self::default();
        nodes.iter().for_each(|node| survey.visit(node, Place::default()));
        survey
    }

    fn visit(&mut self, node: &Node, place: Place<'_>) {
        let inside = |topic| place.within.contains(&topic);
        if node.line.is_struck {
            return;
        }
        let is_out = inside(Topic::Scope) && label_key(node.name()) == "out";
        let topic = if is_out { Some(Topic::NonGoals) } else { node.topic };
        let topic = topic.filter(|topic| !inside(*topic));
        let mut within = place.within.to_vec();
        within.extend(topic);
        let under = |topic| statements::under(node, topic);
        let here = |found| placed(place.heading, found);
        let named =
            |found| if node.is_heading() { placed(node.name(), found) } else { here(found) };
        let is_gherkin = matches!(&node.form, Form::Code { language, .. } if language == "gherkin");
        let is_scenario = node.is_heading() && label_key(node.name()).starts_with("scenario");
        match topic {
            _ if node.line.id.is_some() || is_gherkin => {
                if !inside(Topic::Acceptance) {
                    self.acceptance.extend(here(statements::of_node(node, Topic::Acceptance)));
                    within.push(Topic::Acceptance);
                }
            }
            Some(Topic::Acceptance) => self.acceptance.extend(named(under(Topic::Acceptance))),
            Some(Topic::Verification) if node.is_heading() => {
                self.verification.extend(named(under(Topic::Verification)));
            }
            Some(Topic::Verification) => self.step_checks.extend(here(under(Topic::Verification))),
            Some(Topic::Todos) if node.is_heading() => {
                let found = named(under(Topic::Todos));
                // An imported plan's own list comes last, and a list in its body retells it.
                if node.name().eq_ignore_ascii_case("to-dos") && !found.is_empty() {
                    self.todos.clear();
                }
                return self.todos.extend(found);
            }
            Some(Topic::Goals) if !node.is_item() || place.depth <= 2 => {
                self.goals.extend(under(Topic::Goals).into_iter().map(|goal| (place.depth, goal)));
            }
            Some(Topic::NonGoals) => return self.non_goals.extend(under(Topic::NonGoals)),
            _ if node.line.has_checkbox && !inside(Topic::Todos) => {
                self.checkboxes.extend(here(statements::of_node(node, Topic::Todos)));
                within.push(Topic::Todos);
            }
            None if is_scenario && !inside(Topic::Acceptance) => {
                let mut told = statements::of_node(node, Topic::Acceptance);
                told.retain(|one| !one.stories.is_empty());
                self.acceptance.extend(here(told));
                within.push(Topic::Acceptance);
            }
            _ => self.note_exclusions(node, inside(Topic::Scope)),
        }
        let is_section = matches!(node.form, Form::Heading(2..));
        let heading = if is_section { node.name() } else { place.heading };
        let depth = place.depth + usize::from(!matches!(node.form, Form::Heading(1)));
        let place = Place { heading, depth, within: &within };
        node.children.iter().for_each(|child| self.visit(child, place));
    }

    fn note_exclusions(&mut self, node: &Node, in_scope_section: bool) {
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

    pub(super) fn goals(&self) -> Vec<String> {
        let top = self.goals.iter().map(|(depth, _)| *depth).min();
        distinct(self.goals.iter().filter(|(depth, _)| Some(*depth) == top).map(|(_, goal)| goal))
    }

    pub(super) fn non_goals(&self) -> Vec<String> {
        distinct(self.non_goals.iter())
    }

    pub(super) fn criteria(self) -> (Option<Basis>, Vec<Asked>) {
        let ranked = [
            (Basis::Acceptance, self.acceptance),
            (Basis::Verification, self.verification),
            (Basis::Todos, self.todos),
            (Basis::Todos, self.checkboxes),
            (Basis::Verification, self.step_checks),
        ];
        let best = ranked.into_iter().find(|(_, found)| !found.is_empty());
        best.map_or((None, Vec::new()), |(basis, found)| (Some(basis), merged(found)))
    }
}

fn placed(heading: &str, found: Vec<Statement>) -> Placed {
    let heading = one_line(&without_asides(heading));
    let name = heading.trim_start_matches(|c: char| !c.is_alphabetic());
    let origin = shortened(name.trim_end_matches([' ', ':', '：', '—', '-']), 40);
    found.into_iter().map(|statement| (origin.clone(), statement)).collect()
}

fn distinct<'a>(statements: impl Iterator<Item = &'a Statement>) -> Vec<String> {
    let mut seen = HashSet::new();
    statements.filter(|one| seen.insert(wording(&one.text))).map(|one| one.text.clone()).collect()
}

/// One criterion for each wording. A scenario that names a criterion's ID goes to that one.
fn merged(found: Placed) -> Vec<Asked> {
    let mut criteria: Vec<Asked> = Vec::new();
    let (mut by_wording, mut by_id, mut told) = (HashMap::new(), HashMap::new(), HashSet::new());
    for (origin, Statement { text, id, stories }) in found {
        let is_scenario = stories.first().is_some_and(|story| story.title.as_ref() == Some(&text));
        let named = id.as_ref().filter(|_| is_scenario).and_then(|id| by_id.get(id)).copied();
        let index =
            named.unwrap_or_else(|| *by_wording.entry(wording(&text)).or_insert(criteria.len()));
        if index == criteria.len() {
            criteria.push(Asked { text, origin, stories: Vec::new() });
        }
        by_id.extend(id.map(|id| (id, index)));
        let is_new = |story: &super::Story| told.insert((index, wording(&story.steps.join(" "))));
        criteria[index].stories.extend(stories.into_iter().filter(is_new));
    }
    criteria
}
