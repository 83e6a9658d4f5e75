//! A person's decisions.

mod approval;
