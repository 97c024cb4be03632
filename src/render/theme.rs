//! Colours and glyphs by role. A theme says only what it changes from the default.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::fault::{At, Fault, MAX_BYTES};
use crate::config::theme::{Themes, canonical};
use crate::config::{self, suggest};
use crate::system::{Home, file};

pub const SHIPPED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/themes.rs"));

pub type Rgb = [u8; 3];

/// A terminal's colour: an index into its palette, or exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    Index(u8),
    Exact(Rgb),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    pub light: Rgb,
    pub dark: Rgb,
    pub terminal: Ink,
    /// For text on a terminal that is known to be light.
    pub light_terminal: Ink,
    /// `light` or `dark`, once the host has said which it needs.
    pub only: Option<Rgb>,
}

#[derive(Clone, Default)]
pub struct Theme {
    /// Of layers, the names with commas between.
    pub name: String,
    /// Every theme that could be chosen.
    pub choices: Vec<String>,
    pub colors: BTreeMap<String, Color>,
    pub glyphs: BTreeMap<String, String>,
    /// SF Symbols.
    pub symbols: BTreeMap<String, String>,
    /// Roles that the user's files add, and where: meant for their own templates, or mistyped.
    pub additions: Vec<(String, Fault)>,
}

pub const ANSI_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn rgb(text: &str) -> Option<Rgb> {
    let digits = text.trim().trim_start_matches('#');
    let doubled =
        (digits.len() == 3).then(|| digits.chars().flat_map(|digit| [digit, digit]).collect::<String>());
    hex::decode(doubled.as_deref().unwrap_or(digits)).ok()?.try_into().ok()
}

impl Ink {
    /// As tmux spells them too: `208`, `colour208`, `red`, `brightred`, `#ff8700`.
    pub fn parse(text: &str) -> Option<Self> {
        let name = text.to_lowercase().replace([' ', '-', '_'], "");
        let (offset, plain) = name.strip_prefix("bright").map_or((0, name.as_str()), |plain| (8, plain));
        let named = ANSI_NAMES.iter().position(|known| *known == plain).map(|index| index as u8 + offset);
        let number = || name.trim_start_matches("colour").trim_start_matches("color").parse().ok();
        named.or_else(number).map(Self::Index).or_else(|| rgb(text).map(Self::Exact))
    }

    /// In xterm's palette.
    fn rgb(self) -> Rgb {
        match self {
            Self::Exact(rgb) => rgb,
            Self::Index(8) => [127; 3],
            Self::Index(index @ ..16) => {
                [1, 2, 4].map(|bit| if index & bit == 0 { 0 } else { 205 + index / 8 * 50 })
            }
            Self::Index(index @ ..232) => {
                [36, 6, 1].map(|step| (index - 16) / step % 6).map(|level| level * 40 + level.min(1) * 55)
            }
            Self::Index(index) => [(index - 232) * 10 + 8; 3],
        }
    }
}

impl Color {
    pub fn parse(text: &str) -> Option<Self> {
        Ink::parse(text).map(|terminal| Self {
            light: terminal.rgb(),
            dark: terminal.rgb(),
            terminal,
            only: None,
            light_terminal: terminal,
        })
    }

    fn read(value: &toml::Value) -> Option<Self> {
        let table = match value {
            toml::Value::String(text) => return Self::parse(text),
            toml::Value::Integer(index) => return Self::parse(&index.to_string()),
            other => other.as_table()?,
        };
        let mut given = [None; 3];
        for (key, value) in table {
            let slot =
                ["light", "dark", "terminal"].iter().position(|name| key.eq_ignore_ascii_case(name))?;
            given[slot] = Some(Self::read(value)?);
        }
        let [light, dark, terminal] = given;
        let any = dark.or(light).or(terminal)?;
        Some(Self {
            light: light.unwrap_or(any).light,
            dark: any.dark,
            terminal: terminal.unwrap_or(any).terminal,
            only: None,
            light_terminal: terminal.or(light).unwrap_or(any).terminal,
        })
    }
}

pub fn shipped(name: &str) -> Option<&'static str> {
    SHIPPED.iter().find(|theme| theme.0 == name).map(|theme| theme.1)
}

/// A table's entries, each with where its key is.
type Entries<T> = BTreeMap<toml::Spanned<String>, T>;

impl Theme {
    /// Each layer goes over those before it, and the first over the default.
    pub fn load(home: &Home, layers: &Themes) -> (Self, Vec<Fault>) {
        let names = layers.names();
        let users = Self::users(home);
        let own = users.keys().filter(|name| shipped(name).is_none()).cloned();
        let choices = SHIPPED.iter().map(|theme| theme.0.into()).chain(own).collect();
        let mut theme = Self { name: names.join(","), choices, ..Self::default() };
        let mut faults = theme.overlay("default", shipped("default").unwrap_or_default(), false);
        for name in &names {
            match Self::ensure_exists(home, name) {
                Ok(()) => faults.extend(theme.apply(home, name, &[])),
                Err(error) => {
                    let at = At(config::line_of(home, "theme"), 1);
                    faults.push(Fault { file: "config.toml".into(), at, message: error.to_string() });
                }
            }
        }
        (theme, faults)
    }

    /// Lays the user's file of that name over the themes that it extends, else over the shipped one of its name.
    /// `heirs` are the themes that extend this one, to notice a circle.
    fn apply(&mut self, home: &Home, name: &str, heirs: &[&str]) -> Vec<Fault> {
        let fault = |at, message| Fault { file: format!("themes/{name}.toml"), at, message };
        let read = Self::users(home).get(name).map(|path| file::read_users(path, MAX_BYTES)).transpose();
        let (mut source, mut faults) = match read {
            Ok(source) => (source.flatten().unwrap_or_default(), Vec::new()),
            Err(error) => (String::new(), vec![fault(At(1, 1), format!("{error:#}"))]),
        };
        let (parents, at) = take_parents(&mut source).unwrap_or((Ok(vec![name.into()]), At(1, 1)));
        for parent in parents.map_err(|message| faults.push(fault(at, message))).unwrap_or_default() {
            faults.extend(match Self::ensure_exists(home, &parent) {
                _ if parent == name => {
                    self.overlay(name, shipped(name).filter(|_| name != "default").unwrap_or_default(), false)
                }
                _ if heirs.contains(&parent.as_str()) => {
                    vec![fault(at, format!("{parent} already extends this theme; remove one of the two"))]
                }
                Ok(()) => self.apply(home, &parent, &[heirs, &[name]].concat()),
                Err(error) => vec![fault(at, error.to_string())],
            });
        }
        faults.extend(self.overlay(name, &source, true));
        faults
    }

    pub fn ensure_exist(home: &Home, layers: &Themes) -> anyhow::Result<()> {
        layers.names().iter().try_for_each(|name| Self::ensure_exists(home, name))
    }

    fn ensure_exists(home: &Home, name: &str) -> anyhow::Result<()> {
        if shipped(name).is_some() {
            return Ok(());
        }
        let users = Self::users(home);
        let known = SHIPPED.iter().map(|theme| theme.0).chain(users.keys().map(String::as_str));
        anyhow::ensure!(users.contains_key(name), suggest::unknown("theme", name, known));
        Ok(())
    }

    pub fn users(home: &Home) -> BTreeMap<String, PathBuf> {
        let is_theme =
            |path: &PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        let files = file::list(&home.config.join("themes")).into_iter().filter(is_theme);
        files.map(|path| (canonical(file::name(&path)), path)).collect()
    }

    fn overlay(&mut self, name: &str, source: &str, is_users: bool) -> Vec<Fault> {
        let fault = |offset: usize, message: String| {
            let (line, column) = config::position(source, offset);
            Fault { file: format!("themes/{name}.toml"), at: At(line, column), message }
        };
        let mut faults = Vec::new();
        let mut note = |offset, message| faults.push(fault(offset, message));
        let read = |source: &str| {
            toml::Deserializer::parse(source).and_then(Entries::<Entries<toml::Value>>::deserialize)
        };
        // Text pasted from a web page has no-break spaces. Two spaces take as many bytes, so places hold.
        let document = read(source).or_else(|_| read(&source.replace('\u{a0}', "  ")));
        let sections = match document {
            Ok(sections) => sections,
            Err(error) => {
                let message = match error.message() {
                    stray if stray.ends_with("expected a map") => {
                        "put this under [colors], [glyphs] or [symbols]"
                    }
                    other => other,
                };
                return vec![fault(error.span().map_or(0, |span| span.start), message.into())];
            }
        };
        for (section, entries) in sections {
            let kind = section.get_ref().trim().to_lowercase().replace("colour", "color");
            let sections = ["colors", "glyphs", "symbols"];
            if !sections.contains(&kind.as_str()) {
                note(section.span().start, suggest::unknown("section", section.get_ref(), sections));
                continue;
            }
            for (key, value) in entries {
                let role = key.get_ref().trim().to_lowercase();
                let is_text = self.glyphs.contains_key(&role) || self.symbols.contains_key(&role);
                if is_users && !is_text && self.color(&role).is_none() {
                    self.additions.push((role.clone(), fault(key.span().start, String::new())));
                }
                let texts = if kind == "glyphs" { &mut self.glyphs } else { &mut self.symbols };
                match (kind == "colors", value.as_str()) {
                    (true, _) => match Color::read(&value) {
                        Some(color) => _ = self.colors.insert(role, color),
                        None => note(key.span().start, format!("{role} is not a colour; {COLOR_FORMS}")),
                    },
                    (false, Some(text)) => _ = texts.insert(role, text.replace(char::is_control, "")),
                    (false, None) => note(key.span().start, format!("{role} must be text in quotes")),
                }
            }
        }
        faults
    }

    /// A role's colour, or a colour given outright.
    pub fn color(&self, role: &str) -> Option<Color> {
        let of_folder = || {
            FOLDER_COLORS.iter().find(|color| color.0 == role).map(|&(_, light, dark, index)| {
                let [light, dark] =
                    [light, dark].map(|number: u32| [16, 8, 0].map(|shift| (number >> shift) as u8));
                Color {
                    light,
                    dark,
                    terminal: Ink::Index(index),
                    only: None,
                    light_terminal: Ink::Index(index),
                }
            })
        };
        if role.is_empty() {
            return None;
        }
        self.colors.get(role).copied().or_else(of_folder).or_else(|| Color::parse(role))
    }

    pub fn glyph(&self, name: &str) -> &str {
        self.glyphs.get(name).map_or("", String::as_str)
    }
}

/// What a folder's colour looks like, unless the theme says: light, dark and terminal.
const FOLDER_COLORS: [(&str, u32, u32, u8); 10] = [
    ("blue", 0x2563eb, 0x60a5fa, 4),
    ("indigo", 0x4f46e5, 0x818cf8, 69),
    ("cyan", 0x0e7490, 0x22d3ee, 6),
    ("green", 0x15803d, 0x4ade80, 2),
    ("lime", 0x4d7c0f, 0xa3e635, 106),
    ("yellow", 0xa16207, 0xfacc15, 3),
    ("orange", 0xc2410c, 0xfb923c, 208),
    ("red", 0xb91c1c, 0xf87171, 1),
    ("pink", 0xbe185d, 0xf472b6, 205),
    ("purple", 0x7e22ce, 0xc084fc, 135),
];

const COLOR_FORMS: &str =
    "write \"#rrggbb\", a name such as \"red\", 0 to 255, or { light = …, dark = …, terminal = … }";

/// Takes `extends` out of a theme, leaving spaces so that places hold.
fn take_parents(source: &mut String) -> Option<(Result<Vec<String>, String>, At)> {
    let entries = toml::Deserializer::parse(source)
        .and_then(Entries::<toml::Spanned<toml::Value>>::deserialize)
        .ok()?;
    let is_ours = |key: &str| ["extend", "extends"].contains(&key.to_lowercase().as_str());
    let (key, value) = entries.iter().find(|(key, _)| is_ours(key.get_ref()))?;
    let parents = value.get_ref().clone().try_into().map(|parents: Themes| parents.names());
    let (parents, span) = (
        parents.map_err(|error| format!("extends: {}", error.message())),
        key.span().start..value.span().end,
    );
    let (line, column) = config::position(source, span.start);
    let blank: String =
        source[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    source.replace_range(span, &blank);
    Some((parents, At(line, column)))
}
