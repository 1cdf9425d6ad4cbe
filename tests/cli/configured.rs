//! Tests of configured.
