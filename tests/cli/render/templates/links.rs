use super::template;
use crate::harness::Sandbox;

fn draw(sandbox: &Sandbox, host: &str, source: &str) -> String {
    template(sandbox, "own", source);
    sandbox.run(&["render", "own", "--host", host, "--sample", "typical"]).trim_end().into()
}

#[test]
fn a_link_is_drawn_in_each_hosts_words() {
    let sandbox = Sandbox::new();
    let link = r#"{{#link "https://example.com/é?a=1&b='|'"}}PR 7{{/link}}"#;
    let url = "https://example.com/%C3%A9?a=1&b=%27%7C%27";
    assert_eq!(draw(&sandbox, "statusline", link), format!("\x1b]8;;{url}\x07PR 7\x1b]8;;\x07"));
    let bar = draw(&sandbox, "waybar", &format!("\"{link}\""));
    assert_eq!(bar, format!("\"<a href='{}'>PR 7</a>\"", url.replace('&', "&amp;")));
    for host in ["tmux", "plain", "terminal"] {
        assert_eq!(draw(&sandbox, host, link), "PR 7", "{host}");
    }
    let menu = draw(&sandbox, "swiftbar", &format!("{link}\n{link} {{{{lower \"|\"}}}} | size=9"));
    let lines: Vec<_> = menu.lines().collect();
    assert_eq!(lines[0], format!("PR 7 | href={url}"));
    assert!(lines[1].starts_with("PR 7 ∣ |") && lines[1].ends_with(&format!(" href={url} size=9")), "{menu}");
}

#[test]
fn a_link_takes_no_room_and_ends_when_it_is_cut() {
    let source = r#"{{#line width=4}}{{#link "https://example.com"}}abcdef{{/link}}{{/line}}"#;
    assert_eq!(
        draw(&Sandbox::new(), "statusline", source),
        "\x1b]8;;https://example.com\x07abc…\x1b]8;;\x07"
    );
}

#[test]
fn an_unsafe_url_leaves_the_text() {
    let urls = [
        "nothing",
        r#""javascript:alert(1)""#,
        r#""file:///bin/sh""#,
        r#""https://""#,
        r#""https://a.example bash=/bin/rm""#,
        r#""https://a.example\u0007\u001b[2J""#,
        r#"(cut "https://a.example/long" 15)"#,
    ];
    let source = urls.map(|url| format!("{{{{#link {url}}}}}x{{{{/link}}}}")).concat();
    let sandbox = Sandbox::new();
    for host in ["statusline", "swiftbar"] {
        assert_eq!(draw(&sandbox, host, &source), "xxxxxxx");
    }
}
