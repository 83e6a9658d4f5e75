//! Reading JSON bodies, and replying with JSON. An error has the same shape as on the command line.

use accord_formats::TaskId;
use accord_project::results::{ErrorDetail, ErrorOutput, Versioned};
use accord_project::{Error, ErrorKind};
use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) const MAX_BODY_BYTES: usize = 256 * 1024;

/// What a handler returns.
pub(super) type Reply<T> = Result<T, HttpError>;

/// An error with its HTTP status.
pub(super) struct HttpError {
    pub(super) status: StatusCode,
    error: Box<Error>,
    /// A command that does in a terminal what the page could not.
    pub(super) command: Option<String>,
    /// The task that was made before the request failed.
    pub(super) created: Option<TaskId>,
}

/// The JSON of an [`HttpError`].
pub(super) type ErrorBody = ErrorOutput<DetailWithCommand>;

/// What went wrong, and what to do next.
#[derive(Serialize, JsonSchema)]
pub(super) struct DetailWithCommand {
    #[serde(flatten)]
    detail: ErrorDetail,
    /// A command that does in a terminal what the page could not.
    command: Option<String>,
    /// The task that was made before the request failed. Sending it again would make another.
    #[serde(skip_serializing_if = "Option::is_none")]
    created: Option<TaskId>,
}

impl HttpError {
    pub(super) fn new(status: StatusCode, error: Error) -> Self {
        Self { status, error: Box::new(error), command: None, created: None }
    }

    /// For an error in looking up what the path names, where a malformed or ambiguous name is a
    /// 404. An error with a place keeps its status: that file exists, and is broken.
    pub(super) fn bad_path(error: Error) -> Self {
        match error.kind {
            ErrorKind::Invalid if error.place.is_none() => Self::new(StatusCode::NOT_FOUND, error),
            _ => error.into(),
        }
    }

    /// For a fault in accord itself.
    pub(super) fn bug(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Error::failed("accord failed", "please report this").because(cause).into()
    }

    pub(super) fn body(&self) -> ErrorBody {
        let ErrorOutput { error: detail, findings } = ErrorOutput::from(&*self.error);
        let (command, created) = (self.command.clone(), self.created.clone());
        ErrorOutput { error: DetailWithCommand { detail, command, created }, findings }
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Refused => StatusCode::CONFLICT,
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error)
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.status, json(self.body())).into_response()
    }
}

/// A response with `data` as JSON.
pub(super) fn json(data: impl Serialize) -> Response {
    Json(Versioned::new(data)).into_response()
}

/// A request's JSON body. An empty body counts as `{}`.
pub(super) struct Body<T>(pub(super) T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| {
            let help = format!("send at most {} KiB", MAX_BODY_BYTES / 1024);
            HttpError::new(
                rejection.status(),
                Error::invalid("the body is too long, or cut off", help).caused_by(rejection),
            )
        })?;
        let read = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        read.map(Self).map_err(|error| {
            let help = "send one JSON object with the fields that this address takes";
            Error::invalid("the body cannot be used", help).because(error).into()
        })
    }
}
