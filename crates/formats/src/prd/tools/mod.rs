//! Reads criteria from the documents of OpenSpec, spec-kit and Kiro, wherever they are in a PRD.
//!
//! Heading levels count only relative to each other, since a PRD nests several documents.

mod flatten;
mod kiro;
mod openspec;
mod read;
mod section;
mod speckit;
mod steps;
mod unfinished;
mod words;

pub(super) use flatten::without_checkbox;
pub(crate) use openspec::{has_delta_heading, has_requirement_heading};
pub(super) use read::read;
pub(super) use unfinished::is_template;
pub(super) use words::{
    asks_nothing, is_named, is_normative, lists_requirements, opening_id, without_id,
};
