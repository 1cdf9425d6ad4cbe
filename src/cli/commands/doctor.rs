//! `doctor`.

use clap::Args;

use crate::{
    cli::{
        flags::{ConnectFlags, HttpFlags},
        output::Output,
        render::doctor as view,
        session::{Plan, Server},
        signals::interruptible,
    },
    client::transport::{DEFAULT_MESSAGE_LIMIT, HeaderEdits, Target},
    debug::doctor::{self, Fix},
    support::{json::Object, os, problem::Result},
};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    server: Server,
}

impl Doctor {
    pub async fn run(self, output: &Output) -> Result<()> {
        let plan = self.server.prepare(output)?;
        plan.live.mute_warnings();
        output.status("examining the server", None);
        let mut report =
            interruptible(async { Ok(doctor::diagnose(&plan.target, plan.options.clone(), &plan.trace).await) })
                .await?;
        if let Some(curl) = &mut report.curl {
            // curl has these flags under the same names.
            let http = HttpFlags { header: Vec::new(), token: None, ..self.server.flags.connect.http.clone() };
            curl.extend(http.words());
        }
        let fix = report.fix.as_ref().map(|fix| os::command_line(fix_command(&plan, fix)));
        if output.is_json() {
            let object = Object::new()
                .value("ok", report.diagnosis.is_none())
                .value("stages", &report.stages)
                .value("diagnosis", &report.diagnosis)
                .value("oauth", &report.oauth_steps)
                .value("fix", fix)
                .value("curl", report.curl.as_ref().map(os::command_line))
                .value("warnings", view::warnings(&report));
            output.json_report(&object)?;
        } else {
            output.report(&view::human(output.stdout_paint(), &report, fix.as_deref()))?;
        }
        match report.diagnosis {
            Some(problem) => Err(problem.reported()),
            None => Ok(()),
        }
    }
}

/// The command that connects as the fix did. Secrets stand masked.
///
/// It is written from the values that were tried, and knows nothing of the changes that led to them.
fn fix_command(plan: &Plan, fix: &Fix) -> Vec<String> {
    let headers = &fix.options.http.headers;
    let is_same_server = match (&plan.target, &fix.target) {
        (Target::Command(given), Target::Command(tried)) => given.words == tried.words,
        (given, tried) => given == tried,
    };
    // A configured name brings the headers of its entry, so it stands for the fix only if that sent them too.
    let keeps_server_word = is_same_server && plan.configured_headers.iter().all(|header| headers.contains(header));

    let mut flags = flags_of(plan, fix);
    // The variables and directory of an entry, or those before the command, came with the word that is replaced.
    if !keeps_server_word && let Target::Command(tried) = &fix.target {
        flags.env = tried.env.clone();
        flags.cwd = tried.cwd.clone();
    }
    let brought_by_word = if keeps_server_word { plan.configured_headers.as_slice() } else { &[] };
    let mut needed = headers.clone();
    needed.retain(|header| !brought_by_word.contains(header));
    let typed: HeaderEdits =
        plan.options.http.headers.iter().filter(|header| !plan.configured_headers.contains(header)).cloned().collect();
    // As they were typed, they may name a file, which holds the secrets that would have to be masked here.
    if needed != typed {
        flags.http.header = header_lines(&needed);
    }

    let mut words = flags.words(&fix.target);
    if fix.options.message_limit != DEFAULT_MESSAGE_LIMIT {
        words.extend(["--max-message-size".to_owned(), fix.options.message_limit.to_string()]);
    }
    // Or else MCPCLI_TOKEN would go where it was withheld.
    if plan.options.http.token.is_some()
        && fix.options.http.token.is_none()
        && std::env::var_os("MCPCLI_TOKEN").is_some()
    {
        words.extend(["--token".to_owned(), String::new()]);
    }
    if keeps_server_word {
        return plan.command_line("init", words);
    }
    [vec!["mcpcli".to_owned(), "init".to_owned(), fix.target.to_string()], words].concat()
}

/// The user's flags, with each one but `-H` set to the value that was tried.
fn flags_of(plan: &Plan, fix: &Fix) -> ConnectFlags {
    let tried = &fix.options;
    let mut flags = plan.flags.clone();
    flags.transport = tried.transport;
    flags.protocol = tried.protocol;
    flags.http.proxy = tried.http.proxy.clone();
    flags.http.insecure = tried.http.insecure;
    if tried.http.token.is_none() {
        flags.http.token = None;
    }
    if tried.http.identity.is_none() {
        flags.http.cert = None;
        flags.http.key = None;
    }
    if let (Target::Command(given), Target::Command(tried)) = (&plan.target, &fix.target) {
        flags.env.extend(tried.env.iter().skip(given.env.len()).cloned());
    }
    flags
}

/// Headers in the form that `-H` takes.
fn header_lines(headers: &HeaderEdits) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in headers {
        match value {
            Some(value) => lines.push(format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))),
            None => lines.push(format!("{name}:")),
        }
    }
    lines
}
