//! Installing accord's git hooks beside whatever hooks are there, and taking them out again.
//!
//! Git reaches the gate in up to four ways, each in a file of its own: a script in the hooks folder
//! (`chain`), a folder of ours that `core.hooksPath` points to (`redirect`), git's config
//! (`configured`), and a call from a hook manager (`husky`, `lefthook`).

mod chain;
mod configured;
mod hook;
mod husky;
mod include;
mod install;
mod lefthook;
mod managers;
mod outcome;
mod paths;
mod redirect;
mod script;
mod status;
mod upgrade;

pub use hook::Hook;
pub use install::{Request, install, uninstall};
pub use outcome::Outcome;
pub use paths::{binary, has_binary};
pub use redirect::follow_move;
pub use script::{Scripts, record_patterns, recorded_patterns};
pub use status::{HookState, HookStatus, first_inactive, status};
