use std::io::Write;

use serde_json::{Value, json};

use super::*;

fn write(folder: &Path, name: &str, value: &Value) -> std::path::PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, value.to_string()).unwrap();
    path
}

/// Each message and question of the only history, as a line.
fn spelled(histories: Result<Vec<History>, Error>) -> Vec<String> {
    let [history] = &histories.unwrap()[..] else { panic!("not one history") };
    let messages = history.messages.iter().map(|m| {
        let who = m.speaker.clone().unwrap_or(m.role.to_string());
        format!("{} {} {who}: {}", m.session.as_ref().unwrap(), m.at.unwrap(), m.text)
    });
    let questions =
        history.questions.iter().map(|q| format!("{} {} {:?}", q.category, q.text, q.evidence));
    let uncited = history.uncited.iter().map(|q| format!("uncited: {} {:?}", q.text, q.answer));
    let unanswerable =
        history.unanswerable.iter().map(|q| format!("unanswerable: {} {:?}", q.text, q.rubric));
    messages.chain(questions).chain(uncited).chain(unanswerable).collect()
}

#[test]
fn locomo_orders_sessions_by_number_and_reads_every_spelling_of_evidence() {
    let folder = tempfile::tempdir().unwrap();
    let sample = json!([{
        "conversation": {
            "speaker_a": "Ann",
            "session_10_date_time": "12:05 am on 2 June, 2023",
            "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Look", "blip_caption": "a kite"}],
            "session_2_date_time": "1:56 pm on 8 May, 2023",
            "session_2": [{"speaker": "Ann", "dia_id": "D2:1", "text": "Hi"}],
        },
        "qa": [
            {"question": "Both?", "evidence": ["D:2:01; D10:1", "D10:1"], "category": 1},
            {"question": "Never said?", "evidence": ["D2:1"], "category": 5},
            {"question": "Lost?", "evidence": ["D9:9"], "category": 4, "answer": 2021},
        ],
    }]);
    assert_eq!(
        spelled(locomo(&write(folder.path(), "locomo.json", &sample))),
        [
            "s2 2023-05-08T13:56:00+00:00 Ann: Hi",
            "s10 2023-06-02T00:05:00+00:00 Bo: Look [photo: a kite]",
            r#"multi-hop Both? ["m0", "m1"]"#,
            r#"uncited: Lost? Some("2021")"#,
            "unanswerable: Never said? []",
        ]
    );
}

#[test]
fn longmemeval_is_read_gzipped_and_without_its_unanswerable_questions() {
    let folder = tempfile::tempdir().unwrap();
    let item = |id| {
        json!({
            "question_id": id, "question_type": "update", "question": "Where?",
            "question_date": "2023/05/30 (Tue) 23:40", "haystack_dates": ["2023/05/20 (Sat) 02:21"],
            "haystack_sessions": [[
                {"role": "assistant", "content": " "},
                {"role": "user", "content": "In Oslo", "has_answer": true},
            ]],
        })
    };
    let path = folder.path().join("s.json.gz");
    let mut file = flate2::write::GzEncoder::new(File::create(&path).unwrap(), Default::default());
    write!(file, "{}", json!([item("a"), item("b_abs")])).unwrap();
    file.finish().unwrap();
    assert_eq!(
        spelled(Benchmark::Longmemeval.read(&path)),
        ["s0 2023-05-20T02:21:00+00:00 user: In Oslo", r#"update Where? ["m0"]"#]
    );
    let whole = longmemeval(&path).unwrap();
    let counts: Vec<_> = whole.iter().map(|h| (h.questions.len(), h.unanswerable.len())).collect();
    assert_eq!(counts, [(1, 0), (0, 1)]);
}

#[test]
fn beam_loses_its_markers_and_keeps_its_time_anchors() {
    let folder = tempfile::tempdir().unwrap();
    let chat = json!([{"batch_number": 1, "turns": [[
        {"id": 4, "role": "user", "content": "Plan it ->-> 1,2\nplease", "time_anchor": "March-15-2024"},
        {"id": 5, "role": "assistant", "content": "Done"},
    ]]}]);
    write(folder.path(), "1/chat.json", &chat);
    let asked = json!({
        "abstention": [{"question": "Unknown?", "rubric": ["Never said"]}],
        "update": [{"question": "What?", "source_chat_ids": {"old": [4], "new": [[5], 99]}}],
    });
    write(folder.path(), "1/probing_questions/probing_questions.json", &asked);
    assert_eq!(
        spelled(beam(folder.path())),
        [
            "s1 2024-03-15T00:00:00+00:00 user: Plan it\nplease",
            "s1 2024-03-15T00:00:00+00:00 assistant: Done",
            r#"update What? ["m0", "m1"]"#,
            r#"unanswerable: Unknown? ["Never said"]"#,
        ]
    );
}

#[test]
fn factconsolidation_gives_notes_in_order_and_without_their_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let read = |context: &str, answers: Value| {
        let rows = json!([{
            "context": context, "questions": ["Who has the key?"], "answers": answers,
            "metadata": {"source": "factconsolidation_sh_1k"},
        }]);
        factconsolidation(&write(folder.path(), "facts.json", &rows))
    };
    let context = "Some facts. In order:\n0. Dr. Ito has the key.\n1. Bo has the key.\n";
    let set = read(context, json!([["Robert", "BO"]])).unwrap().remove(0);
    let texts: Vec<_> = set.notes.iter().map(|note| note.text.as_str()).collect();
    assert_eq!(set.name, "single-hop 1k");
    assert_eq!(texts, ["Dr. Ito has the key.", "Bo has the key."]);
    assert!(set.notes.iter().all(|note| note.kind == memwell::Kind::Note));
    assert!(!set.questions[0].is_answered_by(texts[0]));
    assert!(set.questions[0].is_answered_by(texts[1]));

    assert!(
        read(context, json!([])).unwrap_err().to_string().contains("1 questions and 0 answers")
    );
    assert!(read("Prose.", json!([["Bo"]])).unwrap_err().to_string().contains("no numbered facts"));
}

#[test]
fn another_benchmarks_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let error =
        locomo(&write(folder.path(), "other.json", &json!([{"question": "?"}]))).unwrap_err();
    assert!(error.to_string().contains("other.json: missing field `conversation`"), "{error}");
}
