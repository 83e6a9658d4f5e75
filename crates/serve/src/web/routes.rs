//! The addresses of the pages and of the API, and the function behind each.

use std::sync::Arc;

use accord_project::results::{NamedSchema, schema_of};
use accord_project::{Error, Project};
use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::app::{App, Context};
use super::guard::{self, Link};
use super::reply::{self, Body, HttpError, Reply};
use super::{answers, diff, overview, run, run_actions, spec, task};

/// The JSON Schemas of `accord ui` and of what its API returns.
pub const SCHEMAS: &[NamedSchema] = &[
    (&["ui"], schema_of::<Link>),
    (&["api-answer"], schema_of::<answers::AnswerReply>),
    (&["api-error"], schema_of::<reply::ErrorBody>),
    (&["api-holds"], schema_of::<overview::Holds>),
    (&["api-overview"], schema_of::<overview::Overview>),
    (&["api-run"], schema_of::<run::RunPage>),
    (&["api-run-action"], schema_of::<run_actions::ActionReply>),
    (&["api-run-apply"], schema_of::<run_actions::ApplyReply>),
    (&["api-run-diff"], schema_of::<diff::DiffPage>),
    (&["api-run-start"], schema_of::<run_actions::StartReply>),
    (&["api-runs"], schema_of::<overview::RunList>),
    (&["api-spec"], schema_of::<spec::SpecPage>),
    (&["api-spec-status"], schema_of::<spec::DecisionReply>),
    (&["api-specs"], schema_of::<overview::SpecList>),
    (&["api-task"], schema_of::<task::TaskPage>),
    (&["api-task-create"], schema_of::<task::CreateReply>),
    (&["api-tasks"], schema_of::<overview::TaskList>),
];

const FILE_TYPES: [(&str, &str); 3] = [
    (".css", "text/css; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".svg", "image/svg+xml"),
];

type Shared = State<Arc<App>>;
/// A function that reads, for a GET.
type View<T> = fn(&Context<'_>) -> Reply<T>;

pub(super) fn routes(app: Arc<App>) -> Router {
    Router::new()
        .route("/", page("overview.html", overview::view))
        .route("/tasks/{name}", page("task.html", task::view))
        .route("/specs/{name}", page("spec.html", spec::view))
        .route("/runs/{name}", page("run.html", run::view))
        .route("/diffs/{*name}", page("run-diff.html", diff::view))
        .route("/holds", page("holds.html", overview::holds))
        .route("/holds/{*name}", page("holds.html", overview::holds))
        .route("/static/{name}", get(static_file))
        .route("/api/overview", json(overview::view))
        .route("/api/questions/{name}/answer", action(answers::to_question))
        .route("/api/reviews/{name}/answer", action(answers::to_remark))
        .route("/api/holds", json(overview::holds))
        .route("/api/holds/{*name}", json(overview::holds))
        .route("/api/tasks", json(overview::tasks).merge(action(task::create)))
        .route("/api/tasks/{name}", json(task::view))
        .route("/api/specs", json(overview::specs))
        .route("/api/specs/{name}", json(spec::view))
        .route("/api/specs/{name}/status", action(spec::decide))
        .route("/api/runs", json(overview::runs).merge(action(run_actions::start)))
        .route("/api/runs/{name}", json(run::view))
        .route("/api/runs/{name}/decision", action(run_actions::decide))
        .route("/api/runs/{name}/note", action(run_actions::note))
        .route("/api/runs/{name}/switch", action(run_actions::switch))
        .route("/api/runs/{name}/redo", action(run_actions::redo))
        .route("/api/runs/{name}/stop", action(run_actions::stop))
        .route("/api/runs/{name}/resume", action(run_actions::resume))
        .route("/api/runs/{name}/review", action(run_actions::submit_review))
        .route("/api/runs/{name}/apply", action(run_actions::apply))
        .route("/api/runs/{name}/pr", action(run_actions::request_pr))
        .route("/api/diffs/{*name}", json(diff::view))
        .fallback(unknown)
        .method_not_allowed_fallback(async || {
            let error = Error::invalid("this address takes another method", "GET reads, POST acts");
            HttpError::new(StatusCode::METHOD_NOT_ALLOWED, error)
        })
        .layer(DefaultBodyLimit::max(reply::MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(app.clone(), admit))
        .with_state(app)
}

/// Lets a request in or turns it away, before any route sees it.
async fn admit(State(app): Shared, request: Request, next: Next) -> Response {
    let mut response = if app.guard.is_foreign(request.headers()) {
        let help = "use the address that `accord ui` printed";
        let error = Error::refused("the request's Host or Origin is not this server", help);
        HttpError::new(StatusCode::FORBIDDEN, error).into_response()
    } else if app.guard.is_authorized(&request) {
        next.run(request).await
    } else {
        let body = unauthorized(&app, request.uri().path());
        (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
    };
    guard::add_security_headers(response.headers_mut());
    response
}

/// A browser sends no token when it follows a link or reloads. It gets an empty page, whose script
/// asks again with the token.
fn unauthorized(app: &App, path: &str) -> Response {
    if path.starts_with("/api/") {
        let help = "send `Authorization: Bearer TOKEN`; it is in the link that `accord ui` printed";
        let error = Error::refused("the token is missing or wrong", help);
        return HttpError::new(StatusCode::UNAUTHORIZED, error).into_response();
    }
    app.templates.render("locked.html", &()).into_response()
}

async fn unknown(State(app): Shared, uri: Uri) -> Response {
    let error = Error::not_found(format!("there is nothing at {}", uri.path()), "start from /");
    match uri.path().starts_with("/api/") {
        true => HttpError::from(error).into_response(),
        false => app.templates.render_error(&error.into()),
    }
}

async fn static_file(State(app): Shared, Path(name): Path<String>) -> Reply<Response> {
    let content = app.options.pages.iter().find(|(known, _)| *known == name);
    let kind = FILE_TYPES.iter().find(|(ending, _)| name.ends_with(ending));
    let missing = || Error::not_found(format!("there is no file {name}"), "start from /");
    let ((_, content), (_, kind)) = content.zip(kind).ok_or_else(missing)?;
    Ok(([(header::CONTENT_TYPE, *kind)], *content).into_response())
}

/// A GET that renders the result of `view` with `template`.
fn page<T: Serialize + 'static>(template: &'static str, view: View<T>) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, name| {
        let render =
            move |context: &Context<'_>| context.app.templates.render(template, &view(context)?);
        let rendered = run_blocking(app.clone(), name, render).await;
        rendered.unwrap_or_else(|error| app.templates.render_error(&error))
    })
}

/// A GET that returns the result of `view` as JSON.
fn json<T: Serialize + 'static>(view: View<T>) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, name| {
        run_blocking(app, name, move |context| view(context).map(reply::json)).await
    })
}

/// A POST that gives its JSON body to `act`, and returns the result as JSON.
fn action<B: DeserializeOwned + Send + 'static, T: Serialize + 'static>(
    act: fn(&Context<'_>, B) -> Reply<T>,
) -> MethodRouter<Arc<App>> {
    post(async move |State(app): Shared, name, Body(body): Body<B>| {
        run_blocking(app, name, move |context| act(context, body).map(reply::json)).await
    })
}

/// Does `work` on another thread, since actions run git and wait for locks.
async fn run_blocking(
    app: Arc<App>,
    name: Option<Path<String>>,
    work: impl FnOnce(&Context<'_>) -> Reply<Response> + Send + 'static,
) -> Reply<Response> {
    let name = name.map(|Path(name)| name).unwrap_or_default();
    let done = tokio::task::spawn_blocking(move || {
        let project = Project::open(&app.options.folder, app.options.assets)?;
        let project = project.called_by(app.options.caller.clone());
        for warning in accord_run::fetch_runs(&project) {
            log::warn!("{}", warning.message);
        }
        work(&Context { app: &app, project, name })
    });
    done.await.unwrap_or_else(|error| Err(HttpError::bug(error)))
}
