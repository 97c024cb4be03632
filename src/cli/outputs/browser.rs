//! Previews HTML in a browser. It is served on loopback, since a browser in a sandbox cannot read our files.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::cli::print;
use crate::system::Home;
use crate::tools::program;

const MAX_REQUEST_BYTES: u64 = 64 << 10;
/// A browser opens connections ahead of need, and leaves them silent.
const PATIENCE: Duration = Duration::from_millis(300);
/// Shows the page, and again whenever it differs.
const FRAME: &str = r#"<!doctype html><meta charset="utf-8"><title>burgee</title>
<body style="margin: 0"><iframe sandbox style="display: block; width: 100vw; height: 100vh; border: 0"></iframe>
<script>
const frame = document.querySelector("iframe");
(async function follow() {
  const page = await fetch("page").then((reply) => reply.text(), () => "The preview has ended.");
  if (frame.srcdoc !== page) frame.srcdoc = page;
  setTimeout(follow, 500);
})();
</script>"#;

/// Until the process is ended.
pub fn show(home: &Home, mut page: impl FnMut() -> Result<String>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on loopback")?;
    // Other users of this machine can reach the port.
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).context("cannot get random bytes")?;
    let root = format!("/{}/", hex::encode(secret));
    let url = format!("http://{}{root}", listener.local_addr()?);
    print(format_args!("{url}\nThe page follows your saves. Ctrl-C ends it.\n"))?;
    if let Ok(mut opener) =
        program::command(home, if cfg!(target_os = "macos") { "open" } else { "xdg-open" })
    {
        // It may last as long as the browser.
        std::thread::spawn(move || opener.arg(url).stdout(Stdio::null()).stderr(Stdio::null()).status());
    }
    for mut stream in listener.incoming().flatten() {
        let (status, body) = match requested(&stream).as_deref().and_then(|path| path.strip_prefix(&root)) {
            Some("") => ("200 OK", FRAME.into()),
            Some("page") => {
                page().map_or_else(|_| ("404 Not Found", "Cannot draw it.".into()), |page| ("200 OK", page))
            }
            _ => ("404 Not Found", String::new()),
        };
        let headers =
            "Content-Type: text/html; charset=utf-8\r\nCache-Control: no-store\r\nConnection: close";
        _ = write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}");
    }
    Ok(())
}

fn requested(stream: &TcpStream) -> Option<String> {
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    let lines = BufReader::new(stream.take(MAX_REQUEST_BYTES)).lines().map_while(Result::ok);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    Some(request.first()?.split(' ').nth(1)?.into())
}
