//! Finding the transport and the revision from how a server behaves.

use crate::support::*;

#[test]
fn every_revision_is_found_on_every_transport() {
    for revision in REVISIONS {
        let script = Script::speaking(&[revision]);
        for server in [script.clone().stdio(), script.clone().http(), script.streaming().http()] {
            assert_eq!(server.run("init SERVER --json").json()["protocolVersion"], revision);
            server.run("call SERVER echo text=hi").prints("hi\n");
            assert_eq!(server.count("tools/call"), 1);
        }
    }
}

#[test]
fn the_old_transport_is_found_whatever_its_path() {
    let server = Script::speaking(&["2024-11-05"]).at("/mcp").old_sse();
    snapshot!(server.run("call SERVER echo text=hi").warns());
    assert_eq!(server.run("init SERVER --json").json()["transport"], "sse");
    server.run("call SERVER echo text=hi --transport sse").prints("hi\n");
}
