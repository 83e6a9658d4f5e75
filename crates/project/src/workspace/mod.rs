//! The repository as every action sees it: its settings, its files, and how they are written.

pub(crate) mod batch;
pub(crate) mod cache;
pub(crate) mod cargo;
pub(crate) mod error;
pub(crate) mod lines;
pub(crate) mod policy;
pub(crate) mod program;
pub(crate) mod project;
pub(crate) mod runners;
pub(crate) mod task_id;
pub(crate) mod templates;
