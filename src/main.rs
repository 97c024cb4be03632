// The fuzzer brings its own `main`.
#![cfg_attr(feature = "fuzz", no_main)]

#[cfg(feature = "fuzz")]
use burgee as _;

#[cfg(not(feature = "fuzz"))]
fn main() -> std::process::ExitCode {
    burgee::main()
}
