//! The JSON of `explain`.

use accord_gate::{Code, Severity};
use schemars::JsonSchema;
use serde::Serialize;

/// A code that findings can have.
#[derive(Serialize, JsonSchema)]
pub struct CodeOutput {
    code: Code,
    /// The severity that its findings usually have.
    severity: Severity,
    /// What it means, and how to fix it.
    explanation: &'static str,
}

impl From<Code> for CodeOutput {
    fn from(code: Code) -> Self {
        Self { code, severity: code.severity(), explanation: code.explanation() }
    }
}

/// Every code that findings can have.
#[derive(Serialize, JsonSchema)]
pub struct CodeListOutput {
    codes: Vec<CodeOutput>,
}

impl CodeListOutput {
    /// Lists them in the order of the gate's table.
    pub fn all() -> Self {
        Self { codes: Code::ALL.iter().copied().map(CodeOutput::from).collect() }
    }
}
