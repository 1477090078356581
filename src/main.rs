//! The `orbi` program.

fn main() -> std::process::ExitCode {
    orbi::cli::main()
}
