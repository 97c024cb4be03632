//! What `burgee doctor` says about usage. It reads no token and makes no request.

use super::endpoint;
use crate::agents;
use crate::store::usage::Fetched;
use crate::system::{Document, clock};
use crate::view::{Snapshot, View};

pub struct Finding {
    pub ok: bool,
    pub message: String,
}

pub fn diagnose(snapshot: &Snapshot) -> Vec<Finding> {
    let fine = |message: String| Finding { ok: true, message };
    let wrong = |message: String| Finding { ok: false, message };
    let config = &snapshot.config.usage;
    let known = View::of(snapshot, clock::now()).usage.into_iter().filter(|usage| !usage.windows.is_empty());
    let known: Vec<_> = known.map(|usage| format!("{} ({})", usage.agent, usage.account)).collect();
    let mut findings = vec![fine(match &known[..] {
        [] => "no plan limits yet; they come with a subscription's next reply".into(),
        known => format!("plan limits are known for {}", known.join(", ")),
    })];
    if config.warn_percent > config.high_percent {
        findings
            .push(wrong("[usage] warn_percent is above high_percent, so it has no effect; lower it".into()));
    }
    if config.api {
        let endpoints = agents::ALL.iter().filter_map(|agent| agent.endpoint());
        findings.extend(endpoints.filter_map(|endpoint| endpoint.check().err()).map(|why| wrong(why.reason)));
    }
    let fetched = Fetched::load(&snapshot.home).unwrap_or_default();
    for account in endpoint::accounts(snapshot) {
        let label = &account.label;
        findings.push(match fetched.endpoint.get(&account.dir).map(|known| &known.attempts.error) {
            None => fine(format!(
                "the usage endpoint has not been asked for {label}; try `burgee usage --refresh`"
            )),
            Some(None) => fine(format!("the usage endpoint answers for {label}")),
            Some(Some(error)) => wrong(format!("usage of {label}: {error}")),
        });
    }
    findings.extend(
        fetched
            .quotas
            .attempts
            .error
            .filter(|_| agents::dispatcher().1.shows_quota(&snapshot.config))
            .map(wrong),
    );
    findings
}
