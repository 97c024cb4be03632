//! A SwiftBar menu, read into what `burgee-tray` shows.

use std::iter::Peekable;

use super::swiftbar::Item;
use super::theme::Theme;
use crate::tools::tray::protocol::{Badge, Entry, Icon, Menu, Shape};
use crate::view::Counts;

/// Each state's badge, and the sign on it in a row.
const STATES: [(&str, Shape, &str); 8] = [
    ("permission", Shape::Square, "!"),
    ("question", Shape::Square, "?"),
    ("error", Shape::Square, "×"),
    ("working", Shape::Disc, "▶"),
    ("compacting", Shape::Disc, "▶"),
    ("done", Shape::Leaf, "✓"),
    ("idle", Shape::Ring, ""),
    ("ended", Shape::Ring, "×"),
];

/// SF Symbols, and the freedesktop icons like them.
const ICONS: [(&str, &str); 21] = [
    ("arrow.clockwise", "view-refresh"),
    ("arrow.up.forward.app", "go-jump"),
    ("arrowshape.turn.up.left", "mail-reply-sender"),
    ("bell", "preferences-system-notifications"),
    ("bell.slash", "notifications-disabled"),
    ("checkmark.circle", "object-select"),
    ("ellipsis", "view-more"),
    ("ellipsis.circle", "view-more"),
    ("envelope.badge", "mail-unread"),
    ("eye", "view-reveal"),
    ("eye.slash", "view-conceal"),
    ("folder", "folder"),
    ("gearshape", "emblem-system"),
    ("pencil", "document-edit"),
    ("plus", "list-add"),
    ("square.and.pencil", "document-edit"),
    ("stop.circle", "process-stop"),
    ("terminal", "utilities-terminal"),
    ("text.bubble", "document-edit"),
    ("xmark.circle", "window-close"),
    ("zzz", "alarm"),
];

pub fn menu(output: &str, counts: &Counts, theme: &Theme) -> Menu {
    let (bar, body) = output.split_once("\n---\n").unwrap_or((output, ""));
    let title: Vec<_> = bar.lines().filter_map(|line| Item::read(line).title).collect();
    let entries = entries(&mut body.lines().map(Item::read).peekable(), 0, theme);
    Menu { badge: summary(counts, theme), title: title.join("\n"), entries }
}

fn summary(counts: &Counts, theme: &Theme) -> Badge {
    let waiting = counts.needs_you + counts.died;
    let (state, count) = match counts {
        Counts { permission: 1.., .. } => ("permission", waiting),
        Counts { question: 1.., .. } => ("question", waiting),
        _ if waiting > 0 => ("error", waiting),
        Counts { working: 1.., .. } => ("working", counts.working),
        Counts { done: 1.., .. } => ("done", counts.done),
        _ => ("idle", counts.idle),
    };
    let sign = if count == 0 { "⚑".into() } else { count.min(99).to_string() };
    Badge { sign, ..badge(state, theme).unwrap_or_default() }
}

fn badge(state: &str, theme: &Theme) -> Option<Badge> {
    let &(_, shape, sign) = STATES.iter().find(|known| known.0 == state)?;
    Some(Badge { shape, color: theme.color(state)?.dark, sign: sign.into() })
}

fn entries<'a>(
    items: &mut Peekable<impl Iterator<Item = Item<'a>>>,
    depth: usize,
    theme: &Theme,
) -> Vec<Entry> {
    let mut found = Vec::new();
    while let Some(item) = items.next_if(|item| item.depth >= depth) {
        let (submenu, command) = (entries(items, item.depth + 1, theme), command(&item));
        let is_on = |key| item.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        // SwiftBar shows an alternate only while Option is held.
        if is_on("alternate") || item.get("dropdown") == Some("false") {
            continue;
        }
        found.push(Entry {
            enabled: !command.is_empty() || item.get("color").is_some() || is_on("refresh"),
            checked: is_on("checked"),
            icon: item.get("sfimage").and_then(|symbol| icon(symbol, theme)),
            label: item.title,
            command,
            submenu,
        });
    }
    found
}

fn command(item: &Item) -> Vec<String> {
    let Some(program) = item.get("bash").or(item.get("shell")) else {
        return item.get("href").map_or(Vec::new(), |url| vec!["xdg-open".into(), url.into()]);
    };
    let number = |key: &str| key.to_lowercase().strip_prefix("param")?.parse::<u32>().ok();
    let arguments: std::collections::BTreeMap<_, _> =
        item.parameters.iter().filter_map(|(key, value)| Some((number(key)?, *value))).collect();
    [program].into_iter().chain(arguments.into_values()).map(Into::into).collect()
}

fn icon(symbol: &str, theme: &Theme) -> Option<Icon> {
    let states = theme.symbols.iter().filter(|(_, drawn)| *drawn == symbol);
    let named = || ICONS.iter().find(|icon| icon.0 == symbol).map(|icon| format!("{}-symbolic", icon.1));
    states
        .filter_map(|(state, _)| badge(state, theme))
        .next()
        .map(Icon::Badge)
        .or_else(|| named().map(Icon::Named))
}
