//! The only crate that talks to git: snapshots of files, refs, history, checkouts and hook files.
//!
//! The `git` program answers for paths, refs and settings, so that every repository format works.
//! libgit2 reads objects by ID, because starting a process for each would be slow.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod checkout;
mod command;
mod disk;
mod error;
mod files;
mod history;
pub mod hooks;
mod recovery;
mod repo;
mod scratch;

pub use checkout::{ChangeKind, Checkout, CloneOptions, LogEntry, Merged};
pub(crate) use command::{GitOptions, git_in};
pub use disk::{
    Disk, Search, create_folders, have_same_bytes, is_read_only, move_file, refuse_link_out_of,
    replace_in_work_tree, sync_folder, write_atomically, write_cache, write_in_work_tree,
};
pub use error::{Error, Result};
pub use files::Files;
pub use git2::Oid;
pub use history::Commits;
pub use recovery::{Operation, SavedFiles, Undo};
pub use repo::{Branch, CommitInfo, Repo};
pub use scratch::{Scratch, ScratchLock};
