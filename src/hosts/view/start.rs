//! Starts and greets a server as a host does.

use std::ffi::OsStr;

use crate::{
    client::{
        Options,
        transport::{Launch, Target},
    },
    hosts::profile::{Environment, Greeting, Host, config::Withheld},
    support::{
        json::{JsonBuf, Object},
        os,
    },
};

/// What the user has asked for wins: a pinned revision, and the variables that are set for the server.
pub fn imitate(host: Host, target: &mut Target, options: &mut Options) {
    if let Some(greeting) = host.fact(|facts| facts.greeting) {
        greet(greeting, options);
    }
    if let Target::Command(launch) = target
        && let Some(environment) = host.fact(|facts| facts.environment)
    {
        set_environment(environment, launch);
    }
}

fn object(json: &'static str) -> Object {
    JsonBuf::parse(json).map(|parsed| parsed.view().into()).unwrap_or_default()
}

fn greet(greeting: Greeting, options: &mut Options) {
    let mut capabilities = object(greeting.capabilities);
    // Servers let declared roots replace their own folders, so a host's are declared only if the user shares some.
    if !options.handler.capabilities(greeting.revision).has("roots") {
        capabilities = capabilities.without("roots");
    }
    if !greeting.discovers && options.protocol.is_none() {
        options.asks_for = Some(greeting.revision.date());
    }
    let offer = &mut options.offer;
    offer.client_info = Some(object(greeting.client_info));
    offer.handshake_revision = Some(greeting.revision);
    offer.capabilities = Some(capabilities);
    offer.omits_tasks_extension = true;
    offer.is_exact = true;
}

fn set_environment(environment: Environment, launch: &mut Launch) {
    let withheld = Withheld::of(environment);
    let mut changes = Vec::new();
    for (name, value) in std::env::vars_os() {
        let is_allowed =
            environment.allowed.is_none_or(|allowed| is_among(&name, allowed) || is_among(&name, os::HOST_VARIABLES));
        if !is_allowed || withheld.covers(name.as_encoded_bytes(), value.as_encoded_bytes()) {
            changes.push((name.to_string_lossy().into_owned(), None));
        }
    }
    changes.extend(environment.flags.iter().map(|name| (name.to_string(), Some("1".to_owned()))));
    if let Some(name) = environment.project_variable
        && let Ok(project) = std::env::current_dir()
    {
        changes.push((name.to_owned(), Some(project.display().to_string())));
    }
    // What a configured entry sets comes later, and so wins.
    launch.inherited.splice(0..0, changes);
}

/// Windows ignores the case of a variable's name.
fn is_among(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}
