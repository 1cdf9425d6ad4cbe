//! `doctor`.

use clap::Args;

use crate::{
    cli::{
        flags::HttpFlags,
        output::Output,
        render::doctor as view,
        session::{Plan, Server},
        signals::interruptible,
    },
    debug::doctor::{self, Change, Fix},
    support::{json::Object, problem::Result, text::shell_line},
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
            interruptible(async { Ok(doctor::examine(&plan.target, plan.options.clone(), &plan.trace).await) }).await?;
        if let Some(curl) = &mut report.curl {
            // curl has these flags under the same names.
            let http = HttpFlags { header: Vec::new(), token: None, ..self.server.flags.connect.http.clone() };
            curl.extend(http.words());
        }
        let fix = report.cure.as_ref().map(|cure| shell_line(fix_words(&plan, cure)));
        if output.is_json() {
            let object = Object::new()
                .value("ok", report.diagnosis.is_none())
                .value("stages", &report.stages)
                .value("diagnosis", &report.diagnosis)
                .value("oauth", &report.oauth_steps)
                .value("fix", fix)
                .value("curl", report.curl.as_ref().map(shell_line))
                .value("warnings", view::warnings(&report));
            output.json_report(&object)?;
        } else {
            output.report(&view::human(output.stdout_paint(), &report, fix.as_deref()))?;
        }
        report.diagnosis.map_or(Ok(()), |problem| Err(problem.reported()))
    }
}

/// The user's own command line with the cure applied. Secrets stand masked.
fn fix_words(plan: &Plan, cure: &Fix) -> Vec<String> {
    let mut flags = plan.flags.clone();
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
            Change::Insecure => http.insecure = true,
            Change::NoProxy => http.proxy = Some(String::new()),
            Change::Variable(name, value) => flags.env.push((name.to_owned(), value.to_owned())),
        }
    }
    let rest = flags.words(&cure.target);
    match cure.target == plan.target {
        true => plan.command_line("init", rest),
        false => ["mcpcli".to_owned(), "init".to_owned(), cure.target.to_string()].into_iter().chain(rest).collect(),
    }
}
