//! Helpers that wrap part of a template.

use super::link::Url;
use super::{Args, BlockFunction, Helper};
use crate::config::outputs::Host;
use crate::render::Stage;
use crate::render::eval::{Outcome, Run, Turn};
use crate::render::host::filled_lines;
use crate::render::layout::{self, Line, Segment};
use crate::render::style::Style;
use crate::render::syntax::{Block, Expr};
use crate::render::value::Value;

const USUAL_PRIORITY: f64 = 50.0;
const MAX_SEGMENTS: usize = 200;

pub const BLOCKS: &[Helper<BlockFunction>] = &[
    Helper {
        name: "if",
        takes: "VALUE includeZero=",
        about: "Prints its body unless the value is null, false, 0 or empty; otherwise what follows `{{else}}`.",
        example: "{{#if counts.needs_you}}look{{else}}relax{{/if}}",
        run: |run, block, args| run.nodes(if holds(args) { &block.body } else { &block.otherwise }),
    },
    Helper {
        name: "unless",
        takes: "VALUE includeZero=",
        about: "The opposite of `if`.",
        example: "{{#unless problems}}all is well{{/unless}}",
        run: |run, block, args| run.nodes(if holds(args) { &block.otherwise } else { &block.body }),
    },
    Helper {
        name: "each",
        takes: "LIST",
        about: "Repeats its body for each item, with `@index`, `@key`, `@first` and `@last`.",
        example: "{{#each (first sessions 2)}}{{project}} {{/each}}",
        run: |run, block, args| each(run, block, args.get(0)),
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
        run: |run, block, args| {
            let separator = separator(run.stage, args.get(0), run.style);
            let joined = layout::join(&run.capture(&block.body)?, &separator);
            print(run, block, &joined)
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
        about: "Joins the segments inside it, dropping whole ones until the rest fit the width.",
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
        about: "In SwiftBar, makes the lines inside it the submenu of the line before.",
        example: "{{#submenu}}An item{{/submenu}}",
        run: |run, block, _| {
            let items = run.capture(&block.body)?;
            let indent = if run.stage.host == Host::SwiftBar { "--" } else { "  " };
            let mut lines: Vec<_> = filled_lines(&items).skip_while(|line| *line == "---").collect();
            while lines.pop_if(|line| *line == "---").is_some() {}
            run.out.extend(lines.into_iter().flat_map(|line| [indent, line, "\n"]));
            Ok(())
        },
    },
    Helper {
        name: "table",
        takes: "drop= keep=",
        about: "Lines up the rows inside it in columns that fit the terminal. `drop=[3, 2]` lets the third, \
                then the second, go when it is narrow. `keep=[1]` cuts the first only when nothing else can give.",
        example: "{{#table}}{{#row}}one cell{{/row}}{{/table}}",
        run: |run, block, args| {
            let rows = run.capture(&block.body)?;
            let columns = |name| -> Vec<_> {
                args.option(name)
                    .items()
                    .iter()
                    .filter_map(|column| (column.number()? as usize).checked_sub(1))
                    .collect()
            };
            run.out += &layout::table(run.stage, &rows, &columns("drop"), &columns("keep"));
            Ok(())
        },
    },
    Helper {
        name: "row",
        takes: "",
        about: "One row of a `table`. Each line inside it is a cell.",
        example: "{{#table}}{{#row}}one cell{{/row}}{{/table}}",
        run: |run, block, _| {
            for cell in run.capture(&block.body)?.lines() {
                run.out.push_str(cell.trim_ascii());
                run.out.push(layout::CELL);
            }
            run.out.push('\n');
            Ok(())
        },
    },
    Helper {
        name: "raw",
        takes: "",
        about: "With four braces, prints its body untouched.",
        example: "{{{{raw}}}}{{as typed}}{{{{/raw}}}}",
        run: |run, block, _| run.nodes(&block.body),
    },
];

fn holds(args: &Args) -> bool {
    args.get(0).is_true() || args.option("includeZero").is_true() && matches!(args.get(0), Value::Number(_))
}

fn each<'a>(run: &mut Run<'a>, block: &'a Block, subject: &Value<'a>) -> Outcome {
    match subject {
        Value::List(items) if !items.is_empty() => items.iter().enumerate().try_for_each(|(index, item)| {
            run.within(block, item.clone(), Some(Turn { key: index.into(), index, count: items.len() }))
        }),
        Value::Map(entries) if !entries.is_empty() => {
            entries.iter().enumerate().try_for_each(|(index, (key, item))| {
                let turn = Turn { key: Value::Text(key.clone()), index, count: entries.len() };
                run.within(block, item.clone(), Some(turn))
            })
        }
        _ => run.nodes(&block.otherwise),
    }
}

fn with<'a>(run: &mut Run<'a>, block: &'a Block, args: &Args<'a>) -> Outcome {
    // `{{#with (len list)}}` is how templates leave out a count of 0.
    let is_computed = matches!(&block.call.args[0], Expr::Call(call) if call.name != "lookup");
    match args.get(0) {
        value if value.is_true() || matches!(value, Value::Number(_)) && !is_computed => {
            run.within(block, value.clone(), None)
        }
        _ => run.nodes(&block.otherwise),
    }
}

pub fn run_section<'a>(run: &mut Run<'a>, block: &'a Block, subject: &Value<'a>) -> Outcome {
    match subject {
        Value::Bool(true) => run.nodes(&block.body),
        Value::Bool(false) | Value::Null => run.nodes(&block.otherwise),
        Value::List(_) => each(run, block, subject),
        value => run.within(block, value.clone(), None),
    }
}

/// Prints a block's one line, and gives back the line break that Handlebars takes from a closing tag
/// that stands alone.
fn print<'a>(run: &mut Run<'a>, block: &'a Block, line: &str) -> Outcome {
    run.out.push_str(line);
    run.out.extend(block.ends_line.then_some('\n'));
    Ok(())
}

/// One that the template gives is syntax, like the text around its tags.
fn separator(stage: &Stage, given: &Value, style: Style) -> String {
    match given {
        Value::Null if matches!(stage.host, Host::Terminal | Host::StatusLine) && style.fill.is_none() => {
            Style { color: stage.color("muted"), ..style }.apply(
                stage.theme.glyph("separator"),
                style,
                stage.host,
            )
        }
        Value::Null => stage.escaped(stage.theme.glyph("separator")),
        given if matches!(stage.host, Host::Json | Host::Waybar) => given.text().replace('\n', "\\n"),
        given => {
            let mut syntax = String::new();
            stage.host.pass(&given.text(), &mut syntax);
            syntax
        }
    }
}

/// What `body` prints with `style` in force, so that colours inside it return to that.
fn capture_in<'a>(run: &mut Run<'a>, block: &'a Block, style: Style) -> Outcome<String> {
    let outer = std::mem::replace(&mut run.style, style);
    let text = run.capture(&block.body)?;
    run.style = outer;
    Ok(text)
}

fn paint<'a>(run: &mut Run<'a>, block: &'a Block, args: &Args<'a>) -> Outcome {
    let (stage, outer) = (run.stage, run.style);
    let color = stage.color(&args.get(0).text());
    let bold = outer.bold || stage.colored && args.option("bold").is_true();
    let style = match color {
        Some(_) if args.option("fill").is_true() => {
            Style { color: stage.color("on_fill"), fill: color, bold }
        }
        // Only the neutral background can carry text of any colour.
        Some(_) if outer.fill.is_none() || outer.fill == stage.color("surface") => {
            Style { color, bold, ..outer }
        }
        _ => Style { bold, ..outer },
    };
    let text = capture_in(run, block, style)?;
    print_each_line(run, &text, |line| style.apply(line, outer, stage.host));
    Ok(())
}

fn link<'a>(run: &mut Run<'a>, block: &'a Block, args: &Args<'a>) -> Outcome {
    let (stage, url) = (run.stage, Url::parse(&args.get(0).text()));
    let text = run.capture(&block.body)?;
    print_each_line(run, &text, |line| {
        url.as_ref().map_or_else(|| line.into(), |url| url.apply(line, stage))
    });
    Ok(())
}

fn print_each_line(run: &mut Run, text: &str, wrap: impl Fn(&str) -> String) {
    match text.contains('\n') {
        true => run.out.extend(filled_lines(text).map(|line| wrap(line) + "\n")),
        false => run.out += &wrap(text),
    }
}

fn line<'a>(run: &mut Run<'a>, block: &'a Block, args: &Args<'a>) -> Outcome {
    let outer = run.line.replace(Line { start: run.out.len(), segments: Vec::new() });
    run.nodes(&block.body)?;
    gather_loose_text(run);
    let segments = std::mem::replace(&mut run.line, outer).map(|line| line.segments).unwrap_or_default();
    if segments.len() > MAX_SEGMENTS {
        return Err(run.fail(format!("a line can hold {MAX_SEGMENTS} segments; use (first LIST 10)")));
    }
    // Other hosts' markup cannot be told from their text, so it cannot be measured.
    let measurable = matches!(run.stage.host, Host::Plain | Host::Terminal | Host::StatusLine);
    let width = args.option("width").number().map(|width| width as usize).filter(|_| measurable);
    let columns = width.or(run.stage.columns).unwrap_or(usize::MAX);
    run.spend(segments.iter().map(|segment| segment.text.len()).sum::<usize>() * segments.len() / 64)?;
    let line = layout::fit(run.stage, segments, &separator(run.stage, args.get(0), run.style), columns);
    print(run, block, &line)
}

/// Text in a `line` but in no segment is a segment that goes last.
fn gather_loose_text(run: &mut Run) {
    let Some(start) = run.line.as_ref().map(|line| line.start) else { return };
    let text = layout::join(&run.take_from(start), " ");
    let Some(line) = &mut run.line else { return };
    line.segments.extend((!text.is_empty()).then_some(Segment {
        text,
        priority: f64::MAX,
        attached: false,
        fill: None,
    }));
}

fn segment<'a>(run: &mut Run<'a>, block: &'a Block, args: &Args<'a>) -> Outcome {
    let (stage, outer) = (run.stage, run.style);
    gather_loose_text(run);
    let line = run.line.take();
    let color = stage.color(&args.option("color").text());
    let drawable = matches!(stage.host, Host::Terminal | Host::StatusLine | Host::Tmux) && line.is_some();
    let style = match (drawable && !stage.theme.glyph("powerline").is_empty(), color) {
        (true, Some(_)) => Style { color: stage.color("on_fill"), fill: color, ..outer },
        (true, None) => Style { color: stage.color("on_surface"), fill: stage.color("surface"), ..outer },
        (false, _) => Style { color: color.or(outer.color), ..outer },
    };
    let text = style.apply(&layout::join(&capture_in(run, block, style)?, " "), outer, stage.host);
    run.line = line;
    let Some(line) = &mut run.line else { return print(run, block, &text) };
    let priority = args.get(0).number().unwrap_or(USUAL_PRIORITY);
    let attached = args.option("attach").is_true();
    line.segments.extend((!text.is_empty()).then_some(Segment {
        text,
        priority,
        attached,
        fill: style.fill,
    }));
    Ok(())
}
