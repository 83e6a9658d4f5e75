//! `accord ui`: pages and a JSON API on loopback.
//!
//! `routes.rs` maps each address to a function. A page is that function's result rendered with a
//! template from `templates/pages`, and the same result is the JSON at `/api`.

mod answers;
mod app;
mod background;
mod costs;
mod diff;
mod guard;
mod markdown;
mod overview;
mod reply;
mod routes;
mod rows;
mod run;
mod run_actions;
mod server;
mod spec;
mod task;
mod templates;
mod timeline;
mod waiting;

pub use app::Options;
pub use guard::Link;
pub use routes::SCHEMAS;
pub use server::Server;
