//! Tools, their schemas and their results.

use std::collections::HashSet;

use super::{
    Source,
    calls::{Call, End, calls},
    prelude::*,
};
use crate::{
    protocol::{content, headers},
    schema::{Checker, SchemaDefectKind},
};

rules! {
    "tool-schema-valid", Must, ALWAYS, ANY, "basic#json-schema-usage";
    "inputSchema and outputSchema are valid in their dialect, and each local $ref points to something.";
    "Correct the keyword, or include the definitions that the schema refers to.";
    |j| for (name, tool) in j.items(ListKind::Tools) {
        for (key, schema) in ["inputSchema", "outputSchema"].into_iter().filter_map(|key| Some((key, tool.get(key).filter(|schema| schema.is(Kind::Object))?))) {
            j.pass();
            // Until 2025-11-25, no dialect was the default.
            let is_older_dialect = || j.revision() < Nov2025 && schema.get("$schema").is_none() && crate::schema::is_valid_in_an_older_dialect(schema);
            let is_fault = |kind| kind == SchemaDefectKind::DanglingRef || (kind == SchemaDefectKind::Invalid && !is_older_dialect());
            let flaws: Vec<_> = Checker::new(schema, false).flaws.into_iter().filter(|flaw| is_fault(flaw.kind)).collect();
            flaws.into_iter().for_each(|flaw| j.fault(format!("the {key} of {} {}", quoted(&name), flaw.detail)));
        }
    };

    "tool-name", Should, since(Nov2025), ANY, "server/tools#tool-names";
    "A tool's name is 1 to 128 letters, digits, underscores, hyphens and dots.";
    "Rename it, and put the readable form in title.";
    |j| for (name, _) in j.items(ListKind::Tools) {
        let is_valid = (1..=128).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        j.expect(is_valid, &name, None, || format!("a tool is named {}", quoted(&name)));
    };

    "tool-name-unique", Should, ALWAYS, ANY, "server/tools#tool-names";
    "No two tools have one name.";
    "Rename one of them.";
    |j| {
        let mut seen = HashSet::new();
        for (name, _) in j.items(ListKind::Tools) {
            j.expect(seen.insert(name.clone()), &name, None, || format!("{} is listed more than once", quoted(&name)));
        }
    };

    "tool-order-stable", Should, STATELESS, ANY, "server/tools#capabilities";
    "Tools are listed in the same order each time.";
    "Sort them; a changing order defeats a model's prompt cache.";
    |j| if let [first, second, ..] = &j.readings(ListKind::Tools)[..] {
        let [first, second] = [first, second].map(|pages| pages.iter().take(1).flat_map(|page| page.items("tools")).map(|tool| tool.get_str("name")).collect::<Vec<_>>());
        if first.iter().collect::<HashSet<_>>() == second.iter().collect() {
            j.expect(first == second, "order", None, || "two lists in a row had the same tools in different orders".to_owned());
        }
    };

    "tool-header-annotation", Must, STATELESS, ANY, "server/tools#x-mcp-header";
    "x-mcp-header is a unique header name, on a string, integer or boolean that is reached through properties alone.";
    "Correct or remove the annotation; clients on HTTP must drop the tool.";
    |j| for (name, tool) in j.items(ListKind::Tools) {
        match tool.get("inputSchema").map(headers::mirrors) {
            Some(Ok(mirrors)) if !mirrors.is_empty() => j.pass(),
            Some(Err(why)) => j.fault(format!("in {}, {why}", quoted(&name))),
            _ => {}
        }
    };

    "tool-header-no-secrets", Should, STATELESS, ANY, "server/tools#x-mcp-header";
    "x-mcp-header is not on a password, key or token. This rule goes by the parameter's name.";
    "Remove the annotation; every proxy on the way can read and log a header.";
    |j| for (name, tool) in j.items(ListKind::Tools) {
        let mirrors = tool.get("inputSchema").and_then(|schema| headers::mirrors(schema).ok()).unwrap_or_default();
        for parameter in mirrors.iter().filter_map(|mirror| mirror.path.last()) {
            j.expect(!super::questions::is_secret_field(parameter), format!("{name} {parameter}"), None, || format!("{} mirrors {}", quoted(&name), quoted(parameter)));
        }
    };

    "tool-unknown", Should, ALWAYS, ANY, "server/tools#error-handling";
    "A call of an unknown tool gets the protocol error -32602.";
    "Keep isError for tools that ran and failed.";
    |j| if j.declares(&["tools"]) == Some(true) {
        j.expect_error(j.baited("tools/call"), "a call of an unknown tool", rpc::INVALID_PARAMS);
    };

    "tool-call-succeeds", Requested, ALWAYS, ANY, "server/tools#error-handling";
    "A call of a listed tool gives a result without isError.";
    "Correct the tool, or the arguments of --call; -v shows a stdio server's stderr. For a tool that is only slow, raise --timeout.";
    call_succeeds;

    "tool-output-matches", Must, since(Jun2025), ANY, "server/tools#output-schema";
    "A tool with an outputSchema returns structuredContent that fits it.";
    "Make the result and the schema agree, on null too.";
    |j| for (call, result) in successes(j) {
        let Some(tool) = call.tool.filter(|tool| tool.get("outputSchema").is_some()) else { continue };
        let mismatch = content::output_defects(tool, result).into_iter().find(|defect| defect.kind == DefectKind::OutputMismatch);
        j.expect(mismatch.is_none(), call.name(), call.last.reply.as_ref(), || mismatch.map(|defect| defect.evidence).unwrap_or_default());
    };

    "tool-structured-as-text", Should, since(Jun2025), ANY, "server/tools#structured-content";
    "A result with structuredContent also has a text block.";
    "Add the same JSON as text, for hosts that read only content.";
    |j| for (call, result) in successes(j).filter(|(_, result)| result.get("structuredContent").is_some()) {
        let has_text = result.items("content").any(|block| block.get("text").is_some());
        j.expect(has_text, call.name(), call.last.reply.as_ref(), || format!("the result of {} has no text", quoted(&call.name())));
    };

    "tool-embedded-resource", Should, since(Jun2025), ANY, "server/tools#embedded-resources";
    "A server whose tools embed resources declares the resources capability.";
    "Declare and serve resources, or return the content as text.";
    |j| for (call, result) in successes(j) {
        let embeds = result.items("content").any(|block| block.get_str("type").is_some_and(|kind| kind == "resource"));
        let Some(is_declared) = j.declares(&["resources"]).filter(|_| embeds) else { continue };
        j.expect(is_declared, call.name(), None, || format!("the result of {} embeds a resource", quoted(&call.name())));
    };

    "content-base64", Must, ALWAYS, ANY, "server/resources#binary-content";
    "Images, audio and blobs are in Base64.";
    "Encode the bytes alone, with no data: prefix.";
    |j| for (turn, result) in j.results() {
        let holders = super::messages::blocks(result).flat_map(|block| [Some(block), block.get("resource")]).flatten().chain(result.items("contents"));
        for data in holders.filter_map(|holder| holder.get("blob").or(holder.get("data").filter(|_| holder.get("mimeType").is_some()))) {
            let fault = content::decode(data).err();
            j.expect(fault.is_none(), turn.subject(), None, || format!("{} of {} is not Base64: {}", preview(data.text(), 40), quoted(&turn.subject()), fault.unwrap_or_default()));
        }
    };
}

fn successes<'a>(j: &Judge<'a>) -> impl Iterator<Item = (Call<'a>, Json<'a>)> + use<'a> {
    calls(j).into_iter().filter_map(|call| call.success().map(|result| (call, result)))
}

fn call_succeeds(j: &mut Judge) {
    let listed: HashSet<String> = j.items(ListKind::Tools).into_iter().map(|(name, _)| name).collect();
    let calls = calls(j);
    let is_retried = |index: usize| calls.get(index + 1).is_some_and(|next| next.name() == calls[index].name());
    for (index, call) in calls.iter().enumerate().filter(|(_, call)| listed.contains(&*call.name())) {
        let what = format!("the call of {}", quoted(&call.name()));
        let fault = match call.end {
            // A host may leave a call where it likes, but whoever names one wants its end.
            End::Open if j.source == Source::Recording || is_retried(index) => continue,
            End::Open if call.turn.reply.is_some() => "did not come to a result",
            _ if call.last.method() == "tools/call" => {
                j.answered(call.turn, &what, call.success().is_some());
                continue;
            }
            _ => "became a task that failed",
        };
        j.expect(call.success().is_some(), &what, call.last.reply.as_ref(), || format!("{what} {fault}"));
    }
}
