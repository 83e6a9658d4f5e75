//! A person's decisions.

mod allow;
mod approval;
mod retire;
mod signatures;
mod waivers;
