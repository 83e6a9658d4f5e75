//! What the gate refuses, and what it lets through.
