//! Running the evidence.

mod checks;
mod command;
mod fresh;
mod junit;
mod merges;
mod receipts;
mod red;
mod rust;
mod shop;
mod wishes;
