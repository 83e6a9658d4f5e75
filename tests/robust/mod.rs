//! Crashes, full disks, concurrent writers, oversized input and paths out of the repository.

#![cfg(target_os = "linux")]

mod concurrency;
mod confinement;
mod durability;
mod git_writes;
mod interruptions;
mod limits;
mod runs;
mod terminal;
