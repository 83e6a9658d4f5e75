//! Specs and their coverage.
