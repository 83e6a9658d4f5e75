//! The gate's result in the formats that CI services read. Each is made from one [`CiReport`].

pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod junit;
pub(crate) mod markdown;
mod matrix;
mod report;
pub(crate) mod sarif;

pub(crate) use report::CiReport;
