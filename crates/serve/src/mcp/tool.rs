//! The `Tool` trait, and how a tool's arguments and result become JSON and JSON Schema.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use accord_project::results::{Either, ErrorOutput, Versioned, schema_of};
use accord_project::{Error, Project, Result};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A tool. The implementing struct holds its arguments.
pub(super) trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;

    /// The result, which must serialize as an object.
    type Output: Serialize + JsonSchema;

    fn call(self, project: &Project) -> Result<Self::Output>;
}

/// Whether a tool changes anything.
#[derive(PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    /// It writes a draft, a claim or a question, which the agent can take back.
    Records,
}

/// A tool with its types erased, so that all tools fit in one list.
pub(super) struct Entry {
    /// What `tools/list` says about it.
    pub(super) listing: rmcp::model::Tool,
    pub(super) call: fn(&Project, JsonObject) -> Result<Value>,
}

impl Entry {
    pub(super) fn new<T: Tool>() -> Self {
        let hints = ToolAnnotations::new()
            .read_only(T::EFFECT == Effect::Reads)
            // No tool changes what a person wrote. Codex also refuses a destructive tool in a run,
            // where nobody can approve the call.
            .destructive(false)
            .open_world(false);
        let listing = rmcp::model::Tool::new(T::NAME, T::DESCRIPTION, input_schema::<T>())
            .with_title(T::TITLE)
            .with_annotations(hints)
            .with_raw_output_schema(Arc::new(output_schema::<T>()));
        Self { listing, call: call::<T> }
    }
}

fn input_schema<T: Tool>() -> JsonObject {
    let mut schema = schema_for_type::<T>().as_ref().clone();
    schema.shift_remove("title");
    // Some models' APIs refuse an object with no `properties`.
    let properties = schema.entry("properties").or_insert(JsonObject::new().into()).as_object_mut();
    // `uint32` is not a format of JSON Schema, and strict validators refuse it.
    for property in properties.into_iter().flat_map(|all| all.values_mut()) {
        if let Value::Object(property) = property {
            property.shift_remove("format");
        }
    }
    schema
}

fn output_schema<T: Tool>() -> JsonObject {
    // Some clients check a failure against this schema too.
    let mut schema = schema_of::<Either<T::Output, ErrorOutput>>();
    // It is for validation. Descriptions would only fill the context of a model that is shown it.
    RecursiveTransform(|schema: &mut Schema| _ = schema.remove("description"))
        .transform(&mut schema);
    std::mem::take(schema.ensure_object())
}

fn call<T: Tool>(project: &Project, arguments: JsonObject) -> Result<Value> {
    to_json(parse_arguments::<T>(arguments)?.call(project)?)
}

pub(super) fn parse_arguments<T: Tool>(mut arguments: JsonObject) -> Result<T> {
    arguments.retain(|_, value| !value.is_null());
    serde_json::from_value(arguments.into()).map_err(|error| {
        let help = "call it again with the arguments that its input schema lists";
        Error::invalid(format!("`{}` cannot take these arguments", T::NAME), help).because(error)
    })
}

/// A tool's result as the client gets it.
pub(super) fn to_json(output: impl Serialize) -> Result<Value> {
    serde_json::to_value(Versioned::new(output)).map_err(|error| {
        Error::failed("cannot write the result as JSON", "please report this").because(error)
    })
}

/// Parses the argument `name` as the command line would.
pub(super) fn parse_argument<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
    text.trim().parse().map_err(|help: T::Err| {
        Error::invalid(format!("`{text}` is not a valid {name}"), help.to_string())
    })
}

/// `None` for an empty argument. Models often send one in place of leaving it out.
pub(super) fn non_empty(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}
