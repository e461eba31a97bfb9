//! The `microtick` binary.

fn main() -> std::process::ExitCode {
    microtick::cli::main()
}
