//! A person's decisions.

mod allow;
mod approval;
mod inherited;
mod renamed;
mod retire;
mod signatures;
mod waivers;
