//! Work that the hooks must never hold up.
