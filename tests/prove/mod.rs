//! Running the evidence.

mod checks;
mod command;
mod content;
mod fixture;
mod fresh;
mod junit;
mod languages;
mod merges;
mod own_command;
mod packages;
mod receipts;
mod red;
mod runner_names;
mod rust;
mod scripts;
mod strength;
mod wishes;
