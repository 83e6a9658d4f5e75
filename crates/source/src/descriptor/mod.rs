//! The shape of a language's descriptor: what a module in `languages/` fills in.

mod checkout;
mod language;
pub mod report;
pub mod runner;
mod script;
mod source_file;
pub mod stub;
mod wrong_code;

pub use checkout::{Checkout, Read};
pub(crate) use language::FileKind;
pub use language::{Execution, Language, Transplant};
pub use script::ProjectTestCommand;
pub(crate) use script::ScriptKind;
pub(crate) use source_file::SourceFile;
pub use wrong_code::WrongCode;
pub(crate) use wrong_code::{Function, Rewrite, Splice};
