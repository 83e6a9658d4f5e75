//! The JSON Schema of `accord.toml` says what the parser does.

use accord_formats::config::Config;
use serde_json::{Value, json};

fn schema() -> Value {
    Config::schema().to_value()
}

/// The root and each definition that describes a TOML table with fixed keys.
fn tables(schema: &Value) -> impl Iterator<Item = &Value> {
    let definitions = schema["definitions"].as_object().unwrap().values();
    definitions.chain([schema]).filter(|table| table["properties"].is_object())
}

#[test]
fn every_key_is_described_and_unknown_keys_are_refused() {
    let schema = schema();
    assert!(tables(&schema).count() > 10);
    for table in tables(&schema) {
        assert_eq!(table["additionalProperties"], false, "{table}");
        for (name, key) in table["properties"].as_object().unwrap() {
            assert!(key["description"].is_string(), "{name} has no description");
        }
    }
    assert!(!schema.to_string().contains("null"), "TOML has no null");
}

#[test]
fn the_defaults_in_the_schema_are_those_of_the_parser() {
    let schema = schema();
    let mut toml = String::new();
    for table in ["gate", "paths", "tasks", "review", "proof", "approval", "agent", "human"] {
        let definition = table[..1].to_uppercase() + &table[1..];
        toml += &format!("[{table}]\n");
        for (name, key) in schema["definitions"][definition]["properties"].as_object().unwrap() {
            toml.extend(key.get("default").map(|value| format!("{name} = {value}\n")));
        }
    }
    assert!(toml.contains("protected = [\"main\",\"master\"]\n"), "{toml}");
    assert!(toml.contains("timeout = 600\n"), "{toml}");
    assert_eq!(Config::parse(&toml.into()), Ok(Config::default()));
}

#[test]
fn a_table_keyed_by_an_enum_lists_its_keys() {
    let programs = &schema()["definitions"]["Agent"]["properties"]["programs"];
    let backends: Vec<_> = programs["properties"].as_object().unwrap().keys().collect();
    assert_eq!(json!(backends), json!(["claude", "codex", "command", "opencode"]));
    assert_eq!(programs["additionalProperties"], false);
}
