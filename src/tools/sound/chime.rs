//! burgee's own two sounds, worked out rather than recorded: two notes each, like a struck bar.

use std::f64::consts::TAU;

const RATE: u32 = 44_100;
const SECONDS: f64 = 0.9;
/// Each overtone's multiple of the note's pitch, its share of the loudness, and how fast it dies away.
const PARTIALS: [(f64, f64, f64); 3] = [(1.0, 0.78, 7.0), (2.0, 0.16, 12.0), (4.0, 0.06, 24.0)];
/// A note that started or stopped at once would click.
const ATTACK: f64 = 0.005;
const RELEASE: f64 = 0.15;

pub struct Chime {
    pub name: &'static str,
    loudness: f64,
    /// When each note is struck, in seconds, and its pitch in hertz.
    notes: [(f64, f64); 2],
}

/// A rising fifth asks; a falling fourth, lower and softer, comes to rest.
pub const ALL: [Chime; 2] = [
    Chime { name: "Rise", loudness: 0.34, notes: [(0.0, 659.26), (0.13, 987.77)] },
    Chime { name: "Settle", loudness: 0.26, notes: [(0.0, 698.46), (0.16, 523.25)] },
];

impl Chime {
    /// A WAV file: one channel of 16-bit samples.
    pub fn wave(&self) -> Vec<u8> {
        let count = (SECONDS * f64::from(RATE)) as u32;
        let mut wave = [
            &b"RIFF"[..],
            &(36 + count * 2).to_le_bytes(),
            b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
            &RATE.to_le_bytes(),
            &(RATE * 2).to_le_bytes(),
            b"\x02\0\x10\0data",
            &(count * 2).to_le_bytes(),
        ]
        .concat();
        let sample = |index| (self.level(f64::from(index) / f64::from(RATE)) * f64::from(i16::MAX)) as i16;
        wave.extend((0..count).flat_map(|index| sample(index).to_le_bytes()));
        wave
    }

    fn level(&self, time: f64) -> f64 {
        let note = |&(struck, pitch): &(f64, f64)| {
            let age = (time - struck).max(0.0);
            let partial = |&(multiple, share, decay): &(f64, f64, f64)| {
                // Not the system's maths library, which every hook would then have to load.
                share * libm::exp(-decay * age) * libm::sin(TAU * pitch * multiple * age)
            };
            (age / ATTACK).min(1.0) * PARTIALS.iter().map(partial).sum::<f64>()
        };
        self.loudness * ((SECONDS - time) / RELEASE).min(1.0) * self.notes.iter().map(note).sum::<f64>()
    }
}
