//! Sorts events into conversations, one for each connection.

use indexmap::IndexMap;

use super::{
    Conversation, Probe,
    builder::Builder,
    compact::{PACK_BYTES, Slot, pack},
};
use crate::protocol::{
    event::{Event, EventKind},
    wire::Message,
};

/// One conversation for each connection that was opened, in the order of their first events.
pub fn conversations<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<Conversation> {
    let mut transcriber = Transcriber::default();
    for event in events {
        let connection = transcriber.build(event);
        // The events keep their buffers anyway, so nothing is packed.
        transcriber.builders[connection].new_messages.clear();
    }
    transcriber.finish()
}

/// Does the same for events that are dropped as they are read, in about the memory that their recording takes.
#[derive(Default)]
pub struct Transcriber {
    builders: IndexMap<u64, Builder>,
    /// The probe that the next connection is opened for.
    announced: Option<Probe>,
    /// The messages that still have a buffer of their own, and where each is kept.
    unpacked: Vec<Message>,
    places: Vec<(usize, Slot)>,
    unpacked_bytes: usize,
}

impl Transcriber {
    pub fn add(&mut self, event: &Event) {
        let connection = self.build(event);
        let builder = &mut self.builders[connection];
        for slot in builder.new_messages.drain(..) {
            let Some(message) = slot.message(&mut builder.conversation) else { continue };
            let length = message.json.view().text().len();
            if length < PACK_BYTES {
                self.unpacked.push(message.clone());
                self.places.push((connection, slot));
                self.unpacked_bytes += length;
            }
        }
        if self.unpacked_bytes >= PACK_BYTES {
            self.pack();
        }
    }

    /// Gives the index of the event's connection.
    fn build(&mut self, event: &Event) -> usize {
        let entry = self.builders.entry(event.connection);
        let connection = entry.index();
        let builder = entry.or_insert_with(Builder::new);
        match &event.kind {
            EventKind::Note(note) if !builder.is_opened => self.announced = Probe::of_note(note).or(self.announced),
            EventKind::Opened { .. } => builder.conversation.probe = self.announced.take(),
            _ => {}
        }
        builder.add(event);
        connection
    }

    /// A slot may have been filled again meanwhile, as by a second frame in one exchange.
    fn pack(&mut self) {
        for (&(connection, slot), packed) in self.places.iter().zip(pack(&self.unpacked).unwrap_or_default()) {
            if let Some(message) = slot.message(&mut self.builders[connection].conversation)
                && message.json.view().text() == packed.json.view().text()
            {
                *message = packed;
            }
        }
        self.unpacked.clear();
        self.places.clear();
        self.unpacked_bytes = 0;
    }

    pub fn finish(self) -> Vec<Conversation> {
        self.builders.into_values().filter_map(Builder::finish).collect()
    }
}
