//! The MCP server: lists the tools, and calls them.

use std::path::{Path, PathBuf};

use accord_project::results::{ErrorOutput, Versioned};
use accord_project::{Assets, Error, Project, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::tool::Entry;
use super::{questions, reading, writing};

const INSTRUCTIONS: &str = "\
accord refuses a merge until the work matches what was asked for: a spec's criteria and a task's \
                            wishes. Call `status` to see what is open, and `read_spec` before you \
                            build; its `rules` bind you. As you finish, call `set_criterion` and \
                            `set_wish`. Call `gate` before you say that you are done. Only a \
                            person approves, waives, allows, overrides or resolves, so no tool \
                            does: use `ask_question`.";

struct Server {
    folder: PathBuf,
    assets: &'static Assets,
    tools: Vec<Entry>,
}

/// Serves the tools for the repository at `folder`, until the client closes stdin.
pub fn serve(folder: &Path, assets: &'static Assets) -> Result<()> {
    let tools = vec![
        Entry::new::<reading::Gate>(),
        Entry::new::<reading::Status>(),
        Entry::new::<reading::ReadSpec>(),
        Entry::new::<reading::ListReviews>(),
        Entry::new::<writing::CreateSpec>(),
        Entry::new::<writing::SubmitSpec>(),
        Entry::new::<writing::SetCriterion>(),
        Entry::new::<writing::SetWish>(),
        Entry::new::<questions::AskQuestion>(),
        Entry::new::<questions::WithdrawQuestion>(),
    ];
    let server = Server { folder: folder.to_owned(), assets, tools };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(error)),
        }
    });
    // A read of stdin cannot be cancelled, so waiting for it could take for ever.
    runtime.shutdown_background();
    served
}

fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    let help = "let an MCP client start it; `accord agents install` registers it";
    Error::failed("the MCP server stopped", help).because(cause)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("accord", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.tools.iter().map(|it| it.listing.clone()).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(entry) = self.tools.iter().find(|entry| entry.listing.name == request.name) else {
            let message = format!("accord has no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let call = entry.call;
        let folder = self.folder.clone();
        let assets = self.assets;
        let arguments = request.arguments.unwrap_or_default();
        // Opened anew for each call, since branches and settings change while the server lives.
        let act = move || call(&Project::open(&folder, assets)?, arguments);
        let outcome = tokio::task::spawn_blocking(act).await.map_err(internal_error)?;
        // A refusal is a result, which the model reads. A protocol error may never reach it.
        let result = match outcome {
            Ok(data) => CallToolResult::structured(data),
            Err(error) => {
                let data = serde_json::to_value(Versioned::new(ErrorOutput::from(&error)));
                CallToolResult::structured_error(data.map_err(internal_error)?)
            }
        };
        Ok(result.into())
    }
}

fn internal_error(cause: impl std::error::Error) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
