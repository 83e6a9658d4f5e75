//! `accord ui`: pages and a JSON API on loopback. Each page is rendered from its API's answer.

mod costs;
mod diff;
mod guard;
mod markdown;
mod overview;
mod pages;
mod reply;
mod run;
mod spec;
mod steer;
mod task;
mod timeline;
mod waker;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use accord_project::{Assets, Error, Project, Result};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, Uri};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use serde::de::DeserializeOwned;

use crate::json::merged;
use guard::Guard;
use pages::Pages;
use reply::{Answer, Body, Failure};
use waker::Waker;

pub struct Options {
    pub folder: PathBuf,
    pub assets: &'static Assets,
    /// The files of `templates/pages`. A repository cannot override them.
    pub pages: &'static [(&'static str, &'static str)],
    /// 0 picks a free one.
    pub port: u16,
    /// The SSH key that signs decisions.
    pub key: Option<PathBuf>,
}

/// Listening already, so its address can be handed out before it serves.
pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

struct App {
    options: Options,
    guard: Guard,
    pages: Pages,
    waker: Waker,
}

/// What one request works with, on a thread that may block.
struct Visit<'a> {
    app: &'a App,
    project: Project,
    /// The spec, task or run in the path.
    name: String,
}

type Shared = State<Arc<App>>;
type View = fn(&Visit<'_>) -> Answer;

impl Server {
    pub fn bind(options: Options) -> Result<Self> {
        let project = Project::open(&options.folder, options.assets)?;
        project.settings()?;
        let failed = |error| {
            let message = format!("cannot listen on 127.0.0.1:{}: {error}", options.port);
            Error::cannot(message, "choose another with --port, or a free one with --port 0")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let guard = Guard::new(listener.local_addr().map_err(failed)?.port())?;
        let pages = Pages::new(options.pages, project.top()?)?;
        Ok(Self { listener, app: Arc::new(App { options, guard, pages, waker: Waker::default() }) })
    }

    pub fn url(&self) -> String {
        self.app.guard.link()
    }

    /// Serves until Ctrl-C. An action that has begun is finished first.
    pub fn serve(self) -> Result<()> {
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            tokio::select! {
                ended = axum::serve(listener, routes(self.app)).into_future() => ended,
                signal = tokio::signal::ctrl_c() => signal,
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.and_then(|runtime| runtime.block_on(serve)).map_err(|error| {
            Error::cannot(format!("the page's server stopped: {error}"), "start it again")
        })
    }
}

fn routes(app: Arc<App>) -> Router {
    Router::new()
        .route("/", page("overview.html", overview::view))
        .route("/tasks/{name}", page("task.html", task::view))
        .route("/specs/{name}", page("spec.html", spec::view))
        .route("/runs/{name}", page("run.html", run::view))
        .route("/static/{name}", get(pages::file))
        .route("/api/overview", json(overview::view))
        .route("/api/tasks", json(overview::tasks).merge(action(task::create)))
        .route("/api/tasks/{name}", json(task::view))
        .route("/api/specs", json(overview::specs))
        .route("/api/specs/{name}", json(spec::view))
        .route("/api/specs/{name}/status", action(spec::decide))
        .route("/api/runs", json(overview::runs).merge(action(steer::start)))
        .route("/api/runs/{name}", json(run::view))
        .route("/api/runs/{name}/decision", action(steer::decide))
        .route("/api/runs/{name}/note", action(steer::note))
        .route("/api/runs/{name}/switch", action(steer::switch))
        .route("/api/runs/{name}/redo", action(steer::redo))
        .route("/api/runs/{name}/resume", action(steer::resume))
        .route("/api/runs/{name}/review", action(steer::submit_remarks))
        .route("/api/runs/{name}/apply", action(steer::apply))
        .route("/api/runs/{name}/pr", action(steer::request_pr))
        .fallback(unknown)
        .method_not_allowed_fallback(async || {
            let error = Error::cannot("this address takes another method", "GET reads, POST acts");
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, error)
        })
        .layer(DefaultBodyLimit::max(reply::MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(app.clone(), guard::admit))
        .with_state(app)
}

async fn unknown(State(app): Shared, uri: Uri) -> axum::response::Response {
    let error = Error::cannot(format!("there is nothing at {}", uri.path()), "start from /");
    app.pages.failure(uri.path(), Failure::not_found(error))
}

fn page(template: &'static str, view: View) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, name| {
        let render = move |visit: &Visit<'_>| visit.app.pages.render(template, view(visit)?);
        let rendered = visit(app.clone(), name, render).await;
        rendered.unwrap_or_else(|failure| app.pages.failure("/", failure))
    })
}

fn json(view: View) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, name| visit(app, name, view).await.map(reply::json))
}

fn action<T: DeserializeOwned + Send + 'static>(
    act: fn(&Visit<'_>, T) -> Answer,
) -> MethodRouter<Arc<App>> {
    post(async move |State(app): Shared, name, Body(body): Body<T>| {
        visit(app, name, move |visit| act(visit, body)).await.map(reply::json)
    })
}

/// Actions run git and take locks, so none runs on the thread that serves.
async fn visit<T: Send + 'static>(
    app: Arc<App>,
    name: Option<Path<String>>,
    work: impl FnOnce(&Visit<'_>) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    let name = name.map(|Path(name)| name).unwrap_or_default();
    let done = tokio::task::spawn_blocking(move || {
        let project = Project::open(&app.options.folder, app.options.assets)?;
        work(&Visit { app: &app, project, name })
    });
    done.await.unwrap_or_else(|error| Err(Failure::internal(error)))
}

/// The address of the page of a task, spec or run.
fn address(kind: &str, name: impl ToString) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    format!("/{kind}/{}", percent_encoding::utf8_percent_encode(&name.to_string(), ESCAPED))
}
