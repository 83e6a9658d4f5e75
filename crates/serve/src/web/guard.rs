//! Access control: a request needs the token, and must address this server by its own name.
//!
//! There is no cookie, since a browser sends one to every port of a host. The page's script keeps
//! the token in the storage of its origin, which includes the port, and sends it as a header.

use accord_project::{Error, Result};
use axum::extract::Request;
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::http::{HeaderValue, Method};
use schemars::JsonSchema;
use serde::Serialize;
use subtle::ConstantTimeEq;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors \
                      'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// The result of `ui`, which is printed once the server listens.
#[derive(Serialize, JsonSchema)]
pub struct Link {
    /// The address of the first page, with the token.
    pub url: String,
}

/// Decides which requests are let in.
pub(super) struct Guard {
    port: u16,
    token: String,
}

fn header_values(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    // A value that is not text becomes empty, and so matches nothing.
    headers.get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default())
}

impl Guard {
    pub(super) fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| {
            Error::failed("the system gives no random token", "try again").because(error)
        })?;
        Ok(Self { port, token: bytes.iter().map(|byte| format!("{byte:02x}")).collect() })
    }

    pub(super) fn link(&self) -> Link {
        Link { url: format!("http://127.0.0.1:{}/?token={}", self.port, self.token) }
    }

    fn is_token(&self, given: &str) -> bool {
        given.as_bytes().ct_eq(self.token.as_bytes()).into()
    }

    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        port == self.port.to_string()
            && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
    }

    /// Whether the request was meant for another host, as in DNS rebinding, or comes from another
    /// site.
    pub(super) fn is_foreign(&self, headers: &HeaderMap) -> bool {
        let [host] = header_values(headers, header::HOST).collect::<Vec<_>>()[..] else {
            return true;
        };
        let origin = format!("http://{host}");
        !self.is_own_host(host)
            || header_values(headers, header::ORIGIN)
                .any(|given| !given.eq_ignore_ascii_case(&origin))
    }

    /// Whether the request has the token, or needs none.
    pub(super) fn is_authorized(&self, request: &Request) -> bool {
        // The script, the style sheet and the icon are the same for everyone.
        let is_public = request.uri().path().starts_with("/static/");
        is_public || self.is_link(request) || self.has_token(request.headers())
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        header_values(headers, header::AUTHORIZATION).filter_map(|value| value.split_once(' ')).any(
            |(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && self.is_token(given.trim()),
        )
    }

    fn is_link(&self, request: &Request) -> bool {
        let pairs = request.uri().query().unwrap_or_default().split('&');
        matches!(*request.method(), Method::GET | Method::HEAD)
            && pairs.filter_map(|pair| pair.strip_prefix("token=")).any(|it| self.is_token(it))
    }
}

/// Adds the headers that keep a browser from caching, framing or sharing a response.
pub(super) fn add_security_headers(headers: &mut HeaderMap) {
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
}
