//! Legal requests in the forms that hosts send, and our own client does not.
//!
//! Each varies one thing in a request that the server has already answered, and is marked, so that a refusal is held
//! against that one thing.

use serde_json::{Value, json};

use super::{
    prober::{Answer, Prober},
    probes::{STRING_ID_LABEL, UNKNOWN_TOOL_LABEL, bare_request, unknown_tool_call, with_meta},
    visits::with_unknown_capabilities,
};
use crate::{
    client::{Request, transport::Outgoing},
    protocol::{catalogue::ListKind, meta, transcript::Probe},
    support::{
        json::{JsonBuf, Object},
        problem::Result,
    },
    verify::rules::probe_value,
};

/// The largest integer that JavaScript keeps exact.
const LARGE_ID: u64 = (1 << 53) - 1;
const UUID: &str = "3f2b8c1e-7a54-4d09-9e6b-5c0a1d2e4f78";
/// Characters of two, three and four bytes.
const NON_ASCII: &str = "é世🌊";
/// More than the 64 KiB of a pipe or of Go's `bufio.Scanner`, and less than the 100 KB that Express takes by default.
const LARGE_TEXT_BYTES: usize = 80 * 1024;

impl Prober {
    pub(super) async fn probe_variety(&mut self) -> Result<()> {
        self.probe_id_values().await?;
        self.probe_optional_members().await?;
        self.probe_call_forms().await
    }

    /// Asks for each list that is not declared, as many hosts do. Any reply will do.
    pub(super) async fn probe_undeclared_lists(&mut self) -> Result<()> {
        for words in ListKind::ALL.map(ListKind::names) {
            if !self.declares(words.capability) {
                let request = bare_request(words.method);
                let probe =
                    async |prober: &Self| prober.await_answer(prober.start(prober.client.compose(&request))).await;
                self.run(words.method, probe).await?;
            }
        }
        Ok(())
    }

    async fn vary(&mut self, probe: Probe, compose: impl Fn(&Self) -> Outgoing) -> Result<Option<Answer>> {
        self.run(probe.label(), async |prober| prober.await_answer(prober.start_marked(probe, compose(prober))).await)
            .await
    }

    async fn vary_request(&mut self, probe: Probe, request: &Request) -> Result<()> {
        self.vary(probe, |prober| prober.client.compose(request)).await?;
        Ok(())
    }

    async fn probe_id_values(&mut self) -> Result<()> {
        if self.has_failed("ping") {
            return Ok(());
        }
        let mut ids =
            vec![(Probe::ZeroId, json!(0)), (Probe::NegativeId, json!(-1)), (Probe::LargeId, json!(LARGE_ID))];
        if !self.has_failed(STRING_ID_LABEL) {
            ids.extend([
                (Probe::UuidId, json!(UUID)),
                (Probe::EmptyId, json!("")),
                (Probe::NonAsciiId, json!(NON_ASCII)),
            ]);
        }
        for (probe, id) in ids {
            self.vary(probe, |prober| prober.altered(prober.ping(), |message| message["id"] = id.clone())).await?;
        }
        Ok(())
    }

    async fn probe_optional_members(&mut self) -> Result<()> {
        let mut methods =
            ListKind::ALL.into_iter().map(ListKind::names).filter(|words| self.declares(words.capability));
        let Some(method) = methods.next().map(|words| words.method) else { return Ok(()) };
        if self.has_failed(method) {
            return Ok(());
        }
        let list = || bare_request(method);
        self.vary_request(Probe::ProgressToken, &with_meta(list(), meta::PROGRESS_TOKEN, "list-1")).await?;
        let numbered = Request { meta: Some(JsonBuf::of(&json!({ meta::PROGRESS_TOKEN: 0 }))), ..list() };
        self.vary_request(Probe::NumericProgressToken, &numbered).await?;
        self.vary_request(Probe::ForeignMeta, &with_meta(list(), probe_value::EXTENSION, "1")).await?;
        if self.has_handshake() {
            self.vary(Probe::EmptyParams, |prober| prober.altered(prober.client.compose(&list()), empty_params))
                .await?;
            return Ok(());
        }
        let capabilities = Object::new().object(meta::CAPABILITIES, &with_unknown_capabilities(Object::new()));
        let with_capabilities = Request { meta: JsonBuf::parse(capabilities.to_text()).ok(), ..list() };
        self.vary_request(Probe::UnknownCapabilities, &with_capabilities).await?;
        self.vary(Probe::NoClientInfo, |prober| prober.altered(prober.client.compose(&list()), remove_client_info))
            .await?;
        Ok(())
    }

    /// These call the tool that does not exist, so they reach the server's reader and its dispatch, and run nothing.
    async fn probe_call_forms(&mut self) -> Result<()> {
        if !self.declares("tools") || self.has_failed(UNKNOWN_TOOL_LABEL) {
            return Ok(());
        }
        let with_text = |text: &str| unknown_tool_call(Some(Object::new().value("text", text)));
        self.vary_request(Probe::NoArguments, &unknown_tool_call(None)).await?;
        let call = unknown_tool_call(Some(Object::new()));
        self.vary_request(Probe::ForeignMetaInCall, &with_meta(call, probe_value::EXTENSION, "1")).await?;
        self.vary_request(Probe::NonAsciiText, &with_text(NON_ASCII)).await?;
        self.vary_request(Probe::LargeRequest, &with_text(&"word ".repeat(LARGE_TEXT_BYTES / 5))).await
    }
}

fn empty_params(message: &mut Value) {
    message["params"] = json!({});
}

fn remove_client_info(message: &mut Value) {
    if let Some(fields) = message["params"]["_meta"].as_object_mut() {
        fields.remove(meta::CLIENT_INFO);
    }
}
