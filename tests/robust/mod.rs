//! Crashes, full disks, crowds, oversized input and paths that lead astray.

#![cfg(target_os = "linux")]

mod confinement;
mod crowds;
mod durability;
mod git_writes;
mod interruptions;
mod limits;
mod runs;
mod terminal;
