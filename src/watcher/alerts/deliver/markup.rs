//! Keeps a session's text as text in the markup of the services that a push can reach.

use crate::session::text;

/// Discord refuses a longer message.
const MAX_DISCORD_CHARS: usize = 2000;

/// For `text`. Slack is told to read no markup, and needs only its three entities. Mattermost, Rocket.Chat and Teams
/// read the same field as Markdown, so a space of no width breaks up their mentions and disguised links.
pub fn slack(plain: &str) -> String {
    let escaped = plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mention = |word: &str| match word.split_once('@') {
        Some((before, name)) if !before.ends_with(char::is_alphanumeric) => {
            format!("{before}@\u{200b}{name}")
        }
        _ => word.into(),
    };
    escaped.replace("](", "]\u{200b}(").split_inclusive(char::is_whitespace).map(mention).collect()
}

/// For `content`, which Discord reads as Markdown.
pub fn discord(plain: &str) -> String {
    let (mut escaped, mut starts_line) = (String::new(), true);
    for c in plain.chars() {
        if "\\*_~`|[]<".contains(c) || starts_line && "#->".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
        starts_line = c == '\n' || starts_line && c == ' ';
    }
    text::cut(escaped, MAX_DISCORD_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_mentions_and_emphasis_stay_text() {
        let plain = "# [a](https://x.invalid) <!here> @all me@h\n> rm *.o ||b|| a-b";
        assert_eq!(
            slack(plain),
            "# [a]\u{200b}(https://x.invalid) &lt;!here&gt; @\u{200b}all me@h\n&gt; rm *.o ||b|| a-b"
        );
        assert_eq!(
            discord(plain),
            "\\# \\[a\\](https://x.invalid) \\<!here> @all me@h\n\\> rm \\*.o \\|\\|b\\|\\| a-b"
        );
        assert_eq!(discord(&"*".repeat(1500)).chars().count(), MAX_DISCORD_CHARS);
    }
}
