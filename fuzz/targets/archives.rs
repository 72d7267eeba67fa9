#![cfg_attr(fuzzing, no_main)]

use std::io::{Cursor, copy, sink};

use memwell_formats::archives::{Zip, gunzip};
use memwell_formats::folders;

memwell_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let is_bounded = |count: std::io::Result<u64>| count.unwrap_or(0) <= 8 << 20;
    assert!(is_bounded(copy(&mut gunzip(bytes, 1), &mut sink())));
    let Ok(mut zip) = Zip::open(Cursor::new(bytes), 1) else { return };
    let members = zip.members.clone();
    folders::purposes(&Vec::from_iter(members.iter().map(|member| member.name.as_str())));
    for member in &members {
        assert!(zip.read(member).map_or(true, |mut file| is_bounded(copy(&mut file, &mut sink()))));
    }
}
