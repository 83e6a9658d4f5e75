//! What surrounds every result: its version, the shape of a failure, and its JSON Schema.

use accord_gate::Finding;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A result with the version of its shape in front.
#[derive(Serialize, JsonSchema)]
pub struct Versioned<T> {
    /// The version of the JSON's shape. Fields may be added without raising it.
    #[schemars(extend("const" = VERSION))]
    schema: u32,
    #[serde(flatten)]
    data: T,
}

const VERSION: u32 = 1;

impl<T> Versioned<T> {
    /// Wraps `data`, which must serialize as an object.
    pub fn new(data: T) -> Self {
        Self { schema: VERSION, data }
    }
}

/// The names by which users ask for a schema, and the function that generates it.
pub type NamedSchema = (&'static [&'static str], fn() -> Schema);

/// A result that has one of two shapes.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Either<A, B> {
    /// The usual shape.
    First(A),
    /// The other shape.
    Second(B),
}

/// The JSON Schema of `T` as it is printed, that is inside [`Versioned`].
pub fn schema_of<T: JsonSchema>() -> Schema {
    // Formats such as `uint32` are Rust's and not JSON Schema's, and strict validators refuse them.
    let remove_format = RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format"));
    let settings = SchemaSettings::draft2020_12().for_serialize().with_transform(remove_format);
    let mut schema = settings.into_generator().into_root_schema_for::<Versioned<T>>();
    // These describe the wrapper.
    schema.remove("title");
    schema.remove("description");
    schema
}

/// What is printed in place of a result when an action fails.
#[derive(Serialize, JsonSchema)]
pub struct ErrorOutput<Detail = ErrorDetail> {
    /// What went wrong.
    pub error: Detail,
    /// The problems in a document that caused the failure.
    pub findings: Vec<Finding>,
}

/// What went wrong, where, and what to do next.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ErrorDetail {
    /// What went wrong.
    message: String,
    /// What to do next.
    help: String,
    /// The file at fault, if there is one.
    path: Option<String>,
    /// The line in that file, from 1.
    line: Option<usize>,
}

impl From<&Error> for ErrorOutput {
    fn from(error: &Error) -> Self {
        let place = error.place.as_deref();
        let detail = ErrorDetail {
            message: error.message.clone(),
            help: error.help.clone(),
            path: place.map(|place| place.path.to_string()),
            line: place.map(|place| place.line),
        };
        Self { error: detail, findings: error.findings.clone() }
    }
}
