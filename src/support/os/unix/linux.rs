//! What only Linux offers: adopting orphans, and a view of other processes.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
    time::Duration,
};

use nix::{
    fcntl::{FcntlArg, OFlag, fcntl},
    libc,
    sys::{
        prctl,
        signal::{Signal, kill},
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::{self, Pid},
};
use parking_lot::Mutex;
use tokio::{
    process::Child,
    signal::unix::{SignalKind, signal},
};
use tokio_util::task::AbortOnDropHandle;

/// The least time between two searches for zombies. A short command ends before the first.
const REAP_INTERVAL: Duration = Duration::from_millis(200);

/// The children whose exit status a `ProcessTree` waits for, and which therefore nobody else may reap.
static LEADERS: Mutex<BTreeSet<Pid>> = Mutex::new(BTreeSet::new());

/// Makes the orphans of what we start our children, so that [`end_strays`] can find them.
pub fn adopt_orphans() {
    let _ = prctl::set_child_subreaper(true);
}

/// While it exists, a server's group dies if we do, and the orphans that we adopt are reaped when they end.
pub struct Supervision {
    leader: Pid,
    _lifeline: Option<[OwnedFd; 2]>,
    _reaper: AbortOnDropHandle<()>,
}

impl Supervision {
    pub fn start(leader: Pid) -> Self {
        LEADERS.lock().insert(leader);
        Self { leader, _lifeline: lifeline(leader), _reaper: AbortOnDropHandle::new(tokio::spawn(reap_orphans())) }
    }
}

impl Drop for Supervision {
    fn drop(&mut self) {
        LEADERS.lock().remove(&self.leader);
    }
}

/// A pipe whose closing makes the kernel kill a process group, so that it dies even if we are killed.
///
/// `PR_SET_PDEATHSIG` would reach only the leader.
fn lifeline(group: Pid) -> Option<[OwnedFd; 2]> {
    const F_SETSIG: libc::c_int = 10;
    let settings = [(libc::F_SETOWN, -group.as_raw()), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)];
    let ends: [OwnedFd; 2] = unistd::pipe2(OFlag::O_CLOEXEC).ok()?.into();
    // Whichever end closes first signals the owner of the other.
    for end in &ends {
        for (command, value) in settings {
            // SAFETY: each of these commands takes one int, and the descriptor is ours.
            if unsafe { libc::fcntl(end.as_raw_fd(), command, value) } != 0 {
                return None;
            }
        }
    }
    Some(ends)
}

async fn reap_orphans() {
    tokio::time::sleep(REAP_INTERVAL).await;
    let Ok(mut child_ended) = signal(SignalKind::child()) else { return };
    loop {
        for child in children_by_parent().remove(&Pid::this()).unwrap_or_default() {
            if !LEADERS.lock().contains(&child) {
                let _ = waitpid(child, Some(WaitPidFlag::WNOHANG));
            }
        }
        child_ended.recv().await;
        tokio::time::sleep(REAP_INTERVAL).await;
    }
}

/// A larger pipe moves a large result in fewer reads.
pub fn widen_stdout(child: &Child) {
    if let Some(pipe) = &child.stdout {
        let _ = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(1 << 20));
    }
}

/// Kills every process that descends from a server of ours.
pub fn end_strays() {
    /// A stray may start others while it is being killed, but must not keep us here for ever.
    const MAX_ROUNDS: usize = 100;
    if prctl::get_child_subreaper() != Ok(true) {
        return;
    }
    for _ in 0..MAX_ROUNDS {
        if !has_living_child() {
            return;
        }
        let mut killed = Vec::new();
        for stray in descendants() {
            if kill(stray, Signal::SIGKILL).is_ok() {
                killed.push(stray);
            }
        }
        if killed.is_empty() {
            return;
        }
        for stray in killed {
            let _ = waitpid(stray, None);
        }
    }
}

/// Reaps the children that have ended, and tells whether any is left.
fn has_living_child() -> bool {
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

/// The servers that we started, and all that they did. Parents come before their children.
fn descendants() -> Vec<Pid> {
    let mut children = children_by_parent();
    let mut found = children.remove(&Pid::this()).unwrap_or_default();
    let mut next = 0;
    while next < found.len() {
        found.append(&mut children.remove(&found[next]).unwrap_or_default());
        next += 1;
    }
    found
}

/// Leaves out our own process group: a child in it is no server, but came from the shell that we replaced.
fn children_by_parent() -> HashMap<Pid, Vec<Pid>> {
    let our_group = unistd::getpgrp();
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for folder in entries(Path::new("/proc")) {
        if let Some(process) = Process::read(&folder)
            && process.group != our_group
        {
            children.entry(process.parent).or_default().push(process.id);
        }
    }
    children
}

struct Process {
    id: Pid,
    parent: Pid,
    group: Pid,
}

impl Process {
    /// Reads `/proc/ID/stat`, which starts `ID (NAME) STATE PARENT GROUP`. The name may hold any bytes.
    fn read(folder: &Path) -> Option<Self> {
        let id = parse_pid(folder.file_name()?.to_str()?)?;
        let stat = fs::read(folder.join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (_, after_name) = stat.rsplit_once(") ")?;
        let mut fields = after_name.split(' ').skip(1);
        Some(Self { id, parent: parse_pid(fields.next()?)?, group: parse_pid(fields.next()?)? })
    }
}

fn parse_pid(text: &str) -> Option<Pid> {
    text.parse().ok().map(Pid::from_raw)
}

/// The paths in a folder. That of a process may vanish at any time, and then has none.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    entries.filter_map(Result::ok).map(|entry| entry.path()).collect()
}

pub fn listening_descendants() -> Vec<SocketAddr> {
    let mut open_files = HashSet::new();
    for process in descendants() {
        for descriptor in entries(Path::new(&format!("/proc/{process}/fd"))) {
            if let Ok(target) = fs::read_link(descriptor) {
                open_files.insert(target);
            }
        }
    }
    let mut addresses = Vec::new();
    for table in ["/proc/net/tcp", "/proc/net/tcp6"] {
        for row in fs::read_to_string(table).unwrap_or_default().lines() {
            if let Some(address) = listening_address(row, &open_files) {
                addresses.push(address);
            }
        }
    }
    addresses
}

/// The loopback address of a row of `/proc/net/tcp`, if it is a listening socket among `open_files`.
fn listening_address(row: &str, open_files: &HashSet<PathBuf>) -> Option<SocketAddr> {
    const LISTENING: &str = "0A";
    let fields: Vec<&str> = row.split_whitespace().collect();
    let [_, local, _, state, _, _, _, _, _, inode, ..] = fields[..] else { return None };
    if state != LISTENING || !open_files.contains(Path::new(&format!("socket:[{inode}]"))) {
        return None;
    }
    let (host, port) = local.split_once(':')?;
    let host: IpAddr = match host {
        "0100007F" => Ipv4Addr::LOCALHOST.into(),
        "00000000000000000000000001000000" => Ipv6Addr::LOCALHOST.into(),
        unspecified if unspecified.bytes().all(|digit| digit == b'0') => Ipv4Addr::LOCALHOST.into(),
        _ => return None,
    };
    Some(SocketAddr::new(host, u16::from_str_radix(port, 16).ok()?))
}
