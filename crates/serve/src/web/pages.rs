//! The built-in page templates. Every value is escaped, and only `markdown` gives markup.

use std::path::Path;

use accord_project::{Error, Result};
use axum::extract::{self, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::Value;

use super::reply::{Answer, Failure};
use super::{Shared, markdown};

const FILE_TYPES: [(&str, &str); 3] = [
    (".css", "text/css; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".svg", "image/svg+xml"),
];

pub(super) struct Pages(Environment<'static>);

impl Pages {
    pub(super) fn new(files: &[(&'static str, &'static str)], top: &Path) -> Result<Self> {
        let mut engine = Environment::new();
        engine.set_auto_escape_callback(|_| AutoEscape::Html);
        engine.set_undefined_behavior(UndefinedBehavior::Chainable);
        engine.add_global("repository", top.file_name().unwrap_or_default().display().to_string());
        engine.add_filter("markdown", |text: &str| {
            minijinja::Value::from_safe_string(markdown::to_html(text))
        });
        engine.add_filter("moment", |at: &str| local(at, "%b %-d, %H:%M"));
        engine.add_filter("clock", |at: &str| local(at, "%H:%M:%S"));
        engine.add_filter("sentence", sentence);
        engine.add_filter("ticked", ticked);
        engine.add_test("web_address", markdown::is_web_address);
        for (name, source) in files.iter().filter(|(name, _)| name.ends_with(".html")) {
            engine.add_template(name, source).map_err(|error| {
                Error::cannot(format!("the page {name} is broken: {error}"), "reinstall accord")
            })?;
        }
        Ok(Self(engine))
    }

    pub(super) fn render(&self, name: &str, values: Value) -> Answer<Response> {
        let html = self.0.get_template(name).and_then(|page| page.render(Serde(values)));
        Ok(Html(revealed(&html.map_err(Failure::internal)?)).into_response())
    }

    /// As JSON for the API, and else as a page.
    pub(super) fn failure(&self, path: &str, failure: Failure) -> Response {
        if path.starts_with("/api/") {
            return failure.into_response();
        }
        (failure.status, self.render("error.html", failure.data())).into_response()
    }
}

pub(super) async fn file(
    State(app): Shared,
    extract::Path(name): extract::Path<String>,
) -> Answer<Response> {
    let content = app.options.pages.iter().find(|(known, _)| *known == name);
    let kind = FILE_TYPES.iter().find(|(ending, _)| name.ends_with(ending));
    let ((_, content), (_, kind)) = content.zip(kind).ok_or_else(|| {
        Failure::not_found(Error::cannot(format!("there is no file {name}"), "start from /"))
    })?;
    Ok(([(CONTENT_TYPE, *kind)], *content).into_response())
}

fn local(at: &str, format: &str) -> String {
    let shown =
        |at: Timestamp| at.to_zoned_datetime(TimeZone::system()).strftime(format).to_string();
    at.parse().map(shown).unwrap_or_default()
}

/// A message of the terminal's, with a capital if it starts with a plain word.
fn sentence(text: &str) -> String {
    let first = text.split([' ', ':']).next().unwrap_or_default();
    match text.split_at_checked(1) {
        Some((letter, rest)) if first.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            letter.to_ascii_uppercase() + rest
        }
        _ => text.to_owned(),
    }
}

/// The parts of a message that lie between backticks, every second one being code.
fn ticked(text: &str) -> Vec<String> {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    if is_paired { text.split('`').map(str::to_owned).collect() } else { vec![text.to_owned()] }
}

/// Spells out the characters that would make code or a criterion read other than it is.
fn revealed(html: &str) -> String {
    let mut shown = String::with_capacity(html.len());
    for c in html.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && !c.is_ascii_whitespace()) {
            shown += &format!("⟨U+{:04X}⟩", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}
