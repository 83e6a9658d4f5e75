//! Which specs and tasks are *in scope*: those that a change must finish before it can merge.

mod file_edit;
mod names;
mod selection;

pub(crate) use selection::Scope;
