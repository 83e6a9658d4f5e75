//! The prompt of an agent. Users can override the templates, so the variables' names are fixed.

use std::collections::{BTreeSet, HashSet};

use accord_engine::{Checks, Goal, GoalFile, Question, Remark, Review};
use accord_formats::delivery::Role;
use accord_formats::{CriterionId, RepoPath, Slug, TaskId};
use accord_gate::ReviewItemStatus;
use accord_project::Result;
use accord_project::decisions::approval;
use serde::Serialize;

use super::context::Context;
use super::packet::PacketPart;
use crate::agent::routing::ExtraReviewer;
use crate::documents::target;

/// What a call is about: the variables that only its own template gets.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub(super) enum Subject<'a> {
    /// Planning, testing or building, for which the common variables are enough.
    Work,
    Task {
        packet: &'a [PacketPart],
    },
    Review {
        diff: &'a str,
        touched_tests: &'a [String],
        replaced_tests: &'a [String],
        /// What the gate doubts about the new tests, without refusing them.
        test_remarks: &'a [String],
        focus: Option<&'a ExtraReviewer>,
    },
    Triage {
        items: &'a [ReviewItemStatus],
    },
    Conversation {
        role: Option<Role>,
        question: &'a Question,
        conversation: &'a [(String, String)],
        said: &'a str,
    },
}

/// The variables of every prompt.
#[derive(Serialize)]
struct Variables<'a> {
    #[serde(flatten)]
    subject: Subject<'a>,
    /// The template's name, if it is not the role's.
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<&'a str>,
    brief: Option<&'a GoalFile>,
    slug: Option<&'a Slug>,
    spec: Option<&'a str>,
    spec_path: Option<RepoPath>,
    later: Vec<CriterionId>,
    task: Option<&'a TaskId>,
    base_sha: &'a str,
    iteration: u32,
    max_iterations: u32,
    autonomous: bool,
    plan: &'a str,
    rules: Vec<String>,
    feedback: &'a [String],
    checks: Option<&'a Checks>,
    review: Option<&'a Review>,
    remarks: &'a [Remark],
    hand_edited: &'a BTreeSet<String>,
    tests: Vec<&'a String>,
}

impl Context<'_> {
    /// Renders the prompt, and keeps a copy for a person who wants to see what was said.
    pub(super) fn prompt(&self, role: Role, subject: Subject<'_>) -> Result<String> {
        let input = self.input;
        let goal = &input.start.goal;
        let spec = self.spec()?;
        let template = matches!(subject, Subject::Conversation { .. }).then_some("attach");
        let variables = serde_json::json!(Variables {
            subject,
            template,
            brief: goal.file(),
            slug: goal.spec(),
            spec: spec.as_ref().map(|spec| spec.text.as_str()),
            spec_path: self.spec_path()?,
            later: self.later_criteria()?,
            task: match goal {
                Goal::Task { task, .. } => Some(task),
                _ => spec.as_ref().and_then(|spec| spec.parsed.task.as_ref()),
            },
            base_sha: &input.start.base,
            iteration: input.round(),
            max_iterations: input.max_iterations,
            autonomous: input.start.settings.autonomous,
            plan: &input.work.plan,
            rules: self.rules(),
            feedback: &input.work.feedback,
            checks: input.work.checks.as_ref(),
            review: input.work.review.as_ref(),
            remarks: &input.work.remarks,
            hand_edited: &input.hand_edits.files,
            tests: input.work.tests.keys().collect(),
        });
        let name = template.unwrap_or(role.as_str());
        let source = self.environment.source;
        let own = source.render(&format!("prompt-{name}.md"), &variables)?;
        let common = source.render("prompt-common.md", &variables)?;
        let prompt = format!("{}\n\n{common}", own.trim_end());
        let copy = self.environment.logs.join(format!("{name}-{}.md", input.round()));
        let _ = std::fs::write(copy, &prompt);
        Ok(prompt)
    }

    /// The comments of the spec's approvals, in either checkout, and then the run's own rules.
    fn rules(&self) -> Vec<String> {
        let mut rules = Vec::new();
        for project in [&self.project, self.environment.source] {
            let slug = self.input.start.goal.spec();
            let shown = slug.and_then(|slug| approval::show(project, target(slug.as_str())).ok());
            rules.extend(shown.into_iter().flat_map(|shown| shown.overview.rules));
        }
        rules.extend_from_slice(&self.input.instructions.rules);
        let mut seen = HashSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
        rules
    }
}
