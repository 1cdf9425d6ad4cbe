//! Images that a model's API refuses.

use std::borrow::Cow;

use super::is_for_model;
use crate::{
    protocol::{content, event::Direction, transcript::Turn},
    support::{json::Json, text::quoted},
    verify::rules::{
        Level, Rule,
        facts::Facts,
        finding::Finding,
        judge::Judge,
        messages::content_blocks,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS},
    },
};

/// All that Anthropic's API takes.
const MODEL_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// An image block, or a resource whose blob is said to be an image.
struct Image<'a> {
    /// The tool, prompt or resource that gave it.
    source: Cow<'a, str>,
    /// The turn whose reply has it.
    turn: &'a Turn,
    label: Cow<'a, str>,
    base64: Json<'a>,
    /// It is an image block that a host passes to its model.
    is_for_model: bool,
}

impl Image<'_> {
    fn finding(&self, detail: &str) -> Finding {
        let message = format!("an image from {} {detail}", quoted(&self.source));
        Finding::named(&self.source, message).with_turn(self.turn)
    }
}

fn images<'a>(facts: &Facts<'a>) -> Vec<Image<'a>> {
    let mut images = Vec::new();
    for call in &facts.calls {
        if let Some(result) = call.result() {
            images.extend(images_in(result, call.name(), call.last));
        }
    }
    for (turn, result) in facts.results_of("prompts/get").chain(facts.results_of("resources/read")) {
        images.extend(images_in(result, turn.subject(), turn));
    }
    images
}

fn images_in<'a>(result: Json<'a>, source: Cow<'a, str>, turn: &'a Turn) -> Vec<Image<'a>> {
    let mut images = Vec::new();
    for block in content_blocks(result).chain(result.items("contents")) {
        let holder = block.get("resource").unwrap_or(block);
        let Some(label) = holder.get_str("mimeType") else { continue };
        let is_image_block = block.get_str("type").is_some_and(|kind| kind == "image");
        let Some(base64) = holder.get(if is_image_block { "data" } else { "blob" }) else { continue };
        if is_image_block || label.starts_with("image/") {
            let is_for_model = is_image_block && is_for_model(block);
            images.push(Image { source: source.clone(), turn, label, base64, is_for_model });
        }
    }
    images
}

pub(super) const CONTENT_IMAGE_LABEL: Rule = Rule {
    id: "content-image-label",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#image-content",
    expects: "An image's bytes are of the type that its mimeType names; a model's API refuses it otherwise.",
    fix: "Take mimeType from the bytes and not from a file's name or a constant, and encode them in Base64 once.",
    judge: image_label,
};

fn image_label(judge: &mut Judge) {
    for image in images(judge.facts) {
        if judge.is_masked(image.base64.text()) {
            continue;
        }
        // Bad Base64 has a rule of its own.
        let Ok(bytes) = content::decode(image.base64) else { continue };
        judge.mark_tested();
        if let Some(actual) = describe_other_type(&image.label, &bytes) {
            judge.report(image.finding(&format!("is labelled {}, but {actual}", quoted(&image.label))));
        }
    }
}

/// What the bytes are, if it is certainly not what the label says.
fn describe_other_type(label: &str, bytes: &[u8]) -> Option<String> {
    if bytes.is_empty() {
        return Some("is empty".to_owned());
    }
    let essence = label.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let claimed = if essence == "image/apng" { "image/png" } else { &essence };
    let is_common = MODEL_TYPES.contains(&claimed);
    match infer::get(bytes).map(|kind| kind.mime_type()) {
        Some(actual) if actual == claimed => None,
        // The rarer types go by several names, and not all of them can be told from their bytes.
        Some(actual) if is_common || MODEL_TYPES.contains(&actual) => Some(format!("its bytes are {actual}")),
        None if is_common => Some("its bytes do not start as that type does".to_owned()),
        _ => None,
    }
}

pub(super) const MODEL_IMAGE_TYPE: Rule = Rule {
    id: "model-image-type",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#image-content",
    expects: "An image for the model is image/png, image/jpeg, image/gif or image/webp; Anthropic's API refuses any \
              other.",
    fix: "Convert it to PNG. Return SVG as text, or as a resource.",
    judge: image_type,
};

fn image_type(judge: &mut Judge) {
    for image in images(judge.facts).into_iter().filter(|image| image.is_for_model) {
        let is_accepted = MODEL_TYPES.contains(&&*image.label);
        if !is_accepted && is_mislabelled(&image) {
            continue;
        }
        judge.expect_value(&image.label, is_accepted, || {
            image.finding(&format!("has the type {}", quoted(&image.label)))
        });
    }
}

fn is_mislabelled(image: &Image) -> bool {
    content::decode(image.base64).is_ok_and(|bytes| describe_other_type(&image.label, &bytes).is_some())
}
