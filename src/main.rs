//! The `mcpcli` binary.

fn main() -> std::process::ExitCode {
    mcpcli::cli::main().into()
}
