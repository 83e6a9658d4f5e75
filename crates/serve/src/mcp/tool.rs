//! What a tool is: its arguments as a type, which gives the schema, and one action.

use std::str::FromStr;

use accord_project::{Error, Project, Result};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{JsonObject, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(super) trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;

    /// Returns a JSON object.
    fn call(self, project: &Project) -> Result<Value>;
}

#[derive(PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    /// It writes down a draft, a claim or a question, which the agent can take back.
    Records,
}

pub(super) struct Entry {
    pub(super) listing: rmcp::model::Tool,
    pub(super) call: fn(&Project, JsonObject) -> Result<Value>,
}

impl Entry {
    pub(super) fn of<T: Tool>() -> Self {
        let mut schema = schema_for_type::<T>().as_ref().clone();
        schema.shift_remove("title");
        // Some models' APIs refuse an object with no `properties`.
        let properties = schema.entry("properties").or_insert(json!({})).as_object_mut();
        // `uint32` is no format of JSON Schema's, and strict validators refuse it.
        for property in properties.into_iter().flat_map(|all| all.values_mut()) {
            if let Value::Object(property) = property {
                property.shift_remove("format");
            }
        }
        let hints = ToolAnnotations::new()
            .read_only(T::EFFECT == Effect::Reads)
            // No tool touches a person's words. Codex refuses a destructive one in a run, where
            // nobody can approve the call.
            .destructive(false)
            .open_world(false);
        let listing = rmcp::model::Tool::new(T::NAME, T::DESCRIPTION, schema);
        Self { listing: listing.with_title(T::TITLE).with_annotations(hints), call: call::<T> }
    }
}

fn call<T: Tool>(project: &Project, mut arguments: JsonObject) -> Result<Value> {
    arguments.retain(|_, value| !value.is_null());
    let tool: T = serde_json::from_value(arguments.into()).map_err(|error| {
        let help = "call it again with the arguments that its input schema lists";
        Error::cannot(format!("`{}` cannot take these arguments: {error}", T::NAME), help)
    })?;
    tool.call(project)
}

/// An argument, read as the terminal reads it.
pub(super) fn parsed<T: FromStr<Err: Into<String>>>(name: &str, text: &str) -> Result<T> {
    text.trim()
        .parse()
        .map_err(|help| Error::cannot(format!("`{text}` is not a valid {name}"), help))
}

/// Models fill an argument that they do not need with an empty string.
pub(super) fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

/// An argument that must say something, in at most `limit` characters.
pub(super) fn require_text(name: &str, text: &str, limit: usize) -> Result<()> {
    if accord_formats::one_line(text).is_empty() {
        return Err(Error::cannot(format!("`{name}` is empty"), "say it in a sentence"));
    }
    require_short(name, text, limit)
}

pub(super) fn require_short(name: &str, text: &str, limit: usize) -> Result<()> {
    if text.chars().count() > limit {
        return Err(Error::cannot(
            format!("`{name}` has more than {limit} characters"),
            "shorten it",
        ));
    }
    Ok(())
}
