//! `request_approval`: puts a spec before the person, through the client's elicitation.
//!
//! No argument of the tool carries an answer. Only the client can send one, and its model cannot.

use accord_formats::{Digest, RepoPath, Slug};
use accord_gate::SpecState;
use accord_project::agents::enclosing_run;
use accord_project::decisions::approval::{self, Overview, StateChange, Target};
use accord_project::{Caller, Error, Project, Result};
use rmcp::model::{ElicitRequest, ElicitResult, ElicitationAction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reading::next_step;
use super::tool::{Effect, Tool};

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestApproval {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ApprovalReply {
    spec: Slug,
    state: SpecState,
    /// What the person has answered just now, if anything.
    answer: Option<Answer>,
    /// The comments of its approvals, which bind the work.
    rules: Vec<String>,
    /// The files that were written.
    files: Vec<RepoPath>,
    next: String,
}

/// A filled-in form.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Answer {
    decision: Choice,
    #[serde(default)]
    comment: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Approve,
    Return,
    Reject,
}

/// The form for the person, and the contract that it shows.
pub(super) struct Form {
    pub(super) request: ElicitRequest,
    pub(super) digest: Digest,
}

impl Tool for RequestApproval {
    const NAME: &str = "request_approval";
    const TITLE: &str = "Ask a person to approve a spec";
    const DESCRIPTION: &str = "Show a spec's contract to the person you work for, and wait while \
                               they approve, return or reject it. Only their own answer is \
                               recorded. If this client cannot ask them, you are told where they \
                               can decide.";
    const EFFECT: Effect = Effect::Records;

    type Output = ApprovalReply;

    /// The reply when nobody is asked: the spec is approved already, or the client shows no forms.
    fn call(self, project: &Project) -> Result<Self::Output> {
        let overview = self.open(project)?;
        if overview.state == SpecState::Approved {
            return Ok(ApprovalReply::new(overview, None, Vec::new()));
        }
        let message = "this client cannot put a question to a person, so nothing was recorded";
        Err(Error::refused(message, where_to_decide(&overview.spec)))
    }
}

impl RequestApproval {
    fn open(&self, project: &Project) -> Result<Overview> {
        if let Some(run) = enclosing_run() {
            return Err(Error::refused(
                format!("the run {run} asks for its approvals itself"),
                "finish your step; if something stands in the way, use `ask_question`",
            ));
        }
        approval::open_request(project, Target { spec: &self.spec, ..Target::default() })
    }

    /// The form to show. `None` if the spec is approved already.
    pub(super) fn form(&self, project: &Project) -> Result<Option<Form>> {
        let overview = self.open(project)?;
        let choices: &[Choice] = match overview.state {
            SpecState::Approved => return Ok(None),
            SpecState::Draft | SpecState::PendingReview => {
                &[Choice::Approve, Choice::Return, Choice::Reject]
            }
            SpecState::Escalated => &[Choice::Approve, Choice::Reject],
            SpecState::Rejected => &[Choice::Approve],
        };
        let message = format!(
            "Your agent asks you to approve the spec {} ({}).\n{}",
            overview.spec,
            overview.state,
            overview.contract_text()
        );
        // The decision has no default, so a client that accepts forms unseen decides nothing.
        let schema = json!({
            "type": "object",
            "properties": {
                "decision": { "type": "string", "title": "Your decision", "enum": choices },
                "comment": {
                    "type": "string",
                    "title": "Comment",
                    "description": "With an approval, a rule that the work must follow. A return needs one.",
                },
            },
            "required": ["decision"],
        });
        let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        let params = serde_json::from_value(params).map_err(|error| {
            Error::failed("cannot make the form", "please report this").because(error)
        })?;
        Ok(Some(Form { request: ElicitRequest::new(params), digest: overview.digest }))
    }

    /// Records what the person has made of the form that showed the contract `shown`.
    pub(super) fn record(
        &self,
        project: Project,
        shown: &Digest,
        result: Option<ElicitResult>,
    ) -> Result<ApprovalReply> {
        let overview = self.open(&project)?;
        let accepted = result.filter(|result| result.action == ElicitationAction::Accept);
        let content = accepted.and_then(|result| result.content);
        let Some(answer) = content.and_then(|it| serde_json::from_value::<Answer>(it).ok()) else {
            let next = format!("nobody has decided; {}", where_to_decide(&overview.spec));
            return Ok(ApprovalReply { next, ..ApprovalReply::new(overview, None, Vec::new()) });
        };
        let step = match answer.decision {
            Choice::Approve => StateChange::Approve,
            Choice::Return => StateChange::Return,
            Choice::Reject => StateChange::Reject,
        };
        let project = project.called_by(Caller::elicitation());
        let comment = answer.comment.as_deref().unwrap_or_default();
        let changed = approval::answer_request(&project, &self.spec, shown, step, comment)
            .map_err(|error| {
                let help = where_to_decide(&overview.spec);
                error.with_help(format!("their answer is not recorded; ask again, or {help}"))
            })?;
        Ok(ApprovalReply::new(changed.overview, Some(answer), changed.written.files))
    }
}

impl ApprovalReply {
    fn new(overview: Overview, answer: Option<Answer>, files: Vec<RepoPath>) -> Self {
        let Overview { spec, state, rules, .. } = overview;
        let next = match answer.as_ref().map(|answer| answer.decision) {
            None => next_step(state).to_owned(),
            Some(Choice::Reject) => "commit `files`, and stop: the work is not wanted".to_owned(),
            Some(Choice::Return) if state == SpecState::Rejected => {
                "commit `files`, edit the spec as `answer` says, and ask again".to_owned()
            }
            Some(_) => format!("commit `files`; {}", next_step(state)),
        };
        Self { spec, state, answer, rules, files, next }
    }
}

fn where_to_decide(spec: &Slug) -> String {
    format!(
        "ask the person you work for to run `accord spec approve {spec}` or `accord ui` in a \
         terminal of their own, and end your turn"
    )
}
