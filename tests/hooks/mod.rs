//! The hooks, run by git.

mod install;
mod ordinary;
mod pushes;
pub(crate) mod recovery;
mod repositories;
mod routes;
