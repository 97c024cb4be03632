//! Standard Handlebars gives here what the Handlebars crate's own renderer gives.

use handlebars::Handlebars;

use super::{Host, render, renderer_with};
use crate::config::Config;
use crate::view::sample::Sample;

const PARTIALS: [(&str, &str); 5] = [
    ("inner", "{{#each subagent_names}}{{../word}}{{../project}}{{/each}}{{this.word}}"),
    ("name", "{{project}}"),
    ("greet", "{{word}} {{project}} {{@index}}"),
    ("frame", "<{{> @partial-block}}>"),
    ("lines", "a\n{{schema}}\n"),
];

const CASES: &[&str] = &[
    "{{schema}} {{counts.total}} {{counts/idle}} {{several_accounts}} {{nothing}} {{nothing.at.all}}",
    "{{sessions.[0].cost_usd}} {{sessions.1.title}} {{sessions.[2].subagent_names}} {{counts}} {{[schema]}}",
    "{{#if counts.error}}a{{else if counts.idle}}b{{else}}c{{/if}}{{#unless problems}}d{{else}}e{{/unless}}",
    "{{#if problems}}a{{else unless schema}}b{{else with counts}}{{total}}{{/if}}{{#if nothing}}a{{^}}b{{/if}}",
    "{{#if counts.error includeZero=true}}zero{{/if}}{{#if nothing includeZero=true}}null{{/if}}{{#if \"\"}}x{{/if}}",
    "{{#each sessions}}{{@index}}:{{project}}{{#if @first}}<{{/if}}{{#unless @last}}, {{/unless}}{{/each}}",
    "{{#each counts}}{{@key}}={{this}}/{{@index}}/{{@last}} {{/each}}{{#each problems}}x{{else}}none{{/each}}",
    "{{#each sessions as |row i|}}{{i}}{{row.id}}{{#each subagent_names as |name|}}{{row.project}}{{name}}{{/each}}{{/each}}",
    "{{#each counts as |count state|}}{{state}}{{count}}{{/each}}{{#with counts as |c|}}{{c.total}}{{/with}}",
    "{{#each sessions}}{{#each plan.steps}}{{@../index}}.{{@index}}{{../project}}{{../../schema}}{{/each}}{{/each}}",
    "{{#each sessions}}{{#if needs_you}}{{../schema}}{{@root.counts.total}}{{this.id}}{{./id}}{{schema}}{{/if}}{{/each}}",
    "{{#each sessions}}{{#with plan}}{{@index}}{{done}}{{../project}}{{else}}-{{/with}}{{/each}}",
    "{{lookup counts \"idle\"}}{{#each sessions}}{{lookup @root.counts state}}{{/each}}{{lookup (lookup sessions 1) 'agent'}}",
    "{{len sessions}} {{len counts}} {{len \"four\"}} {{len nothing}}",
    "{{eq 1 1}}{{eq \"a\" \"b\"}}{{eq nothing null}}{{ne schema 1}}{{gt 2 1.5}}{{gte 2 2}}{{lt \"a\" \"b\"}}{{lte 3 2}}{{gt nothing 1}}",
    "{{and schema counts.error}}{{or counts.error sessions}}{{not problems}}{{#if (and (gt counts.total 1) (not nothing))}}y{{/if}}",
    "a  {{~schema~}}  b\n{{~#if schema~}}\n  c\n{{~else~}} d {{~/if~}}\n e",
    "top\n  {{#each sessions}}\n  - {{project}}\n  {{else}}\n  none\n  {{/each}}\nend\n",
    "a{{! short }}b{{!-- with }} inside --}}c\n{{! alone }}\nd \\{{schema}} \\\\{{schema}}",
    "{{{{raw}}}}{{#if x}}{{{{/raw}}}} {{{sessions.[0].title}}} {{&schema}}",
    "{{> name sessions.[0]}} {{#each sessions}}{{> name}},{{> greet word=\"hi\"}};{{/each}}",
    "{{> greet sessions.[1] word=schema}} {{> name project=\"given\"}}",
    "{{#each sessions}}{{> inner word=\"w\"}}{{word}}{{/each}}",
    "{{#> frame}}{{schema}}{{/frame}} {{#> absent}}fallback{{/absent}}",
    "{{#*inline \"here\"}}[{{project}}]{{/inline}}{{#each sessions}}{{> here}}{{/each}}",
    "{{#with sessions.[0]}}{{> (lookup [\"name\"] 0)}}{{/with}}",
    "list:\n  {{> lines}}\nend\n{{> lines}}\n",
    "{{#each [1, \"two\", true]}}{{this}} {{/each}}",
];

#[test]
fn standard_templates_render_as_handlebars_renders_them() {
    let view = Sample::Typical.view(&Config::default());
    let mut reference = Handlebars::new();
    reference.register_escape_fn(handlebars::no_escape);
    PARTIALS.iter().for_each(|(name, source)| reference.register_partial(name, source).unwrap());
    for source in CASES {
        let (renderer, _folder) = renderer_with(&[&PARTIALS[..], &[("case", source)]].concat());
        let expected = reference.render_template(source, &view).unwrap();
        assert_eq!(render(&renderer, Host::Plain, "case", &view), expected, "{source}");
    }
}

#[test]
fn a_partial_makes_whole_lines_alone_and_no_line_break_within_one() {
    let files = [("case", "{{> bare}}\n{{> bare}}\n({{> ended}})"), ("bare", "a"), ("ended", "b\n")];
    let (renderer, _folder) = renderer_with(&files);
    assert_eq!(render(&renderer, Host::Plain, "case", &Default::default()), "a\na\n(b)");
}
