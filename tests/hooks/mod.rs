//! The hooks, run by git.

mod install;
mod ordinary;
mod pushes;
mod recovery;
mod repositories;
mod routes;
