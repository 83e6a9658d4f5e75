//! `accord ui`.

mod web;
mod web_contract;
mod web_guards;
mod web_holds;
mod web_overview;
mod web_people;
mod web_runs;
mod web_schemas;
mod web_specs;
mod web_verdict;
