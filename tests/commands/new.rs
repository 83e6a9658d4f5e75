//! `accord new`.
