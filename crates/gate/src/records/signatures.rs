//! Which decisions count when `[[approvers]]` is set.

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::signature::{Approver, signer};

use super::decisions::read_record;
use crate::documents::{ReadError, Snapshot};

/// Says whether the decision in a file counts.
pub type Trust<'a> = &'a dyn Fn(&RepoPath, &Decision) -> Result<bool, ReadError>;

/// Whether a decision counts: it needs no signature, an approver has signed it, or one of the
/// `protected` states already has it.
pub fn is_signed_or_landed<'a>(
    approvers: &[Approver],
    protected: impl IntoIterator<Item = &'a dyn Snapshot>,
    path: &RepoPath,
    decision: &Decision,
) -> Result<bool, ReadError> {
    if approvers.is_empty()
        || matches!(decision.kind, DecisionKind::Submit { .. } | DecisionKind::Rename { .. })
    {
        return Ok(true);
    }
    for files in protected {
        if matches!(read_record::<Decision>(files, path)?, Some(Ok(landed)) if landed == *decision)
        {
            return Ok(true);
        }
    }
    let signature = decision.signature.as_deref().unwrap_or_default();
    Ok(signer(approvers, &decision.signed_bytes(), signature).is_some())
}
