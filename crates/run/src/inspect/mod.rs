//! Reading how far the runs are, as the command line, the MCP tools and the web page show it.

mod log;
mod results;
mod snapshot;
mod spec_in_run;
mod summary;

pub use log::{RunLog, read_log};
pub use results::{ApplyOutput, DriveOutput, EditOutput, LogOutput, RunListOutput, StatusOutput};
pub use snapshot::{Attention, RunSnapshot, UnreadableRun};
pub use spec_in_run::{SpecInRun, choice_comment};
pub use summary::{RunStatus, RunSummary};
