//! `accord mcp`: tools for agents, over stdio. None of them approves, waives or overrides.

mod asking;
mod reading;
mod tool;
mod writing;

use std::path::{Path, PathBuf};

use accord_project::{Assets, Error, Project, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::json::{failure, versioned};
use tool::Entry;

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

/// Serves until the client closes stdin.
pub fn serve(folder: &Path, assets: &'static Assets) -> Result<()> {
    let tools = vec![
        Entry::of::<reading::Gate>(),
        Entry::of::<reading::Status>(),
        Entry::of::<reading::ReadSpec>(),
        Entry::of::<reading::ListReviews>(),
        Entry::of::<writing::CreateSpec>(),
        Entry::of::<writing::SubmitSpec>(),
        Entry::of::<writing::SetCriterion>(),
        Entry::of::<writing::SetWish>(),
        Entry::of::<asking::AskQuestion>(),
        Entry::of::<asking::WithdrawQuestion>(),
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

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::cannot(
        format!("the MCP server stopped: {cause}"),
        "let an MCP client start it; `accord agents install` registers it",
    )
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
        let outcome = tokio::task::spawn_blocking(act).await;
        Ok(result(outcome.map_err(|error| ErrorData::internal_error(error.to_string(), None))?)
            .into())
    }
}

/// A refusal is a result, which the model reads, and no protocol error, which it may never see.
fn result(outcome: Result<Value>) -> CallToolResult {
    match outcome {
        Ok(data) => CallToolResult::structured(versioned(data)),
        Err(error) => CallToolResult::structured_error(versioned(failure(&error))),
    }
}
