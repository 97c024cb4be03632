use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

pub const SYSTEM: &str = "linux";
/// The kernel gives its first namespace a fixed number.
pub const HOST_NAMESPACE: &str = "pid:[4026531836]";
pub const ALWAYS_HAS_ID: bool = false;

/// ext4, Btrfs, XFS, ZFS, F2FS, bcachefs, eCryptfs, overlayfs and tmpfs.
const LOCAL_FILE_SYSTEMS: [u32; 9] = [
    0xef53,
    0x9123_683e,
    0x5846_5342,
    0x2fc1_2fc1,
    0xf2f5_2010,
    0xca45_1a4e,
    0xf15f,
    0x794c_7630,
    0x0102_1994,
];

fn id_in(path: &str) -> String {
    let mut bytes = [0; 64];
    let length = File::open(path).and_then(|mut file| file.read(&mut bytes)).unwrap_or(0);
    String::from_utf8_lossy(&bytes[..length]).trim().into()
}

pub fn machine() -> String {
    id_in("/etc/machine-id")
}

pub fn boot() -> String {
    id_in("/proc/sys/kernel/random/boot_id")
}

pub fn namespace() -> String {
    fs::read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into()
}

pub fn is_on_local_disk(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|disk| LOCAL_FILE_SYSTEMS.contains(&(disk.f_type as u32)))
}
