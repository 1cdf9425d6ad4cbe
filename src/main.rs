//! The `mcpcli` binary.

fn main() -> std::process::ExitCode {
    mcpcli::commands::main().into()
}
