//! The flags that commands share, and what they resolve to.

pub mod oauth;
mod offer;
pub mod unused;
pub mod values;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{ArgAction, Args, ColorChoice, ValueHint};

use self::values::{
    parse_duration, parse_header, parse_pair, parse_secret, parse_size, parse_variable, refuse_placeholder,
    revision_parser, transport_parser,
};
pub use self::{oauth::AuthFlags, offer::OfferFlags};
use super::input::read_text;
use crate::{
    cli::output::{Output, Settings},
    client::{
        Answers,
        transport::{
            HeaderEdits,
            http::{HttpOptions, tls},
        },
    },
    protocol::{LOG_LEVELS, Revision, TransportKind},
    support::{
        problem::{Problem, Result},
        secret::Secret,
    },
};

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Print JSON; an error is then the last line of stderr
    #[arg(long, global = true)]
    pub json: bool,
    /// Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// Show the server's stderr as it comes
    #[arg(long, global = true)]
    pub stderr: bool,
    /// Show no warnings, progress or log messages
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Do not mask credentials
    #[arg(long, global = true)]
    pub show_secrets: bool,
    /// Mask this value too
    #[arg(long, global = true, value_name = "VALUE", value_parser = parse_secret)]
    pub secret: Vec<Secret>,
}

impl OutputFlags {
    pub fn output(&self) -> Output {
        let color = match self.color {
            ColorChoice::Auto => None,
            ColorChoice::Always => Some(true),
            ColorChoice::Never => Some(false),
        };
        Output::new(Settings {
            color,
            is_quiet: self.quiet,
            is_json: self.json,
            verbosity: self.verbose,
            shows_stderr: self.stderr,
        })
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Connection")]
pub struct ConnectFlags {
    /// Take SERVER's name from this configuration file
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use this transport, rather than find it
    #[arg(long, value_parser = transport_parser())]
    pub transport: Option<TransportKind>,
    /// Use this revision, rather than find it
    #[arg(long, value_name = "REVISION", value_parser = revision_parser())]
    pub protocol: Option<Revision>,
    /// How long to wait for a reply; progress starts it again [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// The longest that a request may take, whatever its progress
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = parse_duration)]
    pub max_time: Duration,
    /// The largest message that is read
    #[arg(long, value_name = "SIZE", default_value = "256MiB", value_parser = parse_size)]
    pub max_message_size: usize,
    /// Add all that happens to this recording
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Set a variable for a stdio server
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = parse_variable)]
    pub env: Vec<(String, String)>,
    /// Start a stdio server in this directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cwd: Option<PathBuf>,
    #[command(flatten)]
    pub http: HttpFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "HTTP")]
pub struct HttpFlags {
    /// Send a header ('Name: value'), or the lines of a file (@FILE)
    #[arg(short = 'H', long, value_name = "HEADER")]
    pub header: Vec<String>,
    /// Send a bearer token
    #[arg(long, env = "MCPCLI_TOKEN", hide_env_values = true)]
    pub token: Option<Secret>,
    /// Also trust the certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    pub cacert: Option<PathBuf>,
    /// Present this client certificate (PEM)
    #[arg(long, value_name = "FILE")]
    pub cert: Option<PathBuf>,
    /// The key of --cert, if that file lacks it
    #[arg(long, value_name = "FILE", requires = "cert")]
    pub key: Option<PathBuf>,
    /// Go through this HTTP or SOCKS proxy; '' for none
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Do not verify the server's certificate
    #[arg(long)]
    pub insecure: bool,
}

impl HttpFlags {
    /// Whether the token is from the command line, and not left in the environment.
    pub fn is_token_typed(&self) -> bool {
        let Some(token) = &self.token else { return false };
        std::env::var_os("MCPCLI_TOKEN").is_none_or(|variable| variable != token.expose())
    }

    pub fn resolve(&self) -> Result<HttpOptions> {
        let headers = self.headers()?;
        let token = self.bearer_token()?;
        let has_authorization = headers.iter().any(|(name, _)| name == http::header::AUTHORIZATION);
        if token.is_some() && self.is_token_typed() && has_authorization {
            let message = "both --token and -H set the Authorization header";
            return Err(Problem::usage(message).hint("give only one of them"));
        }
        let mut options = HttpOptions {
            headers,
            token,
            proxy: self.proxy.clone(),
            insecure: self.insecure,
            ..HttpOptions::default()
        };
        if let Some(path) = &self.cacert {
            options.extra_roots = tls::certificates(&read_pem(path)?).map_err(|why| Problem::file("use", path, why))?;
        }
        if let Some(certificate) = &self.cert {
            options.identity = Some(read_identity(certificate, self.key.as_deref())?);
        }
        Ok(options)
    }

    fn headers(&self) -> Result<HeaderEdits> {
        let mut headers = HeaderEdits::new();
        for given in &self.header {
            let Some(path) = given.strip_prefix('@') else {
                headers.push(parse_header(given, "-H")?);
                continue;
            };
            for (index, line) in read_text(path)?.lines().enumerate() {
                let content = line.trim();
                if !content.is_empty() && !content.starts_with('#') {
                    headers.push(parse_header(line, &format!("line {} of {path}", index + 1))?);
                }
            }
        }
        Ok(headers)
    }

    /// The token without white space, or a `Bearer` that was pasted with it.
    fn bearer_token(&self) -> Result<Option<Secret>> {
        let token = self.token.as_ref().map_or("", |token| token.expose().trim());
        if token.is_empty() {
            return Ok(None);
        }
        refuse_placeholder("the token", token)?;
        Ok(Some(token.strip_prefix("Bearer ").unwrap_or(token).to_owned().into()))
    }
}

fn read_pem(path: &Path) -> Result<String> {
    read_text(&path.to_string_lossy())
}

fn read_identity(certificate: &Path, key: Option<&Path>) -> Result<tls::Identity> {
    let mut pem = read_pem(certificate)? + "\n";
    if let Some(key) = key {
        pem += &read_pem(key)?;
    }
    tls::Identity::from_pem(&pem).map_err(|why| {
        Problem::file("use", certificate, why)
            .hint("give a PEM certificate, and its unencrypted key in the same file or with --key")
    })
}

#[derive(Args, Clone)]
#[command(next_help_heading = unused::ANSWERS)]
pub struct AnswerFlags {
    /// Answer a field of a form; defaults fill the others
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_pair)]
    answer: Vec<(String, String)>,
    /// Accept forms with their default values
    #[arg(long)]
    accept_defaults: bool,
    /// Reply with this when the server asks for a model's words
    #[arg(long, value_name = "TEXT")]
    sampling_reply: Option<String>,
    /// Share this folder as a root
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    root: Vec<PathBuf>,
    /// Ask for the server's log messages from this level up
    #[arg(long, value_name = "LEVEL", value_parser = LOG_LEVELS)]
    pub log_level: Option<String>,
}

impl AnswerFlags {
    pub fn resolve(&self) -> Result<Answers> {
        let root = |path: &PathBuf| path.canonicalize().map_err(|error| Problem::file("share", path, error));
        Ok(Answers {
            fields: self.answer.clone(),
            accepts_defaults: self.accept_defaults,
            sampling_reply: self.sampling_reply.clone(),
            roots: self.root.iter().map(root).collect::<Result<_>>()?,
        })
    }
}
