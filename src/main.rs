//! The `clonefate` binary.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SAFETY: nothing has run yet.
    unsafe { clonefate::parse::use_mimalloc() };
    clonefate::cli::main()
}
