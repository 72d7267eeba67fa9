//! Tokens that are known by their prefix and shape.

use super::run_length;
use super::values::is_masked;
use crate::Severity;
use crate::guard::detectors::Sign;

/// The name, the prefixes, the signs that the rest may have, and the least length of the rest.
const FORMATS: &[(&str, &[&str], &str, usize)] = &[
    ("an AWS access key id", &["AKIA", "ASIA", "ABIA", "ACCA"], "", 16),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], "_", 20),
    ("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"], "_-.", 18),
    ("an Anthropic key", &["sk-ant-"], "_-", 20),
    ("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], "_-", 20),
    (
        "an API key",
        &["sk-", "xai-", "pplx-", "gsk_", "nvapi-", "tvly-", "pcsk_", "lsv2_"],
        "_-",
        20,
    ),
    ("a Google key", &["AIza"], "_-", 30),
    ("a Google token", &["ya29.", "GOCSPX-"], "_-.", 20),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], "-", 15),
    ("a Slack webhook", &["hooks.slack.com/services/"], "/", 30),
    ("a Discord webhook", &["discord.com/api/webhooks/"], "/_-", 50),
    ("a Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], "", 16),
    ("a Hugging Face token", &["hf_"], "", 30),
    ("a Memwell key", &["mwk_"], "_", 40),
    ("an npm token", &["npm_"], "", 30),
    ("a PyPI token", &["pypi-"], "_-", 40),
    ("a RubyGems key", &["rubygems_"], "", 40),
    ("a Docker token", &["dckr_pat_"], "_-", 20),
    ("a SendGrid key", &["SG."], "_-.", 50),
    ("a Shopify token", &["shpat_", "shpss_", "shpca_", "shppa_"], "", 30),
    ("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], "", 40),
    ("a Vault token", &["hvs.", "hvb."], "_-", 24),
    ("a Databricks token", &["dapi"], "", 32),
    ("a Linear key", &["lin_api_"], "", 30),
    ("a Notion token", &["ntn_", "secret_"], "", 40),
    ("a Supabase key", &["sbp_", "sb_secret_"], "_-", 30),
    ("a Replicate token", &["r8_"], "", 30),
    ("a Grafana token", &["glsa_", "glc_"], "_", 30),
    ("a Postman key", &["PMAK-"], "-", 40),
    ("an Atlassian token", &["ATATT"], "_-=", 40),
    ("a Tailscale key", &["tskey-"], "-", 24),
    ("a Twilio key", &["SK"], "", 32),
    ("an Alibaba Cloud key id", &["LTAI"], "", 12),
    ("a Tencent Cloud key id", &["AKID"], "", 28),
    ("an age key", &["AGE-SECRET-KEY-"], "", 50),
    // `{"auths":` in Base64, as Kubernetes keeps it.
    ("a Docker registry's credentials", &["eyJhdXRocyI6"], "+/=", 30),
    ("a JSON Web Token", &["eyJ"], "_-.", 30),
];

const SHORTEST_TOKEN: usize = 16;
/// What isn't taken for a token within this many bytes isn't one.
const JUDGED_BYTES: usize = 1024;

/// For each first byte of a prefix, a bit for each second one.
const OPENINGS: [u128; 128] = {
    let mut openings = [0; 128];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut prefixes = FORMATS[format].1;
        while let [prefix, rest @ ..] = prefixes {
            openings[prefix.as_bytes()[0] as usize] |= 1 << prefix.as_bytes()[1];
            prefixes = rest;
        }
        format += 1;
    }
    openings
};

#[inline]
pub(super) fn token(text: &str, at: usize) -> Option<Sign> {
    let [first @ ..128, second @ ..128, ..] = text.as_bytes()[at..] else { return None };
    let may_open = OPENINGS[usize::from(first)] >> second & 1 == 1;
    if may_open { by_format(text, at) } else { None }
}

fn by_format(text: &str, at: usize) -> Option<Sign> {
    let rest = &text.as_bytes()[at..];
    if rest.get(..SHORTEST_TOKEN)?.contains(&b' ') {
        return None;
    }
    FORMATS.iter().find_map(|&(what, prefixes, signs, least)| {
        let opens = |prefix: &&&str| {
            prefix.as_bytes().first() == rest.first() && rest.starts_with(prefix.as_bytes())
        };
        let prefix = *prefixes.iter().find(opens)?;
        let start = at + prefix.len();
        let body = |most: usize| {
            let bytes = &text.as_bytes()[start..];
            let is_of_body =
                |byte: u8| byte.is_ascii_alphanumeric() || signs.as_bytes().contains(&byte);
            text[start..start + run_length(&bytes[..most.min(bytes.len())], is_of_body)]
                .trim_end_matches('.')
        };
        let judged = body(if prefix == "eyJ" { JUDGED_BYTES } else { 128 });
        (judged.len() >= least && has_shape(prefix, judged)).then(|| {
            let span = at..start + body(usize::MAX).len();
            Sign { what, severity: Severity::Critical, span }
        })
    })
}

fn has_shape(prefix: &str, body: &str) -> bool {
    let has = |test: fn(&u8) -> bool| body.as_bytes().iter().any(test);
    let has_lower = has(u8::is_ascii_lowercase);
    let has_upper = has(u8::is_ascii_uppercase);
    match prefix {
        "eyJ" => body.matches('.').count() >= 2 || body.contains(".eyJ"),
        _ if is_masked(body) => false,
        "AKIA" | "ASIA" | "ABIA" | "ACCA" => body.len() == 16 && !has_lower,
        "SK" | "dapi" => body.len() == 32 && body.bytes().all(|byte| byte.is_ascii_hexdigit()),
        _ => {
            // Names such as "sk-learn-pipeline-for-beginners" are made of short words.
            let longest = body.split(['-', '_', '.']).map(str::len).max().unwrap_or(0);
            let is_mixed = has(u8::is_ascii_digit) || has_lower && has_upper;
            longest >= 20 || longest >= 10 && is_mixed
        }
    }
}
