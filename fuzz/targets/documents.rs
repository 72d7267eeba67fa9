#![cfg_attr(fuzzing, no_main)]

use memwell::DocumentFormat::{Html, Markdown, Text};
use memwell_formats::documents::{detect, read};

memwell_fuzz::target!(check);

fn check(bytes: &[u8]) {
    detect(None, bytes, None);
    for read in [Text, Markdown, Html]
        .into_iter()
        .flat_map(|format| read(format, bytes, None, &Default::default()))
    {
        assert!(
            read.sections.iter().all(|it| !it.text.trim().is_empty() && !it.text.contains('\0'))
        );
    }
}
