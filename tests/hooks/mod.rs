//! The hooks, run by git.

mod ignored;
mod install;
mod ordinary;
mod pushes;
pub(crate) mod recovery;
mod repositories;
mod routes;
