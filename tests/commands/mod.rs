//! The commands that scaffold and keep the documents.

mod expect;
mod generate;
mod init;
mod new;
mod stubs;
mod validator;
