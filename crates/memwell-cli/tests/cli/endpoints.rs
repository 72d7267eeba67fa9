use std::fs;

use memwell_testkit::{Database, Reply, Server};

use crate::support::*;

fn with(database: &Database, variables: &[(&str, &str)], args: &[&str]) -> Ran {
    run(memwell(database, args).envs(variables.iter().copied()), "")
}

fn configure(database: &Database, text: &str) {
    let folder = database.folder().join(".config/memwell");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("config.toml"), text).unwrap();
}

#[test]
fn a_missing_setting_names_the_next_step() {
    let database = Database::sqlite();
    let model = ("MEMWELL_LLM_MODEL", "small");
    let key = ("OPENAI_API_KEY", "sk-secret");
    let url = |url| ("MEMWELL_LLM_URL", url);
    for (variables, expected) in [
        (&[model, key][..], "set MEMWELL_LLM_URL"),
        (&[url("openai"), key], "set MEMWELL_LLM_MODEL"),
        (&[url("anthropic"), model, key], "set ANTHROPIC_API_KEY or MEMWELL_LLM_KEY"),
        (&[url("https://api.openai.com/v1"), model], "set OPENAI_API_KEY"),
        (&[url("sk-secret"), model], "not an http:// or https:// URL"),
        (&[url("openai"), model, key, ("MEMWELL_LLM_API", "sk-secret")], "neither openai nor"),
        (&[url("openai"), model, key, ("MEMWELL_LLM_DAILY_TOKENS", "1M")], "not a whole number"),
        (&[url("openai"), model, key, ("MEMWELL_MODEL", "api:x")], "set MEMWELL_EMBEDDINGS_URL"),
    ] {
        let ran = with(&database, variables, &["--policy", "llm", "spaces"]);
        assert_eq!(ran.status, Some(2), "{expected}");
        assert!(ran.err.contains(expected) && !ran.err.contains("secret"), "{}", ran.err);
    }
    // A host that only begins as the provider's does isn't given the provider's key.
    let lookalike = [url("https://api.openai.com.test/v1"), model];
    assert_eq!(with(&database, &lookalike, &["--policy", "llm", "spaces"]).status, Some(0));
}

#[test]
fn a_key_goes_only_to_its_own_server() {
    let database = Database::sqlite();
    let first = Server::start();
    let second = Server::start();
    let url = first.url();
    configure(&database, &format!("model = 'api:x'\n[embeddings]\nurl = '{url}'\nkey = 'first'"));
    let key_sent_to = |server: &Server, variables: &[(&str, &str)]| {
        server.answer_with(|request| {
            Reply::embeddings(request.inputs().iter().map(|text| vec![text.len() as f32, 9.0]))
        });
        let text = format!("Hello {}", variables.len());
        assert_eq!(with(&database, variables, &["remember", &text]).err, "");
        server.requests()[0].headers.get("authorization").cloned()
    };
    let other = second.url();
    let other = ("MEMWELL_EMBEDDINGS_URL", &*other);
    let openai = ("OPENAI_API_KEY", "theirs");
    assert_eq!(key_sent_to(&first, &[openai]).unwrap(), "Bearer first");
    assert_eq!(key_sent_to(&second, &[openai, other]), None);
    let own = ("MEMWELL_EMBEDDINGS_KEY", "second");
    assert_eq!(key_sent_to(&second, &[openai, other, own]).unwrap(), "Bearer second");
}

#[test]
fn prompts_are_written_once_and_then_used() {
    let database = Database::sqlite();
    configure(
        &database,
        "policy = 'llm'\n[llm]\nurl = 'https://llm.test'\nmodel = 'm'\nprompts = '~/p'",
    );
    assert!(with(&database, &[], &["spaces"]).err.contains("can't read the prompts"));
    assert_eq!(json(&database, &["prompts", "p"])["written"][0], "extract.txt");
    let extract = database.folder().join("p/extract.txt");
    fs::write(&extract, "Mine").unwrap();
    assert_eq!(json(&database, &["prompts", "p"])["kept"][0], "extract.txt");
    assert_eq!(fs::read_to_string(extract).unwrap(), "Mine");
    assert_eq!(with(&database, &[], &["spaces"]).status, Some(0));
    assert_eq!(with(&database, &[], &["prompts", "p/extract.txt"]).status, Some(1));
}
