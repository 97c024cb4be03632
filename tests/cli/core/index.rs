use std::fs;
use std::path::Path;

fn sources(folder: &Path) -> String {
    let read = |path: &Path| {
        if path.is_dir() { sources(path) } else { fs::read_to_string(path).unwrap_or_default() }
    };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn every_test_that_the_readme_names_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let code = sources(&root.join("src")) + &sources(&root.join("tests/cli"));
    let readme = include_str!("../../README.md");
    let cells = readme.lines().filter_map(|row| row.strip_suffix('|')?.rsplit('|').next());
    let names: Vec<_> =
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).filter(|name| name.contains('_')).collect();
    let missing: Vec<_> = names.iter().filter(|name| !code.contains(&format!("fn {name}("))).collect();
    assert!(names.len() > 50 && missing.is_empty(), "{missing:?}");
}
