
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'mcpcli' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'mcpcli'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'mcpcli' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Connect, and show the server''s identity, revision and capabilities')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List tools, resources, templates and prompts')
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Show one tool or prompt in full, with a command to copy')
            [CompletionResult]::new('call', 'call', [CompletionResultType]::ParameterValue, 'Validate the arguments, call a tool, and show its result')
            [CompletionResult]::new('read', 'read', [CompletionResultType]::ParameterValue, 'Read a resource; arguments fill a URI template')
            [CompletionResult]::new('prompt', 'prompt', [CompletionResultType]::ParameterValue, 'Get a prompt')
            [CompletionResult]::new('watch', 'watch', [CompletionResultType]::ParameterValue, 'Follow list changes, resource updates and logs')
            [CompletionResult]::new('repl', 'repl', [CompletionResultType]::ParameterValue, 'Work with a server on one connection, by hand or by script')
            [CompletionResult]::new('raw', 'raw', [CompletionResultType]::ParameterValue, 'Send any method, or exact bytes')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Find why a connection fails, and print the command that works')
            [CompletionResult]::new('servers', 'servers', [CompletionResultType]::ParameterValue, 'List the servers that your hosts have configured')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('demo', 'demo', [CompletionResultType]::ParameterValue, 'Run the built-in server')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'mcpcli;init' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;list' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;describe' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;call' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Save the result''s binary content, or else the result itself, to a file or folder; - is stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Save the result''s binary content, or else the result itself, to a file or folder; - is stdout')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('--no-validate', '--no-validate', [CompletionResultType]::ParameterName, 'Send the request even if its name or arguments seem wrong')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;read' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Save the result''s binary content, or else the result itself, to a file or folder; - is stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Save the result''s binary content, or else the result itself, to a file or folder; - is stdout')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('--no-validate', '--no-validate', [CompletionResultType]::ParameterName, 'Send the request even if its name or arguments seem wrong')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;prompt' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Save the result''s binary content, or else the result itself, to a file or folder; - is stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Save the result''s binary content, or else the result itself, to a file or folder; - is stdout')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('--no-validate', '--no-validate', [CompletionResultType]::ParameterName, 'Send the request even if its name or arguments seem wrong')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;watch' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;repl' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('--keep-going', '--keep-going', [CompletionResultType]::ParameterName, 'In a script, go on after a failure; the exit code is the first one''s')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;raw' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--frame', '--frame', [CompletionResultType]::ParameterName, 'Send exactly this text once connected, and print the whole reply')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;doctor' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Take SERVER''s name from this configuration file')
            [CompletionResult]::new('--transport', '--transport', [CompletionResultType]::ParameterName, 'Use this transport, rather than find it')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'Use this revision, rather than find it')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for a reply; progress starts it again')
            [CompletionResult]::new('--max-time', '--max-time', [CompletionResultType]::ParameterName, 'The longest that a request may take, whatever its progress')
            [CompletionResult]::new('--max-message-size', '--max-message-size', [CompletionResultType]::ParameterName, 'The largest message that is read')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Set a variable for a stdio server')
            [CompletionResult]::new('--cwd', '--cwd', [CompletionResultType]::ParameterName, 'Start a stdio server in this directory')
            [CompletionResult]::new('-H', '-H ', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'Send a header (''Name: value''), or the lines of a file (@FILE)')
            [CompletionResult]::new('--token', '--token', [CompletionResultType]::ParameterName, 'Send a bearer token')
            [CompletionResult]::new('--cacert', '--cacert', [CompletionResultType]::ParameterName, 'Also trust the certificates in this PEM file')
            [CompletionResult]::new('--cert', '--cert', [CompletionResultType]::ParameterName, 'Present this client certificate (PEM)')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The key of --cert, if that file lacks it')
            [CompletionResult]::new('--proxy', '--proxy', [CompletionResultType]::ParameterName, 'Go through this HTTP or SOCKS proxy; '''' for none')
            [CompletionResult]::new('--answer', '--answer', [CompletionResultType]::ParameterName, 'Answer a field of a form; defaults fill the others')
            [CompletionResult]::new('--sampling-reply', '--sampling-reply', [CompletionResultType]::ParameterName, 'Reply with this when the server asks for a model''s words')
            [CompletionResult]::new('--root', '--root', [CompletionResultType]::ParameterName, 'Share this folder as a root')
            [CompletionResult]::new('--log-level', '--log-level', [CompletionResultType]::ParameterName, 'Ask for the server''s log messages from this level up')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--insecure', '--insecure', [CompletionResultType]::ParameterName, 'Do not verify the server''s certificate')
            [CompletionResult]::new('--accept-defaults', '--accept-defaults', [CompletionResultType]::ParameterName, 'Accept forms with their default values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;servers' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this file, rather than those of every host')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('--names', '--names', [CompletionResultType]::ParameterName, 'Print only the names, for shell completion')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;completions' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;demo' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--listen', '--listen', [CompletionResultType]::ParameterName, 'Serve Streamable HTTP at /mcp on this address, rather than stdio')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; an error is then the last line of stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Show every frame; -vv adds HTTP heads and raw SSE lines')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no warnings, progress or log messages')
            [CompletionResult]::new('--show-secrets', '--show-secrets', [CompletionResultType]::ParameterName, 'Do not mask credentials')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcpcli;help' {
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Connect, and show the server''s identity, revision and capabilities')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List tools, resources, templates and prompts')
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Show one tool or prompt in full, with a command to copy')
            [CompletionResult]::new('call', 'call', [CompletionResultType]::ParameterValue, 'Validate the arguments, call a tool, and show its result')
            [CompletionResult]::new('read', 'read', [CompletionResultType]::ParameterValue, 'Read a resource; arguments fill a URI template')
            [CompletionResult]::new('prompt', 'prompt', [CompletionResultType]::ParameterValue, 'Get a prompt')
            [CompletionResult]::new('watch', 'watch', [CompletionResultType]::ParameterValue, 'Follow list changes, resource updates and logs')
            [CompletionResult]::new('repl', 'repl', [CompletionResultType]::ParameterValue, 'Work with a server on one connection, by hand or by script')
            [CompletionResult]::new('raw', 'raw', [CompletionResultType]::ParameterValue, 'Send any method, or exact bytes')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Find why a connection fails, and print the command that works')
            [CompletionResult]::new('servers', 'servers', [CompletionResultType]::ParameterValue, 'List the servers that your hosts have configured')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('demo', 'demo', [CompletionResultType]::ParameterValue, 'Run the built-in server')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'mcpcli;help;init' {
            break
        }
        'mcpcli;help;list' {
            break
        }
        'mcpcli;help;describe' {
            break
        }
        'mcpcli;help;call' {
            break
        }
        'mcpcli;help;read' {
            break
        }
        'mcpcli;help;prompt' {
            break
        }
        'mcpcli;help;watch' {
            break
        }
        'mcpcli;help;repl' {
            break
        }
        'mcpcli;help;raw' {
            break
        }
        'mcpcli;help;doctor' {
            break
        }
        'mcpcli;help;servers' {
            break
        }
        'mcpcli;help;completions' {
            break
        }
        'mcpcli;help;demo' {
            break
        }
        'mcpcli;help;help' {
            break
        }
    })

    if ('init list describe call read prompt watch repl raw doctor'.Split(' ') -contains ($command -replace '^mcpcli;', '')) {
        $completions += mcpcli servers --names | ForEach-Object { [CompletionResult]::new($_, $_, [CompletionResultType]::ParameterValue, 'Server') }
    }

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
