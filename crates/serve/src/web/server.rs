//! Opening the port, and serving until Ctrl-C.

use std::fs;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use accord_project::{Error, Project, Result};

use super::app::{App, Options};
use super::background::BackgroundRuns;
use super::guard::{Guard, Link};
use super::routes::routes;
use super::templates::Templates;

/// A server that has its port and is not serving yet, so that its link can be printed first.
pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

/// For port 0, the last one is taken again if it is free. A browser keeps what was typed by port, so
/// it and the tabs that are open then outlive a restart.
fn listen(project: &Project, port: u16) -> io::Result<TcpListener> {
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    if port != 0 {
        return bind(port);
    }
    let folder = project.state_dir().join("ui");
    let file = folder.join("port");
    let last = fs::read_to_string(&file).ok().and_then(|text| text.parse().ok());
    let listener = bind(last.unwrap_or(0)).or_else(|_| bind(0))?;
    let taken = listener.local_addr()?.port().to_string();
    // The page also works where git's folder is read-only.
    let _ = fs::create_dir_all(folder).and_then(|()| fs::write(file, taken));
    Ok(listener)
}

impl Server {
    /// Checks the repository and its settings, and opens the port on 127.0.0.1.
    pub fn bind(options: Options) -> Result<Self> {
        let project = Project::open(&options.folder, options.assets)?;
        project.settings()?;
        let failed = |error| {
            let help = "choose another with --port, or a free one with --port 0";
            Error::failed(format!("cannot listen on 127.0.0.1:{}", options.port), help)
                .because(error)
        };
        let listener = listen(&project, options.port).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let guard = Guard::new(listener.local_addr().map_err(failed)?.port())?;
        let templates =
            Templates::new(options.pages, project.top()?, options.caller.agent_variable())?;
        let app = App { options, guard, templates, background: BackgroundRuns::default() };
        Ok(Self { listener, app: Arc::new(app) })
    }

    /// The link that lets a browser in.
    pub fn link(&self) -> Link {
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
        let served = runtime.and_then(|runtime| runtime.block_on(serve));
        served.map_err(|error| {
            Error::failed("the page's server stopped", "start it again").because(error)
        })
    }
}
