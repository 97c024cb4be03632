//! Handlebars as its guide teaches it, drawn and checked by the real binary.

use super::{template, typical};
use crate::harness::Sandbox;

#[track_caller]
fn draws(source: &str, partials: &[(&str, &str)], expected: &str) {
    let sandbox = Sandbox::new();
    partials.iter().chain(&[("case", source)]).for_each(|(name, source)| template(&sandbox, name, source));
    assert_eq!(typical(&sandbox, "case").trim_end(), expected);
    assert_eq!(sandbox.run(&["template", "check"]), "No faults.\n");
}

#[test]
fn a_partials_option_does_not_mask_a_loops_field() {
    let partial = "{{title}}: {{#each sessions}}{{#if @first}}{{title}}{{/if}}{{/each}}";
    draws(r#"{{> box title="Open"}}"#, &[("box", partial)], "Open: Fix the login test");
}

#[test]
fn a_callers_alias_is_not_seen_in_a_partial() {
    draws("{{#with sessions.[0] as |project|}}{{> name}}{{/with}}", &[("name", "{{project}}")], "api");
}

#[test]
fn a_dot_is_the_current_value() {
    draws("{{#each sessions.[2].subagent_names}}{{.}};{{/each}}", &[], "Explore;test-writer;");
}

#[test]
fn a_list_prints_with_commas() {
    draws("{{sessions.[2].subagent_names}}", &[], "Explore,test-writer");
}

#[test]
fn with_steps_into_zero() {
    draws("{{#with counts.error}}{{this}} errors{{else}}unknown{{/with}}", &[], "0 errors");
}

#[test]
fn sections_loop_step_in_and_test() {
    let source = "{{#sessions}}{{#needs_you}}{{project}} {{/needs_you}}{{/sessions}}\
        {{#counts}}{{working}}{{/counts}}{{^problems}} fine{{/problems}}";
    draws(source, &[], "api docs 2 fine");
}

#[test]
fn a_tilde_trims_beside_a_comment() {
    draws("a{{! note ~}}  b  {{~!-- note --}}c", &[], "abc");
}

#[test]
fn a_layout_passes_its_block_on() {
    let page = "{{#> frame}}({{> @partial-block}}){{/frame}}";
    let frame = "[{{#if @partial-block}}{{> @partial-block}}{{/if}}]";
    draws("{{#> page}}x{{/page}}", &[("page", page), ("frame", frame)], "[(x)]");
}

#[test]
fn an_inline_partial_ends_with_its_block() {
    let source = r#"{{#> card}}{{#*inline "head"}}mine{{/inline}}{{/card}} {{#> card}}{{/card}}"#;
    draws(source, &[("card", "{{#> head}}usual{{/head}}")], "mine usual");
}

#[test]
fn an_outer_index_counts_loops_only() {
    let source = "{{#each sessions}}{{#each subagent_names}}\
        {{#with this}}{{@../index}}.{{@index}} {{/with}}{{/each}}{{/each}}|";
    draws(source, &[], "2.0 2.1 |");
}

#[test]
fn a_step_out_of_the_outermost_level_finds_nothing() {
    let sandbox = Sandbox::new();
    template(&sandbox, "row", "{{#needs_you}}{{../project}}{{/needs_you}}");
    template(&sandbox, "frame", "{{> @partial-block}}");
    for source in [
        "{{#each sessions}}{{> row}}{{/each}}",
        "{{#with this}}{{../counts.total}}{{/with}}",
        "{{#> frame}}{{../counts.total}}{{/frame}}",
        r#"{{#*inline "a"}}{{../counts.total}}{{/inline}}{{#each sessions}}{{> a}}{{/each}}"#,
    ] {
        template(&sandbox, "case", format!("[{source}]"));
        assert_eq!(typical(&sandbox, "case").trim_end(), "[]", "{source}");
    }
    template(
        &sandbox,
        "case",
        r#"{{#each sessions}}{{#*inline "a"}}{{../schema}}{{/inline}}{{> a}}{{/each}}"#,
    );
    let checked = sandbox.burgee(&["template", "check"]).output().unwrap().stdout;
    assert!(String::from_utf8(checked).unwrap().contains("leads out of an inline partial; use @root"));
}
