//! [`Repo`] and its basic operations, with one file for each group of them.

mod branch;
mod commit;
mod config;
mod fetch;
mod graph;
mod ignore_rules;
mod objects;
mod open;
mod refs;
mod store;
mod tree;
mod write_tree;

pub use branch::Branch;
pub use graph::CommitInfo;
pub use open::Repo;
pub(crate) use tree::{Entry, Mode};
