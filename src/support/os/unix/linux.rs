//! What only Linux offers: adopting orphans, and a view of other processes.

use std::{
    collections::HashSet,
    fs,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    os::fd::{AsRawFd, OwnedFd},
};

use nix::{
    fcntl::{FcntlArg, OFlag, fcntl},
    libc,
    sys::{
        prctl,
        signal::{Signal, kill},
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::Pid,
};
use tokio::process::ChildStdout;

/// Makes the orphans of what we start our children.
pub fn adopt_orphans() {
    let _ = prctl::set_child_subreaper(true);
}

/// A pipe whose closing makes the kernel kill a process group, so that it dies even if we are killed.
///
/// `PR_SET_PDEATHSIG` would reach only the leader.
pub fn lifeline(group: Pid) -> Option<[OwnedFd; 2]> {
    const F_SETSIG: libc::c_int = 10;
    let ends: [OwnedFd; 2] = nix::unistd::pipe2(OFlag::O_CLOEXEC).ok()?.into();
    // Whichever end closes first signals the owner of the other.
    for end in &ends {
        for (command, value) in
            [(libc::F_SETOWN, -group.as_raw()), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)]
        {
            // SAFETY: each of these commands takes one int, and the descriptor is ours.
            (unsafe { libc::fcntl(end.as_raw_fd(), command, value) } == 0).then_some(())?;
        }
    }
    Some(ends)
}

/// A larger pipe moves a large result in fewer turns.
pub fn widen(pipe: &ChildStdout) {
    let _ = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(1 << 20));
}

pub fn end_strays() {
    const MAX_ROUNDS: usize = 100;
    for _ in (0..MAX_ROUNDS).take_while(|_| prctl::get_child_subreaper() == Ok(true)) {
        match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => {
                let killed: Vec<Pid> =
                    descendants().into_iter().filter(|stray| kill(*stray, Signal::SIGKILL).is_ok()).collect();
                if killed.is_empty() {
                    return;
                }
                killed.into_iter().for_each(|stray| _ = waitpid(stray, None));
            }
            Ok(_) => {}
            Err(_) => return,
        }
    }
}

/// The servers that we started, and all that they did. A child in our own process group is not
/// one: it came from the shell that we replaced.
fn descendants() -> Vec<Pid> {
    let read = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let mut numbers = stat.rsplit_once(") ")?.1.split(' ').skip(1).map(str::parse);
        Some([pid, numbers.next()?.ok()?, numbers.next()?.ok()?].map(Pid::from_raw))
    };
    let processes: Vec<[Pid; 3]> = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect();
    let our_group = nix::unistd::getpgrp();
    let mut family = vec![Pid::this()];
    let mut next = 0;
    while let Some(&ancestor) = family.get(next) {
        family.extend(
            processes
                .iter()
                .filter(|[_, parent, group]| *parent == ancestor && *group != our_group)
                .map(|[pid, ..]| *pid),
        );
        next += 1;
    }
    family.split_off(1)
}

pub fn listening_descendants() -> Vec<SocketAddr> {
    const LISTENING: &str = "0A";
    let descriptors =
        descendants().into_iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd"))).flatten().flatten();
    let sockets: HashSet<_> = descriptors.flat_map(|descriptor| fs::read_link(descriptor.path())).collect();
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| fs::read_to_string(table).unwrap_or_default());
    let address = |row: &str| {
        let fields: Vec<&str> = row.split_whitespace().collect();
        let is_ours = *fields.get(3)? == LISTENING
            && sockets.contains(std::path::Path::new(&format!("socket:[{}]", fields.get(9)?)));
        let (host, port) = fields[1].split_once(':').filter(|_| is_ours)?;
        let is_any = host.bytes().all(|digit| digit == b'0');
        let loopback: IpAddr =
            if host.len() == 8 || is_any { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
        let is_local = is_any || ["0100007F", "00000000000000000000000001000000"].contains(&host);
        is_local.then_some(SocketAddr::new(loopback, u16::from_str_radix(port, 16).ok()?))
    };
    tables.iter().flat_map(|table| table.lines()).filter_map(address).collect()
}
