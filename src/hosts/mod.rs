//! What hosts and model APIs do: their configuration files, their limits, and the forms in which they take tools.

pub mod config;
pub mod export;
pub mod portability;
pub mod profile;
pub mod tokens;
pub mod view;
