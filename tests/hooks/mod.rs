//! The hooks, run by git.

mod install;
mod ordinary;
mod pushes;
mod repositories;
mod routes;
