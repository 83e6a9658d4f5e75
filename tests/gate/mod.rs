//! The verdict of `accord gate`.

mod cache;
mod input;
mod output;
mod policy;
mod range;
mod scope;
mod specs;
mod tasks;
