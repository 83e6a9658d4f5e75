//! Running the evidence.
