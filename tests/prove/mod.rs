//! Running the evidence.

mod fresh;
mod junit;
mod red;
