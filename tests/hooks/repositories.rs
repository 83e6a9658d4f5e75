//! Shallow, partial, sparse, reftable and SHA-256 repositories.
