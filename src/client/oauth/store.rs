//! The credentials file: versioned, private, written atomically, and changed only under a lock.

use std::{
    fs::{File, TryLockError},
    io::{ErrorKind, Write},
    ops::Deref,
    path::PathBuf,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::support::{
    os,
    problem::{Problem, Result},
    secret::Secret,
};

const VERSION: u64 = 1;
const FOLDER: &str = "oauth";
const FILE: &str = "credentials.json";
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthMethod {
    None,
    ClientSecretBasic,
    ClientSecretPost,
    PrivateKeyJwt,
}

/// Who we are to one authorization server.
#[derive(Clone, Serialize, Deserialize)]
pub struct OauthClient {
    pub id: String,
    pub secret: Option<Secret>,
    pub key_file: Option<PathBuf>,
    pub auth_method: AuthMethod,
    /// The server registered it for us, and may forget it again.
    pub is_dynamic: bool,
    pub callback_port: Option<u16>,
}

/// The credentials for one server.
#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub issuer: String,
    pub resource: String,
    /// The only URLs that get the token. `resource` cannot say that: a tenant may claim its neighbour's.
    pub servers: Vec<String>,
    pub client: OauthClient,
    pub token_endpoint: String,
    pub revocation_endpoint: Option<String>,
    /// It came from the client-credentials grant, and is renewed by that.
    pub is_machine: bool,
    pub scopes: Vec<String>,
    pub access_token: Secret,
    pub refresh_token: Option<Secret>,
    /// In Unix seconds, a little before the access token expires.
    pub renew_at: Option<i64>,
}

impl Login {
    pub fn is_due(&self) -> bool {
        self.renew_at.is_some_and(|at| at <= jiff::Timestamp::now().as_second())
    }

    fn is_for(&self, server: &Url) -> bool {
        self.servers.iter().any(|known| is_same_server(known, server))
    }
}

/// Servers redirect between a path with a last slash and without, so the two are one.
fn is_same_server(known: &str, server: &Url) -> bool {
    Url::parse(known).is_ok_and(|known| {
        known.origin() == server.origin()
            && known.path().trim_end_matches('/') == server.path().trim_end_matches('/')
            && known.query() == server.query()
    })
}

#[derive(Serialize, Deserialize)]
pub struct Store {
    version: u64,
    logins: Vec<Login>,
}

/// The store while no other process can change it.
pub struct Locked {
    store: Store,
    _lock: File,
}

fn path() -> Result<PathBuf> {
    os::state_path(FOLDER).map(|folder| folder.join(FILE)).map_err(|error| Problem::file("find", FILE.as_ref(), error))
}

impl Store {
    /// A file that cannot be understood is an error, and is never written over.
    pub fn read() -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let path = path()?;
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { version: VERSION, logins: Vec::new() });
            }
            read => read.map_err(|error| Problem::file("read", &path, error))?,
        };
        // serde's own message could quote a token.
        let damaged = |error: serde_json::Error| {
            Problem::file("read", &path, format!("it is damaged at line {}", error.line()))
                .hint("move it away, and log in again")
        };
        match serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.version {
            VERSION => serde_json::from_slice(&bytes).map_err(damaged),
            other => Err(Problem::unknown_format(&path, other, VERSION)),
        }
    }

    pub async fn lock() -> Result<Locked> {
        let path = path()?.with_extension("lock");
        let file = os::lock_file(FOLDER, &path).map_err(|error| Problem::file("open", &path, error))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Locked { store: Self::read()?, _lock: file }),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_TIMEOUT => {
                    tokio::time::sleep(Duration::from_millis(10)).await
                }
                Err(error) => {
                    return Err(Problem::file("lock", &path, error)
                        .hint("look for another mcpcli that has stopped while it held the lock"));
                }
            }
        }
    }

    pub fn for_server(&self, server: &Url) -> Option<&Login> {
        self.logins.iter().find(|login| login.is_for(server))
    }
}

impl Deref for Locked {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Locked {
    /// Makes a login the one for its servers, in place of any other.
    pub fn put(&mut self, login: Login) -> Result<()> {
        let logins = &mut self.store.logins;
        for old in logins.iter_mut() {
            old.servers.retain(|known| !Url::parse(known).is_ok_and(|known| login.is_for(&known)));
        }
        logins.retain(|old| !old.servers.is_empty());
        logins.push(login);
        self.write()
    }

    pub fn take(&mut self, server: &Url) -> Result<Option<Login>> {
        let Some(at) = self.logins.iter().position(|login| login.is_for(server)) else { return Ok(None) };
        let login = self.store.logins.remove(at);
        self.write().map(|()| Some(login))
    }

    fn write(&self) -> Result<()> {
        let path = path()?;
        let written = os::private_folder(FOLDER).and_then(|folder| {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec_pretty(&self.store)?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(&path)?)
        });
        written.map(drop).map_err(|error| Problem::file("write", &path, error))
    }
}
