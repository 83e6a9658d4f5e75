//! Pushing a run's result, and opening its pull request with GitHub's `gh`.

mod github;
mod open;
mod pull_request;

pub(crate) use open::publish;
pub use pull_request::PullRequest;
