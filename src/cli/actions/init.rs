//! `init`.

use clap::Args;

use super::Action;
use crate::{
    cli::{render::catalogue as view, session::Session},
    schema::arguments::Word,
    support::{json::Object, problem::Result, text::milliseconds},
};

#[derive(Args, Clone)]
pub struct Init {}

impl Action for Init {
    async fn perform(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let output = &session.plan.output;
        let client = &session.client;
        let identity = &client.identity;
        let versions = &identity.supported_versions;
        let object = Object::new()
            .value("protocolVersion", identity.revision)
            .value("transport", client.transport)
            .value("serverInfo", &identity.server_info)
            .value("capabilities", &identity.capabilities)
            .value("instructions", &identity.instructions)
            .maybe("supportedVersions", if versions.is_empty() { None } else { Some(versions) })
            .value("connectMs", milliseconds(client.connect_time));
        session.remember_data(|| object.to_text());
        if !output.is_json() {
            return output.report(&view::identity(output.stdout_paint(), client));
        }
        output.json_result(object.to_text())
    }
}
