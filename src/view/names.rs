//! Gives each row the shortest names that tell it from the others.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use unicode_segmentation::UnicodeSegmentation;

use super::Row;
use crate::session::State;

/// The most characters of a project, worktree, branch or window name in a label.
const MAX_PART: usize = 24;
const MIN_SHORT_ID: usize = 8;
const UUID_LENGTH: usize = 36;

/// Sets `short_id` and `label`.
pub(super) fn assign(rows: &mut [Row]) {
    assign_short_ids(rows);
    // Open rows are named among themselves, so that yesterday's conversations do not lengthen their labels.
    let is_open = |row: &&Row| row.state != State::Ended;
    let open: Vec<_> = rows.iter().filter(is_open).collect();
    let mut of_all = (open.len() < rows.len()).then(|| labels(&rows.iter().collect::<Vec<_>>()));
    let mut of_open = labels(&open).into_iter();
    for (index, row) in rows.iter_mut().enumerate() {
        row.label = match &mut of_all {
            Some(labels) if row.state == State::Ended => std::mem::take(&mut labels[index]),
            _ => of_open.next().unwrap_or_default(),
        };
    }
    // One row's project can be spelled like another's whole label.
    let uses = count(rows.iter().map(|row| row.label.as_str()));
    let shared: Vec<_> = (0..rows.len()).filter(|index| uses[rows[*index].label.as_str()] > 1).collect();
    for index in shared {
        rows[index].label = format!("{}:{}", rows[index].label, rows[index].short_id);
    }
}

fn assign_short_ids(rows: &mut [Row]) {
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_unstable_by_key(|index| &rows[*index].id);
    for (position, &index) in order.iter().enumerate() {
        let id = &rows[index].id;
        let neighbours = [position.wrapping_sub(1), position + 1].map(|at| order.get(at));
        let others = || neighbours.iter().flatten().map(|other| &rows[**other].id);
        let shared = others().map(|other| common_prefix(id, other).len()).max().unwrap_or(0);
        let length = generated_from(&rows[index]).map(|start| (start + MIN_SHORT_ID).max(shared + 1));
        rows[index].short_id = match others().any(|other| other == id) {
            true => rows[index].r#ref.clone(),
            false => length.and_then(|length| id.get(..length)).unwrap_or(id).into(),
        };
    }
}

/// Where the meaningless part of an id begins: all of a UUID, or what follows a tag such as `ses_`.
fn generated_from(row: &Row) -> Option<usize> {
    let tagged = row.id.split_once('_').filter(|(_, rest)| rest.len() >= MAX_PART && row.is_conversation());
    tagged.map(|(tag, _)| tag.len() + 1).or(is_uuid(&row.id).then_some(0))
}

fn is_uuid(id: &str) -> bool {
    id.len() == UUID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Each machine's rows are named among themselves.
fn labels(rows: &[&Row]) -> Vec<String> {
    if rows.iter().all(|row| row.machine.is_none()) {
        return labels_on_one_machine(rows);
    }
    let mut labels: Vec<_> = rows.iter().map(|row| row.machine.clone().unwrap_or_default()).collect();
    for group in alike(0..rows.len(), &labels) {
        let own = labels_on_one_machine(&group.iter().map(|index| rows[*index]).collect::<Vec<_>>());
        for (index, own) in group.into_iter().zip(own) {
            labels[index] = if labels[index].is_empty() { own } else { format!("{}:{own}", labels[index]) };
        }
    }
    labels
}

/// The project; then, only among rows that are still alike, the checkout; then one more thing.
fn labels_on_one_machine(rows: &[&Row]) -> Vec<String> {
    let projects: Vec<_> = rows.iter().map(|row| row.project.as_deref().unwrap_or(&row.agent)).collect();
    let mut labels = shortened(&projects);
    for same_project in alike(0..rows.len(), &labels).into_iter().filter(|group| group.len() > 1) {
        let project = labels[same_project[0]].clone();
        let names: Vec<_> = same_project.iter().map(|index| checkout(rows[*index])).collect();
        if names.iter().any(|name| *name != names[0]) {
            for (index, name) in same_project.iter().zip(shortened(&names)) {
                labels[*index] = with_checkout(&project, &name, rows[*index]);
            }
        }
        for group in alike(same_project, &labels) {
            // A bare project would name one row where the user may mean any of them.
            if group.len() > 1 || labels[group[0]] == project {
                let suffixes = suffixes(&group.iter().map(|index| rows[*index]).collect::<Vec<_>>());
                for (index, suffix) in group.into_iter().zip(suffixes) {
                    labels[index] = format!("{}:{suffix}", labels[index]);
                }
            }
        }
    }
    labels
}

fn checkout(row: &Row) -> &str {
    row.worktree.as_deref().or(row.branch.as_deref()).unwrap_or_default()
}

fn with_checkout(project: &str, name: &str, row: &Row) -> String {
    let names_the_project = name.strip_prefix(project).is_some_and(|rest| rest.starts_with(['-', '_', '.']));
    match row.worktree {
        _ if name.is_empty() => project.into(),
        Some(_) if names_the_project => name.into(),
        Some(_) => format!("{project}/{name}"),
        None => format!("{project}@{name}"),
    }
}

/// For each row, the first of its features that no other row has.
fn suffixes(rows: &[&Row]) -> Vec<String> {
    let features: Vec<_> = rows.iter().map(|row| features(row)).collect();
    let uses = count(features.iter().flatten().flatten());
    let own = |(row, features): (&&Row, &[Option<String>; 6])| {
        features.iter().flatten().find(|feature| uses[feature] == 1).unwrap_or(&row.short_id).clone()
    };
    rows.iter().zip(&features).map(own).collect()
}

/// No title is among them: labels are shown where titles are kept private.
fn features(row: &Row) -> [Option<String>; 6] {
    let is_program = row.is_conversation();
    let tmux = row.tmux.as_ref();
    let window_name = tmux.filter(|tmux| tmux.named_by_user).and_then(|tmux| tmux.window_name.as_deref());
    // tmux numbers the sessions that nobody has named.
    let session_name =
        tmux.and_then(|tmux| tmux.session.as_deref()).filter(|name| name.parse::<u32>().is_err());
    [
        (!is_program && row.short_id.len() <= MAX_PART).then(|| row.short_id.clone()),
        window_name.filter(|name| Some(*name) != row.project.as_deref()).map(start),
        session_name.filter(|name| Some(*name) != row.project.as_deref()).map(start),
        is_program.then(|| row.agent.clone()),
        tmux.and_then(|tmux| tmux.window).map(|window| window.to_string()),
        is_uuid(&row.id).then(|| row.id[..MIN_SHORT_ID / 2].into()),
    ]
}

/// Cuts the long names in the first way that leaves different names different.
fn shortened(names: &[&str]) -> Vec<String> {
    let is_long = |name: &str| name.len() > MAX_PART && name.graphemes(true).nth(MAX_PART).is_some();
    let long = names.iter().copied().filter(|name| is_long(name));
    let Some(shared) = long.reduce(common_prefix) else {
        return names.iter().map(|name| name.to_string()).collect();
    };
    let whole_words = shared.rfind(is_separator).map_or(0, |at| at + 1);
    let middle = |name: &str| start(&format!("…{}", &name[whole_words..]));
    let ways: [&dyn Fn(&str) -> String; 3] = [&start, &end, &middle];
    let cut = |way: &dyn Fn(&str) -> String| -> Vec<_> {
        names.iter().map(|name| if is_long(name) { way(name) } else { name.to_string() }).collect()
    };
    let distinct = |names: &Vec<String>| names.iter().collect::<HashSet<_>>().len();
    ways.into_iter().rev().map(cut).max_by_key(distinct).unwrap_or_default()
}

fn start(name: &str) -> String {
    match name.grapheme_indices(true).skip(MAX_PART - 1).take(2).collect::<Vec<_>>()[..] {
        [(at, _), _] => format!("{}…", &name[..at]),
        _ => name.into(),
    }
}

/// Its last whole words, where it has any that fit.
fn end(name: &str) -> String {
    let at = name.grapheme_indices(true).nth_back(MAX_PART - 2).map_or(0, |(at, _)| at);
    let words = name[at..].split_once(is_separator).map(|(_, words)| words).filter(|words| !words.is_empty());
    format!("…{}", words.unwrap_or(&name[at..]))
}

fn is_separator(c: char) -> bool {
    matches!(c, '/' | '-' | '_' | ' ')
}

fn common_prefix<'a>(a: &'a str, b: &'a str) -> &'a str {
    &a[..a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()]
}

/// The indices in groups of the same label.
fn alike(indices: impl IntoIterator<Item = usize>, labels: &[String]) -> Vec<Vec<usize>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    indices.into_iter().for_each(|index| groups.entry(&labels[index]).or_default().push(index));
    groups.into_values().collect()
}

fn count<T: Eq + Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;
    use crate::view::lookup;

    fn named(rows: impl IntoIterator<Item = Value>) -> Vec<Row> {
        let row = |(index, mut fields): (usize, Value)| {
            let id = format!("{index:x}abc0000-5d5c-4f0e-9d6b-0c1f6f1d7a42");
            for (name, usual) in [("id", id.as_str()), ("agent", "claude"), ("project", "shop")] {
                fields.as_object_mut().unwrap().entry(name).or_insert(usual.into());
            }
            let mut row: Row = serde_json::from_value(fields).unwrap();
            row.tmux.iter_mut().for_each(|tmux| tmux.named_by_user = tmux.window_name != Some("node".into()));
            Row { r#ref: format!("{}/{}", row.agent, row.id), ..row }
        };
        let mut rows: Vec<_> = rows.into_iter().enumerate().map(row).collect();
        assign(&mut rows);
        rows
    }

    fn labels<const N: usize>(rows: [Value; N]) -> Vec<String> {
        named(rows).into_iter().map(|row| row.label).collect()
    }

    #[test]
    fn a_label_says_no_more_than_it_must() {
        let rows =
            [json!({"branch": "a", "worktree": "w"}), json!({"project": "api"}), json!({"project": null})];
        assert_eq!(labels(rows), ["shop", "api", "claude"]);
        let detached = |worktree| json!({"branch": "ead47dc", "worktree": worktree});
        assert_eq!(
            labels([json!({"branch": "main"}), detached("coupons"), detached("shop-tax")]),
            ["shop@main", "shop/coupons", "shop-tax"]
        );
        assert_eq!(labels([json!({"branch": "main"}), json!({})]), ["shop@main", "shop:claude"]);
    }

    #[test]
    fn rows_of_one_checkout_go_by_what_each_alone_has() {
        let window = |index, name| json!({"tmux": {"window": index, "window_name": name}});
        let script = json!({"agent": "script", "id": "deploy"});
        assert_eq!(
            labels([window(1, "tests"), window(2, "node"), json!({"agent": "codex"}), json!({}), script]),
            ["shop:tests", "shop:2", "shop:codex", "shop:3abc", "shop:deploy"]
        );
    }

    #[test]
    fn long_branches_keep_the_part_that_differs() {
        let of =
            |pattern: &str| labels(["1", "2"].map(|n| json!({"branch": pattern.replace('N', n)})))[1].clone();
        assert_eq!(of("jsmith/PROJ-1234-checkout-refactor-partN"), "shop@…refactor-part2");
        assert_eq!(of("jsmith/PROJ-123N-checkout-refactor-part"), "shop@jsmith/PROJ-1232-checko…");
        assert_eq!(
            of("dependabot/npm_and_yarn/packages/webN/eslint-plugin-import-2.31.0"),
            "shop@…web2/eslint-plugin-imp…"
        );
    }

    #[test]
    fn an_ended_row_does_not_lengthen_an_open_ones_label() {
        assert_eq!(labels([json!({"state": "ended"}), json!({})]), ["shop:0abc", "shop"]);
    }

    #[test]
    fn short_ids_grow_until_they_differ() {
        let uuid = |start: &str| json!({"id": format!("{start}-70f2-b952-71f0d6b8c6df")});
        let script = |agent| json!({"id": "deploy", "agent": agent});
        let rows =
            [uuid("01a2ae2d-faf3"), uuid("01a2ae2d-fb00"), uuid("e1cacb60-0000"), script("a"), script("b")];
        let ids: Vec<_> = named(rows).into_iter().map(|row| row.short_id).collect();
        assert_eq!(ids, ["01a2ae2d-fa", "01a2ae2d-fb", "e1cacb60", "a/deploy", "b/deploy"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_name_finds_its_own_row(
            parts in prop::collection::vec(
                (prop::array::uniform4(prop::option::of("(é{25})?[x:@/-]{1,2}(y{25})?")), any::<bool>()),
                0..16,
            ),
        ) {
            let rows = named(parts.into_iter().map(|([project, branch, worktree, window], ended)| {
                json!({"project": project, "branch": branch, "worktree": worktree, "tmux": {"window_name": window},
                    "state": if ended { "ended" } else { "idle" }})
            }));
            for row in &rows {
                prop_assert_eq!(&lookup::find(&rows, &row.label).unwrap().id, &row.id);
                prop_assert_eq!(&lookup::find(&rows, &row.short_id).unwrap().id, &row.id);
            }
        }
    }
}
