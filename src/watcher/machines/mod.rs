//! One link for each configured machine. Each is a task, so a slow one delays nothing else.

mod link;
mod stream;

use std::rc::Rc;

use tokio::sync::{Notify, mpsc, watch};
use tokio::task::JoinSet;

use super::context::Message;
use crate::config::machines::Machine;
use crate::engine::Input;
use crate::remote::report::Report;
use crate::remote::wire::Receipt;
use crate::remote::{self, Clocks};
use crate::system::{Document, clock, descriptors};
use crate::view::Snapshot;
use crate::watcher::alerts::deliver::Channel;

pub struct Links {
    messages: mpsc::UnboundedSender<Message>,
    /// Dropping a sender closes its link.
    links: Vec<(Machine, watch::Sender<Receipt>)>,
    tasks: JoinSet<()>,
    retry: Rc<Notify>,
}

impl Links {
    pub fn new(messages: mpsc::UnboundedSender<Message>) -> Self {
        Self { messages, links: Vec::new(), tasks: JoinSet::new(), retry: Rc::default() }
    }

    /// Opens and closes links as the config says. Returns the new list of machines, if there are or were any.
    pub fn update(&mut self, Snapshot { home, config, machines, .. }: &Snapshot) -> Option<Input> {
        let wanted = remote::configured(home, config);
        if wanted.is_empty() && self.links.is_empty() {
            return None;
        }
        descriptors::raise_limit();
        let receipt = Receipt {
            identity: remote::identity(home),
            tells: config.alerts.enabled,
            pushes: Channel::Push.is_on(&config.alerts),
        };
        let (mut old, mut reports) = (std::mem::take(&mut self.links), Vec::new());
        for machine in wanted {
            if let Some((_, receipts)) = old.extract_if(.., |(linked, _)| linked == machine).next() {
                receipts.send_if_modified(|sent| std::mem::replace(sent, receipt.clone()) != receipt);
                reports.extend(machines.iter().find(|report| report.name == machine.name).cloned());
                self.links.push((machine.clone(), receipts));
                continue;
            }
            let shift = Clocks::load(home).unwrap_or_default().shifts.get(&machine.name).copied();
            let report = Report::connecting(&machine.name, shift.unwrap_or(0), clock::now());
            let (sender, receipts) = watch::channel(receipt.clone());
            let link = link::Link {
                home: home.clone(),
                machine: machine.clone(),
                report: report.clone(),
                receipts,
                retry: Rc::clone(&self.retry),
                messages: self.messages.clone(),
            };
            self.tasks.spawn_local(link.run());
            reports.push(report);
            self.links.push((machine.clone(), sender));
        }
        // A machine that is dropped raises its own alerts again.
        old.iter().for_each(|(_, receipts)| receipts.send_modify(|receipt| receipt.tells = false));
        while self.tasks.try_join_next().is_some() {}
        Some(Input::Machines(reports))
    }

    /// Has each link that is down try again now.
    pub fn retry(&self) {
        self.retry.notify_waiters();
    }

    pub async fn close(mut self) {
        self.links.clear();
        while self.tasks.join_next().await.is_some() {}
    }
}
