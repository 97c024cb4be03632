pub fn run(_args: &[std::ffi::OsString]) {}
