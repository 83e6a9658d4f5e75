//! What `import` is asked to do.

use std::path::PathBuf;

use accord_formats::TaskId;

/// Which plans to import, and how.
pub struct Request {
    /// Files or folders, as typed. With none, every plan in [`PLANS`](super::PLANS).
    pub paths: Vec<PathBuf>,
    /// Leave out the plans whose to-dos are all done or cancelled.
    pub only_open: bool,
    /// Which task a new plan gets.
    pub task: Task,
    /// Write nothing.
    pub dry_run: bool,
}

/// Which task an imported plan gets.
pub enum Task {
    /// A new one, with the next free ID.
    NextFree,
    /// A new one, with this ID.
    Named(TaskId),
    /// No task, and so no wishes.
    None,
}
