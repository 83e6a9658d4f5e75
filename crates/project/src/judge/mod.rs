//! Asking the gate for a verdict on a change.

pub mod gate;
pub(crate) mod request;
pub(crate) mod revert;
pub mod validator;
