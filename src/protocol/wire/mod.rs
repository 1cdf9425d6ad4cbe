//! Bytes on the wire and a lenient reading of them: lines, events, frames and HTTP heads.

mod challenge;
mod defect;
mod frame;
mod head;
mod lines;
mod message;
mod sse;
mod stdio;

pub use challenge::bearer_parameter;
pub use defect::{Defect, DefectKind, DefectSubject, EnvelopeDefect};
pub use frame::{Frame, Medium};
pub use head::{EVENT_STREAM, JSON, RequestHead, ResponseHead, header_text};
pub use lines::{LineEnds, LineSplitter, TooLong};
pub use message::{Message, Role, RpcError, SUBSCRIPTION};
pub use sse::{SseEvent, SseReader, data_value};
pub use stdio::StdioReader;
