//! Helpers that give a value. What they give is escaped like any other text, and unknown in is unknown out.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Args, Function, Helper};
use crate::config::outputs::Host;
use crate::render::layout::MAX_CELLS;
use crate::render::value::Value;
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
    helper(("glyph", "NAME"), "The theme's glyph for a state or any other name in its `[glyphs]`.",
        r#"{{glyph "working"}}"#, |args| args.stage.theme.glyph(&args.get(0).text()).into()),
    helper(("symbol", "NAME"), "The theme's SF Symbol for a name, for SwiftBar's `sfimage=`.",
        r#"{{symbol "permission"}}"#, |args| args.stage.theme.symbols.get(&*args.get(0).text()).map(String::as_str).into()),
    helper(("color", "ROLE"), "A colour as the host spells it, for SwiftBar's `color=` or tmux's `#[fg=]`.",
        r#"{{color "done"}}"#, color),
    helper(("run", "ARGUMENT…"), "After SwiftBar's `|`, makes a click run burgee with these arguments. Tick ids, never text. With an unknown one, the click does nothing.",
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
    helper(("plural", "COUNT ONE [MANY]"), "A count with its noun, which takes an `s` unless you give the plural.",
        r#"{{plural counts.total "session"}}"#, plural),
    helper(("add", "A B"), "A sum.", "{{add counts.done counts.idle}}", |args| arithmetic(args, |a, b| a + b)),
    helper(("sub", "A B"), "A difference.", "{{sub counts.total counts.idle}}", |args| arithmetic(args, |a, b| a - b)),
    helper(("mul", "A B"), "A product.", "{{mul 0.42 100}}", |args| arithmetic(args, |a, b| a * b)),
    helper(("div", "A B"), "A quotient.", "{{div 90000 1000}}", |args| arithmetic(args, |a, b| a / b)),

    helper(("cut", "TEXT CELLS"), "Text cut to a width in cells, with an ellipsis.",
        r#"{{cut "Fix the login test" 12}}"#, |args| text(args, |text| args.stage.cut(text, count(args, 1, MAX_CELLS)))),
    helper(("start", "TEXT COUNT"), "The first so many characters, with no ellipsis.",
        "{{start sessions.[0].id 8}}", |args| text(args, |text| text.chars().take(count(args, 1, 0)).collect())),
    helper(("wrap", "TEXT CELLS"), "A list of lines no wider than so many cells.",
        r#"{{#each (wrap "Fix the login test" 10)}}[{{this}}]{{/each}}"#,
        |args| cells::wrap(&args.get(0).text(), count(args, 1, MAX_CELLS)).into_iter().map(Value::from).collect()),
    helper(("pad", "TEXT CELLS left="), "Text padded with spaces to a width in cells; on the left with `left=true`.",
        r#"[{{pad "api" 6}}]"#, pad),
    helper(("upper", "TEXT"), "Text in capitals.", r#"{{upper "api"}}"#, |args| text(args, str::to_uppercase)),
    helper(("lower", "TEXT"), "Text in small letters.", r#"{{lower "API"}}"#, |args| text(args, str::to_lowercase)),
    helper(("capital", "TEXT"), "Text with a capital first letter.", r#"{{capital "shop"}}"#, capital),
    helper(("tilde", "PATH"), "A path with your home folder written as `~`.", r#"{{tilde "/srv/api"}}"#, tilde),
    helper(("concat", "VALUE…"), "Values run together as one text.",
        r#"{{concat "pr-" 7}}"#, |args| args.values.iter().map(Value::text).collect::<String>().into()),
    helper(("json", "VALUE"), "Any value as JSON, quotes included.", "{{json counts.total}}", json),

    helper(("where", "LIST FIELD [VALUE…]"), "The items whose field is one of the values, or is set at all.",
        r#"{{len (where sessions "state" "working" "compacting")}}"#, |args| filter(args, true)),
    helper(("without", "LIST FIELD [VALUE…]"), "The items that `where` would leave out.",
        r#"{{len (without sessions "needs_you")}}"#, |args| filter(args, false)),
    helper(("first", "LIST COUNT"), "The first so many items.",
        "{{len (first sessions 3)}}", |args| args.get(0).items().iter().take(count(args, 1, 0)).cloned().collect()),
    helper(("skip", "LIST COUNT"), "The items after the first so many.",
        "{{len (skip sessions 3)}}", |args| args.get(0).items().iter().skip(count(args, 1, 0)).cloned().collect()),
    helper(("sort", "LIST FIELD reverse="), "The items in order of a field, unknown last.",
        r#"{{#each (first (sort sessions "cost_usd" reverse=true) 1)}}{{project}}{{/each}}"#, sort),
    helper(("group", "LIST FIELD"), "The items in groups by a field. Each group has `key` and `items`.",
        r#"{{#each (group sessions "agent")}}{{key}}:{{len items}} {{/each}}"#, group),
    helper(("sum", "LIST FIELD"), "The total of a field; unknown if no item has it.",
        r#"{{money (sum sessions "cost_usd")}}"#, sum),
    helper(("pick", "VALUE FIELD…"), "An object, or each object of a list, with only these fields. `\"plan.done\"` keeps part of one.",
        r#"{{json (pick counts "working" "done")}}"#, |args| pick(args.get(0), &args.values[1..].iter().map(Value::text).collect::<Vec<_>>())),
    helper(("len", "VALUE"), "How many items or characters there are.", "{{len sessions}}", len),
    helper(("lookup", "VALUE KEY"), "A field or item whose name is itself a value.",
        r#"{{lookup counts "idle"}}"#, |args| args.get(0).lookup(&args.get(1).text())),
    helper(("log", "[VALUE…]"), "Prints nothing, for templates written for Handlebars.js. To see a value, use `json`.",
        "[{{log counts}}]", |_| Value::Null),
    helper(("contains", "WHOLE PART"), "Whether a text or a list holds something.",
        r#"{{contains "fix-login" "fix"}}"#, contains),

    helper(("default", "VALUE…"), "The first value that is neither unknown nor empty text.",
        r#"{{default null "untitled"}}"#, |args| args.values.iter().find(|value| is_known(value)).cloned().into()),
    helper(("known", "VALUE"), "Whether there is a value, even 0 or false.",
        "{{known counts.error}}", |args| is_known(args.get(0)).into()),
    helper(("choose", "TEST THEN [ELSE]"), "One of two values.",
        r#"{{choose counts.needs_you "look" "relax"}}"#, |args| args.get(if args.get(0).is_true() { 1 } else { 2 }).clone()),
    helper(("eq", "A B"), "Whether two values are equal.", "{{eq 1 1}}", |args| (args.get(0) == args.get(1)).into()),
    helper(("ne", "A B"), "Whether they differ.", "{{ne 1 1}}", |args| (args.get(0) != args.get(1)).into()),
    helper(("gt", "A B"), "Whether the first is greater.", "{{gt 2 1}}", |args| ordered(args, Ordering::is_gt)),
    helper(("gte", "A B"), "Whether it is greater or equal.", "{{gte 2 2}}", |args| ordered(args, Ordering::is_ge)),
    helper(("lt", "A B"), "Whether it is less.", "{{lt 2 1}}", |args| ordered(args, Ordering::is_lt)),
    helper(("lte", "A B"), "Whether it is less or equal.", "{{lte 2 2}}", |args| ordered(args, Ordering::is_le)),
    helper(("and", "VALUE…"), "Whether all hold.", "{{and 1 0}}", |args| args.values.iter().all(Value::is_true).into()),
    helper(("or", "VALUE…"), "Whether any holds.", "{{or 1 0}}", |args| args.values.iter().any(Value::is_true).into()),
    helper(("not", "VALUE"), "Whether it does not hold.", "{{not 0}}", |args| (!args.get(0).is_true()).into()),
];

fn is_known(value: &Value) -> bool {
    !matches!(value, Value::Null) && *value != "".into()
}

fn count(args: &Args, index: usize, otherwise: usize) -> usize {
    args.get(index).number().map_or(otherwise, |number| number as usize)
}

fn text<'a>(args: &Args, change: impl Fn(&str) -> String) -> Value<'a> {
    match args.get(0) {
        Value::Markup(colored) => change(&cells::without_escapes(colored)).into(),
        other => is_known(other).then(|| change(&other.text())).into(),
    }
}

fn ordered<'a>(args: &Args, accept: fn(Ordering) -> bool) -> Value<'a> {
    args.get(0).compare(args.get(1)).is_some_and(accept).into()
}

fn arithmetic<'a>(args: &Args, operation: fn(f64, f64) -> f64) -> Value<'a> {
    args.get(0).number().zip(args.get(1).number()).map(|(a, b)| operation(a, b)).into()
}

fn color<'a>(args: &Args<'a>) -> Value<'a> {
    match (args.stage.color(&args.get(0).text()), args.stage.host) {
        (Some(color), host) => Value::Markup(style::name(color, host).into()),
        (None, Host::Tmux) => "default".into(),
        (None, _) => Value::Null,
    }
}

fn run<'a>(args: &Args<'a>) -> Value<'a> {
    let arguments = args.values.iter().map(|value| value.text().into());
    let action = || Value::Markup(swiftbar::action(args.stage.renderer.program(), arguments).into());
    args.values.iter().all(|value| *value != Value::Null).then(action).into()
}

fn level<'a>(args: &Args<'a>) -> Value<'a> {
    let reached = |index, usual| args.get(0).number() >= args.get(index).number().or(Some(usual));
    let level = [(reached(2, 90.0), "high"), (reached(1, 70.0), "warn")].into_iter().find(|level| level.0);
    args.get(0).number().map(|_| level.map_or("ok", |level| level.1)).into()
}

fn bar<'a>(args: &Args<'a>) -> Value<'a> {
    let (cells, theme) = (count(args, 1, 10).min(MAX_CELLS), args.stage.theme);
    let draw = |full| theme.glyph("bar_full").repeat(full) + &theme.glyph("bar_empty").repeat(cells - full);
    args.get(0).number().map(|percent| draw(format::filled(percent, cells))).into()
}

fn duration<'a>(args: &Args, usual_units: usize, seconds: impl Fn(i64) -> i64) -> Value<'a> {
    let units = args.option("units").number().map_or(usual_units, |units| units as usize);
    args.get(0).number().map(|time| format::duration(seconds(time as i64), units)).into()
}

fn clock<'a>(args: &Args<'a>) -> Value<'a> {
    let words = |time: f64| match args.get(1) {
        Value::Null => format::clock(time as i64, args.stage.now),
        pattern => format::local_time(time as i64, &pattern.text()),
    };
    args.get(0).number().and_then(words).into()
}

fn round<'a>(args: &Args<'a>) -> Value<'a> {
    let scale = 10_f64.powi(count(args, 1, 0).min(9) as i32);
    args.get(0).number().map(|number| (number * scale).round() / scale).into()
}

fn plural<'a>(args: &Args<'a>) -> Value<'a> {
    text(args, |count| match args.get(2) {
        _ if count == "1" => format!("1 {}", args.get(1).text()),
        Value::Null => format!("{count} {}s", args.get(1).text()),
        many => format!("{count} {}", many.text()),
    })
}

fn pad<'a>(args: &Args<'a>) -> Value<'a> {
    let text = args.get(0).text();
    let padding = cells::padding(&text, count(args, 1, 0).min(MAX_CELLS));
    if args.option("left").is_true() { format!("{padding}{text}") } else { format!("{text}{padding}") }.into()
}

fn capital<'a>(args: &Args<'a>) -> Value<'a> {
    text(args, |text| text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect())
}

fn tilde<'a>(args: &Args<'a>) -> Value<'a> {
    text(args, |path| match std::path::Path::new(path).strip_prefix(&args.stage.renderer.home.user) {
        Ok(rest) => format!("~/{}", rest.display()).trim_end_matches('/').into(),
        Err(_) => path.into(),
    })
}

fn json<'a>(args: &Args<'a>) -> Value<'a> {
    let json = serde_json::to_string(args.get(0)).unwrap_or_default();
    match (args.stage.host, args.get(0)) {
        (Host::Waybar, Value::Text(text)) => {
            Value::Markup(serde_json::Value::from(host::pango(text)).to_string().into())
        }
        (Host::Json | Host::Waybar, _) => Value::Markup(json.into()),
        _ => json.into(),
    }
}

fn filter<'a>(args: &Args<'a>, keep: bool) -> Value<'a> {
    let (field, wanted) = (args.get(1).text(), &args.values[2..]);
    let fits = |value: &Value<'a>| if wanted.is_empty() { value.is_true() } else { wanted.contains(value) };
    args.get(0).items().iter().filter(|item| fits(item.at(&field)) == keep).cloned().collect()
}

fn sort<'a>(args: &Args<'a>) -> Value<'a> {
    let (field, reverse) = (args.get(1).text(), args.option("reverse").is_true());
    let mut items = args.get(0).items().to_vec();
    items.sort_by(|a, b| {
        let (a, b) = (a.at(&field), b.at(&field));
        let order = match (a, b) {
            (Value::Number(a), Value::Number(b)) => a.total_cmp(b),
            (Value::Number(_), _) => Ordering::Less,
            (_, Value::Number(_)) => Ordering::Greater,
            _ => a.text().to_lowercase().cmp(&b.text().to_lowercase()),
        };
        is_known(b).cmp(&is_known(a)).then(if reverse { order.reverse() } else { order })
    });
    items.into_iter().collect()
}

fn group<'a>(args: &Args<'a>) -> Value<'a> {
    let (field, mut groups) = (args.get(1).text(), Vec::<(&Value, Vec<Value>)>::new());
    for item in args.get(0).items() {
        match groups.iter_mut().find(|group| group.0 == item.at(&field)) {
            Some(group) => group.1.push(item.clone()),
            None => groups.push((item.at(&field), vec![item.clone()])),
        }
    }
    let entry = |(key, items): (&Value<'a>, Vec<Value<'a>>)| {
        Value::map([("key".into(), key.clone()), ("items".into(), Value::List(items.into()))])
    };
    groups.into_iter().map(entry).collect()
}

fn sum<'a>(args: &Args<'a>) -> Value<'a> {
    let field = args.get(1).text();
    args.get(0).items().iter().filter_map(|item| item.at(&field).number()).reduce(|a, b| a + b).into()
}

fn pick<'a>(value: &Value<'a>, fields: &[Cow<str>]) -> Value<'a> {
    match value {
        Value::List(items) => items.iter().map(|item| pick(item, fields)).collect(),
        Value::Map(_) => {
            let mut names: Vec<_> = fields.iter().filter_map(|field| field.split('.').next()).collect();
            names.dedup();
            Value::map(names.into_iter().map(|name| {
                let parts = fields.iter().filter_map(|field| field.strip_prefix(name)?.strip_prefix('.'));
                let (parts, whole): (Vec<_>, _) = (parts.map(Cow::from).collect(), value.get(name));
                (name.to_owned().into(), if parts.is_empty() { whole.clone() } else { pick(whole, &parts) })
            }))
        }
        _ => Value::Null,
    }
}

fn len<'a>(args: &Args<'a>) -> Value<'a> {
    match args.get(0) {
        Value::Map(entries) => entries.len(),
        Value::Text(text) => text.chars().count(),
        other => other.items().len(),
    }
    .into()
}

fn contains<'a>(args: &Args<'a>) -> Value<'a> {
    match args.get(0) {
        Value::Text(text) => text.contains(&*args.get(1).text()),
        other => other.items().contains(args.get(1)),
    }
    .into()
}
