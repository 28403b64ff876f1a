//! The `rayster` command.

fn main() -> std::process::ExitCode {
    rayster::cli::main()
}
