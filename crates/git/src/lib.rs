//! Snapshots, refs and hook installation.
//!
//! `git` itself answers for paths, refs and settings, so every repository format works; libgit2
//! reads objects by ID, which is where the time goes.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod apart;
mod commit;
mod disk;
mod error;
mod fetch;
mod files;
mod graph;
mod history;
pub mod hooks;
mod ignored;
mod objects;
mod operation;
mod recovery;
mod refs;
mod repo;
mod revert;
mod search;
mod store;
mod trees;
mod versions;
mod worktree;

pub use apart::{GitOptions, git_in};
pub use disk::{Disk, refuse_way_out, write_atomically, write_in_work_tree};
pub use disk::{
    create_folders, is_executable, is_read_only, move_file, replace_in_work_tree, sync_folder,
    write_cache,
};
pub use error::{Error, Result};
pub use files::Files;
pub use git2::Oid;
pub use graph::CommitInfo;
pub use history::Commits;
pub use ignored::SavedFiles;
pub use operation::Operation;
pub use recovery::Undo;
pub use refs::Branch;
pub use repo::Repo;
pub use search::Search;
pub use worktree::{Scratch, ScratchLock};
