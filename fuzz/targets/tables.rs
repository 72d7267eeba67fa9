#![cfg_attr(fuzzing, no_main)]

use memwell_formats::records::{ReadOptions, read_table};

memwell_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let lines: Vec<_> =
        read_table(bytes, &ReadOptions::default()).map(|(place, _)| place.line).collect();
    assert!(lines.iter().all(|&line| line <= bytes.len() as u64 + 1));
}
