//! The tools that write documents. What they write is a claim, which the gate still judges.

use accord_formats::{CriterionId, Digest, RepoPath, Slug, TaskId};
use accord_gate::{Finding, SpecState};
use accord_project::agents::claims::{self, WishClaim};
use accord_project::author::draft::{self, Draft, Drafted};
use accord_project::author::propose::{self, Proposal};
use accord_project::author::spec::RowChange;
use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::results::CriterionOutput;
use accord_project::{Error, Project, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reading::next_step;
use super::tool::{Effect, Tool, non_empty, parse_argument};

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

#[derive(Serialize, JsonSchema)]
pub(super) struct CreatedSpec {
    #[serde(flatten)]
    draft: Drafted,
    state: SpecState,
    next: &'static str,
}

impl Tool for CreateSpec {
    const NAME: &str = "create_spec";
    const TITLE: &str = "Create a draft spec";
    const DESCRIPTION: &str = "\
Write a new draft spec. It never overwrites: to revise a spec, edit its file. If the body has \
                               errors, nothing is written and you get each with its line. A \
                               scenario is optional:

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

    type Output = CreatedSpec;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let task =
            non_empty(&self.task).map(|id| parse_argument::<TaskId>("task", id)).transpose()?;
        let slug = non_empty(&self.slug);
        let draft = Draft { slug, task: task.as_ref(), body: &self.body, base_sha: &self.base_sha };
        let state = SpecState::Draft;
        Ok(CreatedSpec { draft: draft::create(project, &draft)?, state, next: next_step(state) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProposeCriteria {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
    /// The criteria. Each is one sentence with an input and the result that a test can compare.
    criteria: Vec<ProposedCriterion>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct ProposedCriterion {
    /// Such as "Five failed logins lock the account."
    requirement: String,
    /// The criterion whose place it takes, such as AC-002. With none, it is added.
    #[serde(default)]
    replaces: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ProposedCriteria {
    /// The IDs that they have.
    criteria: Vec<CriterionId>,
    #[serde(flatten)]
    spec: SubmittedSpec,
}

impl Tool for ProposeCriteria {
    const NAME: &str = "propose_criteria";
    const TITLE: &str = "Propose criteria that a test can show";
    const DESCRIPTION: &str = "For a spec that has only a placeholder, or criteria that `read_spec` \
                               lists as `untestable`: write better ones into it, and submit it. \
                               Nothing is agreed until a person approves; ask with \
                               `request_approval`.";
    const EFFECT: Effect = Effect::Records;
    type Output = ProposedCriteria;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let proposal = |ProposedCriterion { requirement, replaces }| {
            claims::require_text("requirement", &requirement)?;
            let replaces =
                non_empty(&replaces).map(|id| parse_argument("replaces", id)).transpose()?;
            Ok(Proposal { requirement, replaces })
        };
        let proposals = self.criteria.into_iter().map(proposal).collect::<Result<Vec<_>>>()?;
        if proposals.is_empty() {
            return Err(Error::invalid("`criteria` is empty", "propose at least one"));
        }
        let (path, criteria) = propose::write(project, &self.spec, &proposals)?;
        Ok(ProposedCriteria {
            criteria,
            spec: SubmitSpec { spec: path.to_string() }.call(project)?,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SubmitSpec {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SubmittedSpec {
    spec: Slug,
    path: RepoPath,
    state: SpecState,
    digest: Digest,
    /// The files that were written.
    files: Vec<RepoPath>,
    next: &'static str,
}

impl Tool for SubmitSpec {
    const NAME: &str = "submit_spec";
    const TITLE: &str = "Submit a spec for review";
    const DESCRIPTION: &str = "Put a draft spec up for a person's review. This does not approve \
                               it. From then on, dropping or rewording a criterion takes a \
                               person's decision.";
    const EFFECT: Effect = Effect::Records;

    type Output = SubmittedSpec;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let target = Target { spec: &self.spec, ..Target::default() };
        let changed =
            approval::decide(project, target, StateChange::Submit, DecisionOptions::default())?;
        let approval::Overview { spec, path, state, digest, .. } = changed.overview;
        let files = changed.written.files;
        Ok(SubmittedSpec { spec, path, state, digest, files, next: next_step(state) })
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

#[derive(Serialize, JsonSchema)]
pub(super) struct CriterionReply {
    #[serde(flatten)]
    criterion: CriterionOutput,
    /// How many criteria the spec has.
    criteria: usize,
    covered: usize,
    findings: Vec<Finding>,
}

impl Tool for SetCriterion {
    const NAME: &str = "set_criterion";
    const TITLE: &str = "Set a criterion's status and evidence";
    const DESCRIPTION: &str = "Record how a criterion stands, and the tests that show it. \
                               `findings` says why the gate would not accept the claim, such as a \
                               test that is missing, skipped or hollow. It cannot waive or defer.";
    const EFFECT: Effect = Effect::Records;

    type Output = CriterionReply;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let id = parse_argument("criterion", &self.criterion)?;
        let status = parse_argument("status", &self.status)?;
        let change = RowChange { status, evidence: &self.evidence };
        let edited = claims::set_criterion(project, &self.spec, id, &change)?;
        Ok(CriterionReply {
            criterion: CriterionOutput::from(&edited),
            criteria: edited.criteria,
            covered: edited.covered,
            findings: edited.findings,
        })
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

    type Output = WishClaim;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let task = parse_argument("task", &self.task)?;
        let wish = parse_argument("wish", &self.wish)?;
        let status = parse_argument("status", &self.status)?;
        claims::set_wish(project, task, wish, status, &self.reason)
    }
}
