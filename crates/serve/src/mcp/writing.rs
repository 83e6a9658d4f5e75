//! The tools that write documents. What they write is a claim, which the gate still judges.

use accord_formats::expectations::WishStatus;
use accord_formats::{TaskId, WishId};
use accord_gate::SpecState;
use accord_project::author::draft::{self, Draft};
use accord_project::author::expect::{self, StatusChange};
use accord_project::author::spec::{self, RowChange};
use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Error, Project, Result};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::reading::next_step;
use super::tool::{Effect, Tool, given, parsed, require_text};

const MAX_REASON_CHARS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CreateSpec {
    /// The spec as Markdown, with no frontmatter.
    body: String,
    /// The ID of the protected branch's commit that the spec is written against; `status` gives
    /// it.
    base_sha: String,
    /// The ID of the task that it belongs to, such as AUTH-0001.
    #[serde(default)]
    task: String,
    /// Its name, such as account-lockout. By default it is made from the title.
    #[serde(default)]
    slug: String,
}

impl Tool for CreateSpec {
    const NAME: &str = "create_spec";
    const TITLE: &str = "Create a draft spec";
    const DESCRIPTION: &str = "\
Write a new draft spec. It never overwrites: to revise a spec, edit its file. If the body has \
                               errors, nothing is written and you get each with its line. Each \
                               criterion needs a scenario:

# Spec: Account lockout

## Acceptance Contract

| ID | Requirement | Status | Evidence |
| --- | --- | --- | --- |
| AC-001 | Five failed logins lock the account. | not-implemented | |

## Acceptance criteria

```gherkin
Scenario: AC-001 The fifth failure locks
  When a fifth login fails
  Then the account is locked
```

## Files expected to be touched

- src/lockout.rs

## Non-goals

- No unlock e-mail.";
    const EFFECT: Effect = Effect::Records;

    fn call(self, project: &Project) -> Result<Value> {
        let task: Option<TaskId> = given(&self.task).map(|id| parsed("task", id)).transpose()?;
        let slug = given(&self.slug);
        let task = task.as_ref();
        let draft = Draft { slug, task, body: &self.body, base_sha: &self.base_sha };
        let mut data = json!(draft::create(project, &draft)?);
        data["state"] = json!(SpecState::Draft);
        data["next"] = next_step(SpecState::Draft).into();
        Ok(data)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SubmitSpec {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
}

impl Tool for SubmitSpec {
    const NAME: &str = "submit_spec";
    const TITLE: &str = "Submit a spec for review";
    const DESCRIPTION: &str = "Put a draft spec up for a person's review. This does not approve \
                               it. From then on, dropping or rewording a criterion takes a \
                               person's decision.";
    const EFFECT: Effect = Effect::Records;

    fn call(self, project: &Project) -> Result<Value> {
        let target = Target { spec: &self.spec, ..Target::default() };
        let moved =
            approval::decide(project, target, StateChange::Submit, DecisionOptions::default())?;
        let approval::Overview { spec, path, state, digest, .. } = moved.overview;
        let files = moved.written.files;
        let next = next_step(state);
        Ok(json!({
            "spec": spec,
            "path": path,
            "state": state,
            "digest": digest,
            "files": files,
            "next": next,
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SetCriterion {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
    /// Such as AC-001.
    criterion: String,
    /// Only `implemented` covers the criterion, and only with evidence that exists.
    #[schemars(extend("enum" = ["implemented", "in-progress", "partial", "blocked", "not-implemented"]))]
    status: String,
    /// Each is `path::test_name`, `check:NAME` or a file's path. With none, what it cites stays.
    #[serde(default)]
    evidence: Vec<String>,
}

impl Tool for SetCriterion {
    const NAME: &str = "set_criterion";
    const TITLE: &str = "Set a criterion's status and evidence";
    const DESCRIPTION: &str = "Record how a criterion stands, and the tests that show it. \
                               `findings` says why the gate would not accept the claim, such as a \
                               test that is missing, skipped or hollow. It cannot waive or defer.";
    const EFFECT: Effect = Effect::Records;

    fn call(self, project: &Project) -> Result<Value> {
        let id = parsed("criterion", &self.criterion)?;
        let status = parsed("status", &self.status)?;
        draft::refuse_waiver(status)?;
        let change = RowChange { status, evidence: &self.evidence };
        let edited = spec::set(project, &self.spec, id, &change)?;
        Ok(json!({
            "spec": edited.slug,
            "path": edited.path,
            "id": id,
            "status": status,
            "evidence": edited.row.evidence,
            "criteria": edited.criteria,
            "covered": edited.covered,
            "findings": edited.doubts,
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SetWish {
    /// The task's ID, such as AUTH-0001.
    task: String,
    /// The wish's ID, as `status` lists it.
    wish: String,
    /// `partial` and `missed` block the merge until the work is done or a person overrides.
    #[schemars(extend("enum" = ["met", "partial", "missed"]))]
    status: String,
    /// What you did or saw, in a sentence. It goes into the wish's history.
    reason: String,
}

impl Tool for SetWish {
    const NAME: &str = "set_wish";
    const TITLE: &str = "Set a wish's status";
    const DESCRIPTION: &str = "Record truthfully whether one of a task's wishes is met. \
                               `findings` says what the gate has against the task. It cannot \
                               override, drop or reset a wish.";
    const EFFECT: Effect = Effect::Records;

    fn call(self, project: &Project) -> Result<Value> {
        let (task, wish): (TaskId, WishId) =
            (parsed("task", &self.task)?, parsed("wish", &self.wish)?);
        let status: WishStatus = parsed("status", &self.status)?;
        if status != WishStatus::Met && !status.is_failing() {
            return Err(Error::refused(
                format!("`{status}` would set the wish aside, which is for a person to do"),
                "say `met`, `partial` or `missed`, and use `ask_question` if it should be dropped",
            ));
        }
        require_text("reason", &self.reason, MAX_REASON_CHARS)?;
        let change = StatusChange { status, reason: &self.reason, phase: None, stage: None };
        let (from, edited) = expect::set(project, &task, &wish, &change)?;
        let mut findings = expect::show(project, &task)?.1.report.into_data().findings;
        findings.retain(|finding| finding.place.path == edited.path);
        Ok(json!({
            "task": task,
            "wish": wish,
            "path": edited.path,
            "from": from,
            "status": status,
            "findings": findings,
        }))
    }
}
