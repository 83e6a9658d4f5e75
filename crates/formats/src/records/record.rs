//! The file format of everything under `.accord/`: one JSON object with a `version` key.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Problem, Text};

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

/// Reads a record. A version that this program does not know is an error.
pub fn parse<T: DeserializeOwned>(text: &Text) -> Result<T, Problem> {
    #[derive(Deserialize)]
    struct VersionOnly {
        version: u32,
    }
    let json = text.without_bom();
    let malformed = |error: serde_json::Error| {
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Problem::malformed(
            text.numbered_line(error.line().max(1)),
            format!("this record cannot be read: {cause}"),
            "restore the file from git; accord's commands write records, and nobody edits one",
        )
    };
    match serde_json::from_str::<VersionOnly>(json).map_err(malformed)?.version {
        VERSION => Ok(serde_json::from_str::<Versioned<T>>(json).map_err(malformed)?.record),
        other => Err(Problem::malformed(
            text.numbered_line(1),
            format!("this record has version {other}, and this accord reads version {VERSION}"),
            "update accord",
        )),
    }
}

/// The text of the file that stores `record`.
pub fn write(record: &impl Serialize) -> String {
    serde_json::to_string_pretty(&Versioned { version: VERSION, record }).unwrap_or_default() + "\n"
}
