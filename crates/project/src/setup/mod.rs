//! Setting a repository up, and checking that it is set up.

pub mod doctor;
pub mod init;
