//! The values that the fields of a wish may have.

use crate::text::keywords;

keywords! {
    /// Whether a wish has come true, as its author or an agent has recorded it.
    WishStatus {
        /// Nobody has checked it yet.
        Pending = "pending",
        /// It has come true.
        Met = "met",
        /// It has come true in part.
        Partial = "partial",
        /// It has not come true.
        Missed = "missed",
        /// It does not apply to this work.
        NotApplicable = "n-a",
        /// It was withdrawn. It stays in the file for the record.
        Deleted = "deleted",
    }
}

impl WishStatus {
    /// Whether the wish blocks unless it is overridden.
    pub fn is_failing(self) -> bool {
        matches!(self, Self::Partial | Self::Missed)
    }
}

keywords! {
    /// How a wish is shown to be met.
    EvidenceType {
        /// By running something.
        Empirical = "empirical",
        /// By looking at files.
        Static = "static",
        /// By comparing a number with a budget.
        Measurement = "measurement",
    }
}

keywords! {
    /// Who wrote an override.
    OverrideAuthor {
        /// The person who asked for the task.
        Operator = "operator",
        /// A coding agent.
        Agent = "agent",
    }
}

keywords! {
    /// Why an agent overrides a wish.
    OverrideClass {
        /// It can only be checked after some time has passed.
        TimeDependent = "time-dependent",
        /// Something outside the project prevents it.
        ExternalBlocker = "external-blocker",
        /// The person who asked for the task agreed.
        OperatorAuthorized = "operator-authorized",
        /// It is outside the scope of the plan.
        PlanScopeBoundary = "plan-scope-boundary",
    }
}

/// The shortest reason that an override or another decision may give, in characters.
pub const MIN_REASON_CHARS: usize = 10;
