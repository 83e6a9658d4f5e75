//! The verdict of `accord gate`.

mod cache;
mod input;
mod output;
mod policy;
mod range;
mod review;
mod scope;
mod specs;
mod tasks;
