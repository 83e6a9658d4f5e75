//! The gate in a CI job: its reports, and how it finds the change.

mod action;
mod forge;
mod jobs;
mod reports;
