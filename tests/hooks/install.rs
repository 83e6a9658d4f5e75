//! Installing beside other hooks.
