use super::*;
use crate::policy::Verdict;
use crate::{Statement, Usage};

fn case(text: &str, nearest: &[&Fact]) -> Case {
    let claim = Claim::new(said(0, text).id, text, Statement::sentence("Mei", text));
    Case { claim, nearest: nearest.iter().copied().cloned().collect() }
}

fn after_calls(calls: u64) -> Meter {
    Meter { usage: Usage { calls, ..Usage::default() }, ..Meter::default() }
}

#[test]
fn a_verdict_needs_one_of_its_claims_own_facts() {
    let [tea, oslo] = ["Likes tea", "Lives in Oslo"].map(|text| fact("Mei", text));
    let both = case("Something", &[&tea, &oslo]);
    let mut denial = both.clone();
    denial.claim.denies = true;
    let rows = [
        (&both, "update", json!("2"), Verdict::Update(oslo.id)),
        (&both, "DELETE", json!(1), Verdict::Delete(tea.id)),
        (&both, "NOOP", json!(1), Verdict::Noop(Some(tea.id))),
        (&both, "ADD", json!(1), Verdict::Add),
        (&both, "NOOP", json!(0), Verdict::Add),
        (&both, "MERGE", json!(1), Verdict::Add),
        (&case("Other", &[&tea]), "DELETE", json!(2), Verdict::Add),
        (&denial, "UPDATE", json!(1), Verdict::Delete(tea.id)),
        (&denial, "NOOP", json!(1), Verdict::Add),
    ];
    let cases: Vec<_> =
        [case("Alone", &[])].into_iter().chain(rows.iter().map(|row| row.0.clone())).collect();
    let entries: Vec<_> = ((1..).zip(&rows))
        .map(|(n, row)| json!({"claim": n, "action": row.1, "fact": row.2, "reason": "Tea"}))
        .collect();
    let (llm, server) = llm(|_| ());
    server.push(Reply::openai(json!({"decisions": entries})));
    let mut meter = after_calls(1);
    let decisions = llm.reconcile(&cases, &mut meter).unwrap();

    assert_eq!((decisions.len(), meter.usage.calls), (cases.len(), 2));
    assert_eq!(decisions[0], Decision::new(Verdict::Add));
    for (decision, (.., verdict)) in decisions[1..].iter().zip(&rows) {
        assert_eq!(decision.verdict, *verdict);
        assert_eq!(decision.reason.as_deref() == Some("Tea"), *verdict != Verdict::Add);
    }
    let request = server.requests().remove(0);
    assert_eq!(request.data()["claims"][0]["near"], json!([1, 2]));
    assert!(!request.body.contains(&tea.id.to_string()));
}

#[test]
fn without_a_judgement_a_claim_is_added_and_says_why() {
    let cases = [case("Likes coffee", &[&fact("Mei", "Likes tea")])];
    let spent = Meter { tokens_before: 1_000_000, ..Meter::default() };
    for (mut meter, reply, why) in [
        (after_calls(2), None, "two calls"),
        (spent, None, "daily budget"),
        (after_calls(1), Some(Reply::error(401, "tea")), "valid key"),
        (after_calls(1), Some(Reply::openai("tea")), "not the JSON"),
        (after_calls(1), Some(Reply::openai("[]")), "no usable decision"),
    ] {
        let (llm, server) = llm(|_| ());
        let calls = reply.map(|reply| server.push(reply)).iter().count();
        let Decision { verdict, reason } = llm.reconcile(&cases, &mut meter).unwrap().remove(0);
        let reason = reason.unwrap();
        assert!(reason.contains(why) && !reason.contains("tea"), "{reason}");
        assert_eq!((verdict, server.requests().len()), (Verdict::Add, calls));
    }
}

#[test]
fn nothing_to_compare_takes_no_call() {
    let (llm, server) = llm(|_| ());
    let decisions = llm.reconcile(&[case("Alone", &[])], &mut after_calls(1)).unwrap();
    assert_eq!((decisions, server.requests().len()), (vec![Decision::new(Verdict::Add)], 0));
}

#[test]
fn the_prompt_is_bounded() {
    let long = "word ".repeat(1000);
    let cases: Vec<_> = (0..200).map(|_| case(&long, &[&fact("Mei", &long)])).collect();
    let (llm, server) = llm(|_| ());
    server.push(Reply::openai("[]"));
    let decisions = llm.reconcile(&cases, &mut after_calls(1)).unwrap();
    assert!(decisions[199].reason.as_ref().unwrap().contains("the prompt was full"));
    assert!(server.requests()[0].data().to_string().len() < 14 << 10);
}
