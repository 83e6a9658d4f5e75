//! The shape of a language's descriptor: what a module in `languages/` fills in.

mod checkout;
mod language;
pub mod report;
pub mod runner;
mod script;
pub mod stub;

pub use checkout::{Checkout, Read};
pub use language::{Execution, Language, Transplant};
pub(crate) use language::{FileKind, SourceFile};
pub use script::ProjectTestCommand;
pub(crate) use script::ScriptKind;
