//! Helpers that wrap part of a template.

use serde_json::Value as Json;

use crate::config::outputs::Host;
use crate::render::adapter::call::{Args, Block, Call, Helper, Outcome, State, fail};
use crate::render::adapter::json::{self, Read};
use crate::render::cells::{self, filled_lines};
use crate::render::layout::{self, Line, Segment};
use crate::render::link::Url;
use crate::render::style::Style;

/// An option that compiling gives to a block whose closing tag has its line to itself.
pub const ENDS_LINE: &str = "=ends_line";
/// One that it gives to a `with` whose value comes from a helper.
pub const COMPUTED: &str = "=computed";
const USUAL_PRIORITY: f64 = 50.0;
const MAX_SEGMENTS: usize = 200;

pub const BLOCKS: &[Helper<Block>] = &[
    Helper {
        name: "if",
        takes: "VALUE includeZero=",
        about: "Prints its body unless the value is null, false, 0 or empty; otherwise what follows `{{else}}`.",
        example: "{{#if counts.needs_you}}look{{else}}relax{{/if}}",
        run: |call| call.branch(holds(&call.args)),
    },
    Helper {
        name: "unless",
        takes: "VALUE includeZero=",
        about: "The opposite of `if`.",
        example: "{{#unless problems}}all is well{{/unless}}",
        run: |call| call.branch(!holds(&call.args)),
    },
    Helper {
        name: "each",
        takes: "LIST",
        about: "Repeats its body for each item, with `@index`, `@key`, `@first` and `@last`.",
        example: "{{#each (first sessions 2)}}{{project}} {{/each}}",
        run: each,
    },
    Helper {
        name: "with",
        takes: "VALUE",
        about: "Steps into a value, if there is one.",
        example: "{{#with sessions.[0]}}{{project}}{{/with}}",
        run: with,
    },
    Helper {
        name: "join",
        takes: "[SEPARATOR]",
        about: "Puts the lines inside it on one line, leaving out the empty ones. The separator is the theme's \
                unless you give one.",
        example: "{{#join \", \"}}{{counts.working}} working{{/join}}",
        run: |call| {
            let joined = layout::join(&call.capture()?, &separator(call));
            print(call, &joined)
        },
    },
    Helper {
        name: "paint",
        takes: "COLOR fill= bold=",
        about: "Colours its body, on any host, by a role of the theme or `#rrggbb`. `fill=true` colours the \
                background instead. In SwiftBar it colours the whole line.",
        example: "{{#paint \"permission\" bold=true}}{{counts.needs_you}}{{/paint}}",
        run: paint,
    },
    Helper {
        name: "link",
        takes: "URL",
        about: "Makes its body a link, if the URL is `https:`, `http:` or `mailto:` and the host has links. In \
                SwiftBar it links the whole line.",
        example: "{{#link \"https://example.com\"}}text{{/link}}",
        run: link,
    },
    Helper {
        name: "line",
        takes: "[SEPARATOR] width=",
        about: "Joins its segments, dropping whole ones until the rest fit.",
        example: "{{#line width=8}}{{#segment 9}}kept{{/segment}}{{#segment 1}}dropped{{/segment}}{{/line}}",
        run: line,
    },
    Helper {
        name: "segment",
        takes: "[PRIORITY] color= attach=",
        about: "One part of a `line`. The lowest priority goes first (50 unless given). `attach=true` ties it to \
                the segment before. `color=` is the text's colour, or the background in a powerline theme.",
        example: "{{#line}}{{#segment 90 color=\"working\"}}{{counts.working}} working{{/segment}}{{/line}}",
        run: segment,
    },
    Helper {
        name: "submenu",
        takes: "",
        about: "In SwiftBar, makes its lines the previous line's submenu.",
        example: "{{#submenu}}An item{{/submenu}}",
        run: |call| {
            let items = call.capture()?;
            let indent = if call.args.stage.host == Host::SwiftBar { "--" } else { "  " };
            let mut lines: Vec<_> = filled_lines(&items).skip_while(|line| *line == "---").collect();
            while lines.pop_if(|line| *line == "---").is_some() {}
            call.print(&lines.into_iter().flat_map(|line| [indent, line, "\n"]).collect::<String>())
        },
    },
    Helper {
        name: "table",
        takes: "drop= keep=",
        about: "Lines up its rows in columns that fit the terminal. `drop=[3, 2]` lets the third, \
                then the second, go when it is narrow. `keep=[1]` cuts the first only when nothing else can give.",
        example: "{{#table}}{{#row}}one cell{{/row}}{{/table}}",
        run: |call| {
            let rows = call.capture()?;
            let columns = |name| -> Vec<_> {
                call.args
                    .option(name)
                    .items()
                    .iter()
                    .filter_map(|column| (column.number()? as usize).checked_sub(1))
                    .collect()
            };
            call.print(&layout::table(call.args.stage, &rows, &columns("drop"), &columns("keep")))
        },
    },
    Helper {
        name: "row",
        takes: "",
        about: "A row of a `table`; each line is a cell.",
        example: "{{#table}}{{#row}}one cell{{/row}}{{/table}}",
        run: |call| {
            let cells = call.capture()?;
            let row: String =
                cells.lines().map(|cell| format!("{}{}", cell.trim_ascii(), layout::CELL)).collect();
            call.print(&(row + "\n"))
        },
    },
    Helper {
        name: "raw",
        takes: "",
        about: "With four braces, prints its body untouched.",
        example: "{{{{raw}}}}{{as typed}}{{{{/raw}}}}",
        run: |call| call.branch(true),
    },
];

fn holds(args: &Args) -> bool {
    args.get(0).is_true() || args.get(0).is_number() && args.option("includeZero").is_true()
}

fn each(call: &mut Call) -> Outcome {
    let entries = json::entries(call.args.root, &call.args.keep(0));
    let count = entries.len();
    for (index, (key, item)) in entries.into_iter().enumerate() {
        call.args.state.lock().loops.push((key.clone(), index, count));
        call.within(item, key)?;
        call.args.state.lock().loops.pop();
    }
    if count == 0 { call.branch(false) } else { Ok(()) }
}

fn with(call: &mut Call) -> Outcome {
    // `{{#with (len list)}}` is how templates leave out a count of 0.
    let (value, is_computed) = (call.args.get(0), call.args.option(COMPUTED).is_true());
    match value.is_true() || value.is_number() && !is_computed {
        true => call.within(call.args.keep(0), Json::Null),
        false => call.branch(false),
    }
}

/// A block that names a value, as in `{{#sessions}}`.
pub fn section(call: &mut Call) -> Outcome {
    match call.args.get(0) {
        value @ (Json::Bool(_) | Json::Null) => call.branch(value.is_true()),
        list if list.is_array() && list.as_markup().is_none() => each(call),
        _ => call.within(call.args.keep(0), Json::Null),
    }
}

/// Prints a block's one line, and gives back the line break that Handlebars takes from a closing tag
/// that stands alone.
fn print(call: &Call, line: &str) -> Outcome {
    call.print(line)?;
    call.print(if call.args.option(ENDS_LINE).is_true() { "\n" } else { "" })
}

/// One that the template gives is syntax, like the text around its tags.
fn separator(call: &Call) -> String {
    let (stage, style) = (call.args.stage, call.args.state.lock().style);
    match call.args.get(0) {
        Json::Null if matches!(stage.host, Host::Terminal | Host::StatusLine) && style.fill.is_none() => {
            Style { color: stage.ink("muted"), ..style }.apply(
                stage.theme.glyph("separator"),
                style,
                stage.host,
            )
        }
        Json::Null => stage.escaped(stage.theme.glyph("separator")),
        given if matches!(stage.host, Host::Json | Host::Waybar) => given.text().replace('\n', "\\n"),
        given => {
            let mut syntax = String::new();
            stage.host.pass(&given.text(), &mut syntax);
            syntax
        }
    }
}

/// What `body` prints with `style` in force, so that colours inside it return to that.
fn capture_in(call: &mut Call, style: Style) -> Outcome<String> {
    let outer = std::mem::replace(&mut call.args.state.lock().style, style);
    let text = call.capture()?;
    call.args.state.lock().style = outer;
    Ok(text)
}

fn paint(call: &mut Call) -> Outcome {
    let (args, stage, outer) = (call.args, call.args.stage, call.args.state.lock().style);
    let color = stage.color(&args.get(0).text());
    let bold = outer.bold || stage.colored && args.option("bold").is_true();
    let style = match color {
        Some(_) if args.option("fill").is_true() => {
            Style { color: stage.color("on_fill"), fill: color, bold }
        }
        Some(_) if outer.fill.is_none() => Style { color: stage.ink(&args.get(0).text()), bold, ..outer },
        // Only the neutral background can carry text of any colour.
        Some(_) if outer.fill == stage.color("surface") => Style { color, bold, ..outer },
        _ => Style { bold, ..outer },
    };
    let text = capture_in(call, style)?;
    print_each_line(call, &text, |line| style.apply(line, outer, stage.host))
}

fn link(call: &mut Call) -> Outcome {
    let (stage, url) = (call.args.stage, Url::parse(&call.args.get(0).text()));
    let text = call.capture()?;
    print_each_line(call, &text, |line| {
        url.as_ref().map_or_else(|| line.into(), |url| url.apply(line, stage.host, stage.colored))
    })
}

fn print_each_line(call: &Call, text: &str, wrap: impl Fn(&str) -> String) -> Outcome {
    match text.contains('\n') {
        true => filled_lines(text).try_for_each(|line| call.print(&(wrap(line) + "\n"))),
        false => call.print(&wrap(text)),
    }
}

fn line(call: &mut Call) -> Outcome {
    let (args, stage, separator) = (call.args, call.args.stage, separator(call));
    // Other hosts' markup cannot be told from their text, so it cannot be measured.
    let measurable = matches!(stage.host, Host::Plain | Host::Terminal | Host::StatusLine);
    let width = args.option("width").number().map(|width| width as usize).filter(|_| measurable);
    let columns = width.or(stage.columns);
    // Names are drawn whole at first, and cut only by as much as the line is then too wide.
    let (mut segments, can_shrink) = segments_of(call, columns.map(|_| 0))?;
    if let Some(columns) = columns.filter(|_| can_shrink)
        && let excess @ 1.. =
            cells::width(&layout::draw(stage, &segments, &separator)).saturating_sub(columns)
    {
        segments = segments_of(call, Some(excess))?.0;
    }
    args.state
        .lock()
        .spend(segments.iter().map(|segment| segment.text.len()).sum::<usize>() * segments.len() / 64)?;
    let line = layout::fit(stage, segments, &separator, columns.unwrap_or(usize::MAX));
    print(call, &width.map(|width| cells::fill(&line, width.min(layout::MAX_CELLS))).unwrap_or(line))
}

/// With `excess` cells taken from its names, and whether they have more to give.
fn segments_of(call: &mut Call, excess: Option<usize>) -> Outcome<(Vec<Segment>, bool)> {
    let mut state = call.args.state.lock();
    let (start, outer_excess) = (state.out.len(), state.excess);
    let outer = state.line.replace(Line { start, segments: Vec::new() });
    state.excess = excess.map(|excess| (excess, false));
    drop(state);
    call.branch(true)?;
    let mut state = call.args.state.lock();
    let segments = take_line(&mut state).map(|line| line.segments).unwrap_or_default();
    let can_shrink = state.excess.is_some_and(|excess| excess.1);
    (state.line, state.excess) = (outer, outer_excess);
    match segments.len() > MAX_SEGMENTS {
        true => Err(fail(format!("a line can hold {MAX_SEGMENTS} segments; use (first LIST 10)"))),
        false => Ok((segments, can_shrink)),
    }
}

/// Text in a `line` but in no segment is a segment that goes last.
fn take_line(state: &mut State) -> Option<Line> {
    let mut line = state.line.take()?;
    let text = layout::join(&state.take_from(line.start), " ");
    line.segments.extend((!text.is_empty()).then_some(Segment {
        text,
        priority: f64::MAX,
        attached: false,
        fill: None,
    }));
    Some(line)
}

fn segment(call: &mut Call) -> Outcome {
    let (args, stage, outer) = (call.args, call.args.stage, call.args.state.lock().style);
    let line = take_line(&mut call.args.state.lock());
    let color = stage.color(&args.option("color").text());
    let drawable = matches!(stage.host, Host::Terminal | Host::StatusLine | Host::Tmux) && line.is_some();
    let style = match (drawable && !stage.theme.glyph("powerline").is_empty(), color) {
        (true, Some(_)) => Style { color: stage.color("on_fill"), fill: color, ..outer },
        (true, None) => Style { color: stage.color("on_surface"), fill: stage.color("surface"), ..outer },
        (false, _) if outer.fill.is_none() => {
            Style { color: stage.ink(&args.option("color").text()).or(outer.color), ..outer }
        }
        (false, _) => Style { color: color.or(outer.color), ..outer },
    };
    let text = style.apply(&layout::join(&capture_in(call, style)?, " "), outer, stage.host);
    let Some(mut line) = line else { return print(call, &text) };
    let priority = args.get(0).number().unwrap_or(USUAL_PRIORITY);
    let attached = args.option("attach").is_true();
    line.segments.extend((!text.is_empty()).then_some(Segment {
        text,
        priority,
        attached,
        fill: style.fill,
    }));
    call.args.state.lock().line = Some(line);
    Ok(())
}
