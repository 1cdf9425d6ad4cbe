//! Every error code, with its exit status, cause and usual fix. The troubleshooting page repeats this table.

use serde::{Serialize, Serializer};

/// How a command ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    Success = 0,
    /// The server said no, or a test found a failure.
    Refused = 1,
    Usage = 2,
    /// No connection, or the server broke the protocol or a limit.
    Broken = 3,
    Unauthorized = 4,
    Timeout = 5,
    Interrupted = 130,
}

macro_rules! codes {
    ($($name:ident $id:literal $status:ident $cause:literal $fix:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($name),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Self::$name),*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$name => $id),* }
            }

            pub fn status(self) -> Status {
                match self { $(Self::$name => Status::$status),* }
            }

            pub fn cause(self) -> &'static str {
                match self { $(Self::$name => $cause),* }
            }

            pub fn fix(self) -> &'static str {
                match self { $(Self::$name => $fix),* }
            }
        }
    };
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

codes! {
    Usage "usage" Usage
        "The command line cannot be understood."
        "add --help to the command to see its forms"
    File "file" Usage
        "A file cannot be read, written or understood."
        "check the path, its permissions and its content"
    UnknownServer "unknown-server" Usage
        "SERVER is a bare word that no configuration defines."
        "give a URL (https://host/mcp), a command ('npx -y server', ./server, or -- COMMAND at the end), a name from `mcpcli servers`, or demo"
    Config "config" Usage
        "A configured server is broken, defined twice, or uses a variable that is not set."
        "correct the entry; `mcpcli servers` shows where each one is"
    Untrusted "untrusted-config" Usage
        "The entry comes from a file in the current project, which someone else may have written."
        "read the entry, then name its file with --config FILE"
    Placeholder "unexpanded-placeholder" Usage
        "A header or token still holds a placeholder such as `${TOKEN}`."
        "set the variable, and write the value in double quotes so that the shell expands it"
    BadArguments "invalid-arguments" Usage
        "The arguments cannot be read, or break the schema. Nothing was sent."
        "`describe` shows each parameter; --no-validate sends the arguments as they are"
    UnknownName "unknown-name" Usage
        "The server lists no tool or prompt of that name. Nothing was sent."
        "`list` shows the names; --no-validate sends an unlisted one anyway"

    ToolError "tool-error" Refused
        "The tool ran and marked its result with `isError`."
        "the result says why"
    RpcParse "rpc-parse-error" Refused
        "JSON-RPC -32700: the server could not parse the message."
        "-v shows what was sent; if that is valid JSON, something cut or re-encoded it on the way"
    RpcInvalidRequest "rpc-invalid-request" Refused
        "JSON-RPC -32600: the server does not take the message as a request, or not at this point."
        "-v shows what was sent; --protocol tries another revision"
    RpcMethodNotFound "rpc-method-not-found" Refused
        "JSON-RPC -32601: the server has no such method."
        "`init` shows the server's revision and capabilities"
    RpcInvalidParams "rpc-invalid-params" Refused
        "JSON-RPC -32602: a name, URI, cursor or argument is not one that the server knows."
        "compare the request with what `list` and `describe` show"
    RpcInternal "rpc-internal-error" Refused
        "JSON-RPC -32603: the server failed while it handled the request."
        "look at the server's log; -v shows a stdio server's stderr"
    RpcResourceNotFound "rpc-resource-not-found" Refused
        "JSON-RPC -32002: no resource has that URI (until 2025-11-25)."
        "`list` shows the resources and templates"
    RpcMissingCapability "rpc-missing-capability" Refused
        "JSON-RPC -32021: the request needs a client capability that was not declared."
        "--root DIR declares roots; the error's data names what is missing"
    RpcUrlRequired "rpc-url-elicitation-required" Refused
        "JSON-RPC -32042: the user must first visit a page (2025-11-25)."
        "open the URL in the error's data, then run the command again"
    RpcOther "rpc-error" Refused
        "A JSON-RPC error whose code the server defines itself."
        "see the server's documentation for this code"
    Unanswered "unanswered" Refused
        "The server needs a sampling reply, or something else that was not given."
        "answer on a terminal, or give --sampling-reply TEXT"
    TaskEnded "task-ended" Refused
        "The call became a task, which was cancelled or failed without a result."
        "look at the server's log"
    ModelSteps "model-steps" Refused
        "The model gave no answer within `--max-steps`."
        "the steps show where it went round; raise --max-steps if it was getting somewhere"
    Findings "findings" Refused
        "`check`, `diff` or `bench` found a failure."
        "the report names each one"

    Dns "dns" Broken
        "The host name does not resolve."
        "check the spelling, and that this machine is on the network or VPN that knows the name"
    ConnectionRefused "connection-refused" Broken
        "Nothing is listening on that port."
        "start the server, or check the port; `doctor` tries the other IP family"
    Network "network" Broken
        "The host cannot be reached, or does not speak HTTP."
        "check the host, the port and any firewall; `doctor` tests each stage"
    TlsUntrusted "tls-untrusted" Broken
        "The certificate is self-signed, or from a CA that this system does not trust."
        "trust its CA with --cacert FILE; --insecure skips the check, for tests only"
    TlsCertificate "tls-certificate" Broken
        "The certificate has expired, is not valid yet, or is for another name."
        "use a name that the certificate lists, check this machine's clock, or renew the certificate"
    TlsClientCertificate "tls-client-certificate" Unauthorized
        "The server wants a client certificate, or refused ours."
        "give one that the server trusts with --cert FILE and --key FILE"
    Tls "tls" Broken
        "The TLS handshake failed, most often because the port speaks plain HTTP."
        "`doctor` tries the other scheme"
    Proxy "proxy" Broken
        "The outgoing proxy cannot be reached, wants credentials, or refused the tunnel."
        "correct the proxy's URL and credentials, or bypass it with --proxy '' or NO_PROXY"
    Redirect "redirect" Broken
        "A redirect leads to another origin, from https to http, or in a circle."
        "if you trust the target, give its URL as SERVER"
    NotMcp "not-mcp" Broken
        "The URL answers with a web page or some other API."
        "give the MCP endpoint's URL, often ending in /mcp; `doctor` looks for it"
    BadRequest "http-bad-request" Broken
        "HTTP 400: the server refused the request before it handled it."
        "the body says why; -vv shows the request, and `doctor` tries other transports and revisions"
    NotFound "http-not-found" Broken
        "HTTP 404: nothing is served at that path."
        "check the path, with and without a trailing slash; `doctor` tries the usual ones"
    SessionLost "session-lost" Broken
        "The server does not know a session that it has just issued."
        "give the load balancer session affinity, share the session store, or run the server stateless"
    SseEndpoint "sse-endpoint" Broken
        "An HTTP+SSE server announces a message URL that is missing, wrong or on another origin."
        "tell the server its public URL and mount path, so that its `endpoint` event includes them"
    MethodNotAllowed "http-method-not-allowed" Broken
        "HTTP 405: a static site or proxy refuses POST, or the pinned transport is the wrong one."
        "make the proxy pass POST to the MCP server, or correct the path; `doctor` tries the usual ones"
    NotAcceptable "http-not-acceptable" Broken
        "HTTP 406: the `Accept` header that reached the server lacks one of its two media types."
        "have every proxy or gateway pass Accept on unchanged"
    TooLarge "http-too-large" Broken
        "HTTP 413: the request is larger than the server or a proxy takes."
        "send less, or raise the body limit (client_max_body_size in nginx)"
    MediaType "http-media-type" Broken
        "HTTP 415: the `Content-Type` that reached the server is not one that it takes."
        "check that this is the MCP endpoint, and that no proxy rewrites Content-Type"
    HostGuard "host-guard" Broken
        "HTTP 421 or 403: a DNS-rebinding guard does not know the `Host` or `Origin`. It is not about credentials."
        "add the name to the server's allowed hosts, or have the proxy send a Host that it allows"
    BotWall "bot-protection" Broken
        "A CDN or web firewall challenged the request before it reached the server."
        "exempt the MCP path and /.well-known/ from the CDN's bot rules; logging in will not help"
    RateLimited "http-rate-limited" Broken
        "HTTP 429: too many requests."
        "wait, then run the command again"
    Gateway "http-gateway" Broken
        "HTTP 502, 503 or 504: a proxy is up, and the server behind it is down or slow."
        "check that the upstream server runs, on the address and IP family that the proxy dials"
    ServerError "http-server-error" Broken
        "Another HTTP 5xx: the server failed."
        "look at the server's log"
    HttpStatus "http-status" Broken
        "An HTTP status that MCP gives no meaning to."
        "-vv shows the whole exchange; `doctor` tests each stage"
    HeaderMismatch "header-mismatch" Broken
        "JSON-RPC -32020: the `Mcp-*` headers that reached the server do not match the body."
        "have every proxy or gateway pass MCP-Protocol-Version, Mcp-Method, Mcp-Name and Mcp-Param-* on unchanged"
    ConnectionLost "connection-lost" Broken
        "The connection or stream ended before the reply."
        "look at the logs of the server and of any proxy before it"

    CommandNotFound "command-not-found" Broken
        "The server's command is not installed, or not on `PATH`."
        "install it, or give its full path"
    CannotStart "cannot-start" Broken
        "The server's command exists and cannot be run."
        "make it executable (chmod +x), or name its interpreter, as in 'python server.py'"
    ServerExited "server-exited" Broken
        "The server's process ended, or closed its stdout, before the reply."
        "run the command by itself to see why it stops"
    ContentLength "content-length-framing" Broken
        "The server waits for `Content-Length` headers, as a language server does."
        "make it read and write one JSON message per line, with no headers"
    Unflushed "unflushed-stdout" Broken
        "The server's replies come only when its input ends."
        "answer each line as it comes, and flush stdout after each message; for Python, -e PYTHONUNBUFFERED=1 works meanwhile"
    NotStdio "not-stdio" Broken
        "The command starts an HTTP server and does not speak on stdio."
        "start it by itself and give its URL as SERVER, or select its stdio mode"
    KeptConnection "kept-connection" Broken
        "No connection of that `@name` is open, or its server has ended."
        "`mcpcli servers` lists the open ones; `mcpcli open SERVER --as NAME` starts one"

    UnsupportedVersion "unsupported-version" Broken
        "JSON-RPC -32022, or a handshake with no revision in common."
        "upgrade whichever side is older"
    HandshakeRefused "handshake-refused" Broken
        "The server answered both `server/discover` and `initialize` with an error."
        "-v shows both exchanges; `doctor` tries other revisions"
    BadMessage "bad-message" Broken
        "The reply is not JSON-RPC, or lacks what the method must return."
        "correct the server; `check` lists what is wrong"
    CursorLoop "cursor-loop" Broken
        "A list's `nextCursor` repeats, so the list cannot be read to its end."
        "make the server leave nextCursor out on the last page; --no-validate calls an unlisted tool"
    InvalidTool "invalid-tool" Broken
        "The tool's `x-mcp-header` annotation is invalid, so a client on HTTP must not call it."
        "correct the annotation in the server"
    Limit "limit" Broken
        "A message, its nesting, a list or a series of questions passed a limit."
        "see the limits in the documentation; --max-message-size raises the one on size"
    Listen "cannot-listen" Broken
        "The address to listen on is in use or not allowed."
        "choose another port; port 0 picks a free one"
    Model "model-endpoint" Broken
        "The model's endpoint cannot be reached, limits the rate, or refused the request."
        "check --model-url and --model"

    ModelKey "model-key" Unauthorized
        "The model's endpoint wants a key, or refused the one given."
        "put a key that it accepts in MCPCLI_MODEL_KEY"
    Unauthorized "unauthorized" Unauthorized
        "HTTP 401: the server needs credentials, or refused the ones given."
        "give a token with --token or MCPCLI_TOKEN, or an API key with -H 'Name: value'"
    Forbidden "forbidden" Unauthorized
        "HTTP 403: the credentials do not allow this."
        "use credentials with the permission or scope that the server asks for"
    OauthDiscovery "oauth-discovery" Unauthorized
        "The OAuth metadata is missing or unreachable."
        "serve the /.well-known/ documents as JSON and without authorization, or use --token"
    OauthMetadata "oauth-metadata" Unauthorized
        "The OAuth metadata names another resource or issuer, an internal URL, or no PKCE."
        "correct the public base URL in the server's configuration"
    OauthClient "oauth-client" Unauthorized
        "The authorization server does not know this client, and will not register it."
        "give --client-id (with --client-secret if it has one), --client-metadata-url, or a token with --token"
    OauthLogin "oauth-login" Unauthorized
        "The login was denied, or its redirect failed the `state` or `iss` check."
        "run `login` again"
    OauthToken "oauth-token" Unauthorized
        "The authorization server gave no token, or the MCP server refuses the one that it gave."
        "check the client's credentials, and that tokens are issued for this resource"

    Timeout "timeout" Timeout
        "No reply came within `--timeout`, or the request passed `--max-time`."
        "allow more time with --timeout; `doctor` looks for other causes of silence"
    Buffered "stream-buffered" Timeout
        "An event stream opened and nothing came through, as when a proxy buffers it."
        "send `X-Accel-Buffering: no`, and turn off buffering and compression for this path; if the server is only slow, raise --timeout"
    Interrupted "interrupted" Interrupted
        "Ctrl-C or a signal stopped the command. A request in flight was cancelled."
        "a tool that was already called may have run"
}
