//! The small JSON files under `.accord/`: one versioned record in each.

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

pub fn parse<T: DeserializeOwned>(text: &Text) -> Result<T, Problem> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let json = text.as_str().get(text.start()..).unwrap_or_default();
    let broken = |error: serde_json::Error| {
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Problem::malformed(
            text.numbered_line(error.line().max(1)),
            format!("this record cannot be read: {cause}"),
            "restore the file from git; accord's commands write records, and nobody edits one",
        )
    };
    match serde_json::from_str::<Head>(json).map_err(broken)?.version {
        VERSION => Ok(serde_json::from_str::<Versioned<T>>(json).map_err(broken)?.record),
        other => Err(Problem::malformed(
            text.numbered_line(1),
            format!("this record has version {other}, and this accord reads version {VERSION}"),
            "update accord",
        )),
    }
}

pub fn write(record: &impl Serialize) -> String {
    serde_json::to_string_pretty(&Versioned { version: VERSION, record }).unwrap_or_default() + "\n"
}
