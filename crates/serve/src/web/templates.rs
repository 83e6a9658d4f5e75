//! The built-in page templates. Every value is escaped, and only `markdown` gives markup.

use std::path::Path;

use accord_formats::revealed;
use accord_project::{Error, Result};
use axum::response::{Html, IntoResponse, Response};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::markdown;
use super::reply::{HttpError, Reply};

/// The compiled templates, with the filters that they use.
pub(super) struct Templates(Environment<'static>);

impl Templates {
    /// `agent_variable` is what shows that an agent has started the server, if one has.
    pub(super) fn new(
        files: &[(&'static str, &'static str)],
        top: &Path,
        agent_variable: Option<&str>,
    ) -> Result<Self> {
        let mut engine = Environment::new();
        engine.set_auto_escape_callback(|_| AutoEscape::Html);
        engine.set_undefined_behavior(UndefinedBehavior::Chainable);
        engine.add_global("repository", top.file_name().unwrap_or_default().display().to_string());
        engine.add_global("agent_variable", agent_variable.map(str::to_owned));
        engine.add_filter("markdown", |text: &str| {
            minijinja::Value::from_safe_string(markdown::to_html(text))
        });
        engine.add_filter("moment", |at: &str| local_time(at, "%b %-d, %H:%M"));
        engine.add_filter("clock", |at: &str| local_time(at, "%H:%M:%S"));
        engine.add_filter("segment", |name: &str| super::rows::path_segment(name));
        engine.add_filter("sentence", capitalize);
        engine.add_filter("ticked", split_at_backticks);
        engine.add_test("web_address", markdown::is_web_address);
        for (name, source) in files.iter().filter(|(name, _)| name.ends_with(".html")) {
            engine.add_template(name, source).map_err(|error| {
                Error::failed(format!("the page {name} is broken"), "reinstall accord")
                    .because(error)
            })?;
        }
        Ok(Self(engine))
    }

    /// The page `name`, filled with `values`.
    pub(super) fn render(&self, name: &str, values: &impl Serialize) -> Reply<Response> {
        let html = self.0.get_template(name).and_then(|page| page.render(Serde(values)));
        Ok(Html(revealed(&html.map_err(HttpError::bug)?)).into_response())
    }

    /// The error page, with the error's status.
    pub(super) fn render_error(&self, error: &HttpError) -> Response {
        (error.status, self.render("error.html", &error.body())).into_response()
    }
}

fn local_time(at: &str, format: &str) -> String {
    let shown =
        |at: Timestamp| at.to_zoned_datetime(TimeZone::system()).strftime(format).to_string();
    at.parse().map(shown).unwrap_or_default()
}

/// Gives a message a capital letter, unless it starts with a name such as a path.
fn capitalize(text: &str) -> String {
    let first = text.split([' ', ':']).next().unwrap_or_default();
    match text.split_at_checked(1) {
        Some((letter, rest)) if first.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            letter.to_ascii_uppercase() + rest
        }
        _ => text.to_owned(),
    }
}

/// The parts of a message that lie between backticks, every second one being code.
fn split_at_backticks(text: &str) -> Vec<String> {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    if is_paired { text.split('`').map(str::to_owned).collect() } else { vec![text.to_owned()] }
}
