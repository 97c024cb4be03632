mod escaping;
mod language;

use super::Renderer;
use crate::config::Config;
use crate::config::outputs::Host;
use crate::system::Home;
use crate::system::screen::Screen;
use crate::view::View;

/// A renderer with these files in its templates folder, and nothing from the environment.
fn renderer_with(files: &[(&str, &str)]) -> (Renderer, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::under(folder.path().into());
    for (name, source) in files {
        crate::system::atomic::replace(&home.templates().join(format!("{name}.hbs")), source.as_bytes())
            .unwrap();
    }
    (
        Renderer::for_screen(&home, &Config::default(), Screen { is_terminal: true, ..Screen::default() }),
        folder,
    )
}

#[track_caller]
fn render(renderer: &Renderer, host: Host, name: &str, view: &View) -> String {
    let rendered = renderer.render_for(host, name, view, None);
    assert_eq!(rendered.faults, []);
    rendered.text
}
