//! The commands that start, continue and show runs of a coding agent.

pub(crate) mod apply;
pub(crate) mod attach;
pub(crate) mod decide;
pub(crate) mod drive;
pub(crate) mod edit;
pub(crate) mod instruct;
pub(crate) mod list;
pub(crate) mod log;
pub(crate) mod start;
