use std::path::Path;

use encoding_rs::{BIG5, GBK, UTF_16LE, WINDOWS_1252};
use memwell::DocumentFormat::{Html, Markdown, Pdf, Text};

use super::Detected::{Document, Json, Unknown};
use super::*;

fn read_as(format: DocumentFormat, bytes: impl AsRef<[u8]>) -> ParsedDocument {
    read(format, bytes.as_ref(), None, &Limits::default()).unwrap()
}

/// Each section's line and headings. Its text must be the file's own lines.
#[track_caller]
fn check_markdown(file: &str, expected: &[(u32, &str)]) {
    for ending in ["\n", "\r\n", "\r"] {
        let sections = read_as(Markdown, file.replace('\n', ending)).sections;
        let places = sections.iter().map(|it| (it.line.unwrap(), it.headings.join(" > ")));
        assert_eq!(
            Vec::from_iter(places),
            Vec::from_iter(expected.iter().map(|it| (it.0, it.1.to_string())))
        );
        let mut unread: Vec<_> = file.lines().collect();
        for section in &sections {
            for (index, line) in (section.line.unwrap() as usize - 1..).zip(section.text.lines()) {
                assert_eq!(std::mem::take(&mut unread[index]), line);
            }
        }
        assert_eq!(unread.concat().trim(), "");
    }
}

#[test]
fn files_are_told_apart_by_content_and_name() {
    let long_message = format!(r#"{{"text":"{}"#, "a".repeat(8192));
    let cases: &[(&str, &[u8], Detected)] = &[
        ("a.txt", b"%PDF-1.7", Document(Pdf)),
        ("a", b"\xEF\xBB\xBF%PDF-1.7\n\x01\x02\x03\x04", Document(Pdf)),
        ("a.pdf", b"\n<!-- saved --><!DOCTYPE html><p>Sign in", Document(Html)),
        ("a.json", b"<?xml version='1.0'?>\n<html lang=en>", Document(Html)),
        ("a.JSONL", b"broken", Json),
        ("a.txt", b"\xEF\xBB\xBF\n{\"text\":\"Hi\"}\nbroken", Json),
        ("a.txt", b"{\"text\":\"Hi\",}", Json),
        ("a.txt", long_message.as_bytes(), Json),
        ("a.md", b"{{ template }}", Document(Markdown)),
        ("a.md", b"{\"ok\":true} is the reply.", Document(Markdown)),
        ("A.MD", b"<div align=center>", Document(Markdown)),
        ("a.txt", b"A PDF starts with %PDF-1.7", Document(Text)),
        ("a.Htm", b"<p>Hi", Document(Html)),
        ("README", &"你好，世界你好".as_bytes()[..20], Document(Text)),
        ("program", b"\x7FELF\x02\x01\x01\0\0\0\0\0", Unknown),
        ("deploy", b"#!/bin/sh", Unknown),
        (".env", b"KEY=1", Unknown),
        ("a.csv", b"a,b", Detected::Table),
        ("a.rs", b"fn main() {}", Unknown),
    ];
    for (name, start, expected) in cases {
        assert_eq!(detect(Some(Path::new(name)), start, None), *expected, "{name}");
    }
    assert_eq!(detect(None, b"Some prose", None), Json);
    assert_eq!(detect(None, b"%PDF-1.4", None), Document(Pdf));
    assert_eq!(detect(None, b"<html>", None), Document(Html));
}

#[test]
fn markdown_is_split_at_headings() {
    let file = "Intro\n\n# Set *up* {#up}\nText  \n\n## `Linux`\n  more\n\nUse\n===\nEnd\n";
    check_markdown(file, &[(1, ""), (3, "Set up"), (6, "Set up > Linux"), (9, "Use")]);
    check_markdown("# A\n```\n# no\n```\n> # no\n- # no\n\n    # no\n", &[(1, "A")]);
}

#[test]
fn a_bare_heading_joins_the_next_section() {
    check_markdown("\n# A\n\n## B\ntext\n## C\n", &[(2, "A > B"), (6, "A > C")]);
}

#[test]
fn front_matter_is_kept_and_is_no_heading() {
    check_markdown("---\n# note\ntitle: T\n---\n# A\ntext\n", &[(1, ""), (5, "A")]);
    check_markdown("text\n\n---\n# A\nmore\n\n---\n", &[(1, ""), (4, "A")]);
}

#[test]
fn text_is_one_run_of_lines() {
    let sections = read_as(Text, "\r\n \r\n  # One\r\n\r\nTwo \r\n\r\n").sections;
    assert_eq!((sections[0].text.as_str(), sections[0].line), ("  # One\n\nTwo ", Some(3)));
    assert_eq!(sections.len(), 1);
}

#[test]
fn encodings_are_read_and_guesses_reported() {
    let french = "Le café est déjà fermé, désolé.";
    let traditional = "我上週搬到東京了，新的辦公室在車站附近。";
    let simplified = "我上周搬到东京了，新的办公室在车站附近。";
    let marked = format!("\u{FEFF}{traditional}");
    let cases = [
        (traditional, marked.clone().into_bytes(), 0),
        (traditional, marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), 0),
        (traditional, marked.encode_utf16().flat_map(u16::to_be_bytes).collect(), 0),
        (french, WINDOWS_1252.encode(french).0.into(), 1),
        (traditional, BIG5.encode(traditional).0.into(), 1),
        (simplified, GBK.encode(simplified).0.into(), 1),
        ("你好，世界\u{FFFD}", ["你好，世界".as_bytes(), b"\xE4"].concat(), 1),
        ("One and two", b"One\0\0\0\0 and two".into(), 1),
    ];
    for (text, bytes, warnings) in cases {
        let read = read_as(Text, bytes);
        assert_eq!((read.sections[0].text.as_str(), read.warnings.len()), (text, warnings));
    }
}

#[test]
fn utf16_without_a_mark_is_refused_until_it_is_named() {
    for text in ["Le café est déjà fermé.", "我上週搬到東京了，新的辦公室在車站附近。"]
    {
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        let error = read(Text, &bytes, None, &Limits::default()).unwrap_err();
        assert!(error.cause.contains("UTF-16 without a byte order mark"), "{error}");
        let named = read(Text, &bytes, Some(UTF_16LE), &Limits::default()).unwrap();
        assert_eq!(named.sections[0].text, text);
    }
}

#[test]
fn an_empty_document_has_no_sections() {
    for format in [Text, Markdown, Html, Pdf] {
        assert_eq!(read_as(format, ""), ParsedDocument::default());
        assert_eq!(read_as(format, " \n"), ParsedDocument::default());
    }
}

#[test]
fn binary_and_oversized_files_are_refused() {
    let binary = Vec::from_iter(0..=u8::MAX);
    assert!(read(Text, &binary, None, &Limits::default()).unwrap_err().cause.contains("binary"));
    let mut limits = Limits::default();
    limits.document_bytes = 4;
    assert!(read(Text, b"12345", None, &limits).unwrap_err().cause.starts_with("the file is over"));
    assert!(read(Text, b"caf\xE9", None, &limits).unwrap_err().cause.contains("text is over"));
}
