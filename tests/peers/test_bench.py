"""The benchmark's own logic, on made-up data and without the peers."""

import gzip
import json
from collections import Counter
from pathlib import Path

import pytest
from compare import data, intervals, scoring, synthetic, timing
from compare.data import History, Question
from compare.process import Failed
from compare.report import page, results
from compare.stores import fill
from compare.systems import MEMWELL_ENV, Memwell
from memory_arena import MemwellMemory

ROOT = Path(__file__).parent.parent.parent


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def history_of(*texts):
    """Each message has a session of its own."""
    messages = [
        dict(ref=f"m{n}", session=f"s{n}", at="2024-05-01T10:00:00Z", role="user", text=text)
        for n, text in enumerate(texts)
    ]
    return History(messages, [])


def about(*refs):
    return Question("When is the kiln fired?", "any", frozenset(refs))


def test_memory_arena_recalls_only_its_own_chunks(connect):
    client = connect()
    mine, other = MemwellMemory(client), MemwellMemory(client)
    question = "Which hotel did we book in Porto?"
    assert other.wrap_user_prompt(question).endswith(f"</memory_context>\nUser: {question}")
    for chunk in ("We booked the Heron hotel in Porto.", " ", "The train leaves at nine."):
        mine.add_chunk(chunk)
    known, asked = mine.wrap_user_prompt(question).split("</memory_context>")
    assert known.startswith("<memory_context>") and "the Heron hotel" in known
    assert asked == f"\nUser: {question}"
    assert "Heron" not in other.wrap_user_prompt(question)


def test_locomo_is_read_in_order_without_unanswerable_questions(tmp_path):
    talk = {
        "speaker_a": "Ines",
        "session_10": [
            {"dia_id": "D10:1", "speaker": "Tao", "text": "See", "blip_caption": "a jug"}
        ],
        "session_10_date_time": "1:05 pm on 9 June, 2023",
        "session_2": [{"dia_id": "D2:1", "speaker": "Ines", "text": "Hello"}],
        "session_2_date_time": "9:00 am on 2 May, 2023",
        "session_11_date_time": "9:00 am on 2 July, 2023",
    }
    labels = [
        {"question": "Both?", "category": 1, "evidence": ["D2:01; D:10:1", "D7:7"]},
        {"question": "Uncited?", "category": 2, "evidence": []},
        {"question": "Never said?", "category": 5, "evidence": ["D2:1"]},
    ]
    [history] = data.read_locomo(saved(tmp_path / "l.json", [{"conversation": talk, "qa": labels}]))
    assert [(m["speaker"], m["at"], m["text"]) for m in history.messages] == [
        ("Ines", "2023-05-02T09:00:00Z", "Hello"),
        ("Tao", "2023-06-09T13:05:00Z", "See [photo: a jug]"),
    ]
    assert history.questions == [Question("Both?", "multi-hop", frozenset({"m0", "m1"}))]


def test_beam_is_read_from_the_cut_chat_without_its_notes(tmp_path):
    turn = [
        {"id": 4, "role": "user", "content": "I moved. ->-> 1,2", "time_anchor": "March-05-2024"},
        {"id": 5, "role": "assistant", "content": "Where to?"},
    ]
    labels = {
        "update": [{"question": "Where?", "source_chat_ids": {"old": [4], "new": [[5], 99]}}],
        "abstention": [{"question": "Why?"}],
    }
    saved(tmp_path / "1/chat.json", [])
    saved(tmp_path / "1/chat_trunecated.json", [{"batch_number": 1, "turns": [turn]}])
    saved(tmp_path / "1/probing_questions/probing_questions.json", labels)
    [history] = data.read_beam(tmp_path)
    assert [m["text"] for m in history.messages] == ["I moved.", "Where to?"]
    assert {m["at"] for m in history.messages} == {"2024-03-05T00:00:00Z"}
    assert history.questions == [Question("Where?", "update", frozenset({"m0", "m1"}))]


def test_longmemeval_gives_away_no_label(tmp_path):
    turns = [{"role": "user", "content": text, "has_answer": True} for text in (" ", "I row.")]
    item = {
        "question_id": "q",
        "question": "Which sport?",
        "question_type": "single",
        "question_date": "2023/05/30 (Tue) 08:00",
        "haystack_session_ids": ["answer_1"],
        "haystack_dates": ["2023/05/20 (Sat) 02:21"],
        "haystack_sessions": [turns],
    }
    file = tmp_path / "l.json.gz"
    file.write_bytes(gzip.compress(json.dumps([item, item | {"question_id": "q_abs"}]).encode()))
    [history] = data.read_longmemeval(file)
    assert len(history.messages) == 1 and "answer" not in json.dumps(history.messages)
    now = "2023-05-30T08:00:00Z"
    assert history.questions == [Question("Which sport?", "single", frozenset({"m0"}), now)]


def test_hits_count_up_to_the_tenth_and_sessions_up_to_the_fifth():
    history, refs = history_of(*"abcdefghijkl"), [f"m{n}" for n in range(12)]

    def scores(*evidence):
        return list(scoring.score_hits(history, about(*evidence), refs).values())

    assert [scores("m0", "m4"), scores("m0", "m5"), scores("m9", "m10")] == [
        [1, 1],
        [1, 0],
        [0.5, 0],
    ]
    history.messages[1]["session"] = "s0"
    assert scores("m0", "m5") == [1, 1]


def test_only_a_whole_message_is_in_the_context():
    history = history_of("Fire it\non Monday.", "Glaze it first.")
    assert scoring.score_context(history, about("m0", "m1"), "Fire  it on Monday. Glaze it") == 0.5


def test_intervals_resample_histories_and_repeat():
    assert intervals.percent([[1] * 30, [0] * 10]) == intervals.Estimate(75, 0, 100)
    assert intervals.gap([[1, 1], [0, 1]], [[1, 0], [0, 0]]) == intervals.Estimate(50, 50, 50)
    times = intervals.ratio(range(100, 201), range(10, 21))
    assert times.low < times.value == 10 < times.high
    assert times == intervals.ratio(range(100, 201), range(10, 21))
    assert intervals.ratio([1], []) is None


def test_a_peers_context_keeps_the_best_hits_that_fit_in_order():
    messages = history_of("Wedge the clay.", "x" * 100, *"abcdefgh", "Fire it.").messages
    text = scoring.packed([messages[10], messages[1], messages[2], messages[0]], room=50)
    assert text == "2024-05-01 user: a\n2024-05-01 user: Fire it.\n"


def test_any_message_of_a_piece_counts_and_a_quoted_part_is_enough(tmp_path):
    messages = history_of("Fire it.", "Glaze it.", "Hello. Sell it.").messages
    question = {"text": "What now?", "evidence": [["m0", "m1"], "m2"], "quotes": {"m2": "Sell it."}}
    file = saved(tmp_path / "set.jsonl", {"messages": messages, "questions": [question]})
    [history] = data.read_set(file)
    scores = [
        scoring.score_context(history, history.questions[0], context)
        for context in ("Hello.", "Fire it. Glaze it.", "Glaze it. Sell it.")
    ]
    assert scores == [0, 0.5, 1]


def test_a_synthetic_space_has_its_size_distinct_texts_and_rising_times():
    sentences = [f"Shelf {number} holds the jugs and the bowls." for number in range(60)]
    pool = synthetic.pool([history_of("Too short.", sentences[0], " ".join(sentences))], 50)
    assert [message["text"] for message in pool] == sentences[:50]
    space = list(synthetic.space(pool, synthetic.pairs(len(pool), 500)))
    assert len({message["text"] for message in space}) == 500
    with pytest.raises(ValueError, match="too few"):
        synthetic.pairs(3, 4)
    times = [message["at"] for message in space]
    assert len({message["ref"] for message in space}) == 500 and times == sorted(set(times))
    assert set(list(Counter(m["session"] for m in space).values())[:-1]) <= set(range(20, 31))


def test_memwell_is_filled_and_timed_through_its_command_line(memwell, tmp_path, monkeypatch):
    monkeypatch.setitem(MEMWELL_ENV, "MEMWELL_MODEL", "none")
    lines = data.write_lines(tmp_path / "m.jsonl", history_of("Tea?", "The kiln is hot.").messages)
    with Memwell(memwell.binary, ["recall", "--kind", "message"]) as system:
        fill(system, tmp_path / "kept", lines, reuse=False)
        assert timing.first_answer(system, tmp_path / "kept", about()) > 0
        assert system.ask(about())[0]["hits"][0]["ref"] == "m1" and system.peak_megabytes() > 1
        assert len(timing.warm_recalls({"it": system}, [about()] * 7)["it"]) == 7 - timing.WARM_UP
        with pytest.raises(Failed, match="didn't store all"):
            system.add(lines)


def written(folder, **parts):
    """The real page, after a run that measured these."""
    for part, measured in parts.items():
        results.save(folder, part.replace("_", "-"), {"Hardware": "an abacus"}, measured)
    file = folder / "benchmarks.md"
    if not file.exists():
        file.write_bytes((ROOT / "docs/benchmarks.md").read_bytes())
    page.rewrite(file, results.load(folder), {})
    return file.read_text()


def test_the_page_follows_the_results_and_keeps_the_rest(tmp_path):
    def speed(ours):
        return {"normal": {"recall": [ours]}, "Mem0": {"recall": [50]}}

    ahead = written(tmp_path, speed=speed(4))
    assert "| Mem0 ÷ Memwell: warm recall | 12.5 | ≥ 12 | Yes |" in ahead
    assert "| Resident MB at 1,000,000 |  | ≤ 600 | Not measured |" in ahead
    assert "On none of the measures" in ahead and "- Hardware: an abacus" in ahead
    assert written(tmp_path) == ahead

    behind = written(tmp_path, speed=speed(100))
    assert "| Mem0 ÷ Memwell: warm recall | 0.50 | ≥ 12 | **No** |" in behind
    assert "- Warm recall, ms, against `normal`: Mem0 50.0; Memwell 100" in behind
    original = (ROOT / "docs/benchmarks.md").read_text()
    assert behind.split(page.START)[0] == original.split(page.START)[0]
    assert behind.split(page.END)[1] == original.split(page.END)[1]


def test_peers_with_fewer_histories_are_compared_on_those(tmp_path):
    def scores(system, *shares):
        rows = [[{"category": "single", "recall@10": share}] for share in shares]
        return {"LongMemEval": {system: rows}}

    text = written(tmp_path, quality=scores("normal", 0, 1, 1), peer_quality=scores("Mem0", 0.5))
    assert "| recall@10 | LongMemEval (3) | LongMemEval, first 1 histories (1) |" in text
    assert "| Memwell `normal` | 66.7 (0.0 to 100.0) | 0.0 |\n| Mem0 |  | 50.0 |" in text
    assert "the peers had only LongMemEval's first 1 histories" in text
    assert "- recall@10 on LongMemEval, against `normal`: Mem0 50.0; Memwell 0.0" in text


def test_a_page_without_markers_is_left_alone(tmp_path):
    (tmp_path / "benchmarks.md").write_text("Mine")
    with pytest.raises(Failed, match="needs the lines"):
        written(tmp_path, speed={})
    assert (tmp_path / "benchmarks.md").read_text() == "Mine"
