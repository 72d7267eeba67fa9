//! The validity rules of card numbers, national ids and IBANs. Each takes ASCII letters and
//! digits without separators.

fn value(digit: u8) -> u32 {
    char::from(digit).to_digit(36).unwrap_or(0)
}

fn number(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |number, &digit| number * 10 + value(digit))
}

fn are_digits(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_digit)
}

fn weighted(digits: &[u8], weights: impl IntoIterator<Item = u32>) -> u32 {
    digits.iter().zip(weights).map(|(&digit, weight)| value(digit) * weight).sum()
}

pub(super) fn is_card(digits: &[u8]) -> bool {
    if digits.len() < 14 || !are_digits(digits) {
        return false;
    }
    let is_issued = matches!(
        (number(&digits[..4]), digits.len()),
        (4000..=4999, 16 | 19) // Visa
        | (5100..=5599 | 2221..=2720, 16) // Mastercard
        | (3400..=3499 | 3700..=3799, 15) // American Express
        | (3000..=3059 | 3600..=3699 | 3800..=3899, 14) // Diners Club
        | (3528..=3589 | 6011 | 6440..=6599, 16) // JCB, Discover
        | (6200..=6299, 16..=19) // UnionPay
    );
    let luhn = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(&digit, weight)| {
        let product = value(digit) * weight;
        product / 10 + product % 10
    });
    is_issued && luhn.sum::<u32>().is_multiple_of(10)
}

pub(super) fn is_mainland_id(id: &[u8]) -> bool {
    const WEIGHTS: [u32; 17] = [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2];
    id.len() == 18
        && are_digits(&id[..17])
        && matches!(number(&id[..2]), 11..=83)
        && matches!(
            (number(&id[6..10]), number(&id[10..12]), number(&id[12..14])),
            (1900..2100, 1..=12, 1..=31)
        )
        && b"10X98765432"[weighted(id, WEIGHTS) as usize % 11] == id[17].to_ascii_uppercase()
}

pub(super) fn is_taiwan_id(id: &[u8]) -> bool {
    let [letter, b'1' | b'2' | b'8' | b'9', ..] = id else { return false };
    let place = b"ABCDEFGHJKLMNPQRSTUVXYWZIO".iter().position(|it| it == letter);
    let Some(code) = place.map(|place| place as u32 + 10) else { return false };
    let sum = code / 10 + code % 10 * 9 + weighted(&id[1..], [8, 7, 6, 5, 4, 3, 2, 1, 1]);
    id.len() == 10 && are_digits(&id[1..]) && sum.is_multiple_of(10)
}

/// One or two letters and six digits, then the character in brackets.
pub(super) fn is_hong_kong_id(id: &[u8], check: u8) -> bool {
    let Some((letters, digits)) = id.split_last_chunk::<6>() else { return false };
    let blank = if letters.len() == 1 { 36 * 9 } else { 0 };
    matches!(letters, [b'A'..=b'Z'] | [b'A'..=b'Z', b'A'..=b'Z'])
        && are_digits(digits)
        && matches!(check, b'0'..=b'9' | b'A')
        && (blank + weighted(id, (2..id.len() as u32 + 2).rev()) + value(check)).is_multiple_of(11)
}

pub(super) fn is_social_security_number(digits: &[u8]) -> bool {
    digits.len() == 9
        && are_digits(digits)
        && matches!(
            (number(&digits[..3]), number(&digits[3..5]), number(&digits[5..])),
            (1..=665 | 667..=899, 1.., 1..)
        )
}

pub(super) fn is_iban(iban: &[u8]) -> bool {
    let [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', account @ ..] = iban else {
        return false;
    };
    let remainder = account.iter().chain(&iban[..4]).fold(0, |remainder, &digit| {
        (remainder * if digit.is_ascii_digit() { 10 } else { 100 } + value(digit)) % 97
    });
    (15..=34).contains(&iban.len()) && !account.iter().any(u8::is_ascii_lowercase) && remainder == 1
}
