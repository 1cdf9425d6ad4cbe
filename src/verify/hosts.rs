//! Whether a server works in each host.
