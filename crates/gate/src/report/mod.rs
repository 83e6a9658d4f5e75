//! The gate's answer. Its JSON is a public contract.

mod gate_report;
mod spec_report;
mod task_report;

pub use gate_report::{ChangedScript, Checked, Report, ReportData, Verdict};
pub use spec_report::{Coverage, SpecReport};
pub(crate) use task_report::EvidenceState;
pub use task_report::{EvidenceResult, TaskReport, TaskWork, WishReport, WishResult, WishVerdict};
