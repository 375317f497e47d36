//! Agreement, correlation and rank tests.
