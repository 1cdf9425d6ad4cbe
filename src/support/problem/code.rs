//! Exit statuses and error codes. To add a code, give it a variant here and a row in `table.rs`.

use serde::{Serialize, Serializer};

use super::{
    Hint,
    table::{Row, TABLE},
};
use crate::support::os;

/// How a command ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    Success = 0,
    /// The server said no, or a test found a failure.
    Refused = 1,
    /// The command was wrong, and the request that it asked for was not sent.
    Usage = 2,
    /// No connection, or the server broke the protocol or a limit.
    Broken = 3,
    Unauthorized = 4,
    Timeout = 5,
    Interrupted = 130,
}

/// The stable name of a kind of problem, which scripts may rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Usage,
    File,
    UnknownServer,
    Config,
    Untrusted,
    Placeholder,
    BadArguments,
    UnknownName,

    ToolError,
    RpcParse,
    RpcInvalidRequest,
    RpcMethodNotFound,
    RpcInvalidParams,
    RpcInternal,
    RpcResourceNotFound,
    RpcMissingCapability,
    RpcUrlRequired,
    RpcOther,
    Unanswered,
    TaskEnded,
    ModelSteps,
    Findings,
    Assertion,
    Expression,
    HostFailure,

    Dns,
    ConnectionRefused,
    Network,
    TlsUntrusted,
    TlsCertificate,
    TlsClientCertificate,
    Tls,
    Proxy,
    Redirect,
    NotMcp,
    BadRequest,
    NotFound,
    SessionLost,
    SseEndpoint,
    MethodNotAllowed,
    NotAcceptable,
    TooLarge,
    MediaType,
    HostGuard,
    BotWall,
    RateLimited,
    Gateway,
    ServerError,
    HttpStatus,
    HeaderMismatch,
    ConnectionLost,

    CommandNotFound,
    CannotStart,
    ServerExited,
    ContentLength,
    Unflushed,
    NotStdio,
    KeptConnection,

    UnsupportedVersion,
    HandshakeRefused,
    BadMessage,
    CursorLoop,
    InvalidTool,
    Limit,
    Listen,
    Unwritten,
    Model,

    ModelKey,
    Unauthorized,
    Forbidden,
    OauthDiscovery,
    OauthMetadata,
    OauthClient,
    OauthLogin,
    OauthToken,

    Timeout,
    Buffered,
    /// Stays last, since it gives the number of codes.
    Interrupted,
}

const CODE_COUNT: usize = Code::Interrupted as usize + 1;

impl Code {
    /// Every code. The build fails here unless the table has each one at its own index.
    pub const ALL: [Self; CODE_COUNT] = {
        let mut all = [Self::Usage; CODE_COUNT];
        let mut index = 0;
        while index < CODE_COUNT {
            assert!(TABLE[index].code as usize == index, "the table is not in the order of the enum");
            all[index] = TABLE[index].code;
            index += 1;
        }
        all
    };

    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|code| code.id() == id)
    }

    pub fn id(self) -> &'static str {
        self.row().id
    }

    pub fn status(self) -> Status {
        self.row().status
    }

    /// What the code means, as the manual says it.
    pub fn cause(self) -> &'static str {
        self.row().meaning
    }

    /// The usual hint, as text.
    pub fn fix(self) -> String {
        self.hint().to_string()
    }

    pub(super) fn hint(self) -> Hint {
        let row = self.row();
        Hint { advice: os::examples(row.advice), doctor: row.doctor.map(String::from) }
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
