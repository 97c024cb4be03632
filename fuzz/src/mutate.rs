//! Changing bytes mostly breaks the JSON, so half of all changes are made to one value in it instead.

use serde_json::{Value, json};

use burgee::internals::system::digest;

/// The new size; `None` to leave this change to the fuzzer.
pub fn json(data: &mut [u8], size: usize, max: usize, seed: u32) -> Option<usize> {
    let mut draws = 0_u32;
    let mut below = |limit: usize| {
        draws += 1;
        digest(&(seed, draws)) as usize % limit.max(1)
    };
    if below(2) == 0 {
        return None;
    }
    let mut lines: Vec<Value> =
        serde_json::Deserializer::from_slice(&data[..size]).into_iter().map_while(Result::ok).collect();
    let (line, other) = (below(lines.len()), below(lines.len()));
    let borrowed = somewhere_in(lines.get_mut(other)?, &mut below).clone();
    let awkward = json!([
        null,
        true,
        false,
        0,
        -1,
        1e308,
        -1e308,
        0.5,
        i64::MAX,
        i64::MIN,
        u64::MAX,
        u32::MAX,
        2.1e14,
        "",
        "/",
        "../x",
        "\u{1b}[31m\n",
        "é👨‍👩‍👧",
        "9999-12-30T00:00:00Z",
        "-009999-01-03T00:00:00Z",
        [],
        {},
        [null],
        [{}],
    ]);
    match below(6) {
        0 => lines.insert(line, lines[other].clone()),
        1 => _ = lines.remove(line),
        2 => *somewhere_in(&mut lines[line], &mut below) = borrowed,
        _ => *somewhere_in(&mut lines[line], &mut below) = awkward[below(awkward.as_array()?.len())].clone(),
    }
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    data.get_mut(..max)?.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
    Some(text.len())
}

fn somewhere_in<'a>(value: &'a mut Value, below: &mut impl FnMut(usize) -> usize) -> &'a mut Value {
    let children =
        value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if children == 0 || below(8) == 0 {
        return value;
    }
    let child = match value {
        Value::Object(fields) => fields.values_mut().nth(below(children)).unwrap(),
        items => &mut items[below(children)],
    };
    somewhere_in(child, below)
}
