//! The credentials file: versioned, private, written atomically, and changed only under a lock.

use std::{
    fs::{File, TryLockError},
    io::{self, ErrorKind, Seek, Write},
    ops::{Deref, Not},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use url::Url;

use super::Redirect;
use crate::support::{
    os,
    problem::{Problem, Result},
    secret::Secret,
};

const VERSION: u64 = 1;
const FOLDER: &str = "oauth";
const FILE: &str = "credentials.json";
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(10);
/// The room that is kept for new tokens to be longer than the old.
const RESERVED_BYTES: usize = 64 << 10;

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
    /// The `kid` of that key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_id: Option<String>,
    pub auth_method: AuthMethod,
    /// The server registered it for us, and may forget it again.
    pub is_dynamic: bool,
    pub callback_port: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redirect_uri: Option<String>,
}

impl OauthClient {
    /// The redirect URI that the user gave for it.
    pub fn redirect(&self) -> Option<Redirect> {
        self.redirect_uri.as_deref().and_then(Redirect::parse).or(self.callback_port.map(Redirect::at_port))
    }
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
    /// It was made with `--no-resource`, and is refreshed so.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub omits_resource: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub assumes_pkce: bool,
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

    /// The `resource` parameter of its requests.
    pub fn resource_parameter(&self) -> Option<&str> {
        if self.omits_resource { None } else { Some(&self.resource) }
    }

    fn is_for(&self, server: &Url) -> bool {
        self.servers.iter().any(|known| is_same_server(known, server))
    }
}

/// Servers redirect between a path with a last slash and without, so the two are one.
pub fn is_same_server(known: &str, server: &Url) -> bool {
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
pub struct LockedStore {
    store: Store,
    /// The file that the next write will fill, with its space taken already.
    reserved: Option<NamedTempFile>,
    _lock: File,
}

fn store_path() -> Result<PathBuf> {
    os::state_path(FOLDER).map(|folder| folder.join(FILE)).map_err(|error| Problem::file("find", FILE.as_ref(), error))
}

fn temporary_file() -> io::Result<NamedTempFile> {
    os::survive_file_size_limit();
    tempfile::Builder::new()
        .make_in(os::private_folder(FOLDER)?, |path| os::private_file().write(true).create_new(true).open(path))
}

impl Store {
    /// A file that cannot be understood is an error, and is never written over.
    pub fn read() -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let path = store_path()?;
        let bytes = match os::retry_while_in_use(|| std::fs::read(&path)) {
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

    /// Waits for any other process that is changing the store, and reads it.
    pub async fn lock() -> Result<LockedStore> {
        let path = store_path()?.with_extension("lock");
        let file = os::lock_file(FOLDER, &path).map_err(|error| Problem::file("open", &path, error))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(LockedStore { store: Self::read()?, reserved: None, _lock: file }),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_TIMEOUT => {
                    tokio::time::sleep(LOCK_RETRY_DELAY).await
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

impl Deref for LockedStore {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl LockedStore {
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

    /// Removes the login of a server, and gives it.
    pub fn take(&mut self, server: &Url) -> Result<Option<Login>> {
        let Some(at) = self.logins.iter().position(|login| login.is_for(server)) else { return Ok(None) };
        let login = self.store.logins.remove(at);
        self.write()?;
        Ok(Some(login))
    }

    /// Makes sure that the next `put` can succeed: the file can be replaced, and the disk keeps room for it.
    pub fn reserve(&mut self) -> Result<()> {
        self.write()?;
        let path = store_path()?;
        let reserve = || {
            let size = usize::try_from(path.metadata()?.len()).map_err(io::Error::other)?;
            let mut file = temporary_file()?;
            file.write_all(&vec![b' '; size + RESERVED_BYTES])?;
            file.as_file().sync_all()?;
            Ok::<_, io::Error>(file)
        };
        self.reserved = Some(reserve().map_err(|error| Problem::file("write", &path, error))?);
        Ok(())
    }

    fn write(&mut self) -> Result<()> {
        let path = store_path()?;
        self.replace_file(&path).map_err(|error| Problem::file("write", &path, error))
    }

    fn replace_file(&mut self, path: &Path) -> io::Result<()> {
        let bytes = serde_json::to_vec_pretty(&self.store)?;
        let mut file = match self.reserved.take() {
            Some(reserved) => reserved,
            None => temporary_file()?,
        };
        file.rewind()?;
        file.write_all(&bytes)?;
        file.as_file().set_len(bytes.len() as u64)?;
        file.as_file().sync_all()?;
        // Unlike `persist`, this can replace a file on Windows while another command reads it.
        os::retry_while_in_use(|| std::fs::rename(file.path(), path))?;
        file.disable_cleanup(true);
        Ok(())
    }
}
