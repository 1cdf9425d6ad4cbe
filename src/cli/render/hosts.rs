//! The verdict for each host, and what a host's model gets, for people and as JSON.
