#![cfg_attr(fuzzing, no_main)]

use memwell_formats::records::{ReadOptions, read_json};

memwell_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let faults =
        read_json(bytes, &ReadOptions::default()).filter_map(|(_, entry)| entry.err()).count();
    // Nothing that is valid is taken to be cut off.
    if faults > 0 && serde_json::from_slice::<serde_json::Value>(bytes).is_ok() {
        let is_cut = |error: memwell_formats::Error| error.cause.starts_with("the file ends");
        assert!(
            !read_json(bytes, &ReadOptions::default())
                .filter_map(|(_, entry)| entry.err())
                .any(is_cut)
        );
    }
}
