//! JSON in, and JSON out. A failure has the shape that the terminal gives it.

use accord_project::{Error, ErrorKind};
use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::json::{failure, versioned};

pub(super) const MAX_BODY_BYTES: usize = 256 * 1024;

pub(super) type Answer<T = Value> = Result<T, Failure>;

pub(super) struct Failure {
    pub(super) status: StatusCode,
    error: Box<Error>,
    /// Does in a terminal what the page could not.
    pub(super) command: Option<String>,
}

impl Failure {
    pub(super) fn new(status: StatusCode, error: Error) -> Self {
        Self { status, error: Box::new(error), command: None }
    }

    /// An error with a place is about a file that is there, and broken.
    pub(super) fn not_found(error: Error) -> Self {
        if error.place.is_some() { error.into() } else { Self::new(StatusCode::NOT_FOUND, error) }
    }

    pub(super) fn internal(cause: impl std::fmt::Display) -> Self {
        let error = Error::cannot(format!("accord failed: {cause}"), "please report this");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }

    pub(super) fn data(&self) -> Value {
        let mut data = failure(&self.error);
        data["error"]["command"] = json!(self.command);
        data
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.kind {
            ErrorKind::Refused => Self::new(StatusCode::CONFLICT, error),
            ErrorKind::Invalid => Self::new(StatusCode::BAD_REQUEST, error),
            ErrorKind::NotFound => Self::new(StatusCode::NOT_FOUND, error),
            ErrorKind::Failed => Self::new(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, json(self.data())).into_response()
    }
}

pub(super) fn json(data: Value) -> Json<Value> {
    Json(versioned(data))
}

/// A JSON object; an empty body is an empty one.
pub(super) struct Body<T>(pub(super) T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| {
            let help = format!("send at most {} KiB", MAX_BODY_BYTES / 1024);
            Failure::new(
                rejection.status(),
                Error::cannot("the body is too long, or cut off", help),
            )
        })?;
        let read = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        read.map(Self).map_err(|error| {
            let help = "send one JSON object with the fields that this address takes";
            Error::cannot(format!("the body cannot be used: {error}"), help).into()
        })
    }
}
