"""Fits the network that weighs a context's evidence, on several sets together.

    python crates/memwell-lab/evidence/fit.py --stores FOLDER SET.jsonl.gz ...

Each line of a set is a history, with `messages` and `questions`. A question has `text`, perhaps
`now`, and `evidence`: refs, or lists of refs of which any one will do. It needs the release build
of the workspace and PyTorch. For each set, it estimates the evidence in a context with half of
the histories left out of the fit, and with that whole set left out. The shipped ranker, whose
sums the network builds on, may have been fitted on it all the same.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import torch
from histories import PIECES, Programs, Questions, joined, measure
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[3]
# In the order of the measures.
GROUPS = ["signals", "bearings"]
HIDDEN = 48
STEPS = 800
PENALTY = 0.005
QUESTIONS_PER_STEP = 32
# No set has enough of these to learn from, so they count only through the ranker's sum.
LEFT_TO_THE_RANKER = ["verbatim", "entity", "path", "cross_encoder", "constant"]
# As in the engine's `context/recalled.rs`.
LINE_TOKENS = 12
# What a budget of 2,000 tokens leaves beside a full profile.
ROOM = 1350


class Network(nn.Module):
    def __init__(self, names: list[str], sample: Tensor) -> None:
        super().__init__()
        self.center = sample.mean(0)
        is_used = torch.tensor([name not in LEFT_TO_THE_RANKER for name in names])
        self.scale = is_used / (sample.std(0) + 0.1)
        self.hidden = nn.Linear(len(names), HIDDEN)
        self.output = nn.Linear(HIDDEN, 1, bias=False)
        self.direct = nn.Linear(len(names), 1)
        # It starts as the ranker, and the penalty draws it back there.
        self.prior = torch.tensor([-0.5 * (name == "gap") for name in names])
        nn.init.zeros_(self.direct.weight)
        nn.init.zeros_(self.output.weight)

    def forward(self, measures: Tensor) -> Tensor:
        inputs = (measures - self.center) * self.scale
        learnt = self.direct(inputs) + self.output(self.hidden(inputs).relu())
        return learnt[..., 0] + measures @ self.prior


def shares_of(logits: Tensor, questions: Questions) -> Tensor:
    return logits.masked_fill(questions.tokens == 0, -1e4).softmax(1)


def by_piece(values: Tensor, questions: Questions) -> Tensor:
    return torch.zeros(len(values), 1 + PIECES).scatter_add(1, questions.piece, values)[:, 1:]


def loss_of(logits: Tensor, questions: Questions) -> Tensor:
    """Cross-entropy, with each piece of evidence as likely as the next."""
    shares = by_piece(shares_of(logits, questions), questions)
    return -(((shares + 1e-9).log() * (shares > 0)).sum(1) / questions.all_pieces).mean()


def fit(names: list[str], sets: list[Questions]) -> Network:
    """A set counts as the root of its size."""
    torch.manual_seed(0)
    questions = joined(sets)
    weights = torch.tensor([len(own.history) ** -0.5 for own in sets for _ in own.history])
    sample = questions.take(weights.multinomial(300, replacement=True))
    network = Network(names, sample.measures[sample.tokens > 0])
    layers = [network.direct, network.hidden, network.output]
    optimizer = torch.optim.Adam(network.parameters(), lr=0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.01, STEPS)
    for _ in range(STEPS):
        batch = questions.take(weights.multinomial(QUESTIONS_PER_STEP, replacement=True))
        size = sum(layer.weight.square().sum() for layer in layers)
        optimizer.zero_grad()
        (loss_of(network(batch.measures), batch) + PENALTY * size).backward()
        optimizer.step()
        schedule.step()
    return network


def shown(logits: Tensor, questions: Questions) -> Tensor:
    """An estimate of each question's evidence in a context, whose lines are packed by worth."""
    costs = questions.tokens + LINE_TOKENS
    order = (shares_of(logits.detach(), questions) / costs).argsort(1, descending=True)
    fits = (costs.gather(1, order).cumsum(1) <= ROOM).float()
    pieces = by_piece(torch.zeros_like(fits).scatter(1, order, fits), questions)
    return (pieces > 0).sum(1) / questions.all_pieces


def report(names: list[str], sets: dict[str, Questions]) -> None:
    def half(questions: Questions, side: int) -> Questions:
        """A set with one history can only be parted by its questions."""
        numbers = questions.history if questions.history.any() else torch.arange(len(questions[0]))
        return questions.take(numbers % 2 == side)

    by_side = [fit(names, [half(it, 1 - side) for it in sets.values()]) for side in (0, 1)]
    for name, tested in sets.items():
        without = fit(names, [others for others in sets.values() if others is not tested])
        halves = zip(by_side, [half(tested, 0), half(tested, 1)], strict=True)
        figures = {
            "by the ranker": shown(tested.measures @ without.prior, tested),
            "histories left out": torch.cat(
                [shown(fitted(it.measures), it) for fitted, it in halves]
            ),
            "set left out": shown(without(tested.measures), tested),
        }
        print(
            name, *(f"{how} {it.mean():.1%}" for how, it in figures.items()), sep=", ", flush=True
        )


def save(network: Network, names: dict[str, list[str]], path: Path) -> None:
    """With the standardising folded into the weights."""

    def unit(weights: Tensor, bias: Tensor, output: float, prior: Tensor | int = 0) -> str:
        weights = weights * network.scale
        values = iter(round(it, 3) for it in (weights + prior).tolist())
        groups = {group: {name: next(values) for name in names[group]} for group in GROUPS}
        groups["bearings"]["constant"] = round(float(bias - weights @ network.center), 3)
        groups = {group: {k: v for k, v in own.items() if v} for group, own in groups.items()}
        return json.dumps({**groups, "output": round(output, 3)})

    with torch.no_grad():
        direct = unit(network.direct.weight[0], network.direct.bias[0], 1.0, network.prior)
        outputs = network.output.weight[0].tolist()
        hidden = ",\n".join(map(unit, network.hidden.weight, network.hidden.bias, outputs))
    path.write_text(f'{{"direct":\n{direct},\n"hidden": [\n{hidden}\n]}}\n', encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--stores", type=Path, required=True, help="kept for the next run")
    parser.add_argument("--programs", type=Path, default=ROOT / "target/release")
    parser.add_argument("--models", type=Path, default=ROOT / "target/models")
    arguments = parser.parse_args()
    built = arguments.programs
    programs = Programs(
        built / "memwell", built / "memwell-lab", arguments.models, arguments.stores
    )
    sets = {}
    for path in arguments.sets:
        groups, sets[path.name] = measure(path, programs)
    names = [name for group in GROUPS for name in groups[group]]
    network = fit(names, list(sets.values()))
    save(network, groups, ROOT / "crates/memwell/src/recall/evidence/network.json")
    report(names, sets)


if __name__ == "__main__":
    main()
