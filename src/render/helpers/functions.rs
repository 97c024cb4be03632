//! Helpers that give a value. What they give is escaped like any other text, and unknown in is unknown out.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::{Value as Json, json};

use crate::config::outputs::Host;
use crate::render::adapter::call::{Args, Function, Helper, MAX_OUTPUT_BYTES};
use crate::render::adapter::json::{Read, Root, child, markup, refer};
use crate::render::layout::MAX_CELLS;
use crate::render::{cells, format, host, style, swiftbar};

const fn helper(
    (name, takes): (&'static str, &'static str),
    about: &'static str,
    example: &'static str,
    run: Function,
) -> Helper<Function> {
    Helper { name, takes, about, example, run }
}

#[rustfmt::skip]
pub const FUNCTIONS: &[Helper<Function>] = &[
    helper(("glyph", "NAME"), "The theme's glyph for a state or other name.",
        r#"{{glyph "working"}}"#, |args| args.stage.theme.glyph(&args.get(0).text()).into()),
    helper(("symbol", "NAME"), "The theme's SF Symbol for a name, for SwiftBar's `sfimage=`.",
        r#"{{symbol "permission"}}"#, |args| args.stage.theme.symbols.get(&*args.get(0).text()).map(String::as_str).into()),
    helper(("color", "ROLE"), "A colour as the host spells it, for SwiftBar's `color=` or tmux's `#[fg=]`.",
        r#"{{color "done"}}"#, color),
    helper(("run", "ARGUMENT…"), "After SwiftBar's `|`, makes a click run burgee with these arguments. Pass ids, never text. With an unknown one, the click does nothing.",
        r#"{{run "jump"}}"#, run),
    helper(("level", "NUMBER [WARN] [HIGH]"), "`ok`, `warn` or `high`, which are also colours. The thresholds are 70 and 90 unless given.",
        "{{level 75}}", level),
    helper(("bar", "PERCENT [CELLS]"), "A bar, 10 cells wide unless given.",
        "{{bar 42 8}}", bar),

    helper(("age", "TIME units="), "How long ago a time was, in its largest unit or `units=2`.",
        "{{age sessions.[0].since}}", |args| duration(args, 1, |time| args.stage.now.saturating_sub(time))),
    helper(("until", "TIME units="), "How long until a time, in its two largest units.",
        "{{until (add generated_at 7800)}}", |args| duration(args, 2, |time| time.saturating_sub(args.stage.now))),
    helper(("duration", "SECONDS units="), "A length of time, in its two largest units.",
        "{{duration 300}}", |args| duration(args, 2, |seconds| seconds)),
    helper(("clock", "TIME [FORMAT]"), "A local time, with the day if it is far off, or in a `strftime` format.",
        r#"{{clock generated_at "%Y"}}"#, clock),

    helper(("round", "NUMBER [DECIMALS]"), "A number, rounded.",
        "{{round 31.5}}", round),
    helper(("number", "NUMBER"), "A large number, shortened.",
        "{{number 84208}}", |args| args.get(0).number().map(format::compact).into()),
    helper(("money", "DOLLARS"), "An amount of US dollars.",
        "{{money 3.4}}", |args| args.get(0).number().map(format::money).into()),
    helper(("plural", "COUNT ONE [MANY]"), "A count with its noun; the plural adds `s` unless given.",
        r#"{{plural counts.total "session"}}"#, plural),
    helper(("add", "A B"), "A sum.", "{{add counts.done counts.idle}}", |args| arithmetic(args, |a, b| a + b)),
    helper(("sub", "A B"), "A difference.", "{{sub counts.total counts.idle}}", |args| arithmetic(args, |a, b| a - b)),
    helper(("mul", "A B"), "A product.", "{{mul 0.42 100}}", |args| arithmetic(args, |a, b| a * b)),
    helper(("div", "A B"), "A quotient.", "{{div 90000 1000}}", |args| arithmetic(args, |a, b| a / b)),

    helper(("cut", "TEXT CELLS left="), "Text cut to a width, with an ellipsis; at its start with `left=true`.",
        r#"{{cut "Fix the login test" 12}}"#, cut),
    helper(("shorten", "NAME CELLS [LIST] [FIELD]"), "A name cut where it is like that field of the items. In a `line`, only as far as room is short.",
        r#"{{shorten "fix-login-part-2" 12 ["fix-login-part-1"]}}"#, shorten),
    helper(("replace", "TEXT OLD NEW"), "Text with every `OLD` replaced.", r#"{{replace "jo/fix" "jo/" ""}}"#, replace),
    // It is given any variable of its name, which it must not hide.
    helper(("fill", ""), "Pushes the rest of the line to the right edge.", "{{#line width=6}}a{{fill}}b{{/line}}",
        |args| if args.get(0).is_null() { markup(&cells::FILL.to_string()) } else { args.keep(0) }),
    helper(("start", "TEXT COUNT"), "The first so many characters, with no ellipsis.",
        "{{start sessions.[0].id 8}}", |args| text(args, |text| text.chars().take(count(args, 1, 0)).collect())),
    helper(("wrap", "TEXT CELLS"), "A list of lines within that width.",
        r#"{{#each (wrap "Fix the login test" 10)}}[{{this}}]{{/each}}"#,
        |args| cells::wrap(&args.get(0).text(), count(args, 1, MAX_CELLS)).into()),
    helper(("wrap_lines", "LIST CELLS"), "As `wrap`, for lines that keep their indentation. Empty ones are left out.",
        r#"{{json (wrap_lines ["- one two", "three"] 6)}}"#, wrap_lines),
    helper(("pad", "TEXT CELLS left="), "Text padded to a width; at its start with `left=true`.",
        r#"[{{pad "api" 6}}]"#, pad),
    helper(("upper", "TEXT"), "Text in capitals.", r#"{{upper "api"}}"#, |args| text(args, str::to_uppercase)),
    helper(("lower", "TEXT"), "Text in small letters.", r#"{{lower "API"}}"#, |args| text(args, str::to_lowercase)),
    helper(("capital", "TEXT"), "Text with a capital first letter.", r#"{{capital "shop"}}"#, capital),
    helper(("tilde", "PATH"), "A path with your home folder written as `~`.", r#"{{tilde "/srv/api"}}"#, tilde),
    helper(("concat", "VALUE…"), "Values run together as one text.",
        r#"{{concat "pr-" 7}}"#, |args| args.all().map(Json::text).collect::<String>().into()),
    helper(("json", "VALUE"), "Any value as JSON, quotes included.", "{{json counts.total}}", json),

    helper(("where", "LIST FIELD [VALUE…]"), "The items whose field is one of the values, or is set at all.",
        r#"{{len (where sessions "state" "working" "compacting")}}"#, |args| filter(args, true)),
    helper(("without", "LIST FIELD [VALUE…]"), "The items that `where` would leave out.",
        r#"{{len (without sessions "needs_you")}}"#, |args| filter(args, false)),
    helper(("first", "LIST COUNT"), "The first so many items.",
        "{{len (first sessions 3)}}", |args| select(args, (0..args.get(0).items().len()).take(count(args, 1, 0)))),
    helper(("skip", "LIST COUNT"), "The items after the first so many.",
        "{{len (skip sessions 3)}}", |args| select(args, count(args, 1, 0)..args.get(0).items().len())),
    helper(("sort", "LIST FIELD reverse="), "The items in order of a field, unknown last.",
        r#"{{#each (first (sort sessions "cost_usd" reverse=true) 1)}}{{project}}{{/each}}"#, sort),
    helper(("group", "LIST FIELD"), "The items in groups by a field. Each group has `key` and `items`.",
        r#"{{#each (group sessions "agent")}}{{key}}:{{len items}} {{/each}}"#, group),
    helper(("sum", "LIST FIELD"), "The total of a field; unknown if no item has it.",
        r#"{{money (sum sessions "cost_usd")}}"#, sum),
    helper(("pick", "VALUE FIELD…"), "An object, or each object of a list, with only these fields. `\"plan.done\"` keeps part of one.",
        r#"{{json (pick counts "working" "done")}}"#, |args| pick(args.root, args.get(0), &args.all().skip(1).map(Json::text).collect::<Vec<_>>())),
    helper(("len", "VALUE"), "How many items or characters there are.", "{{len sessions}}", len),
    helper(("lookup", "VALUE KEY"), "A field or item whose name is itself a value.",
        r#"{{lookup counts "idle"}}"#, |args| if args.get(0).is_true() || args.get(0).is_array() { lookup(args) } else { args.keep(0) }),
    helper(("log", "[VALUE…]"), "Prints nothing; to see a value, use `json`.",
        "[{{log counts}}]", |_| Json::Null),
    helper(("contains", "WHOLE PART"), "Whether a text or a list holds something.",
        r#"{{contains "fix-login" "fix"}}"#, contains),

    helper(("default", "VALUE…"), "The first value that is neither unknown nor empty text.",
        r#"{{default null "untitled"}}"#, |args| args.all().position(is_known).map(|index| args.keep(index)).into()),
    helper(("known", "VALUE"), "Whether there is a value, even 0 or false.",
        "{{known counts.error}}", |args| is_known(args.get(0)).into()),
    helper(("choose", "TEST THEN [ELSE]"), "One of two values.",
        r#"{{choose counts.needs_you "look" "relax"}}"#, |args| args.keep(if args.get(0).is_true() { 1 } else { 2 })),
    helper(("eq", "A B"), "Whether two values are equal.", "{{eq 1 1}}", |args| args.root.same(args.get(0), args.get(1)).into()),
    helper(("ne", "A B"), "Whether they differ.", "{{ne 1 1}}", |args| (!args.root.same(args.get(0), args.get(1))).into()),
    helper(("gt", "A B"), "Whether the first is greater.", "{{gt 2 1}}", |args| ordered(args, Ordering::is_gt)),
    helper(("gte", "A B"), "Whether it is greater or equal.", "{{gte 2 2}}", |args| ordered(args, Ordering::is_ge)),
    helper(("lt", "A B"), "Whether it is less.", "{{lt 2 1}}", |args| ordered(args, Ordering::is_lt)),
    helper(("lte", "A B"), "Whether it is less or equal.", "{{lte 2 2}}", |args| ordered(args, Ordering::is_le)),
    helper(("and", "VALUE…"), "Whether all hold.", "{{and 1 0}}", |args| args.all().all(Json::is_true).into()),
    helper(("or", "VALUE…"), "Whether any holds.", "{{or 1 0}}", |args| args.all().any(Json::is_true).into()),
    helper(("not", "VALUE"), "Whether it does not hold.", "{{not 0}}", |args| (!args.get(0).is_true()).into()),
];

fn is_known(value: &Json) -> bool {
    !matches!(value, Json::Null) && value != ""
}

fn count(args: &Args, index: usize, otherwise: usize) -> usize {
    args.get(index).number().map_or(otherwise, |number| number as usize)
}

fn text(args: &Args, change: impl Fn(&str) -> String) -> Json {
    match args.get(0).as_markup() {
        Some(colored) => change(&cells::without_escapes(colored)).into(),
        None => is_known(args.get(0)).then(|| change(&args.get(0).text())).into(),
    }
}

/// Unknown is neither more nor less than anything.
fn ordered(args: &Args, accept: fn(Ordering) -> bool) -> Json {
    let order = match (args.get(0), args.get(1)) {
        (Json::String(a), Json::String(b)) => Some(a.cmp(b)),
        (Json::Bool(a), Json::Bool(b)) => Some(a.cmp(b)),
        (a, b) => a.number().zip(b.number()).and_then(|(a, b)| a.partial_cmp(&b)),
    };
    order.is_some_and(accept).into()
}

fn arithmetic(args: &Args, operation: fn(f64, f64) -> f64) -> Json {
    args.get(0).number().zip(args.get(1).number()).map(|(a, b)| operation(a, b)).into()
}

fn color(args: &Args) -> Json {
    match (args.stage.ink(&args.get(0).text()), args.stage.host) {
        (Some(color), host) => markup(&style::name(color, host)),
        (None, Host::Tmux) => "default".into(),
        (None, _) => Json::Null,
    }
}

fn run(args: &Args) -> Json {
    let arguments = args.all().map(|value| value.text().into());
    let action = || markup(&swiftbar::action(args.stage.program(), arguments));
    args.all().all(|value| !value.is_null()).then(action).into()
}

fn level(args: &Args) -> Json {
    let reached = |index, usual| args.get(0).number() >= args.get(index).number().or(Some(usual));
    let level = [(reached(2, 90.0), "high"), (reached(1, 70.0), "warn")].into_iter().find(|level| level.0);
    args.get(0).number().map(|_| level.map_or("ok", |level| level.1)).into()
}

fn bar(args: &Args) -> Json {
    let (cells, theme) = (count(args, 1, 10).min(MAX_CELLS), args.stage.theme);
    let draw = |full| theme.glyph("bar_full").repeat(full) + &theme.glyph("bar_empty").repeat(cells - full);
    args.get(0).number().map(|percent| draw(format::filled(percent, cells))).into()
}

fn duration(args: &Args, usual_units: usize, seconds: impl Fn(i64) -> i64) -> Json {
    let units = args.option("units").number().map_or(usual_units, |units| units as usize);
    args.get(0).number().map(|time| format::duration(seconds(time as i64), units)).into()
}

fn clock(args: &Args) -> Json {
    let words = |time: f64| match args.get(1) {
        Json::Null => format::clock(time as i64, args.stage.now),
        pattern => format::local_time(time as i64, &pattern.text()),
    };
    args.get(0).number().and_then(words).into()
}

fn round(args: &Args) -> Json {
    let scale = 10_f64.powi(count(args, 1, 0).min(9) as i32);
    args.get(0).number().map(|number| (number * scale).round() / scale).into()
}

fn plural(args: &Args) -> Json {
    text(args, |count| match args.get(2) {
        _ if count == "1" => format!("1 {}", args.get(1).text()),
        Json::Null => format!("{count} {}s", args.get(1).text()),
        many => format!("{count} {}", many.text()),
    })
}

fn cut(args: &Args) -> Json {
    let (max, ellipsis) = (count(args, 1, MAX_CELLS), args.stage.theme.glyph("ellipsis"));
    text(args, |text| match cells::width(text).saturating_sub(max) {
        excess @ 1.. if args.option("left").is_true() => {
            let ellipsis = if cells::width(ellipsis) < max { ellipsis } else { "" };
            cells::elide(text, 0, excess + cells::width(ellipsis), ellipsis)
        }
        _ => args.stage.cut(text, max),
    })
}

fn shorten(args: &Args) -> Json {
    text(args, |name| {
        let (whole, mut max) = (cells::width(name), count(args, 1, MAX_CELLS));
        if let Some((excess, can_shrink)) = &mut args.state.lock().excess {
            let saved = whole.saturating_sub(max).min(*excess);
            (*excess, *can_shrink, max) = (*excess - saved, *can_shrink || whole > max, whole - saved);
        }
        let (items, field) = (args.get(2).items().iter(), args.get(3).text());
        let others = items
            .filter_map(|item| if field.is_empty() { item } else { args.root.at(item, &field) }.as_str());
        cells::cut_apart(name, others, max, args.stage.theme.glyph("ellipsis"))
    })
}

fn replace(args: &Args) -> Json {
    let (old, new) = (args.get(1).text(), args.get(2).text());
    // Past this count the result is over the limit anyway.
    let max = if old.is_empty() { 0 } else { 1 + MAX_OUTPUT_BYTES / new.len().max(1) };
    text(args, |text| text.replacen(&*old, &new, max))
}

fn wrap_lines(args: &Args) -> Json {
    let max = count(args, 1, MAX_CELLS).min(MAX_CELLS);
    let wrap = |line: &Json| {
        let line = line.text();
        let indent = (line.len() - line.trim_start_matches(' ').len()).min(max / 2);
        let hang = if line.trim_start().starts_with("- ") { 2 } else { 0 };
        let parts = cells::wrap(&line, max.saturating_sub(indent + hang)).into_iter().enumerate();
        parts.map(move |(index, part)| " ".repeat(indent + index.min(1) * hang) + &part)
    };
    args.get(0).items().iter().flat_map(wrap).collect()
}

fn pad(args: &Args) -> Json {
    let text = args.get(0).text();
    let padding = cells::padding(&text, count(args, 1, 0).min(MAX_CELLS));
    if args.option("left").is_true() { format!("{padding}{text}") } else { format!("{text}{padding}") }.into()
}

fn capital(args: &Args) -> Json {
    text(args, |text| text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect())
}

fn tilde(args: &Args) -> Json {
    text(args, |path| match std::path::Path::new(path).strip_prefix(&args.stage.home.user) {
        Ok(rest) => format!("~/{}", rest.display()).trim_end_matches('/').into(),
        Err(_) => path.into(),
    })
}

fn json(args: &Args) -> Json {
    let mut json = String::new();
    args.root.write(args.get(0), MAX_OUTPUT_BYTES, &mut json);
    match (args.stage.host, args.get(0)) {
        (Host::Waybar, Json::String(text)) => markup(&Json::from(host::pango(text)).to_string()),
        (Host::Json | Host::Waybar, _) => markup(&json),
        _ => json.into(),
    }
}

/// Follows each further argument, as a field, an item, a character of a text, or `length`.
pub fn lookup(args: &Args) -> Json {
    let step = |owner: Json, key: &Json| match (args.root.resolve(&owner), &*key.text()) {
        (Json::String(text), "length") => text.chars().count().into(),
        (Json::String(text), index) => {
            index.parse().ok().and_then(|at| text.chars().nth(at)).map(String::from).into()
        }
        (Json::Array(items), "length") => items.len().into(),
        (value, key) => refer(owner.as_handle(), key, child(value, key)),
    };
    args.all().skip(1).fold(args.keep(0), step)
}

/// These items of the first argument.
fn select(args: &Args, indices: impl IntoIterator<Item = usize>) -> Json {
    let (items, list) = (args.get(0).items(), args.handle(0));
    indices.into_iter().map(|index| refer(list.as_deref(), index, &items[index])).collect()
}

/// Of each item of the first argument, the field that the second names.
fn fields<'a>(args: &Args<'a>) -> Vec<&'a Json> {
    let field = args.get(1).text();
    args.get(0).items().iter().map(|item| args.root.at(item, &field)).collect()
}

fn filter(args: &Args, keep: bool) -> Json {
    let (fields, wanted) = (fields(args), args.all().skip(2).collect::<Vec<_>>());
    let fits = |field: &Json| {
        if wanted.is_empty() { field.is_true() } else { wanted.iter().any(|one| args.root.same(one, field)) }
    };
    select(args, (0..fields.len()).filter(|index| fits(fields[*index]) == keep))
}

fn sort(args: &Args) -> Json {
    let (fields, reverse) = (fields(args), args.option("reverse").is_true());
    let mut indices: Vec<_> = (0..fields.len()).collect();
    indices.sort_by(|a, b| {
        let (a, b) = (fields[*a], fields[*b]);
        let order = match (a.as_f64(), b.as_f64()) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (Some(_), _) => Ordering::Less,
            (_, Some(_)) => Ordering::Greater,
            _ => a.text().to_lowercase().cmp(&b.text().to_lowercase()),
        };
        is_known(b).cmp(&is_known(a)).then(if reverse { order.reverse() } else { order })
    });
    select(args, indices)
}

fn group(args: &Args) -> Json {
    let mut groups = Vec::<(&Json, Vec<usize>)>::new();
    for (index, field) in fields(args).into_iter().enumerate() {
        match groups.iter_mut().find(|group| args.root.same(group.0, field)) {
            Some(group) => group.1.push(index),
            None => groups.push((field, vec![index])),
        }
    }
    groups.into_iter().map(|(key, indices)| json!({"key": key, "items": select(args, indices)})).collect()
}

fn sum(args: &Args) -> Json {
    fields(args).into_iter().filter_map(Json::number).reduce(|a, b| a + b).into()
}

fn pick(root: Root, value: &Json, fields: &[Cow<str>]) -> Json {
    match root.resolve(value) {
        Json::Array(items) => items.iter().map(|item| pick(root, item, fields)).collect(),
        value @ Json::Object(_) => {
            let mut names: Vec<_> = fields.iter().filter_map(|field| field.split('.').next()).collect();
            names.dedup();
            let field = |name: &str| {
                let parts = fields.iter().filter_map(|field| field.strip_prefix(name)?.strip_prefix('.'));
                let parts: Vec<_> = parts.map(Cow::from).collect();
                if parts.is_empty() { value[name].clone() } else { pick(root, &value[name], &parts) }
            };
            names.into_iter().map(|name| (name, field(name))).collect()
        }
        _ => Json::Null,
    }
}

fn len(args: &Args) -> Json {
    match args.get(0) {
        Json::Object(entries) => entries.len(),
        Json::String(text) => text.chars().count(),
        other => other.items().len(),
    }
    .into()
}

fn contains(args: &Args) -> Json {
    match args.get(0) {
        Json::String(text) => text.contains(&*args.get(1).text()),
        other => other.items().iter().any(|item| args.root.same(item, args.get(1))),
    }
    .into()
}
