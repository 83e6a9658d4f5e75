//! Who gets in: whoever has the token, and only by this server's own name.
//!
//! There is no cookie, since a browser sends one to every port of a host. The page's script keeps
//! the token in the storage of its origin, which includes the port, and sends it as a header.

use accord_project::{Error, Result};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::Shared;
use super::pages::Pages;
use super::reply::Failure;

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

pub(super) struct Guard {
    port: u16,
    token: String,
}

fn values(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    // What is not text fits nothing.
    headers.get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default())
}

impl Guard {
    pub(super) fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| {
            Error::cannot(format!("the system gives no random token: {error}"), "try again")
        })?;
        Ok(Self { port, token: bytes.iter().map(|byte| format!("{byte:02x}")).collect() })
    }

    pub(super) fn link(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    fn is_token(&self, given: &str) -> bool {
        given.as_bytes().ct_eq(self.token.as_bytes()).into()
    }

    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        port == self.port.to_string()
            && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
    }

    /// A foreign Host is a name that was pointed at loopback; a foreign Origin, another site.
    fn is_foreign(&self, headers: &HeaderMap) -> bool {
        let [host] = values(headers, header::HOST).collect::<Vec<_>>()[..] else { return true };
        let origin = format!("http://{host}");
        !self.is_own_host(host)
            || values(headers, header::ORIGIN).any(|given| !given.eq_ignore_ascii_case(&origin))
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        values(headers, header::AUTHORIZATION).filter_map(|value| value.split_once(' ')).any(
            |(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && self.is_token(given.trim()),
        )
    }

    fn is_link(&self, request: &Request) -> bool {
        let pairs = request.uri().query().unwrap_or_default().split('&');
        matches!(*request.method(), Method::GET | Method::HEAD)
            && pairs.filter_map(|pair| pair.strip_prefix("token=")).any(|it| self.is_token(it))
    }
}

pub(super) async fn admit(State(app): Shared, request: Request, next: Next) -> Response {
    let guard = &app.guard;
    let mut response = if guard.is_foreign(request.headers()) {
        let help = "use the address that `accord ui` printed";
        let error = Error::refused("the request's Host or Origin is not this server", help);
        Failure::new(StatusCode::FORBIDDEN, error).into_response()
    } else if is_public(&request) || guard.is_link(&request) || guard.has_token(request.headers()) {
        next.run(request).await
    } else {
        let refusal = unauthorized(&app.pages, request.uri().path());
        (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The script, the style sheet and the icon are the same for everyone.
fn is_public(request: &Request) -> bool {
    request.uri().path().starts_with("/static/")
}

/// A browser sends no header when it follows a link or reloads. It gets an empty page, whose script
/// asks again with the token.
fn unauthorized(pages: &Pages, path: &str) -> Response {
    if path.starts_with("/api/") {
        let help = "send `Authorization: Bearer TOKEN`; it is in the link that `accord ui` printed";
        let error = Error::refused("the token is missing or wrong", help);
        return Failure::new(StatusCode::UNAUTHORIZED, error).into_response();
    }
    pages.render("locked.html", serde_json::json!({})).into_response()
}
