#![cfg_attr(fuzzing, no_main)]

use memwell_formats::memory_files::{Changes, Layout};

memwell_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for layout in [Layout::OpenClaw, Layout::Hermes] {
        let entries = layout.entries(&text);
        let one = layout.disarmed(&text);
        assert_eq!(layout.memories("memory/2026-03-01.md", &entries).len(), entries.len());
        let replaced =
            (0..entries.len()).step_by(2).map(|at| (at, (at % 4 == 0).then(|| "a\nb".into())));
        layout.changed(&text, &Changes { replaced: replaced.collect(), added: Vec::new() });
        if !one.is_empty() {
            assert!(
                layout.changed("", &Changes { added: vec![one], ..Changes::default() }).is_some()
            );
        }
    }
}
