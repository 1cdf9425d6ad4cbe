//! One module for each command that is not an action: its flags, and what it runs.

pub mod ask;
pub mod bench;
pub mod check;
pub mod completions;
pub mod demo;
pub mod diff;
pub mod doctor;
pub mod fuzz;
pub mod kept;
pub mod login;
pub mod open;
pub mod replay;
pub mod servers;
pub mod show;
pub mod tap;
pub mod test;
pub mod watch;
