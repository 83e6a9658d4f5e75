//! `accord init`.
