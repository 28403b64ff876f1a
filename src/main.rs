//! The `rayster` command.

#[global_allocator]
static ALLOCATOR: rayster::cli::Allocator = rayster::cli::Allocator;

fn main() -> std::process::ExitCode {
    rayster::cli::main()
}
