//! The hooks, run by git.

mod install;
mod routes;
