//! What `accord` and `accord-worker` say to each other, as JSON.
//!
//! A worker hands a [`Job`] to `accord job`, here or through Nomad, and gets an [`Answer`]. These
//! values are all that Temporal stores of a run, so they only name things, and their JSON must
//! stay readable. A worker knows no rule of a run: to it, names of steps and commits are only text.
//!
//! Internal to `cargo-accord`: this API changes without notice.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One piece of work on a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The run's ID.
    pub run: String,
    /// The commit of the run's journal that the last job left.
    pub journal: Option<String>,
    /// What to do.
    pub task: Task,
}

/// What a [`Job`] is to do. Each ends by saying what is due next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Read the stored decisions, and record what follows from them.
    CatchUp,
    /// Catch up, but only if the journal has changed.
    Poll,
    /// Do the step with this name, if it is still due.
    Step(String),
    /// Record that the last job ended without an answer, and why.
    Lost(String),
    /// End the run.
    Cancel,
}

/// What a job leaves in its result file: what is next, or why it could not find out.
pub type Answer = Result<Next, String>;

/// Where a run stands after a job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Next {
    /// The commit of its journal.
    pub journal: String,
    /// What the engine asks for.
    pub due: Due,
}

/// What the engine asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Due {
    /// A step.
    Step {
        /// Its name.
        name: String,
        /// Whether it is to be dispatched to Nomad.
        on_nomad: bool,
    },
    /// Nothing, until a person has decided.
    Wait,
    /// Nothing: the run has ended.
    End {
        /// Its status.
        status: String,
        /// Where it stopped, if it did not succeed.
        failed_step: Option<String>,
    },
}

/// What a worker needs to know of a repository.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repository {
    /// The name of its task queue in Temporal, and of its job in Nomad.
    pub queue: String,
    /// The folder inside git's where accord keeps its state.
    pub state_dir: PathBuf,
}

/// Who takes work from a queue.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listeners {
    /// The names of the workers that Temporal has heard from lately.
    pub workers: Vec<String>,
}

/// `text` without the user and password of each URL in it.
pub fn without_passwords(text: &str) -> String {
    let mut parts = text.split("://");
    let mut clean = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|c: char| c == '/' || c.is_whitespace()).unwrap_or(part.len());
        clean += "://";
        clean += part[..end].rfind('@').map_or(part, |at| &part[at + 1..]);
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::without_passwords;

    #[test]
    fn every_url_loses_its_password_and_nothing_else() {
        let text = "'https://bot:p@ss@a.test/x@y' or ssh://token@b.test, ann@c.test file:///d";
        let clean = "'https://a.test/x@y' or ssh://b.test, ann@c.test file:///d";
        assert_eq!(without_passwords(text), clean);
    }
}
