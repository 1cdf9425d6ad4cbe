//! The mistakes of a server that is started by `docker run` or `docker exec`, or by a program with the same flags.

mod flags;

use self::flags::{Flag, read_flags};
use super::{
    Launch, program_name,
    suspect::{Likelihood, Suspect, Symptoms},
};
use crate::support::{
    os,
    text::{preview, some_of},
};

const PROGRAMS: [&str; 5] = ["docker", "podman", "nerdctl", "docker-compose", "podman-compose"];
/// The program may follow `sudo`, `wsl -e` or `cmd /c`.
const MAX_WORDS_BEFORE: usize = 2;

/// The variables that Docker reads itself begin so.
const ENGINE_VARIABLES: [&str; 6] = ["DOCKER_", "COMPOSE_", "PODMAN_", "CONTAINER", "XDG_", "WSLENV"];

/// What the engine says when it starts no container, and the fix.
const ENGINE_ERRORS: [(&[&str], &str); 6] = [
    (&["permission denied while trying to connect"], "this user may not use Docker: add it to the docker group"),
    (
        &["Cannot connect to the Docker daemon", "error during connect", "failed to connect to the docker API"],
        "Docker is not running: start it, or set DOCKER_HOST",
    ),
    (
        &["pull access denied", "manifest unknown"],
        "the image cannot be pulled: check its name and tag, build it, or run `docker login`",
    ),
    (
        &["is already in use by"],
        "another container has that name, and a host may start the server twice: leave --name out, and add --rm",
    ),
    (&["port is already allocated"], "that port is taken, and a stdio server needs none: leave -p out"),
    (
        &["exec format error"],
        "the image is for another CPU, so give --platform; or its entrypoint is a script without a #! line",
    ),
];

/// A command that runs something in a container.
struct DockerCommand<'a> {
    launch: &'a Launch,
    /// The words up to and with `run` or `exec`.
    head: &'a [String],
    flags: Vec<Flag>,
    /// The image or container, and its arguments.
    tail: &'a [String],
    /// Compose keeps stdin open by itself, and its file may pass variables on.
    is_compose: bool,
}

impl<'a> DockerCommand<'a> {
    fn parse(launch: &'a Launch) -> Option<Self> {
        let words = &launch.words;
        let at = words.iter().take(MAX_WORDS_BEFORE + 1).position(|word| PROGRAMS.contains(&program_name(word)))?;
        let mut is_compose = program_name(&words[at]).ends_with("compose");
        let mut rest = &words[at + 1..];
        loop {
            let (_, after_flags) = read_flags(rest);
            let (subcommand, after) = after_flags.split_first()?;
            rest = after;
            match subcommand.as_str() {
                "run" | "exec" => break,
                "compose" => is_compose = true,
                "container" => {}
                _ => return None,
            }
        }
        let (flags, tail) = read_flags(rest);
        Some(Self { launch, head: &words[..words.len() - rest.len()], flags, tail, is_compose })
    }

    fn has(&self, short: &str, long: &str) -> bool {
        self.flags.iter().any(|flag| flag.is(short, long))
    }

    fn lacks_stdin(&self) -> bool {
        let attaches_it = |flag: &Flag| flag.is("a", "attach") && flag.value.as_deref() == Some("stdin");
        !self.is_compose && !self.has("i", "interactive") && !self.flags.iter().any(attaches_it)
    }

    /// What keeps messages from passing through, each with its fix.
    fn stream_mistakes(&self) -> Vec<&'static str> {
        let mut mistakes = Vec::new();
        if self.has("d", "detach") {
            mistakes.push("-d puts the container in the background, away from stdin and stdout: leave -d out");
        }
        if self.has("t", "tty") {
            mistakes.push("-t asks for a terminal, and a server gets pipes: use -i without -t");
        } else if self.lacks_stdin() {
            mistakes.push("without -i the container gets no input: add -i before the image's name");
        }
        mistakes
    }

    /// The values of `-e`: a name alone, or `NAME=VALUE`.
    fn passed_variables(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(|flag| flag.is("e", "env")).filter_map(|flag| flag.value.as_deref())
    }

    /// The variables that were set for the server, and that reach only Docker's own process.
    fn stranded_variables(&self) -> Vec<&str> {
        let may_pass_others = self.is_compose || self.has("", "env-file") || self.has("", "env-host");
        if may_pass_others {
            return Vec::new();
        }
        let mut stranded = Vec::new();
        for (name, _) in &self.launch.env {
            let is_for_engine =
                os::is_host_variable(name) || ENGINE_VARIABLES.iter().any(|start| name.starts_with(start));
            let is_passed = self.passed_variables().any(|passed| passed.split('=').next() == Some(name));
            if !is_for_engine && !is_passed && !stranded.contains(&name.as_str()) {
                stranded.push(name.as_str());
            }
        }
        stranded
    }

    /// The variables that `-e NAME` should pass in, and that have no value.
    fn unset_variables(&self) -> Vec<&str> {
        let is_set =
            |name: &str| self.launch.env.iter().any(|(set, _)| set == name) || std::env::var_os(name).is_some();
        self.passed_variables().filter(|passed| !passed.contains('=') && !is_set(passed)).collect()
    }

    /// The variables of each `-e` after the image, which Docker hands to the server as arguments.
    fn misplaced_variables(&self) -> Vec<&str> {
        let after_flag = self.tail.windows(2).filter(|pair| pair[0] == "-e" || pair[0] == "--env");
        let names = after_flag.filter_map(|pair| pair[1].split('=').next());
        names.filter(|name| name.contains('_') && !name.contains(|c: char| c.is_lowercase())).collect()
    }

    /// What keeps a variable out of the container, each with its fix.
    fn variable_mistakes(&self) -> Vec<String> {
        let mut mistakes = Vec::new();
        let stranded = self.stranded_variables();
        if !stranded.is_empty() {
            let flags: Vec<String> = stranded.iter().map(|name| format!("-e {}", preview(name, 100))).collect();
            mistakes.push(format!(
                "the container does not get {}, which only docker itself is given: add {} before the image's name",
                some_of(&stranded, 4),
                flags.join(" ")
            ));
        }
        let misplaced = self.misplaced_variables();
        if !misplaced.is_empty() {
            mistakes.push(format!("the -e for {} comes after the image's name: move it before", some_of(misplaced, 4)));
        }
        mistakes
    }

    fn repaired(&self) -> Launch {
        let mut words = self.head.to_vec();
        if self.lacks_stdin() {
            words.push("-i".to_owned());
        }
        for flag in &self.flags {
            if !flag.is("d", "detach") && !flag.is("t", "tty") {
                words.extend(flag.words());
            }
        }
        for name in self.stranded_variables() {
            words.extend(["-e".to_owned(), name.to_owned()]);
        }
        words.extend_from_slice(self.tail);
        self.launch.with_words(words)
    }
}

/// The engine has said why it started no container.
pub(super) fn engine_error(launch: &Launch, symptoms: &Symptoms) -> Option<Suspect> {
    DockerCommand::parse(launch)?;
    let (_, fix) = ENGINE_ERRORS.iter().find(|(phrases, _)| symptoms.mentions_any(phrases))?;
    Some(Suspect::likely(*fix))
}

pub(super) fn suspect(launch: &Launch, symptoms: &Symptoms) -> Option<Suspect> {
    let from_flags = DockerCommand::parse(launch).and_then(|command| wrong_flags(&command, symptoms));
    // The flag may be in a script, or be the default of Compose.
    if from_flags.is_none() && symptoms.mentions_any(&["input device is not a TTY"]) {
        return Some(Suspect::likely(
            "docker asks for a terminal, and a server gets pipes: use -i without -t, or -T for compose",
        ));
    }
    from_flags
}

fn wrong_flags(command: &DockerCommand, symptoms: &Symptoms) -> Option<Suspect> {
    let mut mistakes: Vec<String> = command.stream_mistakes().into_iter().map(String::from).collect();
    let names = [command.stranded_variables(), command.misplaced_variables(), command.unset_variables()].concat();
    let is_likely = !mistakes.is_empty() || symptoms.mentions_any(&names);
    let can_repair = !mistakes.is_empty() || !command.stranded_variables().is_empty();
    mistakes.extend(command.variable_mistakes());
    let unset = command.unset_variables();
    if !unset.is_empty() {
        mistakes.push(format!(
            "docker's -e has no value to pass in for {}: set it, as with -e NAME=VALUE",
            some_of(unset, 4)
        ));
    }
    if mistakes.is_empty() {
        return None;
    }
    Some(Suspect {
        advice: mistakes.join("; "),
        likelihood: if is_likely { Likelihood::Likely } else { Likelihood::Possible },
        repaired: if can_repair { Some(command.repaired()) } else { None },
    })
}

/// A server may start without a variable, and miss it only in a call.
pub(super) fn hazards(launch: &Launch) -> Vec<String> {
    DockerCommand::parse(launch).map(|command| command.variable_mistakes()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The repaired command, if the line has a mistake that can be repaired.
    fn repaired(line: &str) -> Option<String> {
        let symptoms = Symptoms { output: String::new(), has_exited_cleanly: true };
        Some(suspect(&Launch::parse(line).unwrap(), &symptoms)?.repaired?.words.join(" "))
    }

    #[test]
    fn flags_are_read_up_to_the_image() {
        let cases = [
            ("docker run --rm notes -i", "docker run -i --rm notes -i"),
            ("docker run -dit -v a:b notes", "docker run -i -v a:b notes"),
            (
                "sudo podman --url u container exec -uroot --tty box serve",
                "sudo podman --url u container exec -i -u root box serve",
            ),
            ("docker compose -f c.yml run -d notes", "docker compose -f c.yml run notes"),
            ("A=1 B=2 DOCKER_HOST=h docker run -ie A notes", "docker run -i -e A -e B notes"),
        ];
        for (line, expected) in cases {
            assert_eq!(repaired(line).as_deref(), Some(expected), "{line}");
        }
    }

    #[test]
    fn a_sound_command_is_left_alone() {
        let lines = [
            "docker run --name it --interactive=true --tty=false notes -t stdio -d",
            "docker mcp gateway run",
            "docker compose run --rm notes",
            "A=1 docker run -i --env-file f notes",
            "docker run -i - --",
            "node run docker",
        ];
        for line in lines {
            assert_eq!(repaired(line), None, "{line}");
        }
    }
}
