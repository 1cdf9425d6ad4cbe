# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_mcpcli_global_optspecs
    string join \n json v/verbose stderr q/quiet color= show-secrets secret= h/help V/version
end

function __fish_mcpcli_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_mcpcli_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_mcpcli_using_subcommand
    set -l cmd (__fish_mcpcli_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c mcpcli -n "__fish_mcpcli_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_needs_command" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_needs_command" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -s V -l version -d 'Print version'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "init" -d 'Connect, and show the server\'s identity, revision and capabilities'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "list" -d 'List tools, resources, templates and prompts'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "describe" -d 'Show one tool, prompt or template in full, with a command to copy'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "call" -d 'Validate the arguments, call a tool, and show its result'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "read" -d 'Read a resource; arguments fill a URI template'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "prompt" -d 'Get a prompt'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "watch" -d 'Follow list changes, resource updates and logs'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "repl" -d 'Work with a server on one connection, by hand or by script'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "raw" -d 'Send any method, or exact bytes'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "doctor" -d 'Find why a connection fails, and print the command that works'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "servers" -d 'List the servers that your hosts have configured'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "completions" -d 'Print a completion script for a shell'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "login" -d 'Log in to a server with OAuth'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "logout" -d 'Revoke and forget a login'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "check" -d 'Test conformance to the specification, and portability to hosts'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "test" -d 'Run your own tests of a server\'s tools'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "fuzz" -d 'Call the tools with odd input, to find the bugs in their handlers'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "tap" -d 'Sit between a real host and its server, and record'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "show" -d 'Read a recording as a timeline'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "replay" -d 'Serve a recording as a mock server'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "diff" -d 'Find the changes between two catalogues that break callers'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "ask" -d 'See which tools a model picks for a question'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "bench" -d 'Measure the latency and throughput of a call'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "open" -d 'Keep a connection running, for later commands to use as @NAME'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "logs" -d 'Show what the server of a kept connection has logged'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "restart" -d 'Start the server of a kept connection again'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "close" -d 'End a kept connection'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "demo" -d 'Run the built-in server'
complete -c mcpcli -n "__fish_mcpcli_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand init" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l grep -d 'Only what has all these words in its name, description or parameters' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l format -d 'Print the tools as this API\'s function definitions' -r -f -a "openai\t''
anthropic\t''
gemini\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l tool -d 'Export only this tool, or those that match a pattern with *' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l host -d 'Connect as this host does, and show what its model gets: claude-code, codex, gemini-cli, opencode or cline' -r -f -a "claude-code\t''
codex\t''
gemini-cli\t''
opencode\t''
cline\t''
claude-desktop\t''
claude-ai\t''
chatgpt\t''
vscode\t''
cursor\t''
zed\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l jq -d 'Print what this jq expression makes of the result\'s value; strings come without quotes' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l names -d 'Print the names alone'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -l tokens -d 'Rank the tools by about how many tokens they cost a model, and say why'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand list" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l depth -d 'Show this many levels of nested parameters' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -l tokens -d 'Show about how many tokens the tool costs a model, and why'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand describe" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -s o -l output -d 'Save the result\'s binary content, or else the result itself, to a file or folder; - is stdout' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l jq -d 'Print what this jq expression makes of the result\'s value; strings come without quotes' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l host -d 'Connect as this host does, and show what its model gets: claude-code, codex, gemini-cli, opencode or cline' -r -f -a "claude-code\t''
codex\t''
gemini-cli\t''
opencode\t''
cline\t''
claude-desktop\t''
claude-ai\t''
chatgpt\t''
vscode\t''
cursor\t''
zed\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l no-validate -d 'Send the request even if its name or arguments seem wrong'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -l guided -d 'Be asked for the arguments, the optional ones too'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand call" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -s o -l output -d 'Save the result\'s binary content, or else the result itself, to a file or folder; - is stdout' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l jq -d 'Print what this jq expression makes of the result\'s value; strings come without quotes' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l no-validate -d 'Send the request even if its name or arguments seem wrong'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -l guided -d 'Be asked for the arguments, the optional ones too'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand read" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -s o -l output -d 'Save the result\'s binary content, or else the result itself, to a file or folder; - is stdout' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l jq -d 'Print what this jq expression makes of the result\'s value; strings come without quotes' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l no-validate -d 'Send the request even if its name or arguments seem wrong'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -l guided -d 'Be asked for the arguments, the optional ones too'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand prompt" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand watch" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l watch -d 'Restart the server when these files are saved: a file, a folder, or a quoted glob such as \'*.py\'' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -l keep-going -d 'In a script, go on after a failure; the exit code is the first one\'s'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand repl" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l frame -d 'Send exactly this text once connected, and print the whole reply' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand raw" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l config -d 'Read this file, rather than those of every host' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -l names -d 'Print only the names, for shell completion'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand servers" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand completions" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand login" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logout" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l call -d 'Also make this call, once, and check its result' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l trace -d 'Judge a recording, rather than a live server' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l only -d 'Judge only these rules; http-* names a group' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l skip -d 'Leave these rules out' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l host -d 'Fail if the server is broken in any of these hosts' -r -f -a "claude-code\t''
codex\t''
gemini-cli\t''
opencode\t''
cline\t''
claude-desktop\t''
claude-ai\t''
chatgpt\t''
vscode\t''
cursor\t''
zed\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l junit -d 'Also write a JUnit report' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l baseline -d 'Fail only on findings that this file does not have' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l explain -d 'Describe a rule' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l strict -d 'Let warnings fail too'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l all -d 'Show every rule and every finding'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l update-baseline -d 'Write what is found to the baseline'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand check" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -s j -l jobs -d 'Run this many files side by side' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l skip -d 'Leave these rules of `check` out' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l host -d 'Fail if the server is broken in any of these hosts' -r -f -a "claude-code\t''
codex\t''
gemini-cli\t''
opencode\t''
cline\t''
claude-desktop\t''
claude-ai\t''
chatgpt\t''
vscode\t''
cursor\t''
zed\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l junit -d 'Also write a JUnit report' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l baseline -d 'Fail only on findings that this file does not have' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l update -d 'Write the snapshots that are missing or different'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -l update-baseline -d 'Write what is found to the baseline'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand test" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l seed -d 'Repeat the run that had this seed' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -s n -l calls -d 'How many calls to make, apart from confirming and shrinking [default: up to 300 a tool]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l duration -d 'How long to go on [default: up to 4s a tool]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l rate -d 'At most this many calls a second [default: 5 where a confirmation is needed]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l save -d 'Write a test for each finding into this folder' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l junit -d 'Also write a JUnit report' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l baseline -d 'Fail only on findings that this file does not have' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l all -d 'Call every tool, also those that write or destroy'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l yes -d 'Do not ask before calling a remote, configured or kept server'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -l update-baseline -d 'Write what is found to the baseline'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand fuzz" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l listen -d 'For a URL: where the host should connect [default: 127.0.0.1:8765]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l save -d 'Record into a private folder of about 512 MiB at most, where `show` looks'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l print-config -d 'Print the entry to paste into the host\'s file, and run nothing'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -l login -d 'For a URL: add the stored login to requests that have none'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand tap" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l method -d 'Only this method' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l tool -d 'Only the calls of this tool' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l filter -d 'Only what matches, such as \'tool:search status:error slower:500ms some text\'' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l html -d 'Write one page for a bug report, with a waterfall and every frame' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -s i -l interactive -d 'Browse it in the terminal, live; ? lists the keys'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -s f -l follow -d 'Keep reading as the recording grows; wait for it if need be'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l errors -d 'Only errors, unanswered requests and defects'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -l script -d 'Print the calls as a test for `mcpcli test`'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand show" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -l listen -d 'Serve Streamable HTTP on this address, rather than stdio' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand replay" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l junit -d 'Also write a JUnit report' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l baseline -d 'Fail only on findings that this file does not have' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l strict -d 'Also fail on changed wording, and on changes whose effect cannot be told'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l breaking -d 'Show only the breaking changes; the summary still counts all'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l update-baseline -d 'Write what is found to the baseline'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand diff" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l model -d 'The model\'s name at its endpoint' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l model-url -d 'An OpenAI-compatible endpoint, such as http://localhost:8080/v1; its key goes in MCPCLI_MODEL_KEY' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l param -d 'Add a member to each request, as name=value or name:=JSON, such as reasoning_effort=none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l tool -d 'Offer only this tool, or those that match a pattern with *' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l allow -d 'Let the model run this tool without asking' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l max-steps -d 'How often the model is asked, at most' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l max-result-size -d 'Cut a result to this size before the model sees it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -l dry-run -d 'Show the model\'s first choice, and run nothing'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand ask" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s n -l calls -d 'How many calls to make [default: 100]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l duration -d 'Keep calling for this long' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s c -l concurrency -d 'How many calls at once [default: 1, or 256 with --rate]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l rate -d 'Send this many calls a second, each timed from when it was due' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l max-p99 -d 'Fail if the 99th percentile is slower than this' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l max-error-rate -d 'Fail if more than this share of calls fails: 1% or 0.01' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l no-validate -d 'Send the request even if its name or arguments seem wrong'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -l guided -d 'Be asked for the arguments, the optional ones too'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand bench" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l config -d 'Take SERVER\'s name from this configuration file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l transport -d 'Use this transport, rather than find it' -r -f -a "stdio\t''
http\t''
sse\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l protocol -d 'Use this revision, rather than find it' -r -f -a "2024-11-05\t''
2025-03-26\t''
2025-06-18\t''
2025-11-25\t''
2026-07-28\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l timeout -d 'How long to wait for a reply; progress starts it again [default: 60s]' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l max-time -d 'The longest that a request may take, whatever its progress' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l max-message-size -d 'The largest message that is read' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l record -d 'Add all that happens to this recording' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -s e -l env -d 'Set a variable for a stdio server' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l cwd -d 'Start a stdio server in this directory' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -s H -l header -d 'Send a header (\'Name: value\'), or the lines of a file (@FILE)' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l token -d 'Send a bearer token' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l cacert -d 'Also trust the certificates in this PEM file' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l cert -d 'Present this client certificate (PEM)' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l key -d 'The key of --cert, if that file lacks it' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l proxy -d 'Go through this HTTP or SOCKS proxy; \'\' for none' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l answer -d 'Answer a field of a form; defaults fill the others' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l sampling-reply -d 'Reply with this when the server asks for a model\'s words' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l root -d 'Share this folder as a root' -r -f -a "(__fish_complete_directories)"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l log-level -d 'Ask for the server\'s log messages from this level up' -r -f -a "debug\t''
info\t''
notice\t''
warning\t''
error\t''
critical\t''
alert\t''
emergency\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l meta -d 'Add a string to each request\'s _meta; KEY:=JSON adds any value' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l extension -d 'Declare an extension: apps, or an identifier with any settings' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l scope -d 'Ask for these scopes, rather than those that the server names' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l client-id -d 'Use this registered client' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l client-secret -d 'That client\'s secret' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l client-key -d 'That client\'s private key (PEM), in place of a secret' -r -F
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l client-key-id -d 'The id (kid) under which that key is registered' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l client-metadata-url -d 'Identify the client by this metadata document, where the server takes one' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l callback-port -d 'Receive the browser\'s redirect at http://127.0.0.1:PORT/callback' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l redirect-uri -d 'Receive it at this loopback URL, exactly as the client has registered it' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l trust-issuer -d 'Accept this issuer although the server names another' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l as -d 'Later commands give @NAME as their SERVER' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l idle -d 'End it after this long without a command' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l watch -d 'Restart the server when these files are saved: a file, a folder, or a quoted glob such as \'*.py\'' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l insecure -d 'Do not verify the server\'s certificate'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l accept-defaults -d 'Accept forms with their default values'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l no-capabilities -d 'Declare no client capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l no-progress -d 'Send no progress token'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l no-get-stream -d 'Do not open the optional GET stream'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l login -d 'Log in when the server asks, even without a terminal'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l client-credentials -d 'Log in as the client itself, with no browser'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l no-resource -d 'Leave out the resource parameter, for an authorization server that refuses it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -l assume-pkce -d 'Log in with PKCE although the authorization server does not declare it'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand open" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -s f -l follow -d 'Go on printing lines as they come, also across restarts'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand logs" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand restart" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand close" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -l secret -d 'Mask this value too' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -l listen -d 'Serve Streamable HTTP at /mcp on this address, rather than stdio' -r
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -l json -d 'Print JSON; an error is then the last line of stderr'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -s v -l verbose -d 'Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -l stderr -d 'Show the server\'s stderr as it comes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -s q -l quiet -d 'Show no warnings, progress or log messages'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -l show-secrets -d 'Do not mask credentials'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand demo" -s h -l help -d 'Print help'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "init" -d 'Connect, and show the server\'s identity, revision and capabilities'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "list" -d 'List tools, resources, templates and prompts'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "describe" -d 'Show one tool, prompt or template in full, with a command to copy'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "call" -d 'Validate the arguments, call a tool, and show its result'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "read" -d 'Read a resource; arguments fill a URI template'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "prompt" -d 'Get a prompt'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "watch" -d 'Follow list changes, resource updates and logs'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "repl" -d 'Work with a server on one connection, by hand or by script'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "raw" -d 'Send any method, or exact bytes'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "doctor" -d 'Find why a connection fails, and print the command that works'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "servers" -d 'List the servers that your hosts have configured'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "completions" -d 'Print a completion script for a shell'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "login" -d 'Log in to a server with OAuth'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "logout" -d 'Revoke and forget a login'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "check" -d 'Test conformance to the specification, and portability to hosts'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "test" -d 'Run your own tests of a server\'s tools'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "fuzz" -d 'Call the tools with odd input, to find the bugs in their handlers'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "tap" -d 'Sit between a real host and its server, and record'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "show" -d 'Read a recording as a timeline'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "replay" -d 'Serve a recording as a mock server'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "diff" -d 'Find the changes between two catalogues that break callers'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "ask" -d 'See which tools a model picks for a question'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "bench" -d 'Measure the latency and throughput of a call'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "open" -d 'Keep a connection running, for later commands to use as @NAME'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "logs" -d 'Show what the server of a kept connection has logged'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "restart" -d 'Start the server of a kept connection again'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "close" -d 'End a kept connection'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "demo" -d 'Run the built-in server'
complete -c mcpcli -n "__fish_mcpcli_using_subcommand help; and not __fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor servers completions login logout check test fuzz tap show replay diff ask bench open logs restart close demo help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mcpcli -n "__fish_seen_subcommand_from init list describe call read prompt watch repl raw doctor login logout check test fuzz tap diff ask bench open; and test (count (commandline -opc)) -eq 2" \
    -a "(mcpcli servers --names 2>/dev/null)" -d Server
complete -c mcpcli -n "__fish_seen_subcommand_from logs restart close; and test (count (commandline -opc)) -eq 2" \
    -f -a "(mcpcli servers --names 2>/dev/null | string match '@*')"

function __fish_mcpcli_is_after_kept
    set -l words (commandline -opc)
    test (count $words) -eq 3; and contains -- $words[2] $argv; and string match -q -- '@*' $words[3]
end
function __fish_mcpcli_listed
    mcpcli list (commandline -opc)[3] $argv --names --timeout 2s 2>/dev/null
end
complete -c mcpcli -n "__fish_mcpcli_is_after_kept call describe bench" -f -a "(__fish_mcpcli_listed tools)"
complete -c mcpcli -n "__fish_mcpcli_is_after_kept prompt" -f -a "(__fish_mcpcli_listed prompts)"
