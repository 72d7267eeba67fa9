use super::sensitive_data;
use crate::Severity;
use crate::Severity::{Critical, High, Info, Medium};

fn found(text: &str, least: Severity) -> Vec<&str> {
    let signs = sensitive_data(text).into_iter().filter(|sign| sign.severity >= least);
    signs.map(|sign| &text[sign.span]).collect()
}

/// Each case is what comes before the value, the value, and what comes after it.
#[track_caller]
fn check(least: Severity, cases: &[(&str, &str, &str)]) {
    for (before, value, after) in cases {
        let text = [*before, value, after].concat();
        assert_eq!(found(&text, least), [*value], "{text}");
        let redacted = [*before, "[REDACTED]", after].concat();
        assert!(found(&redacted, least).is_empty(), "{redacted}");
    }
}

/// Built here, so that no literal looks like a live key.
fn filler(length: usize) -> String {
    "a1B2c3D4e5F6g7H8".chars().cycle().take(length).collect()
}

#[test]
fn tokens_are_known_by_prefix_and_shape() {
    let prefixes = [
        ("ghp_", 36),
        ("github_pat_", 60),
        ("glpat-", 20),
        ("sk-", 48),
        ("sk-ant-api03-", 90),
        ("AIza", 35),
        ("xoxb-12-", 24),
        ("sk_live_", 24),
        ("hf_", 34),
        ("npm_", 36),
        ("pypi-", 300),
    ];
    let mut tokens = prefixes.map(|(prefix, length)| prefix.to_owned() + &filler(length)).to_vec();
    tokens.push(["AKIA", "ABCDEFGH2EXAMPLE"].concat());
    tokens.push(format!("eyJ{0}.eyJ{0}.{0}", filler(20)));
    tokens.push(format!("ghp_{0}\u{200B}{0}", filler(18)));
    for token in &tokens {
        check(
            Critical,
            &[
                ("Use ", token, "."),
                ("金鑰是", token, "喔"),
                (r#"{"log":"a\n"#, token, r#"\n"}"#),
                ("TOKEN=", token, ""),
            ],
        );
    }
}

#[test]
fn private_keys_are_found_whole_or_cut_off() {
    let fence = |edge: &str| format!("-----{edge} RSA PRIVATE {}-----", "KEY");
    let begin = fence("BEGIN");
    let end = fence("END");
    let line = filler(64);
    check(
        Critical,
        &[
            ("Key:\n", &format!("{begin}\n{line}\nAb==\n{end}"), "\nThanks"),
            ("\"", &format!(r"{begin}\n{line}\n{end}"), r#"\n""#),
            ("", &format!("{begin}\n{line}\n{line}"), "\nand so on"),
        ],
    );
    assert!(found(&format!("It starts with {begin} and ends with {end}."), Info).is_empty());
}

#[test]
fn a_label_gives_a_value_away() {
    let key = filler(32);
    let aws = format!("{}/K7/{}EXAMPLEKEY", filler(13), filler(13));
    check(
        High,
        &[
            ("password=", "hunter2!x", "&user=mei"),
            ("DB_PASSWORD=", "swordfish", "\nDB_PORT=5432"),
            ("db_password: ", "Tr0ub4dor&3", ""),
            ("{\"password\": \"", "swordfish", "\"}"),
            (r#"{\"api_key\": \""#, &key, r#"\"}"#),
            ("aws_secret_access_key = ", &aws, ""),
            ("My AWS secret access key is ", &aws, "."),
            ("clientSecret: '", &key, "',"),
            ("Authorization: Bearer ", &key, ""),
            ("Authorization: Basic ", "bWVpOmh1bnRlcjI=", ""),
            ("postgres://mei:", "p@ss-w0rd", "@db.example.com/app"),
            ("mysql --password ", "hunter2x", " app"),
            ("My password is ", "hunter2!x", ", keep it safe."),
            ("The password for the staging database is ", "Blue$ky99", "."),
            ("I changed my password to ", "Winter2031!", ""),
            ("my passphrase is \"", "plum tiger river lamp", "\""),
            ("我的密碼是", "hunter2!x", "，別忘了"),
            ("邮箱密码：", "Ｑｗ８８ｅｒｔ", "。"),
            ("密码改成了", "abc12345", ""),
            ("API 金鑰為 ", &key, ""),
        ],
    );
}

#[test]
fn numbers_are_found_by_their_checksums() {
    check(
        High,
        &[
            ("Card ", "4111 1111 1111 1111", " 12/29"),
            ("", "5555-5555-5555-4444", "."),
            ("Pay the order with card ", "378282246310005", ""),
            ("卡號", "４１１１１１１１１１１１１１１１", "喔"),
            ("", "4111\u{200B}111111111111", ""),
            ("身份证号", "11010519491231002X", "。"),
            ("身分證", "A123456789", ""),
            ("HKID ", "A123456(3)", ""),
            ("香港身份證", "A123456（3）", ""),
            ("SSN: ", "536-90-4399", ""),
        ],
    );
    check(
        Medium,
        &[("IBAN ", "GB82 WEST 1234 5698 7654 32", " please"), ("", "DE89370400440532013000", "")],
    );
}

#[test]
fn contact_details_are_only_noted() {
    let cases = [
        ("寄到", "mei.lin@example.com", "。"),
        ("Call ", "+44 20 7946 0958", "."),
        ("Call ", "(202) 555-0143", ""),
        ("手机", "13800138000", ""),
        ("", "0912-345-678", ""),
    ];
    check(Info, &cases);
    assert!(cases.iter().all(|(_, value, _)| found(value, Medium).is_empty()));
}

#[test]
fn what_only_resembles_a_secret_passes() {
    let masked = ["ghp_", &"x".repeat(36)].concat();
    for text in [
        &masked,
        "api_key=YOUR_API_KEY token: <token> password=${DB_PASS} secret=$SECRET_1",
        "password = os.environ['PW1']; api_key = config.api_key; token = get_token(user1)",
        "password: ******** or password=xxxxxxxx",
        "password: String, password: Option<Vec<u8>>, password = hashed_password",
        "postgres://user:password@localhost/db and http://localhost:8080/a@b",
        "My password is strong, and the password is hashed with SHA-256.",
        "A monthly pass: $156.00",
        "Use Bearer authentication with sk-learn-pipeline-for-beginners",
        "My PIN is 4471, my locker code is zebra4521, 門鎖密碼是 884213",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, key: 123e4567-e89b-42d3-a456-426614174000",
        "Order number 4111111111111111, 訂單號 4111111111111111, at 1735161600000",
        "4111 1111 1111 1112, 0.4111111111111111, 110105194912310021, A123456788, A123456(4)",
        "000-12-3456, 666-12-3456, 536-00-4399, GB83 WEST 1234 5698 7654 32",
        "PWD=/home/mei2/app private_key: ~/.ssh/id_ed25519 error E0432",
    ] {
        assert_eq!(found(text, Medium), [""; 0], "{text}");
    }
}
