#![cfg_attr(fuzzing, no_main)]

use memwell_formats::{Fields, message_of};

memwell_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let line = [("text", "a".into()), ("at", String::from_utf8_lossy(bytes).into())];
    let fields = Fields::new(line.into_iter().map(|(key, value)| (key.into(), value)).collect());
    if let Ok(Some(at)) = fields.and_then(|mut fields| message_of(&mut fields)).map(|it| it.at) {
        assert_eq!(at.to_string().parse().ok(), Some(at));
    }
}
