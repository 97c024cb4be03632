//! Picks the sentence of a reply that says how the turn ended.

const ABBREVIATIONS: [&str; 6] = ["e.g.", "i.e.", "vs.", "cf.", "approx.", "etc."];
/// Headings of a list of links.
const SOURCES: [&str; 5] = ["sources", "source", "references", "citations", "further reading"];
/// Sentences that hold one of these would fit any reply.
#[rustfmt::skip]
const COURTESIES: [&str; 14] = [
    "let me know if", "let me know how", "anything else", "feel free to", "hope this helps", "hope that helps",
    "happy to help", "happy coding", "just ask", "just say the word", "good luck", "any other questions",
    "co-authored-by:", "generated with",
];

/// The last question from the last paragraph of prose on, else that paragraph's last sentence.
/// Where it only introduces a list or code, the end of that.
pub fn of(plain: &str) -> Option<&str> {
    let mut lines = without_asides(plain);
    while lines.pop_if(|line| sentences(line).into_iter().all(is_filler)).is_some() {}
    let is_prose = |line: &&str| !line.is_empty() && !is_listed(line);
    let last_prose = lines.iter().rposition(is_prose);
    let paragraph = last_prose.and_then(|last| lines[..last].iter().rposition(|line| line.is_empty()));
    let tail = lines[paragraph.unwrap_or(0)..].iter().filter(|line| !line.starts_with(' '));
    let is_question = |sentence: &&str| {
        sentence.trim_end_matches([')', '"', '”']).ends_with(['?', '？', '؟']) && !is_filler(sentence)
    };
    let last_of = |line| sentences(line).into_iter().rfind(|sentence| !is_filler(sentence));
    let question = tail.flat_map(|line| sentences(line)).rfind(is_question);
    let statement = last_prose.and_then(|last| last_of(lines[last])).filter(|last| !last.ends_with(':'));
    let listed = || lines.iter().rev().find_map(|line| last_of(line));
    question
        .or(statement)
        .or_else(listed)
        .or_else(|| plain.lines().rev().find_map(|line| sentences(line).pop()))
}

fn is_listed(line: &str) -> bool {
    let is_numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    line.starts_with(' ') || line.starts_with("- ") || is_numbered
}

/// A courtesy, a bare link, a rule or an emoji.
fn is_filler(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    // In `I did not touch anything else.` the words say something.
    let is_offer = |words: &&str| *words != "anything else" || lower.contains("you") || lower.ends_with('?');
    let leads = |words: &&str| lower.find(words).is_some_and(|at| at < 10 || *words == "anything else");
    COURTESIES.iter().any(|words| leads(words) && is_offer(words))
        || !sentence.chars().any(char::is_alphanumeric)
        || sentence.starts_with("http") && !sentence.contains(' ')
}

/// Its lines, but for lists of sources and boxed remarks.
fn without_asides(plain: &str) -> Vec<&str> {
    let (mut in_box, mut in_sources) = (false, false);
    let is_kept = |line: &&str| {
        if line.ends_with("───") && (in_box || line.starts_with('★')) {
            in_box = !in_box;
            return false;
        }
        let (label, rest) = line.split_once(':').unwrap_or((line, ""));
        let is_link = |text: &str| text.is_empty() || text.contains("://");
        in_sources = SOURCES.iter().any(|heading| label.eq_ignore_ascii_case(heading)) && is_link(rest)
            || in_sources
                && (is_listed(line) || line.starts_with('[') || is_link(line) && !line.ends_with(['.', '?']));
        !in_box && !in_sources || line.is_empty()
    };
    plain.lines().filter(is_kept).collect()
}

/// Unicode's rule would run a sentence on into one that starts with a number or an identifier.
fn sentences(line: &str) -> Vec<&str> {
    let line = line.trim().trim_start_matches("- ");
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for word in line.split_inclusive([' ', '。', '？', '！']) {
        let is_marker = end == 0 && word.trim_end_matches(['.', ' ']).parse::<u32>().is_ok();
        end += word.len();
        let bare = word.trim_start_matches('(').trim_end_matches([' ', ')', '"', '”']);
        let stops = bare.ends_with(['.', '?', '!', '。', '？', '！', '؟']);
        if end == line.len() || (stops && !is_marker && !ABBREVIATIONS.contains(&bare)) {
            found.push(line[std::mem::replace(&mut start, end)..end].trim());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::session::Reply;

    #[test]
    fn the_end_is_the_closing_question_or_sentence() {
        for (reply, end) in [
            ("I added it. 3 tests FAIL, shall I mock it?", "3 tests FAIL, shall I mock it?"),
            ("Why? A race.\n\nFixed. `auth.rs` passes, e.g. on v1.2.", "auth.rs passes, e.g. on v1.2."),
            ("Done.\n\nShall I push? Let me know.", "Shall I push?"),
            ("Done.\n\nWhich one?\n\n1. Postgres\n2. SQLite", "Which one?"),
            ("The build fails.\n\n```\nerror: what?\n```", "The build fails."),
            ("Results:\n- 12 pass\n- 3 fail", "3 fail"),
            ("It is at http://x/a?B=1 now", "It is at http://x/a?B=1 now"),
            ("Committed as a1b2c3d. Let me know if you want anything else.", "Committed as a1b2c3d."),
            ("It is fixed.\n\nIs there anything else I can help with? Hope this helps!", "It is fixed."),
            ("Fixed. Let me know which port to use.", "Let me know which port to use."),
            ("Let me know if you need more.", "Let me know if you need more."),
            ("Pushed.\n\n::git-push{cwd=\"/a\" branch=\"b\"}", "Pushed."),
            ("<think>\nDrop it?\n\nNo.\n</think>It builds.", "It builds."),
            ("Drop it?\n</think>\n\nIt builds.", "It builds."),
            ("It strips `<think>` now.", "It strips <think> now."),
            ("Pin 3.1.\n\n**Sources:**\n- [Why 3.1?](https://x.dev/a)\n- [B](https://x.dev/b)", "Pin 3.1."),
            ("Pin 3.1.\n\n## References\n\n[1] Notes (https://x.dev/a)", "Pin 3.1."),
            ("Sources:\n- a\n\nShall I pin it?", "Shall I pin it?"),
            ("It retries.\n\n`★ Insight ─────`\nWhy jitter?\n\nHerds.\n`─────`", "It retries."),
            ("Opened the PR.\n\nhttps://x.dev/1\n\nCo-Authored-By: A <a@x.dev>", "Opened the PR."),
            ("直しました。続けますか？", "続けますか？"),
        ] {
            assert_eq!(Reply::parse(reply).unwrap().end, end);
        }
    }
}
