//! Where a pid means something: one pid namespace on one machine. Host names change, so they play no part.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod platform;

pub use platform::{SYSTEM, boot, is_on_local_disk, machine, namespace};
use serde::{Deserialize, Serialize};

use super::process;

/// A part that cannot be read is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Domain {
    pub machine: String,
    pub namespace: String,
    pub boot: String,
    /// The name of a container's first process, which tells a restart from a sandbox started inside it.
    /// `None` outside containers.
    pub init: Option<String>,
}

impl Domain {
    pub fn current() -> Self {
        let namespace = namespace();
        let init = (namespace != platform::HOST_NAMESPACE)
            .then(|| process::info(1).map(|init| init.name).unwrap_or_default());
        Self { machine: machine(), namespace, boot: platform::boot(), init }
    }

    /// Every hook asks this, so it reads no more than it must.
    pub fn is_current(&self) -> bool {
        self.namespace == namespace()
            && self.is_machine()
            && (self.outlasts_reboots() || self.boot == platform::boot())
    }

    /// A sandbox can withhold the id and still share the machine's pids.
    fn is_machine(&self) -> bool {
        let machine = machine();
        let is_withheld = machine.is_empty() || self.machine.is_empty();
        self.machine == machine || (is_withheld && (platform::ALWAYS_HAS_ID || self.boot == platform::boot()))
    }

    pub fn is_container(&self) -> bool {
        self.init.is_some()
    }

    fn outlasts_reboots(&self) -> bool {
        !self.is_container() && !self.machine.is_empty()
    }

    /// Whether this could be `earlier` started again, which gives a container a new namespace.
    pub fn resembles(&self, earlier: &Self) -> bool {
        (&self.machine, &self.init) == (&earlier.machine, &earlier.init)
    }
}
