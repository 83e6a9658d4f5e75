//! The verdict of `accord gate`.

mod cache;
mod honest;
mod imported;
mod input;
mod output;
mod policy;
mod range;
mod revert;
mod review;
mod scope;
mod shortcuts;
mod specs;
mod squash;
mod tasks;
