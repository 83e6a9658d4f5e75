//! The repository as every action sees it: its settings, its files, and how they are written.

mod batch;
pub(crate) mod caller;
pub(crate) mod cargo;
pub(crate) mod editor;
pub(crate) mod error;
pub(crate) mod ignored;
pub(crate) mod lines;
pub(crate) mod lock;
pub(crate) mod lookup;
pub(crate) mod policy;
pub(crate) mod program;
pub(crate) mod project;
pub(crate) mod runners;
pub(crate) mod sandbox;
pub(crate) mod task_id;
pub(crate) mod templates;
