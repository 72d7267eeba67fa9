use encoding_rs::{BIG5, GBK, WINDOWS_1252};
use memwell::NewMemory;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::listings::{csv_cell, unguarded};
use crate::seeded;

type Reader = for<'a> fn(&'a [u8], &'a ReadOptions) -> ImportItems<'a>;
const JSON: Reader = |bytes, options| read_json(bytes, options);
const TABLE: Reader = |bytes, options| read_table(bytes, options);

/// The memories, and the faults with their places.
fn read(reader: Reader, bytes: impl AsRef<[u8]>) -> (Vec<NewMemory>, Vec<String>) {
    let mut memories = Vec::new();
    let mut faults = Vec::new();
    let options = ReadOptions::default();
    for (place, item) in reader(bytes.as_ref(), &options) {
        match item {
            Ok(ImportItem::Memory(memory)) => memories.push(*memory),
            Ok(_) => {}
            Err(error) => faults.push(format!("{place}: {error}")),
        }
    }
    (memories, faults)
}

fn texts(reader: Reader, bytes: impl AsRef<[u8]>) -> (Vec<String>, Vec<String>) {
    let (memories, faults) = read(reader, bytes);
    (memories.into_iter().map(|memory| memory.text).collect(), faults)
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = "{\"at\":\"2026-03-01\",\"role\":\"assistant\",\"text\":\"WORDS\"}\n{\"at\":\"2026-03-01T09:30:00Z\",\"text\":\"b\"}\n";
    let saved = [
        (JSON, clean),
        (
            JSON,
            "```json\n\n{\"AT\":\"2026/3/1\",\"Role\":\"AI\",\"Text\":\"WORDS\"},\n# a remark\n{\"timestamp\":1772357400000,\"text\":\"b\"}\n```",
        ),
        (
            JSON,
            "[\n {\n  \"at\": \"1 March 2026\", \"role\": \"assistant\",\n  \"text\": \"WORDS\",\n },\n {\"at\": 1772357400, \"text\": \"b\", \"speaker\": NaN, \"ref\": -Infinity},\n]",
        ),
        (TABLE, "at,role,text\n2026-03-01,assistant,\"WORDS\"\n2026-03-01T09:30:00Z,,b\n"),
        (TABLE, "```csv\nat,role,text\n2026-03-01,assistant,WORDS\n1772357400,user,b\n```\n"),
        (
            TABLE,
            "sep=;\nMemory;;\n\nDate; ROLE ;Content;\n\n01.03.2026;Assistant;WORDS;\n;;;\nDate; ROLE ;Content;\n1772357400;;b",
        ),
        (
            TABLE,
            "Message\tSender\tDate\tTime\nWORDS\tassistant\tMar 1, 2026\t\nb\tuser\t2026/3/1\t9:30 am UTC\n",
        ),
    ];
    let languages = [
        ("Zoë’s café costs €3", WINDOWS_1252),
        ("我對花生過敏，上週搬到東京", BIG5),
        ("我对花生过敏，上周搬到东京", GBK),
    ];
    for (words, legacy) in languages {
        let expected = read(JSON, clean.replace("WORDS", words));
        assert_eq!((expected.0.len(), expected.1.len()), (2, 0));
        for ((reader, text), end) in
            saved.iter().flat_map(|it| ["\n", "\r\n", "\r"].map(|end| (it, end)))
        {
            let text = text.replace("WORDS", words).replace('\n', end);
            let marked = format!("\u{FEFF}{text}");
            let encoded: [Vec<u8>; 5] = [
                text.clone().into(),
                legacy.encode(&text).0.into(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                marked.into(),
            ];
            encoded.iter().for_each(|bytes| assert_eq!(read(*reader, bytes), expected, "{text}"));
            let unmarked = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
            let (memories, faults) = read(*reader, unmarked);
            assert!(memories.is_empty());
            assert!(matches!(&faults[..], [only] if only.contains("UTF-16 without")), "{faults:?}");
        }
    }
}

#[test]
fn an_encoding_that_shows_only_late_in_a_file_is_found() {
    let text = format!(
        "text\n{}{}",
        "plain\n".repeat(100_000),
        "我對花生過敏，上週搬到東京\n".repeat(20_000)
    );
    for bytes in [BIG5.encode(&text).0.into_owned(), text.clone().into()] {
        assert!(texts(TABLE, bytes).0.into_iter().eq(text.lines().skip(1)));
    }
}

#[test]
fn bytes_that_the_given_encoding_lacks_are_reported() {
    let options = ReadOptions { encoding: Some(BIG5), ..ReadOptions::default() };
    let (_, last) = TABLE(b"text\ncaf\xE9\n", &options).last().unwrap();
    assert!(
        matches!(&last, Ok(ImportItem::Notice(text)) if text.contains("valid Big5")),
        "{last:?}"
    );
}

#[test]
fn a_role_may_be_typed_in_full_width() {
    assert_eq!(read(TABLE, "role,text\nｔｏｏｌ,a").0[0].role, memwell::Role::Tool);
}

#[test]
fn a_stray_byte_in_utf8_spoils_only_its_record_once_the_encoding_is_named() {
    let bytes = ["text\n我對花生過敏，上週搬到東京\n".as_bytes(), b"caf\xE9\n"].concat();
    let (stored, faults) = texts(TABLE, &bytes);
    assert!(stored.is_empty() && faults[0].contains("damaged text"), "{stored:?}");
    let options = ReadOptions { encoding: Some(encoding_rs::UTF_8), ..ReadOptions::default() };
    let items: Vec<_> = TABLE(&bytes, &options).map(|(_, item)| item).collect();
    assert!(matches!(items[..], [Ok(ImportItem::Memory(_)), Err(_)]), "{items:?}");
}

#[test]
fn joined_files_may_each_have_a_mark() {
    let json = "\u{FEFF}{\"text\":\"a\"}\n\u{FEFF}{\"text\":\"b\"}\n";
    let table = "\u{FEFF}text\na\n\u{FEFF}text\nb\n";
    assert_eq!(texts(JSON, json).0, ["a", "b"]);
    assert_eq!(texts(TABLE, table).0, ["a", "b"]);
}

#[test]
fn a_bad_record_is_named_by_its_place_and_spoils_no_other() {
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    for (bad, cause) in [
        ("{\"text\": oops}", "broken JSON"),
        ("{}", "there is no `text`"),
        ("7", "no JSON object"),
        (&deep, "deeper than"),
    ] {
        let (texts, faults) =
            texts(JSON, format!("[{{\"text\":\"a\"}},\n{bad},{{\"text\":\"b\"}}]"));
        assert_eq!(texts, ["a", "b"]);
        assert!(
            matches!(&faults[..], [only] if only.starts_with("line 2, record 2") && only.contains(cause)),
            "{faults:?}"
        );
    }
    for (bad, cause) in [
        ("\"open,s", "a quote"),
        ("\"a \"b\" c\",s", "a quote"),
        ("x,y,z", "3 cells"),
        (",s", "no text"),
    ] {
        let (texts, faults) = texts(TABLE, format!("text,session\na,s\n{bad}\n\"b\",s\nc,s"));
        assert_eq!(texts, ["a", "b", "c"]);
        assert!(
            matches!(&faults[..], [only] if only.starts_with("line 3") && only.contains(cause)),
            "{faults:?}"
        );
    }
    assert_eq!(
        texts(TABLE, "text\tref\n\"Hi\" he said\t1\n\"Open\t2\n").0,
        ["\"Hi\" he said", "\"Open"]
    );
}

#[test]
fn a_strangers_file_is_passed_over() {
    let options = ReadOptions { must_be_recognised: true, ..ReadOptions::default() };
    let files = [
        (JSON, r#"{"name":"app","text":"Save"}"#),
        (JSON, "[1,2]"),
        (JSON, r#"{"results":[{"memory":512}]}"#),
        (TABLE, "city,note\nOslo,cold"),
    ];
    for (reader, text) in files {
        let items: Vec<_> = reader(text.as_bytes(), &options).collect();
        assert!(matches!(items[..], [(_, Ok(ImportItem::Unrecognised))]), "{items:?}");
    }
}

fn tricky_texts() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(r#"[=@'"a\[{][\]\[{}",;:\\ \n\t'=#a台😀]{0,12}"#, 1..6)
}

fn jumble() -> impl Strategy<Value = String> {
    let pieces = r#"{ } [ ] , : " \ 0 1e999 null "a" "mapping": "parent": "message": "chat_messages": "results": "memory": "messages": "role":"user" "content": "type":"entity" "core_memory": "at": text 3/4 民國 9:30"#;
    let pieces: Vec<_> = pieces.split(' ').chain(["\n", "\t", "\0"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_layout_of_json_gives_the_same_texts(expected in tricky_texts()) {
        let records: Vec<_> = expected.iter().map(|text| json!({"text": text})).collect();
        let list = json!(records);
        let wrapped = json!({"count": 1, "results": records, "z": [1]});
        let lines = records.iter().map(|record| format!("{record}\n")).collect();
        let spread = records.iter().map(|record| format!("{record:#}")).collect();
        for file in [list.to_string(), format!("{list:#}"), wrapped.to_string(), format!("{wrapped:#}"), lines, spread] {
            prop_assert_eq!(texts(JSON, &file), (expected.clone(), vec![]), "{}", file);
        }
    }

    #[test]
    fn a_list_that_is_cut_anywhere_gives_its_start_and_a_fault(expected in tricky_texts(), cut: prop::sample::Index) {
        let file = json!(Vec::from_iter(expected.iter().map(|text| json!({"text": text})))).to_string();
        let (texts, faults) = texts(JSON, &file[..file.floor_char_boundary(1 + cut.index(file.len() - 1))]);
        prop_assert!(expected.starts_with(&texts) && faults.len() == 1);
    }

    #[test]
    fn a_written_cell_reads_back_and_is_no_formula(expected in tricky_texts(), mark in "[,;\t]") {
        let rows: String = expected.iter().map(|text| format!("{}{mark}s\r\n", csv_cell(text))).collect();
        let (cells, faults) = texts(TABLE, format!("text{mark}session\r\n{rows}"));
        prop_assert!(faults.is_empty() && cells.iter().all(|cell| !cell.starts_with(['=', '@'])));
        prop_assert_eq!(Vec::from_iter(cells.iter().map(|cell| unguarded(cell))), expected);
    }

    #[test]
    fn any_day_reads_back_in_any_spelling(days in 0..30_000, spelling in prop::sample::select(&["%Y/%-m/%-d", "%Y年%-m月%-d日", "%-d %B %Y", "%a, %b %-d, %Y", "%d.%m.%Y", "%Y%m%d"][..])) {
        let day = jiff::civil::date(1975, 1, 1) + jiff::Span::new().days(days);
        prop_assert_eq!(crate::times::parse(&day.strftime(spelling).to_string(), None), Ok(day.to_string().parse().unwrap()));
    }

    #[test]
    fn every_fault_in_any_jumble_has_a_next_step(text in jumble(), noise: Vec<u8>) {
        let options = ReadOptions::default();
        for bytes in [text.clone().into(), format!("text,at\n{text}").into(), [text.as_bytes(), &noise].concat()] {
            let items = JSON(&bytes, &options).chain(TABLE(&bytes, &options));
            prop_assert!(items.filter_map(|(_, item)| item.err()).all(|error| error.hint.is_some()));
        }
    }
}
