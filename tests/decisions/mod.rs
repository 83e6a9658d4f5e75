//! A person's decisions.
