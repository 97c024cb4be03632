//! The tmux menu of all sessions.

use std::io::Write;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use unicode_segmentation::UnicodeSegmentation;

use super::caller::{Caller, Outcome, own_command, own_socket};
use super::pane::{self, Client};
use crate::render::Renderer;
use crate::session::{Request, State};
use crate::system::clock;
use crate::tools::tmux;
use crate::tools::tmux::escape::{self, quoted, run_shell, unexpanded};
use crate::view::{Row, View};

/// The border, and the entry that leads to the next page.
const SPARE_LINES: usize = 3;
/// The border, the indent and the column of keys.
const SPARE_CELLS: usize = 16;
/// The border, the key and the style that leads a label.
const SPARE_BYTES: usize = 18;
const MIN_INPUT_WIDTH: usize = 20;
/// Lines of an input that cannot be allowed from the menu.
const MAX_EXCERPT: usize = 8;
/// tmux's own menu keys are left out.
const KEYS: &str = "123456789bcefimoprstuvwxz";

struct Entry {
    /// Escaped for drawing, but not yet for expansion.
    label: String,
    /// burgee's arguments; none for a line that is only to be read.
    args: Vec<String>,
    is_session: bool,
    /// Its command asks for text, so it needs a terminal.
    in_popup: bool,
}

impl Entry {
    fn new(label: impl Into<String>, args: &[&str]) -> Self {
        Self {
            label: label.into(),
            args: args.iter().map(|arg| arg.to_string()).collect(),
            is_session: false,
            in_popup: false,
        }
    }

    fn asking(label: &str, args: &[&str]) -> Self {
        Self { in_popup: true, ..Self::new(label, args) }
    }
}

/// Shows the sessions from the `skip`th on, and returns when the menu closes.
pub fn show(caller: &Caller, skip: usize) -> Result<Outcome> {
    let socket = own_socket().context("the menu is tmux's; run this inside tmux")?;
    let server = tmux::Server::at(caller.home(), &socket)?;
    let client =
        pane::choose_client(caller, &server, &socket, "")?.context("no client is attached to tmux")?;
    let view = View::of(&caller.snapshot, clock::now());
    let open = view.sessions.iter().filter(|row| !row.closed);
    let rows: Vec<_> = open.chain(view.recently_closed.iter().filter(|row| row.closed)).collect();
    if rows.is_empty() {
        return Ok(Outcome::Say("No sessions.".into()));
    }
    // tmux shows nothing at all if a menu is taller than the client.
    let room = client.height.saturating_sub(SPARE_LINES);
    ensure!(room >= 2, "the terminal is too short for a menu; make it taller");
    let entries = page(caller, &view, &rows, if skip < rows.len() { skip } else { 0 }, &client, room);

    // A file of commands may be far longer than a command line.
    let mut source = server.command();
    let mut tmux =
        source.args(["source-file", "-"]).stdin(Stdio::piped()).spawn().context("cannot start tmux")?;
    tmux.stdin
        .take()
        .context("cannot reach tmux")?
        .write_all(command(caller, &client, &entries)?.as_bytes())?;
    ensure!(tmux.wait()?.success(), "tmux could not show the menu");
    Ok(Outcome::Done)
}

fn page(
    caller: &Caller,
    view: &View,
    rows: &[&Row],
    skip: usize,
    client: &Client,
    room: usize,
) -> Vec<Entry> {
    let renderer = Renderer::new(caller.home(), &caller.snapshot.config);
    let mut alone = view.with_sessions(Vec::new());
    let mut entries = Vec::new();
    for (index, row) in rows.iter().enumerate().skip(skip) {
        let answers = match &row.request {
            Some(request) if request.questions.is_empty() => answers(row, request, client.width, room - 1),
            Some(request) => vec![Entry::asking("  Answer…", &["answer", &request.id])],
            None if row.can_reply && row.is_unseen() => {
                vec![Entry::asking("  Reply…", &["reply", &row.r#ref])]
            }
            None => Vec::new(),
        };
        if entries.len() + 1 + answers.len() > room {
            let label = format!("{} more…", rows.len() - index);
            entries
                .push(Entry::new(label, &["menu", "--client", &client.name, "--skip", &index.to_string()]));
            break;
        }
        alone.sessions = vec![(*row).clone()];
        let label = renderer.render("tmux-menu", &alone);
        let verb = if row.state == State::Ended { "resume" } else { "jump" };
        let entry = Entry::new(
            cut(label.trim(), client.width.saturating_sub(SPARE_BYTES)),
            &[verb, &row.r#ref, "--client", &client.name],
        );
        entries.push(Entry { is_session: true, ..entry });
        entries.extend(answers);
    }
    entries
}

/// Fits an escaped label in `room` bytes: tmux marks one as cut going by those, styles included, and would
/// drop its start. The styles go first, then its end.
fn cut(label: &str, room: usize) -> String {
    if label.len() <= room {
        return label.into();
    }
    let (mut pieces, mut rest) = (Vec::new(), label);
    while let Some(grapheme) = rest.graphemes(true).next() {
        let (bytes, is_text) = match rest.as_bytes() {
            [b'#', b'#', ..] => (2, true),
            [b'#', b'[', ..] => (rest.find(']').map_or(rest.len(), |end| end + 1), false),
            // Some characters fuse with a `#` that follows, which would split its pair.
            _ => (grapheme.find('#').filter(|hash| *hash > 0).unwrap_or(grapheme.len()), true),
        };
        pieces.extend(is_text.then_some(&rest[..bytes]));
        rest = &rest[bytes..];
    }
    let mut length: usize = pieces.iter().map(|piece| piece.len()).sum();
    let ellipsis = if length > room { "…" } else { "" };
    while let Some(piece) = pieces.pop_if(|_| length + ellipsis.len() > room) {
        length -= piece.len();
    }
    pieces.concat().trim_end_matches([' ', '·', '…']).to_owned()
        + if pieces.ends_with(&["…"]) { "…" } else { ellipsis }
}

/// Allow is offered only beneath the whole of what it would run. Otherwise: its start, and why.
fn answers(row: &Row, request: &Request, client_width: usize, room: usize) -> Vec<Entry> {
    let width = client_width.saturating_sub(SPARE_CELLS);
    let mut entries = Vec::new();
    for line in row.input.iter().take(if width >= MIN_INPUT_WIDTH { room } else { 0 }) {
        for (index, part) in wrapped(line, width).iter().enumerate() {
            let margin = if index == 0 { '│' } else { '┆' };
            entries.push(Entry::new(format!("  {margin} {}", escape::drawn(part)), &[]));
        }
    }
    if request.can_allow && !entries.is_empty() && entries.len() + 2 <= room {
        entries.push(Entry::new("  Allow", &["allow", &request.id]));
    } else {
        let why = request.objection.clone().unwrap_or(format!("too long; see burgee show {}", row.short_id));
        entries.truncate(MAX_EXCERPT.min(room.saturating_sub(2)));
        entries.push(Entry::new(cut(&format!("  Cannot allow: {why}"), width), &[]));

        entries.truncate(room.saturating_sub(1));
    }
    entries.push(Entry::new("  Deny", &["deny", &request.id]));
    entries
}

fn wrapped(line: &str, width: usize) -> Vec<String> {
    let mut parts = vec![String::new()];
    let mut used = 0;
    for grapheme in line.graphemes(true) {
        // Bytes, once escaped, and not cells: tmux 3.3 marks a label as cut going by those.
        let cells = grapheme.len() + usize::from(grapheme.contains('#'));
        if used + cells > width {
            parts.push(String::new());
            used = 0;
        }
        used += cells;
        parts.last_mut().into_iter().for_each(|part| part.push_str(grapheme));
    }
    parts
}

fn command(caller: &Caller, client: &Client, entries: &[Entry]) -> Result<String> {
    let mut words: Vec<String> =
        ["display-menu", "-c", &client.name, "-x", "C", "-y", "C", "-T", " burgee ", "--"]
            .map(Into::into)
            .into();
    let mut keys = KEYS.chars();
    for Entry { label, args, is_session, in_popup } in entries {
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let line = shlex::try_join(own_command(caller.home(), &args)?.iter().map(String::as_str))?;
        // A leading `-` makes an entry inert, so a real one never starts with its own text.
        let lead = if args.is_empty() { "-" } else { "#[default]" };
        words.push(escape::with_options(&format!("{lead}{label}")));
        words.push(is_session.then(|| keys.next()).flatten().map(String::from).unwrap_or_default());
        // tmux shows what the command prints, which is then only a complaint.
        let action = unexpanded(&match in_popup {
            true => format!("display-popup -EE -w 90% {}", quoted(&line)),
            false => run_shell(&format!("{line} 2>&1 >/dev/null; :")),
        });
        words.push(if args.is_empty() { String::new() } else { action });
    }
    Ok(words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ") + "\n")
}
