mod dreaming;
mod extracting;
mod reconciling;

use std::fs;

use memwell_testkit::{Reply, Server};
use serde_json::{Value, json};

use super::*;
use crate::policy::Api;
use crate::types::SpaceId;
use crate::{
    Endpoint, Fact, FactStatus, FactType, Memory, MemoryId, Role, TimeInput, Timestamp, Trust, Zone,
};

fn llm(adjust: impl FnOnce(&mut LlmSettings)) -> (Llm, Server) {
    let server = Server::start();
    let mut settings = LlmSettings::new(Endpoint::new(&server.url()).unwrap(), "small");
    adjust(&mut settings);
    (Llm::new(settings).unwrap(), server)
}

/// On Wednesday 11 March 2026, that many minutes after 09:00 in Taipei.
fn at(minute: usize) -> Timestamp {
    let time: TimeInput = format!("2026-03-11T09:{minute:02}:00+08:00").parse().unwrap();
    time.resolve(&Zone::UTC).unwrap()
}

fn said(minute: usize, text: &str) -> Memory {
    Memory { created_at: at(59), updated_at: at(59), ..Memory::said_at(at(minute), text) }
}

fn fact(subject: &str, text: &str) -> Fact {
    Fact {
        id: MemoryId::random(SpaceId(1)).unwrap(),
        text: text.into(),
        subject: subject.into(),
        relation: None,
        object: None,
        fact_type: FactType::Semantic,
        status: FactStatus::Current,
        valid_at: Some(at(0)),
        invalid_at: None,
        created_at: at(0),
        expired_at: None,
        superseded_by: None,
        trust: Trust::User,
        sources: Vec::new(),
        archived: false,
    }
}

fn batch(texts: &[&str]) -> Batch {
    let memories = texts.iter().enumerate().map(|(n, text)| said(2 * n + 1, text)).collect();
    Batch { memories, ..Batch::default() }
}

fn refusal_of(adjust: impl FnOnce(&mut LlmSettings)) -> String {
    let mut settings = LlmSettings::new(Endpoint::new("https://llm.test").unwrap(), "small");
    adjust(&mut settings);
    Llm::new(settings).unwrap_err().to_string()
}

#[test]
fn settings_that_cant_work_are_refused() {
    assert!(refusal_of(|settings| settings.model.clear()).contains("llm.model"));
    assert!(refusal_of(|settings| settings.input_price = f64::NAN).contains("llm.input_price"));
    assert!(refusal_of(|settings| settings.batch_size.memories = 0).contains("llm.batch_memories"));
    assert!(refusal_of(|s| s.endpoint.timeout = Default::default()).contains("time-out"));
}

#[test]
fn a_folder_replaces_the_prompts_that_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let use_folder = |settings: &mut LlmSettings| settings.prompts = Some(folder.path().into());
    fs::write(folder.path().join("extract.txt"), "Only pets.\n").unwrap();
    fs::write(folder.path().join(".DS_Store"), "").unwrap();
    let (llm, server) = llm(use_folder);
    server.push(Reply::openai("?")).push(Reply::openai("[]"));
    llm.extract(&batch(&["Hello"]), &mut Meter::default()).unwrap();
    let requests = server.requests();
    assert_eq!(requests[0].instructions(), "Only pets.");
    assert!(requests[1].instructions().starts_with("Only pets.\n\nYour last reply"));

    fs::write(folder.path().join("extract.txt"), "\n").unwrap();
    assert!(refusal_of(use_folder).ends_with("extract.txt: the prompt is empty"));
    fs::rename(folder.path().join("extract.txt"), folder.path().join("extrakt.txt")).unwrap();
    assert!(refusal_of(use_folder).ends_with("extrakt.txt: no prompt has this name"));
    let missing = folder.path().join("missing");
    assert!(refusal_of(|settings| settings.prompts = Some(missing)).contains("can't read"));
}
