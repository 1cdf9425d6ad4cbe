//! The `mcpcli` binary.

fn main() -> std::process::ExitCode {
    mcpcli::support::run_main(mcpcli::cli::main).into()
}
