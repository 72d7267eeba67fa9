//! Card numbers, national ids, IBANs and phone numbers, whole or written in groups.

use std::ops::Range;

use super::checksums::{
    is_card, is_hong_kong_id, is_iban, is_mainland_id, is_social_security_number, is_taiwan_id,
};
use super::{lowercase_before, run_length};
use crate::Severity;
use crate::guard::detectors::Sign;

/// The most characters in an IBAN.
const LONGEST_NUMBER: usize = 34;
const MOST_GROUPS: usize = 9;

/// One number in ten passes a checksum by chance, so what it is called counts too.
const OTHER_NUMBERS: [&str; 22] = [
    "order",
    "tracking",
    "invoice",
    "serial",
    "ticket",
    "timestamp",
    "reference",
    "transaction",
    "imei",
    "part",
    "sku",
    "订单",
    "訂單",
    "单号",
    "單號",
    "编号",
    "編號",
    "序号",
    "序號",
    "流水",
    "快递",
    "快遞",
];
const PERSONAL_NUMBERS: [&str; 9] =
    ["card", "visa", "amex", "pay", "ssn", "social", "卡", "身份", "身分"];

#[inline]
pub(super) fn number(text: &str, word: &Range<usize>) -> Option<Sign> {
    let bytes = text.as_bytes();
    let first = &bytes[word.clone()];
    let may_start = matches!(
        first,
        [b'0'..=b'9', ..]
            | [b'A'..=b'Z', b'0'..=b'9', ..]
            | [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', ..]
    );
    if !may_start || matches!(bytes[..word.start], [.., b'0'..=b'9', b'.' | b'-']) {
        return None;
    }
    hong_kong_id(text, word).or_else(|| grouped(text, word.start))
}

fn hong_kong_id(text: &str, word: &Range<usize>) -> Option<Sign> {
    let (&check, rest) = text[word.end..].strip_prefix(['(', '（'])?.as_bytes().split_first()?;
    let rest = [")", "）"].iter().find_map(|closer| rest.strip_prefix(closer.as_bytes()))?;
    is_hong_kong_id(&text.as_bytes()[word.clone()], check).then(|| {
        Sign::high("a Hong Kong identity card number", word.start..text.len() - rest.len())
    })
}

/// The gravest reading of the first groups, since other numbers, such as a date, may follow.
fn grouped(text: &str, start: usize) -> Option<Sign> {
    let bytes = text.as_bytes();
    let mut joined = [0; LONGEST_NUMBER];
    let mut lengths = [0; MOST_GROUPS];
    let mut at = start;
    let mut total = 0;
    let mut best = None::<Sign>;
    for count in 1..=MOST_GROUPS {
        let length = run_length(&bytes[at..], |byte| byte.is_ascii_alphanumeric());
        let Some(room) = joined.get_mut(total..total + length).filter(|_| length > 0) else {
            break;
        };
        room.copy_from_slice(&bytes[at..at + length]);
        lengths[count - 1] = length;
        total += length;
        at += length;
        let goes_on = matches!(bytes[at..], [b'-' | b'.', b'0'..=b'9', ..]);
        if total >= 9
            && !goes_on
            && let Some(sign) = reading(text, start..at, &joined[..total], &lengths[..count])
            && best.as_ref().is_none_or(|best| sign.severity >= best.severity)
        {
            best = Some(sign);
        }
        match bytes[at..] {
            [b')', b' ', ..] if count <= 2 => at += 2,
            [b' ', b'(', ..] if count == 1 => at += 2,
            [b' ' | b'-' | b'.', ..] => at += 1,
            _ => break,
        }
        if !matches!(bytes.get(at), Some(b'0'..=b'9' | b'A'..=b'Z')) {
            break;
        }
    }
    best
}

fn reading(text: &str, span: Range<usize>, joined: &[u8], groups: &[usize]) -> Option<Sign> {
    let before = &text[..span.start];
    let written = &text[span.clone()];
    let what = match groups {
        [18] | [6, 8, 4] if is_mainland_id(joined) => "a Chinese identity card number",
        [10] if is_taiwan_id(joined) => "a Taiwanese identity card number",
        [3, 2, 4] if written.matches('-').count() == 2 && is_social_security_number(joined) => {
            "a US Social Security number"
        }
        [_] | [4, 4, 4, 2..=4] | [4, 4, 4, 4, 1..=3] | [4, 6, 4 | 5] | [6, 13]
            if is_card(joined) =>
        {
            "a card number"
        }
        _ if is_iban(joined) => {
            return Some(Sign { what: "an IBAN", severity: Severity::Medium, span });
        }
        _ if is_phone(before, joined, groups) => {
            let opener = before.ends_with('+') || before.ends_with('(') && written.contains(')');
            let span = span.start - usize::from(opener)..span.end;
            return Some(Sign { what: "a phone number", severity: Severity::Info, span });
        }
        _ => return None,
    };
    let name = lowercase_before(text, span.start, 28);
    let last = |names: &[&str]| names.iter().filter_map(|it| name.rfind(it)).max();
    let is_personal = last(&PERSONAL_NUMBERS).is_some();
    let is_other = last(&OTHER_NUMBERS) > last(&PERSONAL_NUMBERS) && !name.contains("身");
    let is_part = before.ends_with(['-', '_', '/', '#']) && !is_personal;
    (!is_other && !is_part).then_some(Sign::high(what, span))
}

fn is_phone(before: &str, digits: &[u8], groups: &[usize]) -> bool {
    let has_shape = match (digits, groups) {
        _ if before.ends_with('+') => digits.len() <= 15,
        ([b'1', b'3'..=b'9', ..], [11] | [3, 4, 4]) => true, // mainland China
        ([b'0', b'9', ..], [10] | [4, 3, 3] | [4, 6]) => true, // Taiwan
        ([b'0', ..], [2 | 3, 4, 4] | [3 | 4, 7 | 8] | [5, 6]) => true, // with a trunk prefix
        ([b'2'..=b'9', ..], [3, 3, 4]) | ([b'1', ..], [1, 3, 3, 4]) => true, // North America
        _ => false,
    };
    has_shape && digits.iter().all(u8::is_ascii_digit)
}
