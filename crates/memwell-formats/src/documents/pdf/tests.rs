use lopdf::{
    Dictionary, Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream,
    dictionary,
};

use super::read;
use crate::Error;
use crate::documents::ParsedDocument;

const LIMIT: usize = 1 << 20;
const HELLO: &str = "BT /Latin 10 Tf (Hello) Tj ET";
const TO_UNICODE: &str = "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n\
    /CMapName /Test def\n/CMapType 2 def\n1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n\
    2 beginbfchar\n<0001> <6771>\n<0002> <4EAC>\nendbfchar\nendcmap\n\
    CMapName currentdict /CMap defineresource pop\nend\nend";

fn add_stream(document: &mut Document, dictionary: Dictionary, content: &str) -> Object {
    let mut stream = Stream::new(dictionary, content.into());
    stream.compress().unwrap();
    document.add_object(stream).into()
}

fn resources(document: &mut Document) -> Dictionary {
    let composite = |encoding: &str| dictionary! { "Subtype" => "Type0", "Encoding" => encoding };
    let mut chinese = composite("Identity-H");
    chinese.set("ToUnicode", add_stream(document, dictionary! {}, TO_UNICODE));
    let names = vec![1.into(), "f_i".into(), "unheardof".into(), "uni00E9".into()];
    let latin = dictionary! {
        "Subtype" => "Type1",
        "Widths" => vec![Object::from(500); 256],
        "Encoding" => dictionary! { "Differences" => names },
    };
    let form = || dictionary! { "Subtype" => "Form" };
    dictionary! {
        "Font" => dictionary! {
            "Latin" => latin,
            "Chinese" => chinese,
            "Big5" => composite("ETen-B5-H"),
            "Unmapped" => composite("Identity-H"),
        },
        "XObject" => dictionary! {
            "Scan" => add_stream(document, dictionary! { "Subtype" => "Image" }, "pixels"),
            "Form" => add_stream(document, form(), HELLO),
            "Ring" => add_stream(document, form(), "/Ring Do /Ring Do"),
        },
    }
}

fn document(contents: &[&str]) -> Document {
    let mut document = Document::with_version("1.5");
    let tree = document.new_object_id();
    let mut kids = Vec::new();
    for content in contents {
        let content = add_stream(&mut document, dictionary! {}, content);
        let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content };
        kids.push(Object::from(document.add_object(page)));
    }
    let pages = dictionary! {
        "Type" => "Pages",
        "Count" => kids.len() as i64,
        "Kids" => kids,
        "Resources" => resources(&mut document),
    };
    document.set_object(tree, pages);
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document.trailer.set("ID", vec![Object::string_literal("0123456789abcdef"); 2]);
    document
}

fn saved(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn read_pages(contents: &[&str]) -> Result<ParsedDocument, Error> {
    read(&saved(document(contents)), LIMIT)
}

#[track_caller]
fn check(instructions: &str, expected: &str) {
    let read = read_pages(&[&format!("BT /Latin 10 Tf 12 TL {instructions} ET")]).unwrap();
    assert_eq!((read.sections[0].text.as_str(), read.warnings), (expected, vec![]));
}

#[track_caller]
fn check_refused(outcome: Result<ParsedDocument, Error>, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.cause.contains(cause) && error.hint.is_some(), "{error:?}");
}

#[test]
fn positions_part_words_lines_and_paragraphs() {
    check("[(ke) -30 (rn) -250 (gap)] TJ", "kern gap");
    check("(ab) Tj 10 0 Td (c) Tj 9 0 Td (d) Tj", "abc d");
    check("(a) Tj (b) ' (c) ' 0 -24 Td (d) Tj", "a\nb\nc\n\nd");
    check("0 1 -1 0 0 0 Tm [(up) -300 (right)] TJ (next) '", "up right\nnext");
    check("(a) Tj 0.2 0 Td (a) Tj (ll) Tj", "all");
    check(
        "(a line that reaches the inter-) Tj (national) '",
        "a line that reaches the international",
    );
}

#[test]
fn codes_become_characters() {
    check(r"(\001anc\003) Tj", "fiancé");
    check("/Chinese 10 Tf [<0001> -400 <0002> -3000 <0001>] TJ", "東京 東");
    check("/Big5 10 Tf <A578A55F41> Tj", "台北A");
    check("/Span <</ActualText (one)>> BDC (xy) Tj EMC (s) Tj", "ones");
    check("/Form Do", "Hello");
}

#[test]
fn pages_keep_their_numbers_and_troubles_are_named() {
    let unmapped = "BT /Unmapped 10 Tf <0001> Tj ET";
    let cut = format!("{HELLO} (unclosed");
    let read = read_pages(&["/Scan Do", HELLO, "", unmapped, &cut, "/Ring Do"]).unwrap();
    assert_eq!(Vec::from_iter(read.sections.iter().map(|it| it.page)), [Some(2), Some(5)]);
    let starts = ["pages 5, 6: damaged", "page 4: some text was left out", "pages 1, 3: no text"];
    assert_eq!(read.warnings.len(), starts.len());
    assert!(read.warnings.iter().zip(starts).all(|(it, start)| it.starts_with(start)), "{read:?}");
}

#[test]
fn outline_entries_head_pages_even_in_a_ring() {
    let mut document = document(&[HELLO; 3]);
    let pages = document.get_pages();
    let entry = |title: &str, page: u32| {
        dictionary! { "Title" => Object::string_literal(title), "Dest" => vec![pages[&page].into()] }
    };
    let first = document.new_object_id();
    let mut chapter = entry("Setup", 2);
    chapter.set("First", entry("Linux", 2));
    chapter.set("Next", first);
    document.set_object(first, chapter);
    document.catalog_mut().unwrap().set("Outlines", dictionary! { "First" => first });
    let sections = read(&saved(document), LIMIT).unwrap().sections;
    let paths: Vec<_> = sections.iter().map(|section| section.headings.join(">")).collect();
    assert_eq!(paths, ["", "Setup", "Setup>Linux"]);
}

#[test]
fn only_a_password_keeps_an_encrypted_file_shut() {
    for is_inline in [false, true] {
        let locked = |user_password| {
            let mut document = document(&[HELLO]);
            let state = EncryptionState::try_from(EncryptionVersion::V2 {
                document: &document,
                owner_password: "owner",
                user_password,
                key_length: 128,
                permissions: Permissions::empty(),
            });
            document.encrypt(&state.unwrap()).unwrap();
            if is_inline {
                document.trailer.set("Encrypt", document.get_encrypted().unwrap().clone());
            }
            read(&saved(document), LIMIT)
        };
        check_refused(locked("secret"), "encrypted");
        assert_eq!(locked("").unwrap().sections[0].text, "Hello");
    }
}

#[test]
fn unreadable_files_name_the_cause() {
    check_refused(read_pages(&["/Scan Do"]), "scanned");
    check_refused(read_pages(&["BT /Unmapped 10 Tf <0001> Tj ET"]), "fonts");
    check_refused(read(b"plain text", LIMIT), "isn't a PDF");
    check_refused(read(&saved(document(&[HELLO]))[..60], LIMIT), "damaged");
    assert!(read_pages(&[""]).unwrap().sections.is_empty());
}

#[test]
fn unpacking_and_text_are_bounded() {
    check_refused(read_pages(&[&" ".repeat(LIMIT + 1)]), "unpacked content is over the limit");
    check_refused(read_pages(&[" ".repeat(LIMIT).as_str(); 9]), "unpacked content");
    check_refused(read(&saved(document(&[HELLO; 2])), 9), "text is over the limit");
}
