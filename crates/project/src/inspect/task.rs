//! How far a task is, and what belongs to it.

use accord_formats::TaskId;
use accord_formats::expectations::WishStatus;
use accord_formats::task::TaskFile;
use accord_gate::{SpecReport, TaskReport, TaskWork, WishVerdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::bundle;
use crate::{Project, Result};

/// How far a task's wishes are.
#[derive(Serialize, JsonSchema)]
pub struct TaskProgress {
    /// The task's state in one word.
    #[serde(rename = "standing")]
    pub state: TaskState,
    /// How many wishes are met.
    pub met: usize,
    /// How many wishes there are, without the deleted ones and those that do not apply.
    pub wanted: usize,
}

/// The verdict on a task's wishes, corrected for what that verdict leaves out.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TaskState {
    /// No wish is left to meet.
    Pass,
    /// Each unmet wish is overridden.
    ConditionalPass,
    /// A wish blocks, one of the task's files has an error, or the wishes are said to be met while
    /// its spec is unfinished.
    Blocked,
    /// The expectations file cannot be understood.
    Malformed,
    /// Nothing blocks, but some wishes or criteria have not been checked yet.
    #[serde(rename = "pending")]
    Pending,
    /// It has neither wishes nor a spec.
    #[serde(rename = "not_started")]
    NotStarted,
}

impl TaskProgress {
    /// The same, but never a pass if the task's work `blocks` the branch.
    pub fn blocked_if(self, blocks: bool) -> Self {
        let passes = matches!(self.state, TaskState::Pass | TaskState::ConditionalPass);
        if passes && blocks { Self { state: TaskState::Blocked, ..self } } else { self }
    }
}

impl From<&TaskReport> for TaskProgress {
    fn from(task: &TaskReport) -> Self {
        let count = |status| task.wishes.iter().filter(|wish| wish.status == status).count();
        let dropped = count(WishStatus::Deleted) + count(WishStatus::NotApplicable);
        let wanted = task.wishes.len() - dropped;
        let state = match task.verdict {
            WishVerdict::Malformed => TaskState::Malformed,
            WishVerdict::Blocked => TaskState::Blocked,
            _ if task.refused => TaskState::Blocked,
            _ if task.is_open() => TaskState::Pending,
            _ if task.work == TaskWork::Open && wanted > 0 => TaskState::Blocked,
            _ if task.work == TaskWork::Open => TaskState::Pending,
            _ if task.work == TaskWork::NoSpec && task.wishes.is_empty() => TaskState::NotStarted,
            WishVerdict::ConditionalPass => TaskState::ConditionalPass,
            WishVerdict::Pass => TaskState::Pass,
        };
        Self { state, met: count(WishStatus::Met), wanted }
    }
}

/// The text of the task's request file, if it has one. `specs` are the task's own.
pub fn request(project: &Project, id: &TaskId, specs: &[SpecReport]) -> Result<Option<String>> {
    // The ID of a task with several specs is ambiguous, but any of them leads to the task.
    let name = specs.first().map_or(id.as_str(), |spec| spec.path.as_str());
    let files = bundle::find(project, name)?.task_files;
    let request = files.iter().find(|path| {
        TaskFile::classify(path.file_name()).is_some_and(|(_, kind)| kind == TaskFile::Request)
    });
    request.map_or(Ok(None), |path| project.read(path))
}
