//! What several families of rules need.

mod allow;
mod test_results;

pub(crate) use allow::{Allowable, allowed_note};
pub(crate) use test_results::{ResultChecker, ResultIs, count_not_run};
