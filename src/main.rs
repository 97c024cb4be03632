fn main() -> std::process::ExitCode {
    burgee::main()
}
