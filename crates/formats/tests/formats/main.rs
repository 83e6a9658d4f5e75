//! The formats through their public API.
#![cfg(test)]

mod basics;
mod budget;
mod classify;
mod command;
mod config_schema;
mod dialects;
mod expectations;
mod expectations_edits;
mod inheritance;
mod marker_samples;
mod markers;
mod plan;
mod prd;
mod properties;
mod random;
mod samples;
mod spec;
