//! The MCP server: lists the tools, and calls them.

use std::path::{Path, PathBuf};

use accord_project::results::{ErrorOutput, Versioned};
use accord_project::{Assets, Caller, Error, Project, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientResult, Implementation,
    InputRequest, InputRequiredResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
    ServerCapabilities, ServerConfig, ServerRequest,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use super::approval::{Form, RequestApproval};
use super::tool::{Entry, Tool, parse_arguments, to_json};
use super::{questions, reading, writing};

const INSTRUCTIONS: &str = "\
accord refuses a merge until the work matches what was asked for: a spec's criteria and a task's \
                            wishes. Call `status` to see what is open, and `read_spec` before you \
                            build; its `rules` bind you. Before you edit a file, call `status` \
                            with its `path` to see what must keep holding. As you finish, \
                            call `set_criterion` and `set_wish`. \
                            Call `gate` before you say that you are done. Only a \
                            person approves, waives, allows, overrides or resolves: use \
                            `request_approval` for a spec, and else `ask_question`.";

/// The key of the one form among a result's requests for input.
const FORM: &str = "approval";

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
        Entry::new::<writing::ProposeCriteria>(),
        Entry::new::<writing::SubmitSpec>(),
        Entry::new::<RequestApproval>(),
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
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(entry) = self.tools.iter().find(|entry| entry.listing.name == request.name) else {
            let message = format!("accord has no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let call = entry.call;
        let arguments = request.arguments.clone().unwrap_or_default();
        let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
        let mut outcome = Ok(None);
        if request.name == RequestApproval::NAME && elicitation.is_some_and(|it| it.supports_form())
        {
            outcome = self.elicit_approval(request, &context).await;
        }
        let outcome = match outcome.transpose() {
            Some(outcome) => outcome,
            None => self.act(move |project| call(&project, arguments)).await.map(success),
        };
        // A refusal is a result, which the model reads. A protocol error may never reach it.
        outcome.or_else(|error| {
            let data = serde_json::to_value(Versioned::new(ErrorOutput::from(&error)));
            Ok(CallToolResult::structured_error(data.map_err(internal_error)?).into())
        })
    }
}

impl Server {
    /// Does `work` on another thread, since actions run git and wait for locks.
    async fn act<T: Send + 'static>(
        &self,
        work: impl FnOnce(Project) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = self.folder.clone();
        let assets = self.assets;
        // Opened anew for each call, since branches and settings change while the server lives.
        let act = move || work(Project::open(&folder, assets)?.called_by(Caller::tool()));
        let done = tokio::task::spawn_blocking(act).await;
        done.map_err(|error| Error::failed("accord failed", "please report this").because(error))?
    }

    /// Has the client show the form, and records the answer. `None` if there is nothing to ask.
    ///
    /// Since protocol 2026-07-28 a server sends no requests. It returns the form instead, and the
    /// client calls the tool again with the answer and the digest that came with the form.
    async fn elicit_approval(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<Option<CallToolResponse>> {
        let tool: RequestApproval = parse_arguments(request.arguments.unwrap_or_default())?;
        let returns_forms =
            context.protocol_version().is_some_and(|it| it >= ProtocolVersion::V_2026_07_28);
        let shown = request.request_state.and_then(|it| serde_json::from_value(it.into()).ok());
        let (shown, result) = if let Some(shown) = shown.filter(|_| returns_forms) {
            let response = request.input_responses.and_then(|mut all| all.remove(FORM));
            (shown, response.and_then(|it| serde_json::from_value(it).ok()))
        } else {
            let asking = tool.clone();
            let form = self.act(move |project| asking.form(&project)).await?;
            let Some(Form { request, digest }) = form else { return Ok(None) };
            if returns_forms {
                let forms = [(FORM.to_owned(), InputRequest::Elicitation(request))].into();
                let state = Some(digest.to_string());
                return Ok(Some(InputRequiredResult::new(Some(forms), state).into()));
            }
            let asked = context.peer.send_request(ServerRequest::ElicitRequest(request));
            match context.ct.run_until_cancelled(asked).await {
                Some(Ok(ClientResult::ElicitResult(result))) => (digest, Some(result)),
                _ => (digest, None),
            }
        };
        let reply = self.act(move |project| tool.record(project, &shown, result)).await?;
        Ok(Some(success(to_json(reply)?)))
    }
}

fn success(data: Value) -> CallToolResponse {
    CallToolResult::structured(data).into()
}

fn internal_error(cause: impl std::error::Error) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
