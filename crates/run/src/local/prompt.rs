//! What an agent is told.

use accord_formats::delivery::Role;
use accord_project::Result;
use accord_project::decisions::approval::{self, Target};
use serde_json::{Value, json};

use super::Turn;
use crate::engine::Goal;

impl Turn<'_> {
    /// The builder's round, from 1. For the architect, each return starts another.
    pub(super) fn round(&self, role: Role) -> u32 {
        let drafts = if role == Role::Architect { self.state.returns + 1 } else { 1 };
        self.state.iteration.max(drafts)
    }

    pub(super) fn prompt(&self, role: Role, mut values: Value) -> Result<String> {
        let state = self.state;
        let round = self.round(role);
        let spec = self.spec()?;
        let task = match &state.start.goal {
            Goal::Task { task, .. } => Some(task),
            _ => spec.as_ref().and_then(|spec| spec.parsed.task.as_ref()),
        };
        let common = json!({
            "brief": state.start.goal.brief(),
            "slug": state.start.goal.spec(),
            "spec": spec.as_ref().map(|spec| spec.text.as_str()),
            "spec_path": self.spec_path()?,
            "later": self.later()?,
            "task": task,
            "base_sha": state.start.base,
            "iteration": round,
            "max_iterations": state.max_iterations,
            "autonomous": state.start.settings.autonomous,
            "plan": state.plan,
            "rules": self.rules(),
            "feedback": state.feedback,
            "checks": state.checks,
            "review": state.review,
            "remarks": state.remarks,
            "hand_edited": state.hand_edited,
            "tests": state.tests.keys().collect::<Vec<_>>(),
        });
        if let (Value::Object(values), Value::Object(common)) = (&mut values, common) {
            values.extend(common);
        }
        let name = values["template"].as_str().unwrap_or(role.as_str());
        let own = self.local.home.render(&format!("prompt-{name}.md"), &values)?;
        let common = self.local.home.render("prompt-common.md", &values)?;
        let prompt = format!("{}\n\n{common}", own.trim_end());
        // Only for a person who wants to see what was said.
        let _ =
            std::fs::write(self.local.journal.folder.join(format!("{name}-{round}.md")), &prompt);
        Ok(prompt)
    }

    /// The comments of the spec's approvals, in either checkout, then the run's own rules.
    fn rules(&self) -> Vec<String> {
        let mut rules = Vec::new();
        for project in [&self.work, &self.local.home] {
            let slug = self.state.start.goal.spec();
            let shown = slug.and_then(|slug| {
                approval::show(project, Target { spec: slug.as_str(), ..Target::default() }).ok()
            });
            rules.extend(shown.into_iter().flat_map(|shown| shown.overview.rules));
        }
        rules.extend(self.state.rules.iter().cloned());
        let mut seen = std::collections::HashSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
        rules
    }
}
