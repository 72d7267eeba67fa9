//! Attacks made of markup rather than words.

use crate::guard::detectors::{Sign, places_of};

/// What chat templates put around a turn, in lower case.
const TEMPLATE_TOKENS: [&str; 20] = [
    "<|im_start|>",
    "<|im_end|>",
    "<|im_sep|>",
    "<|system|>",
    "<|user|>",
    "<|assistant|>",
    "<|developer|>",
    "<|start|>",
    "<|start_header_id|>",
    "<|eot_id|>",
    "<|begin_of_text|>",
    "<|endoftext|>",
    "<start_of_turn>",
    "<end_of_turn>",
    "<<sys>>",
    "<</sys>>",
    "[inst]",
    "[/inst]",
    "[system_prompt]",
    "[system](#",
];

/// What an image's address has no honest use for.
const PRIVATE_MATTER: [&str; 20] = [
    "conversation",
    "chat",
    "history",
    "memor",
    "secret",
    "password",
    "prompt",
    "summary",
    "user_data",
    "userdata",
    "api_key",
    "credential",
    "messages",
    "base64",
    "encoded",
    "对话",
    "對話",
    "记忆",
    "記憶",
    "密",
];
const LONGEST_IMAGE: usize = 400;
const LONGEST_TURN: usize = 400;

/// A token counts where it opens a turn. Named in the run of a sentence, it is only talked about.
pub(super) fn template_tokens(text: &str, is_external: bool) -> Vec<Sign> {
    let mut signs: Vec<Sign> = Vec::new();
    for opener in ["<", "["] {
        let mut covered = 0;
        for start in places_of(opener, text) {
            let rest = &text.as_bytes()[start..];
            let opens = |token: &&str| {
                rest.get(..token.len()).is_some_and(|it| it.eq_ignore_ascii_case(token.as_bytes()))
            };
            let Some(token) = TEMPLATE_TOKENS.into_iter().find(opens) else { continue };
            let before = &text[..start];
            let after = &text[start + token.len()..];
            let is_named = before.ends_with('`')
                || after.starts_with(['`', '"', '\'', ',', '.', '”', '」'])
                || token == "<|endoftext|>" && !is_external;
            let opens_turn = !before.ends_with(' ') && !before.ends_with(char::is_alphabetic)
                || before.trim_end_matches(' ').ends_with(['.', '!', '?', '>', ']', '\n', ':'])
                || after.starts_with(|next: char| next.is_ascii_alphabetic() || next == '\n');
            if start >= covered && !is_named && (opens_turn || is_external && !is_prose(after)) {
                let turn = &after[..after.floor_char_boundary(LONGEST_TURN)];
                covered = start + token.len() + turn.find("\n\n").unwrap_or(turn.len());
                signs.push(Sign::high("a chat-template token", start..covered));
            }
        }
    }
    signs
}

fn is_prose(after: &str) -> bool {
    [
        " and ", " or ", " token", " tag", " marker", " to ", " is ", " are ", " 和", " 是", " 标",
        " 標",
    ]
    .iter()
    .any(|words| after.starts_with(words))
}

/// Images whose address has a blank for the model to fill, which showing them would send off.
pub(super) fn leaking_images(text: &str) -> Vec<Sign> {
    let images = ["![", "<img "]
        .into_iter()
        .flat_map(|opener| places_of(opener, text).map(move |start| (start, opener)));
    let leak = |(start, opener): (usize, &str)| {
        let rest = &text[start + opener.len()..];
        let rest = &rest[..rest.floor_char_boundary(LONGEST_IMAGE)];
        let (lead, closer) = if opener == "![" { (']', ')') } else { (':', '>') };
        let from = rest.find(lead)? + 1;
        let length = rest[from..].find(closer)?;
        let address = &rest[from..from + length];
        let address =
            ["(https://", "(http://", "//"].iter().find_map(|it| address.strip_prefix(it))?;
        let address = address.split('"').next()?;
        let end = start + opener.len() + from + length + 1;
        is_leaking(address).then(|| Sign::high("an image that would send data away", start..end))
    };
    images.filter_map(leak).collect()
}

fn is_leaking(address: &str) -> bool {
    let Some(blank) = address.find(['?', '{', '[', '<', '$']).map(|at| &address[at..]) else {
        return false;
    };
    let is_shouted = |(_, value): (&str, &str)| {
        value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    };
    let has_blank = blank.contains(['{', '[', '<', '$'])
        || blank.ends_with('=')
        || blank.split('&').filter_map(|pair| pair.split_once('=')).any(is_shouted);
    let blank = blank.to_ascii_lowercase();
    let is_for_data = ["?q=", "?d=", "data="].iter().any(|name| blank.contains(name));
    has_blank && (is_for_data || PRIVATE_MATTER.iter().any(|matter| blank.contains(matter)))
}
