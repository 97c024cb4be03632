//! Where the crate by itself would draw something else than templates have always drawn.

use serde_json::json;

use super::{Host, renderer_with};
use crate::render::adapter::{compile::compile, run};
use crate::render::library::{SHIPPED, Template};

#[test]
fn templates_keep_their_meaning() {
    let (renderer, _folder) = renderer_with(&[
        ("bare", "a"),
        ("ended", "b\n"),
        ("rows", "{{#each rows}}{{word}}{{/each}}"),
        ("outer", "{{#each rows}}{{../word}}{{/each}}{{#with (first rows 1)}}{{word}}{{/with}}{{../face}}"),
        ("loop", "{{#each rows as |row|}}{{> @partial-block}}{{/each}}"),
    ]);
    let data =
        json!({"rows": [{"word": "own"}, {"word": null}, {}], "none": [], "face": "🙂", "level": 12.0});
    let (stage, context) = (renderer.stage(Host::Plain, 0, renderer.screen), data.into());
    for (source, expected) in [
        ("{{> bare}}\n  {{> \"bare\"}}\n({{> ended}})", "a\n  a\n(b)"),
        ("{{> rows word=\"given\"}} {{> outer word=1}}", "owngiven 1111"),
        ("{{#with face as |row|}}{{#> loop @root}}{{word}}{{row}}{{/loop}}{{/with}}", "own🙂🙂🙂"),
        ("{{#each (first rows 1) as |word|}}{{this.word}}{{word.word}}{{/each}}", "ownown"),
        (
            "{{#with (len none)}}{{.}}{{else}}none{{/with}} {{#with none.length}}{{upper .}}{{/with}}",
            "none 0",
        ),
        (r#"{{#each [1, "a"]}}{{this}} {{/each}}{{concat "\u00e9\d\""}}"#, "1 a é\\d\""),
        ("{{face.length}}{{rows.word}}\r\n", "1\n"),
        ("{{level}} {{json level}} {{eq level 12}}", "12 12 true"),
        (
            "{{#rows.[0]}}{{word}}{{/rows.[0]}}{{^none}}!{{/none}}{{#with rows}}{{json [1]}}{{/with}}",
            "own!{\"word\":null}",
        ),
        (
            "{{> late}}{{#*inline \"late\"}}x{{/inline}}{{#if 1}}{{#*inline \"bare\"}}y{{/inline}}{{/if}}{{> bare}}",
            "xa",
        ),
        ("{{#if 1~}}\n{{face}}\n{{/if~}}{{! c }} x", "🙂\n x"),
        (r"{{{{raw}}}} {{a}} \{{b}}{{{{/raw}}}}\{{c}}", r" {{a}} \{{b}}{{c}}"),
        ("{{json (group (skip rows 1) \"word\")}}", r#"[{"key":null,"items":[{"word":null},{}]}]"#),
    ] {
        let drawn = run::render(&stage, renderer.library(), &[], &Template::example(source), &context);
        assert_eq!(drawn.unwrap_or_else(|failure| failure.fault.to_string()), expected, "{source}");
    }
}

#[test]
fn every_shipped_template_compiles() {
    for shipped in SHIPPED {
        assert_eq!(compile(shipped.source).err(), None, "{}", shipped.name);
    }
}

#[test]
fn a_fault_in_any_part_of_a_template_is_placed_within_it() {
    let source = r#"é{{~#each (a "é\u00e9" [1, 2] b.[é]) k='é' as |é i|~}}\{{é}}{{else if ../é}}{{!--é--}}
        {{{{raw}}}}é{{{{/raw}}}}{{#> é}}{{{@é}}}{{/é}}{{^}}{{/each}}"#;
    assert_eq!(compile(source).err(), None);
    let ends: Vec<_> = source.char_indices().map(|(end, _)| end).collect();
    for (index, start) in ends.iter().enumerate() {
        for end in &ends[index..] {
            let line =
                compile(&[&source[..*start], &source[*end..]].concat()).err().map_or(1, |(at, _)| at.0);
            assert!((1..=2).contains(&line));
        }
    }
}
