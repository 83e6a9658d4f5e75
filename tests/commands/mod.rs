//! The commands that scaffold and keep the documents.

mod doctor;
mod expect;
mod generate;
mod import;
mod import_formats;
mod init;
mod new;
mod relink;
pub(crate) mod review;
mod shell;
mod stubs;
mod validator;
mod verbose;
