//! Which file uses which, from the source's text. A re-export counts as the file that defines the name.

use std::collections::{BTreeMap, BTreeSet};

type Path = Vec<String>;
type Graph<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

#[derive(Default)]
struct Module<'a> {
    file: &'a str,
    /// The names that `use` brings in.
    bindings: BTreeMap<String, Path>,
    /// Every path in its code, and what it imports for its own use.
    mentions: BTreeSet<Path>,
}

/// Each group of files that all reach each other, with the imports that join them.
pub fn circles(sources: &[(String, String)]) -> Vec<Vec<String>> {
    let modules: BTreeMap<_, _> =
        sources.iter().map(|(file, code)| (module_path(file), parse(file, code))).collect();
    let mut graph = Graph::new();
    for (path, module) in &modules {
        let used = module.mentions.iter().filter_map(|mention| resolve(&modules, path, mention, 0));
        graph.insert(module.file, used.filter(|file| *file != module.file).collect());
    }
    let reached: Graph = graph.keys().map(|file| (*file, reach(&graph, file))).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (file, used) in &graph {
        let back: Vec<_> = used.iter().copied().filter(|other| reached[other].contains(file)).collect();
        if let Some(first) = reached[file].iter().find(|other| reached[*other].contains(file)) {
            groups.entry(first).or_default().push(format!("{file} uses {}", back.join(", ")));
        }
    }
    groups.into_values().collect()
}

fn reach<'a>(graph: &Graph<'a>, from: &str) -> BTreeSet<&'a str> {
    let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(&graph[from]));
    while let Some(file) = next.pop() {
        if reached.insert(*file) {
            next.extend(&graph[file]);
        }
    }
    reached
}

fn module_path(file: &str) -> Path {
    let steps = file.trim_end_matches(".rs").split('/');
    steps.filter(|step| !["mod", "lib"].contains(step)).map(Into::into).collect()
}

/// The file that defines what `path` names in the module `at`; `None` for a module, or for another crate's.
fn resolve<'a>(
    modules: &BTreeMap<Path, Module<'a>>,
    at: &[String],
    path: &[String],
    depth: u8,
) -> Option<&'a str> {
    let (name, rest) = path.split_first().filter(|_| depth < 32)?;
    let (module, child) = (modules.get(at)?, [at, &path[..1]].concat());
    match name.as_str() {
        "crate" => resolve(modules, &[], rest, depth + 1),
        "super" => resolve(modules, at.split_last()?.1, rest, depth + 1),
        "self" => resolve(modules, at, rest, depth + 1),
        // A function can have its module's name.
        _ if modules.contains_key(&child) && !(rest.is_empty() && module.bindings.contains_key(name)) => {
            resolve(modules, &child, rest, depth + 1)
        }
        _ => match module.bindings.get(name) {
            Some(bound) => resolve(modules, at, &[bound, rest].concat(), depth + 1)
                .filter(|_| !is_foreign(modules, at, bound)),
            None => Some(module.file),
        },
    }
}

fn is_foreign(modules: &BTreeMap<Path, Module>, at: &[String], path: &[String]) -> bool {
    let is_relative = ["crate", "super", "self"].contains(&path[0].as_str());
    !is_relative
        && !modules.contains_key(&[at, &path[..1]].concat())
        && !modules[at].bindings.contains_key(&path[0])
}

fn parse<'a>(file: &'a str, code: &str) -> Module<'a> {
    let tokens = tokens(code);
    let (mut module, mut at) = (Module { file, ..Module::default() }, 0);
    while let Some(token) = tokens.get(at) {
        let before = at.checked_sub(1).map_or("", |before| tokens[before]);
        at += 1;
        if *token == "use" {
            let is_export = ["pub", ")"].contains(&before);
            for (name, path) in use_tree(&tokens, &mut at, Path::new()) {
                module.mentions.extend((!is_export).then(|| path.clone()));
                module.bindings.insert(name, path);
            }
        } else if !["mod", ".", "fn"].contains(&before) {
            let mut path = vec![token.to_string()];
            while tokens.get(at) == Some(&"::") && at + 1 < tokens.len() {
                path.push(tokens[at + 1].into());
                at += 2;
            }
            module.mentions.insert(path);
        }
    }
    module
}

fn use_tree(tokens: &[&str], at: &mut usize, mut path: Path) -> Vec<(String, Path)> {
    loop {
        *at += 1;
        match tokens[*at - 1] {
            "::" | "self" => {}
            "{" => {
                let mut found = Vec::new();
                while tokens[*at] != "}" {
                    found.extend(use_tree(tokens, at, path.clone()));
                    *at += usize::from(tokens[*at] == ",");
                }
                *at += 1;
                return found;
            }
            "as" => {
                *at += 1;
                return vec![(tokens[*at - 1].into(), path)];
            }
            "," | "}" | ";" => {
                *at -= 1;
                return vec![(path.last().unwrap().clone(), path)];
            }
            name => path.push(name.into()),
        }
    }
}

/// Words, `::` and single signs, with strings and comments left out.
fn tokens(mut code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(first) = code.chars().next() {
        let word = code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len());
        let after =
            |end: &str, from: usize| code[from..].find(end).map_or(code.len(), |at| from + at + end.len());
        let hashes = code[word..].bytes().take_while(|byte| *byte == b'#').count();
        let is_raw = ["r", "br"].contains(&&code[..word]) && code[word + hashes..].starts_with('"');
        let (length, is_token) = match first {
            _ if is_raw => (after(&format!("\"{}", "#".repeat(hashes)), word + hashes + 1), false),
            '"' => {
                let mut is_escaped = true;
                let ends = |c| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = c == '\\';
                        c == '"'
                    }
                };
                (code.find(ends).map_or(code.len(), |at| at + 1), false)
            }
            '\'' if code.starts_with("'\"'") => (3, false),
            '/' if code.starts_with("//") => (after("\n", 0), false),
            ':' if code.starts_with("::") => (2, true),
            _ => (word.max(first.len_utf8()), !first.is_whitespace()),
        };
        found.extend(is_token.then(|| &code[..length]));
        code = &code[length..];
    }
    found
}
