//! `accord expect`.
