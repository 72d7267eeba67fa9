//! Well-known places. They tell "I moved to tokyo" from "I moved to Postgres".

use super::word_set::WordSet;

/// Folded, with `_` for a space.
pub(super) static PLACES: WordSet = WordSet::new(include_str!("places.txt"));

/// Capitalised things that people say they live in or have moved to, and that are no towns.
pub(super) static NOT_PLACES: WordSet = WordSet::new(
    "vim neovim emacs excel slack notion outlook gmail jira figma linux windows macos vs vscode \
     chrome python rust java zoom minecraft discord terminal obsidian github twitter photoshop \
     proton postgres postgresql mysql sqlite mongodb redis docker kubernetes aws azure gcp cloud \
     gitlab asana trello teams confluence salesforce ubuntu debian fedora android ios iphone mac \
     macbook firefox safari react vue angular typescript javascript kotlin golang intellij xcode \
     spotify netflix whatsapp telegram signal mastodon bluesky instagram verizon t-mobile vodafone \
     pro premium plan tier version narnia hell heaven fear denial hope building room block floor \
     unit apartment zone suite desk ward team squad department division marketing sales engineering \
     finance hr qa support operations product platform design research legal accounting security \
     payments infrastructure management analytics backend frontend devops linear thunderbird \
     evernote todoist clickup airtable dropbox onedrive workspace office copilot cursor chatgpt \
     claude gemini hubspot quickbooks xero shopify wordpress canva sketch blender tableau snowflake",
);
