//! Running the evidence.

mod junit;
