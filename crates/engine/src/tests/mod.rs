//! The engine by itself, with no git and no agent.

mod examples;
mod properties;
