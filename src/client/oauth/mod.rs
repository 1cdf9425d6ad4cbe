//! OAuth: finding a server's authorization server, logging in there, and staying logged in.

mod authorizer;
mod callback;
mod challenge;
mod discover;
mod grant;
mod hints;
mod jwt;
mod login;
mod metadata;
mod options;
mod refresh;
mod register;
mod store;
mod web;

pub use authorizer::{Attempts, Authorizer};
pub use callback::Redirect;
pub use challenge::Challenge;
pub use discover::discover;
pub use login::{LogoutOutcome, logout};
pub use metadata::Discovery;
pub use options::{AuthOptions, Policy, User};
pub use store::is_same_server;
pub use web::Web;
