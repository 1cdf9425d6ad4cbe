//! `doctor`.

use clap::Args;

use super::{
    connect::{Plan, Server},
    flags::{ConnectFlags, OutputFlags},
    interruptible,
};
use crate::{
    diagnostic::Result,
    doctor::{self, Change, Cure},
    json::Object,
    render::{doctor as view, json, screen},
    secret::{MASK, mask_pair},
    text::shell_line,
    transport::Target,
};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    server: Server,
}

impl Doctor {
    pub async fn run(self, output: &OutputFlags) -> Result<()> {
        let plan = self.server.prepare(output)?;
        plan.live.mute_warnings();
        screen::status("examining the server", None);
        let report =
            interruptible(async { Ok(doctor::examine(&plan.target, plan.options.clone(), &plan.trace).await) }).await?;
        let fix = report.cure.as_ref().map(|cure| shell_line(fix_words(&plan, &self.server.flags.connect, cure)));
        if screen::settings().is_json {
            let object = Object::new()
                .value("ok", report.diagnosis.is_none())
                .value("stages", &report.stages)
                .value("diagnosis", &report.diagnosis)
                .value("oauth", &report.oauth_steps)
                .value("fix", fix)
                .value("curl", report.curl.as_ref().map(shell_line))
                .value("warnings", view::warnings(&report));
            json::print_report(&object)?;
        } else {
            screen::report(&view::human(screen::out(), &report, fix.as_deref()))?;
        }
        report.diagnosis.map_or(Ok(()), |problem| Err(problem.reported()))
    }
}

/// The user's own command line with the cure applied. Secrets stand masked.
fn fix_words(plan: &Plan, flags: &ConnectFlags, cure: &Cure) -> Vec<String> {
    let mut flags = flags.clone();
    for change in cure.changes.iter().cloned() {
        let http = &mut flags.http;
        match change {
            Change::NoCredentials => (http.header, http.token, http.cert, http.key) = (Vec::new(), None, None, None),
            Change::Transport(kind) => flags.transport = kind,
            Change::Protocol(revision) => flags.protocol = revision,
            Change::Header(name, value) => {
                http.header.retain(|given| !given.split(':').next().is_some_and(|given| name == given.trim()));
                http.header.extend(value.map(|value| format!("{name}: {value}")));
            }
            Change::NoProxy => http.proxy = Some(String::new()),
            Change::Variable(name, value) => flags.env.push((name.to_owned(), value.to_owned())),
        }
    }
    let is_command = matches!(cure.target, Target::Command(_));
    let path = |path: &Option<std::path::PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let header = |line: &String| {
        line.split_once(':').map_or(line.clone(), |(name, value)| format!("{name}: {}", mask_pair(name, value.trim())))
    };
    let http = &flags.http;
    let single = [
        ("--transport", flags.transport.map(|kind| crate::json::to_text(&kind).replace('"', ""))),
        ("--protocol", flags.protocol.map(|revision| revision.to_string())),
        (
            "--token",
            http.token.as_ref().filter(|_| std::env::var_os("MCPCLI_TOKEN").is_none()).map(|_| MASK.to_owned()),
        ),
        ("--cacert", path(&http.cacert)),
        ("--cert", path(&http.cert)),
        ("--key", path(&http.key)),
        ("--proxy", http.proxy.clone()),
        ("--cwd", path(&flags.cwd).filter(|_| is_command)),
    ];
    let variables = flags
        .env
        .iter()
        .filter(|_| is_command)
        .map(|(name, value)| ("-e", Some(format!("{name}={}", mask_pair(name, value)))));
    let pairs = single.into_iter().chain(http.header.iter().map(|line| ("-H", Some(header(line))))).chain(variables);
    let rest = pairs
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
        .flatten()
        .chain(http.insecure.then(|| "--insecure".to_owned()));
    match cure.target == plan.target {
        true => plan.command_line("init", rest.collect()),
        false => ["mcpcli".to_owned(), "init".to_owned(), cure.target.to_string()].into_iter().chain(rest).collect(),
    }
}
