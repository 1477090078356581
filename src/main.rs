//! The `orbi` program.

/// musl's allocator is slow under threads, and glibc's keeps what each compressed git object needed.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    orbi::cli::main()
}
