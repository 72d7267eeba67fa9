use proptest::prelude::*;

use super::*;
use crate::seeded;

fn texts(layout: Layout, text: &str) -> Vec<String> {
    layout.entries(text).into_iter().map(|entry| entry.text).collect()
}

#[test]
fn items_paragraphs_and_code_blocks_are_entries() {
    let text = "---\ntitle: x\n---\n# Title\n* One\n\n\tgoes on\nAppended\nby hand\n1) Two\n---\n```\na\n\n# b\n```\n<!-- a\nremark -->\n- \n#tag\n```open";
    let expected =
        ["One\n\n\tgoes on", "Appended\nby hand", "Two", "```\na\n\n# b\n```", "#tag", "```open"];
    assert_eq!(texts(Layout::OpenClaw, text), expected);
    assert_eq!(texts(Layout::Hermes, "a § b\n§\n\n§\n c\n§§\nd\n"), ["a § b", "c\n§§\nd"]);
}

#[test]
fn an_entry_goes_with_its_comments_and_leaves_its_neighbours_apart() {
    let text = "Above\n<!-- observed: 2026-03-01 | status: active -->\n- Gone <!-- trigger: a -->\nBelow\n";
    let changes = Changes { replaced: [(1, None)].into(), added: vec!["New".into()] };
    assert_eq!(Layout::OpenClaw.changed(text, &changes).unwrap(), "Above\n\nBelow\n\n- New\n");
    assert_eq!(Layout::OpenClaw.changed("<!-- openclaw:dreaming:x:start -->\n", &changes), None);
}

fn jumble(pieces: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

const IN_A_MEMORY: [&str; 17] = [
    "a",
    "台",
    " ",
    "\t",
    "\n",
    "\r\n",
    "- ",
    "1. ",
    "# ",
    "```",
    "§",
    "---",
    "<!--",
    "-->",
    "user: ",
    "<!-- openclaw:dreaming:x:start -->",
    "# Session: 2026-03-01",
];
const IN_A_FILE: [&str; 10] = [
    "- a\n",
    "- b <!-- trigger: c -->\n",
    "1. 台\n   d\n",
    "e\n",
    "\n",
    "## F\n",
    "\n§\n",
    "<!-- observed: 2026-03-01 -->\n",
    "```\ng\n```\n",
    "<!-- h -->\n",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_memory_takes_one_entry_and_leaves_the_others(file in jumble(&IN_A_FILE, 10), text in jumble(&IN_A_MEMORY, 10), at in 0..4_usize, removes: bool) {
        for layout in [Layout::OpenClaw, Layout::Hermes] {
            let text = layout.disarmed(&text);
            let mut expected = texts(layout, &file);
            // Such an entry of Hermes's own can't be followed by another.
            if text.is_empty() || layout == Layout::Hermes && expected.iter().any(|entry| entry.contains('§')) {
                continue;
            }
            let new = (!removes).then(|| text.clone());
            if at < expected.len() {
                expected.splice(at..=at, new.clone());
            }
            expected.push(text.clone());
            let changed = layout.changed(&file, &Changes { replaced: [(at, new)].into(), added: vec![text] });
            prop_assert_eq!(changed.map(|changed| texts(layout, &changed)), Some(expected));
        }
    }
}
