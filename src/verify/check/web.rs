//! The probes of HTTP: headers, sessions and authorization.

use std::{sync::Arc, time::Duration};

use http::{HeaderName, HeaderValue, Method, header};
use tokio::time::timeout;

use super::{
    Prober,
    probes::{request, with_meta},
};
use crate::{
    client::{
        Request,
        oauth::{Challenge, Web, discover},
        trace::Trace,
        transport::{HeaderEdits, Outgoing, Target, Transport, TransportError, http::HttpError},
    },
    protocol::{
        Revision,
        event::{Direction, Event, EventKind},
        headers, meta,
        wire::DefectKind,
    },
    support::{json::Object, problem::Result, secret::is_secret_name},
    verify::rules::probe_value,
};

fn set(name: HeaderName, value: &str) -> HeaderEdits {
    vec![(name, HeaderValue::from_str(value).ok())]
}

impl Prober {
    async fn send_with(&self, outgoing: Outgoing, edits: HeaderEdits) -> Option<Box<HttpError>> {
        if let Err(TransportError::Http(refusal)) = self.send(Outgoing { edits, ..outgoing }).await {
            Some(refusal)
        } else {
            None
        }
    }

    pub(super) async fn headers(&mut self) -> Result<()> {
        self.revive().await?;
        self.send_with(self.ping(), set(header::ORIGIN, probe_value::ORIGIN)).await;
        self.authorization().await;
        let Transport::Http(http) = &self.client.connection.transport else { return Ok(()) };
        let mut edits = vec![
            set(header::ORIGIN, probe_value::LOCAL_ORIGIN),
            set(header::CONTENT_TYPE, "application/json; charset=utf-8"),
            set(header::ACCEPT, "text/event-stream, application/json"),
        ];
        if self.client.revision().has().handshake {
            edits.extend(http.session().map(|_| vec![(headers::SESSION, None)]));
            edits.push(set(headers::VERSION, probe_value::VERSION));
        } else {
            // A server that acts on these headers still runs nothing: each names something harmless or absent.
            edits.extend([vec![(headers::METHOD, None)], set(headers::METHOD, "tools/list")]);
            let discover = Request::new("server/discover", Object::new());
            let other_version = with_meta(discover, meta::VERSION, Revision::NEWEST_WITH_HANDSHAKE.date());
            self.send_with(self.client.compose(&other_version), set(headers::VERSION, Revision::NEWEST.date())).await;
            self.name_header().await;
        }
        for edit in edits {
            self.send_with(self.ping(), edit).await;
        }
        Ok(())
    }

    async fn name_header(&self) {
        let named = [
            ("prompts", "prompts/get", "name"),
            ("resources", "resources/read", "uri"),
            ("tools", "tools/call", "name"),
        ];
        let Some((_, method, key)) =
            named.into_iter().find(|(capability, ..)| self.client.identity.declares(&[capability]))
        else {
            return;
        };
        let compose = |name: &str| self.client.compose(&request(method, key, name));
        self.send_with(compose(probe_value::NAME), vec![(headers::NAME, None)]).await;
        self.send_with(compose(probe_value::NAME), set(headers::NAME, &format!("{}-2", probe_value::NAME))).await;
        self.send_with(compose(&format!("{}-é", probe_value::NAME)), Vec::new()).await;
    }

    /// Without credentials, with a false token, and then the way that a new client would take to a real one.
    async fn authorization(&self) {
        let (client, Target::Url(url)) = (&self.client, &self.client.target) else { return };
        let secret = client
            .options
            .http
            .headers
            .iter()
            .map(|(name, _)| name.clone())
            .filter(|name| is_secret_name(name.as_str()));
        let anonymous: HeaderEdits = secret.chain([header::AUTHORIZATION]).map(|name| (name, None)).collect();
        let Some(refusal) =
            self.send_with(self.ping(), anonymous.clone()).await.filter(|refusal| refusal.status() == 401)
        else {
            return;
        };
        self.send_with(self.ping(), [anonymous, set(header::AUTHORIZATION, probe_value::TOKEN)].concat()).await;

        let trace = client.trace();
        // Its defects count against this connection, and its requests are not this connection's turns.
        let (web, ours) = (client.options.http.anonymous(), trace.clone());
        let relay = move |event: &Event| ours.defects(event.defects().1.to_vec());
        let web = Web::new(url, &web, &Trace::default().with(Arc::new(relay)));
        match discover(&web, &Challenge::of(&refusal), &client.options.auth, None).await {
            Ok(found) if found.is_guess() => trace.defect(
                DefectKind::NoOauth,
                "the server answers 401 and has no OAuth metadata, so hosts cannot log in to it",
            ),
            Ok(found) => {
                for fault in found.faults(&web, client.revision()) {
                    trace.defect(DefectKind::OauthMetadata, fault);
                }
                if found.resource_scopes.iter().any(|scope| scope == "offline_access") {
                    trace.defect(DefectKind::OfflineScope, "the resource's scopes_supported lists offline_access");
                }
            }
            Err(problem) => {
                let seen: Vec<String> =
                    problem.evidence.iter().map(|seen| format!("{}: {}", seen.label, seen.text)).collect();
                trace.defect(DefectKind::OauthMetadata, format!("{problem} ({})", seen.join("; ")));
            }
        }
    }

    async fn fetch(&self, method: Method, in_session: bool) -> bool {
        let Transport::Http(http) = &self.client.connection.transport else { return false };
        let fetched = timeout(self.patience().idle, http.ask(method, in_session)).await;
        fetched.is_ok_and(|reply| reply.is_ok_and(|reply| reply.head.status.is_success()))
    }

    /// What a client of an earlier revision would send.
    pub(super) async fn old_traffic(&self) {
        self.fetch(Method::GET, false).await;
        self.fetch(Method::DELETE, false).await;
    }

    pub(super) async fn end_session(&mut self) -> Result<()> {
        const LINGER: Duration = Duration::from_millis(170);
        self.revive().await?;
        let (streams, any_ended) = self.events.look(|events| {
            let has = |is: fn(&EventKind) -> bool| events.iter().any(|event| is(&event.kind));
            (
                has(|kind| matches!(kind, EventKind::SseLine(_))),
                has(|kind| matches!(kind, EventKind::End(Direction::ToClient, _))),
            )
        });
        if streams && !any_ended {
            tokio::time::sleep(LINGER).await;
            self.client.trace().note("waited for the streams to end");
        }
        let Transport::Http(http) = &self.client.connection.transport else { return Ok(()) };
        if http.session().is_some() && self.fetch(Method::DELETE, true).await {
            let _ = self.send(self.ping()).await;
        }
        http.forget_session();
        Ok(())
    }
}
