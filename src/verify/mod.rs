//! Commands that judge a server: `check` with its probes and rules, `test`, `diff` and `bench`.

pub(crate) mod baseline;
pub(crate) mod bench;
pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod fuzz;
pub mod hosts;
pub mod rules;
pub(crate) mod test;
