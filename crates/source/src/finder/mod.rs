//! What the test finders of all languages share: the definitions that they give, how a citation
//! is looked up among those, and the check for hollow tests.

mod catalog;
mod definition;
mod hollow;
mod scope;

pub use catalog::Catalog;
pub use definition::{Definition, TestState};
pub(crate) use definition::{Found, fits_template, fixed_pieces, without_arguments};
pub(crate) use hollow::{HollowRules, StatementEnd};
pub use scope::Scope;
