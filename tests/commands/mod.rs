//! Commands that write and show documents.
