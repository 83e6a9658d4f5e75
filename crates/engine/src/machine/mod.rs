//! The state of a run, and the rules by which it changes.

mod accept;
mod apply;
mod budget;
mod choices;
mod command;
mod input;
mod next;
mod parts;
mod state;
mod status;

pub use budget::Budget;
pub use command::{Command, Refusal};
pub use input::StepInput;
pub use next::{Action, Watched};
pub use parts::{Delivery, End, HandEdit, HandEdits, Instructions, Progress, Work};
pub use state::State;
