//! The `mcpcli` binary.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    mcpcli::support::os::use_built_in_name_services();
    mcpcli::cli::main().into()
}
