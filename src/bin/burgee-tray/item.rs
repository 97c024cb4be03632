//! The StatusNotifierItem and its menu.

use std::io::{self, Write};

use ksni::menu::{CheckmarkItem, StandardItem, SubMenu};
use ksni::{MenuItem, OfflineReason, TrayMethods};
use tokio::sync::mpsc;

use crate::badge;
use crate::protocol::{Entry, Event, Icon, Menu};

const ICON_SIZES: [usize; 5] = [16, 22, 32, 48, 64];

#[derive(Default)]
struct Item {
    menu: Menu,
    pixmaps: Vec<ksni::Icon>,
    /// Counts the menus whose clicks differed from the one before.
    generation: usize,
}

/// Until standard input or the desktop's session ends.
pub fn show() -> io::Result<()> {
    let (sender, mut menus) = mpsc::channel(1);
    std::thread::spawn(move || {
        let lines = io::stdin().lines().map_while(|line| serde_json::from_str::<Menu>(&line.ok()?).ok());
        _ = lines.into_iter().try_for_each(|menu| sender.blocking_send(menu).ok());
    });
    let follow = async {
        let bus = zbus::Connection::session().await?;
        let item = Item::default().assume_sni_available(true).spawn().await?;
        loop {
            tokio::select! {
                menu = menus.recv() => match menu {
                    Some(menu) => _ = item.update(|item| item.replace(menu)).await,
                    None => break,
                },
                () = bus.closed() => break,
            }
        }
        anyhow::Ok(())
    };
    if let Err(error) = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(follow) {
        tell(&Event::NoBus(error.to_string()));
    }
    Ok(())
}

fn tell(event: &Event) {
    _ = writeln!(io::stdout(), "{}", serde_json::to_string(event).unwrap_or_default());
}

impl Item {
    fn replace(&mut self, menu: Menu) {
        self.generation += usize::from(commands(&menu.entries) != commands(&self.menu.entries));
        if menu.badge != self.menu.badge {
            self.pixmaps = ICON_SIZES.map(|size| badge::pixmap(&menu.badge, size)).into();
        }
        self.menu = menu;
    }
}

fn commands(entries: &[Entry]) -> Vec<&Vec<String>> {
    entries.iter().flat_map(|entry| [vec![&entry.command], commands(&entry.submenu)].concat()).collect()
}

impl ksni::Tray for Item {
    const MENU_ON_ACTIVATE: bool = true;

    fn id(&self) -> String {
        "burgee".into()
    }

    fn title(&self) -> String {
        "burgee".into()
    }

    fn status(&self) -> ksni::Status {
        if self.pixmaps.is_empty() { ksni::Status::Passive } else { ksni::Status::Active }
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        self.pixmaps.clone()
    }

    /// Its description is markup.
    fn tool_tip(&self) -> ksni::ToolTip {
        let description = self.menu.title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        ksni::ToolTip { title: self.title(), description, ..Default::default() }
    }

    /// ksni keeps the items' ids while the menu keeps its shape, so a click on the Allow that was read could answer
    /// the request that has taken its place. A hidden submenu changes the shape, and clicks on old ids are dropped.
    fn menu(&self) -> Vec<MenuItem<Self>> {
        let hidden = || StandardItem { visible: false, ..Default::default() }.into();
        let submenu = (0..=self.generation % 2).map(|_| hidden()).collect();
        let marker = SubMenu { visible: false, submenu, ..Default::default() };
        self.menu.entries.iter().map(menu_item).chain([marker.into()]).collect()
    }

    fn menu_about_to_show(&mut self) {
        tell(&Event::Opened);
    }

    fn watcher_offline(&self, reason: OfflineReason) -> bool {
        if matches!(reason, OfflineReason::Error(_)) {
            tell(&Event::NoTray);
        }
        true
    }
}

fn menu_item(entry: &Entry) -> MenuItem<Item> {
    // An underscore marks the access key.
    let Some(label) = entry.label.as_ref().map(|label| label.replace('_', "__")) else {
        return MenuItem::Separator;
    };
    let (icon_name, icon_data) = match &entry.icon {
        Some(Icon::Named(name)) => (name.clone(), Vec::new()),
        Some(Icon::Badge(badge)) => (String::new(), badge::png(badge).unwrap_or_default()),
        None => Default::default(),
    };
    let (enabled, command) = (entry.enabled, entry.command.clone());
    let activate = Box::new(move |_: &mut Item| tell(&Event::Clicked(command.clone())));
    if !entry.submenu.is_empty() {
        let submenu = entry.submenu.iter().map(menu_item).collect();
        SubMenu { label, icon_name, icon_data, submenu, ..Default::default() }.into()
    } else if entry.checked {
        CheckmarkItem { label, enabled, checked: true, activate, ..Default::default() }.into()
    } else {
        StandardItem { label, enabled, icon_name, icon_data, activate, ..Default::default() }.into()
    }
}
