//! Specs that wait for a person in a run's worktree, and the answers to their open questions.

use std::collections::BTreeMap;
use std::str::FromStr;

use accord_engine::{Goal, Question, Wait};
use accord_formats::{Slug, one_line};
use accord_project::decisions::approval::{self, StateChange};
use accord_project::{Error, Project, Result};
use serde::Deserialize;

use crate::documents::target;
use crate::local::Journal;

/// A run that waits for a decision on its spec.
pub struct Submitted {
    /// The run.
    pub journal: Journal,
    /// The name of its spec.
    pub spec: Slug,
    /// The run's worktree, where the draft and the decisions on it are.
    pub worktree: Project,
    /// What the architect could not settle.
    pub open_questions: Vec<Question>,
}

impl Submitted {
    /// All such runs, the oldest first. One whose journal or worktree cannot be read is left out.
    pub fn all(project: &Project) -> Vec<Self> {
        Journal::all(project).into_iter().filter_map(|journal| Self::of(project, journal)).collect()
    }

    /// The latest such run. `name` is the spec's slug, its task's ID, or the run's.
    pub fn find(project: &Project, name: &str) -> Option<Self> {
        Self::all(project).into_iter().rfind(|found| {
            let goal = found.journal.replay().map(|state| state.start.goal);
            let document = goal.as_ref().ok().and_then(|goal| goal.document());
            [Some(found.spec.as_str()), document, Some(found.journal.id.as_str())]
                .into_iter()
                .flatten()
                .any(|known| known.eq_ignore_ascii_case(name))
        })
    }

    /// The run of `journal`, if it waits for a decision on its spec.
    pub fn of(project: &Project, journal: Journal) -> Option<Self> {
        let state = journal.replay().ok().filter(|state| !state.has_ended())?;
        let open_questions = match state.progress.wait? {
            Wait::SpecApproval { open_questions } => open_questions,
            Wait::SpecEscalated => Vec::new(),
            _ => return None,
        };
        journal.refresh_worktree(project);
        let worktree = project.open_run_worktree(journal.worktree()).ok()?;
        Some(Self { journal, spec: state.start.goal.spec()?.clone(), worktree, open_questions })
    }
}

/// The run whose worktree has the spec that a person means by `name`, and that worktree: the
/// person's checkout has no such spec, or only the version that the waiting run has reworked.
pub(crate) fn run_with_spec(project: &Project, name: &str) -> Option<(Journal, Project)> {
    let own = approval::show(project, target(name)).ok();
    let waiting = Submitted::find(project, name);
    match (own.map(|shown| shown.overview), waiting) {
        (None, Some(found)) => Some((found.journal, found.worktree)),
        (Some(own), Some(found)) => {
            let sources = found.journal.replay().ok()?.work.sources;
            let is_inside = project.top().ok() == found.worktree.top().ok();
            (is_inside || sources.get(own.path.as_str()) == Some(&own.digest))
                .then_some((found.journal, found.worktree))
        }
        (Some(_), None) => None,
        (None, None) => Journal::all(project).into_iter().rev().find_map(|journal| {
            let start = journal.replay().ok()?.start;
            let names = [start.goal.spec()?.as_str(), start.goal.document()?];
            let is_drafted = matches!(start.goal, Goal::Task { .. });
            (is_drafted && names.iter().any(|known| known.eq_ignore_ascii_case(name)))
                .then_some(())?;
            journal.refresh_worktree(project);
            let worktree = project.open_run_worktree(journal.worktree()).ok()?;
            Some((journal, worktree))
        }),
    }
}

/// What a person says to one open question. As JSON: `{"option": 1}`, `{"words": "…"}`,
/// `"ask_the_analyst"` or `"not_in_this_task"`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    /// One of its options, counted from 1.
    Option(usize),
    /// An answer in the person's own words.
    Words(String),
    /// The question stays open for someone else.
    AskTheAnalyst,
    /// The matter is out of scope.
    NotInThisTask,
}

/// Parses what is typed in a terminal. There options have letters, so that `5` stays an answer.
impl FromStr for Resolution {
    type Err = std::convert::Infallible;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let key = typed.trim().to_lowercase().replace(['-', '_'], " ");
        Ok(match (key.as_str(), key.as_bytes()) {
            ("analyst" | "ask the analyst", _) => Self::AskTheAnalyst,
            ("not in this task", _) => Self::NotInThisTask,
            (_, [letter @ b'a'..=b'z']) => Self::Option(usize::from(letter - b'a') + 1),
            _ => Self::Words(typed.trim().to_owned()),
        })
    }
}

/// The comment of a decision: the person's own, then a line for each answer. The keys of `answers`
/// count `questions` from 1.
pub fn decision_comment(
    step: StateChange,
    comment: &str,
    questions: &[Question],
    answers: &BTreeMap<usize, Resolution>,
) -> Result<String> {
    let mut lines = Vec::from_iter(Some(comment.trim().to_owned()).filter(|own| !own.is_empty()));
    for (number, answer) in answers {
        let refuse = |what: String| {
            Error::invalid(what, "`accord resume RUN` lists the open questions and their options")
        };
        let question = (number.checked_sub(1).and_then(|index| questions.get(index)))
            .ok_or_else(|| refuse(format!("there is no open question {number}")))?;
        let said = match answer {
            Resolution::Option(picked) => (picked.checked_sub(1))
                .and_then(|index| question.options.get(index))
                .ok_or_else(|| refuse(format!("question {number} has no such option")))?,
            Resolution::Words(words) if words.trim().is_empty() => {
                return Err(refuse(format!("the answer to question {number} is empty")));
            }
            Resolution::Words(words) => words,
            // An approval's comment is a rule for agents that may not change the spec.
            Resolution::AskTheAnalyst if step == StateChange::Approve => {
                "It is left to the analyst. Build nothing that depends on the answer."
            }
            Resolution::NotInThisTask if step == StateChange::Approve => {
                "Not in this task. Build and test nothing for it."
            }
            Resolution::AskTheAnalyst => "Ask the analyst. Keep it open, and assume nothing.",
            Resolution::NotInThisTask => "Not in this task. Make it a non-goal.",
        };
        lines.push(format!("Question: {} Answer: {}", one_line(&question.text), one_line(said)));
    }
    Ok(lines.join("\n"))
}
