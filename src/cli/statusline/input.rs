//! The status line's standard input.

use std::io::{self, BufReader, IsTerminal, Read};

use serde_json::Value;

use crate::system::json;

const MAX_COPY_BYTES: usize = 1 << 20;

/// Claude Code's JSON, and its bytes as they came, for a wrapped command.
#[derive(Default)]
pub struct Input {
    pub value: Value,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read() -> Self {
        let mut input = Self::default();
        if !io::stdin().is_terminal() {
            input.value = json::read_object(BufReader::new(&mut input))
                .map(|payload| payload.value)
                .unwrap_or_default();
        }
        if input.bytes.len() >= MAX_COPY_BYTES {
            input.bytes = input.value.to_string().into();
        }
        input
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = io::stdin().read(buffer)?;
        if self.bytes.len() < MAX_COPY_BYTES {
            self.bytes.extend_from_slice(&buffer[..length]);
        }
        Ok(length)
    }
}
