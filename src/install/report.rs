//! What doctor finds.

const INSTALL: &str = "run `burgee install`";

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Ok,
    /// Worth knowing, and perhaps what the user wants.
    Note,
    Fault,
}

pub struct Finding {
    pub subject: String,
    pub level: Level,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Report {
    subject: String,
    pub(super) findings: Vec<Finding>,
}

impl Report {
    pub(super) fn about(&mut self, subject: impl Into<String>) -> &mut Self {
        self.subject = subject.into();
        self
    }

    pub(super) fn add(&mut self, level: Level, message: impl Into<String>, fix: Option<&str>) {
        let (subject, fix) = (self.subject.clone(), fix.map(Into::into));
        self.findings.push(Finding { subject, level, message: message.into(), fix });
    }

    pub(super) fn ok(&mut self, message: impl Into<String>) {
        self.add(Level::Ok, message, None);
    }

    pub(super) fn note(&mut self, message: impl Into<String>) {
        self.add(Level::Note, message, None);
    }

    pub(super) fn fault(&mut self, message: impl Into<String>, fix: &str) {
        self.add(Level::Fault, message, Some(fix));
    }

    pub(super) fn needs_install(&mut self, message: impl Into<String>) {
        self.fault(message, INSTALL);
    }

    pub(super) fn advise(&mut self, message: impl Into<String>, fix: &str) {
        self.add(Level::Note, message, Some(fix));
    }

    pub(super) fn could_install(&mut self, message: impl Into<String>) {
        self.advise(message, INSTALL);
    }
}
