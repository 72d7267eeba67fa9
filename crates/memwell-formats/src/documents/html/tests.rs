use encoding_rs::BIG5;
use memwell::{DocumentFormat, Limits};

use super::sections;
use crate::documents::read;

#[track_caller]
fn check(html: &str, expected: &str) {
    let texts: Vec<_> = sections(html).into_iter().map(|section| section.text).collect();
    assert_eq!(texts, [expected]);
}

#[test]
fn headings_divide_a_page() {
    let html = "<title>Guide</title><h1>Guide</h1><p>One<h2>Set <b>up</b></h2><h3>Linux</h3>Two\
                <h2>Use</h2>Three";
    let found: Vec<_> =
        sections(html).into_iter().map(|it| (it.headings.join(">"), it.text)).collect();
    let expected = [
        ("Guide", "Guide\n\nOne"),
        ("Guide>Set up>Linux", "Set up\n\nLinux\n\nTwo"),
        ("Guide>Use", "Use\n\nThree"),
    ];
    assert_eq!(found, expected.map(|(path, text)| (path.to_string(), text.to_string())));
}

#[test]
fn only_readable_text_is_kept() {
    check("<script>if (a<b) write('<p>x')</script><style>p{}</style><script/>a", "a");
    check("<nav><ul><li>x</nav><template><p>x</template><svg><title>x</title></svg>a", "a");
    check("<div hidden><div>x</div>x</div><b style='DISPLAY: none'>x</b>a<!-- x -->", "a");
    check("<p hidden>x<p>a<ul><li hidden>x<li>b</ul><img hidden alt=x>c", "a\n\n- b\n\nc");
    check("<span><div hidden>x</span>x</div>a", "a");
    check("a&amp;b&nbsp;&#x4E2D;&#0;<img alt='A cat'>c", "a&b 中\u{FFFD} A cat c");
}

#[test]
fn structure_keeps_its_breaks() {
    check("<p>a\n  b<i>c</i></p><p>d<br>e<br><br>f", "a bc\n\nd\ne\n\nf");
    check("<ol start=3><li><p>a</p><ul><li>b</ul><li>c</ol>", "3. a\n- b\n4. c");
    check(
        "<table><tr><th>a<th>b<th>c<tr>\n<td><p>1</td>\n<td><td><p>3</table>",
        "a | b | c\n1 | | 3",
    );
    check("a<pre>\nif x:\n    <b>y</b>\n</pre>b", "a\n\nif x:\n    y\n\nb");
    check("<table><tr><td>東</td><td>\n京</table>", "東 | 京");
    check("<p>東\n  京 大阪", "東京 大阪");
}

#[test]
fn a_page_is_read_whichever_charset_it_declares() {
    let declarations = [
        "<meta charset=big5>",
        "<meta http-equiv=Content-Type content='text/html; charset=Big5'>",
        "<?xml version='1.0' encoding='big5'?>",
    ];
    let pages = declarations.map(|it| BIG5.encode(&format!("{it}台北")).0.into_owned());
    for page in pages.into_iter().chain(["<meta charset=iso-8859-1>台北".into()]) {
        let read = read(DocumentFormat::Html, &page, None, &Limits::default()).unwrap();
        assert_eq!(read.sections[0].text, "台北");
        assert_eq!(read.warnings.is_empty(), str::from_utf8(&page).is_ok());
    }
}

#[test]
fn deep_nesting_is_read() {
    check(&format!("{}a{}", "<div><b>".repeat(100_000), "</p></i>".repeat(100_000)), "a");
}
