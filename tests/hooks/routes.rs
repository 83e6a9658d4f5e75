//! Every way into a protected branch.
