//! One call of an agent: who takes the role, what it is told, and what it may leave behind.

use std::time::Duration;

use accord_formats::RepoPath;
use accord_formats::config::CONFIG_FILE;
use accord_formats::decision::FOLDER;
use accord_formats::delivery::{Backend, Role};
use accord_formats::spec::Route;
use accord_project::Result;
use accord_project::approval::{self, Target};
use serde_json::{Value, json};

use super::{Performed, Turn};
use crate::agent::{self, Agent, Answer, Call, Ending};
use crate::engine::{Goal, Outcome};

impl Turn<'_> {
    pub(super) fn routing(&self) -> Result<Vec<Route>> {
        Ok(self
            .bundle()?
            .and_then(|bundle| bundle.spec)
            .map(|spec| spec.parsed.routing)
            .unwrap_or_default())
    }

    /// Asks the step's own agent. `then` makes the outcome of an answer that is no question.
    pub(super) fn ask(
        &self,
        values: Value,
        then: impl FnOnce(Answer) -> Result<Outcome>,
    ) -> Performed {
        let role = self.state.step.role().unwrap_or(Role::Builder);
        let route = self.routing()?.into_iter().find(|route| route.stage.parse() == Ok(role));
        self.ask_as(role, route.as_ref(), values, then)
    }

    pub(super) fn ask_as(
        &self,
        role: Role,
        route: Option<&Route>,
        values: Value,
        then: impl FnOnce(Answer) -> Result<Outcome>,
    ) -> Performed {
        let (state, settings) = (self.state, &self.state.start.settings);
        let prompt = self.prompt(role, values)?;
        let limit =
            state.seconds_left().filter(|seconds| *seconds <= settings.agent.timeout.get().into());
        let timeout = Duration::from_secs(limit.unwrap_or(settings.agent.timeout.get().into()));
        let reply = agent::call(&Call {
            run: &state.start.run,
            role,
            iteration: state.iteration.max(1),
            prompt: &prompt,
            worktree: &state.start.worktree,
            agent: &self.agent(role, route),
            timeout,
            report: self.report,
        })?;
        let trespassed = self.undo_trespass(role)?;
        if let Some(question) = self.local.journal.take_question() {
            return Ok((Outcome::Asked { question }, reply.usage));
        }
        let outcome = match reply.ending {
            Ending::TimedOut if limit.is_some() => Outcome::OutOfTime,
            Ending::TimedOut => Outcome::Failed {
                reason: format!(
                    "the {role} timed out after {} s, and was stopped",
                    timeout.as_secs()
                ),
            },
            Ending::Failed(why) => Outcome::Failed { reason: format!("the {role} failed: {why}") },
            Ending::Said(text) => match Answer::in_text(&text) {
                Answer { question: Some(question), .. } => Outcome::Asked { question },
                // What it judged was not what is there now.
                answer if trespassed && role == Role::Reviewer => then(Answer {
                    verdict: None,
                    reason: "the reviewer changed files, which was undone".into(),
                    ..answer
                })?,
                answer => then(answer)?,
            },
        };
        Ok((outcome, reply.usage))
    }

    /// The settings' agent, then the role's, then what the spec routes it to.
    fn agent(&self, role: Role, route: Option<&Route>) -> Agent {
        let all = &self.state.start.settings.agent;
        let own = all.roles.get(&role).cloned().unwrap_or_default();
        let choice = route
            .and_then(|route| route.choice.split_whitespace().next())
            .unwrap_or("default")
            .trim_matches(['`', ',', '.']);
        let (first, rest) = choice
            .split_once(['/', ':'])
            .map_or((choice, None), |(first, rest)| (first, Some(rest)));
        let (routed, model) = match first.parse::<Backend>() {
            Ok(backend) => (Some(backend), rest),
            Err(_) => (
                None,
                Some(choice).filter(|word| {
                    !["default", "required", "yes"].contains(&&*word.to_lowercase())
                }),
            ),
        };
        let backend = routed.or(own.backend).unwrap_or(all.backend);
        // A model's name means nothing to another back end.
        let configured = own
            .model
            .filter(|_| backend == own.backend.unwrap_or(all.backend))
            .or(all.model.clone().filter(|_| backend == all.backend));
        let program = if backend == Backend::Command {
            own.command.or(all.command.clone())
        } else {
            all.programs.get(&backend).cloned()
        };
        Agent {
            backend,
            program,
            model: model.map(str::to_owned).or(configured),
            allowed_tools: all.allowed_tools.clone(),
        }
    }

    fn prompt(&self, role: Role, mut values: Value) -> Result<String> {
        let (state, bundle) = (self.state, self.bundle()?);
        let spec = bundle.as_ref().and_then(|bundle| bundle.spec.as_ref());
        let approved = spec.and_then(|spec| {
            approval::show(&self.work, Target { spec: spec.path.as_str(), ..Target::default() })
                .ok()
        });
        let mut rules = approved.map(|shown| shown.overview.rules).unwrap_or_default();
        rules.retain(|rule| !state.rules.contains(rule));
        rules.extend(state.rules.iter().cloned());
        let brief = if let Goal::File(brief) = &state.start.goal { Some(brief) } else { None };
        let common = json!({
            "brief": brief,
            "slug": state.start.goal.spec(),
            "spec": spec.map(|spec| spec.text.as_str()),
            "spec_path": bundle.as_ref().map(|bundle| &bundle.spec_path),
            "task": bundle.as_ref().and_then(|bundle| bundle.task.as_ref()),
            "base_sha": state.start.base,
            "iteration": state.iteration.max(1),
            "max_iterations": state.max_iterations,
            "autonomous": state.start.settings.autonomous,
            "plan": state.plan,
            "rules": rules,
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
        let own = self.local.home.render(&format!("prompt-{role}.md"), &values)?;
        let prompt = own + "\n" + &self.local.home.render("prompt-common.md", &values)?;
        // Only for a person who wants to see what was said.
        let _ = std::fs::write(
            self.local.journal.folder.join(format!("{role}-{}.md", state.iteration.max(1))),
            &prompt,
        );
        Ok(prompt)
    }

    /// Undoes what the role had no right to do: no agent decides, and some only read.
    fn undo_trespass(&self, role: Role) -> Result<bool> {
        let spec = self.state.start.goal.spec().map(|slug| format!("{slug}.md"));
        let is_barred = |path: &String| {
            let path = RepoPath::listed(path.as_str());
            match role {
                Role::Reviewer | Role::Planner | Role::Triage => true,
                Role::Architect => Some(path.file_name()) != spec.as_deref(),
                Role::Builder | Role::TestWriter => {
                    path.is_within(&RepoPath::listed(FOLDER))
                        || (spec.is_some() && path.as_str() == CONFIG_FILE)
                }
            }
        };
        let barred: Vec<String> =
            self.tree.changed_since(&self.state.commit)?.into_iter().filter(is_barred).collect();
        if !barred.is_empty() {
            (self.report)(&format!("undid what the {role} may not change: {}", barred.join(", ")));
            self.tree.restore(&self.state.commit, &barred)?;
        }
        Ok(!barred.is_empty())
    }
}
