//! A stand-in for the usage endpoint, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;

#[derive(Clone)]
pub enum Reply {
    Bytes(String),
    /// Says nothing until the client gives up.
    Hang,
    /// Sends a body a byte at a time, without end.
    Drip,
}

impl Reply {
    pub fn json(body: Value) -> Self {
        Self::with(200, "", &body.to_string())
    }

    /// Each of `headers` ends with CRLF.
    pub fn with(status: u16, headers: &str, body: &str) -> Self {
        Self::Bytes(format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n{body}", body.len()))
    }
}

pub struct Server {
    pub address: SocketAddr,
    reply: Arc<Mutex<Reply>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(reply: Reply) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server = Self { address, reply: Arc::new(Mutex::new(reply)), requests: Arc::default() };
        let (reply, requests) = (server.reply.clone(), server.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect();
                requests.lock().unwrap().push(head);
                let reply = reply.lock().unwrap().clone();
                std::thread::spawn(move || answer(stream, reply));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}/api/oauth/usage", self.address)
    }

    pub fn answer(&self, reply: Reply) {
        *self.reply.lock().unwrap() = reply;
    }

    /// The head of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// The token of each request so far.
    pub fn tokens(&self) -> Vec<String> {
        let heads = self.requests().concat();
        heads.lines().filter_map(|line| line.strip_prefix("authorization: Bearer ")).map(Into::into).collect()
    }
}

fn answer(mut stream: TcpStream, reply: Reply) -> std::io::Result<()> {
    match reply {
        Reply::Bytes(bytes) => stream.write_all(bytes.as_bytes()),
        Reply::Hang => stream.read(&mut [0]).map(drop),
        Reply::Drip => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            loop {
                stream.write_all(b" ")?;
                std::thread::sleep(Duration::from_millis(100));
            }
        }
    }
}
