//! `accord.toml`, and what its values mean.

pub mod command;
pub mod config;
pub mod delivery;
pub mod sandbox;
pub mod signature;
