"""The reader: a frozen BERT with low-rank updates (LoRA), and small heads on top.

memwell-encoder's `reader/` computes the same from the weights that `train.py` writes.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from batches import CONTEXT_PARTS, Batch
from labels import ACTS, PEOPLE, RELATIONS, STANCES, TOPICS
from safetensors.torch import load_file
from torch import Tensor, nn

RANK = 16
TURN_WIDTH = 64
CLAUSE_WIDTH = 256
MEANING_WIDTH = 128
LINK_WIDTH = 64
PAIR_FEATURES = 7 + 2 * len(TOPICS) + 2 * len(ACTS)
DENSE_LAYERS = [
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
]


class Bert:
    """Sequences lie end to end, so no dense layer is spent on padding."""

    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.weights = load_file(folder / "model.safetensors")
        self.width: int = self.config["hidden_size"]
        self.updates: dict[str, Tensor] = {}
        for layer in range(self.config["num_hidden_layers"]):
            for dense in DENSE_LAYERS:
                name = f"encoder.layer.{layer}.{dense}"
                outputs, inputs = self.weights[f"{name}.weight"].shape
                down = torch.randn(RANK, inputs) / (3 * inputs) ** 0.5
                self.updates[f"{name}.down"] = down.requires_grad_()
                self.updates[f"{name}.up"] = torch.zeros(outputs, RANK, requires_grad=True)

    def words(self, ids: Tensor) -> Tensor:
        return self.weights["embeddings.word_embeddings.weight"][ids]

    def dense(self, name: str, states: Tensor) -> Tensor:
        frozen = F.linear(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        narrow = F.linear(states, self.updates[f"{name}.down"])
        return frozen.addmm_(narrow, self.updates[f"{name}.up"].T)

    def norm(self, name: str, states: Tensor) -> Tensor:
        gain = self.weights[f"{name}.LayerNorm.weight"]
        bias = self.weights[f"{name}.LayerNorm.bias"]
        return F.layer_norm(states, gain.shape, gain, bias, self.config["layer_norm_eps"])

    def attend(self, name: str, states: Tensor, batch: Batch) -> Tensor:
        projections = [self.dense(f"{name}.{part}", states) for part in ("query", "key", "value")]
        parts = [projection.split([row.tokens for row in batch.rows]) for projection in projections]
        heads = self.config["num_attention_heads"]
        attended = []
        for row, *inputs in zip(batch.rows, *parts, strict=True):
            by_head = [part.view(1, row.tokens, heads, -1).transpose(1, 2) for part in inputs]
            mixed = F.scaled_dot_product_attention(*by_head, attn_mask=row.mask)
            attended.append(mixed.transpose(1, 2).reshape(row.tokens, -1))
        return torch.cat(attended)

    def __call__(self, batch: Batch) -> Tensor:
        states = self.words(batch.ids)
        states += self.weights["embeddings.position_embeddings.weight"][batch.positions]
        states += self.weights["embeddings.token_type_embeddings.weight"][0]
        states = self.norm("embeddings", states)
        for layer in range(self.config["num_hidden_layers"]):
            name = f"encoder.layer.{layer}"
            attended = self.attend(f"{name}.attention.self", states, batch)
            states = states + self.dense(f"{name}.attention.output.dense", attended)
            states = self.norm(f"{name}.attention.output", states)
            expanded = F.gelu(self.dense(f"{name}.intermediate.dense", states))
            states = states + self.dense(f"{name}.output.dense", expanded)
            states = self.norm(f"{name}.output", states)
        return states


@dataclass
class Output:
    """Logits, for each token or each clause."""

    starts_clause: Tensor
    relation: Tensor
    has_ended: Tensor
    stance: Tensor
    topic: Tensor
    act: Tensor
    about: Tensor
    # For each pair of statements, that the row's goes on with the thread of the column's.
    link: Tensor


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.token_sizes = [1, 1 + len(RELATIONS), 1, 1]
        self.clause_sizes = [len(STANCES), len(TOPICS), len(ACTS), len(PEOPLE)]
        self.token = nn.Linear(width, sum(self.token_sizes))
        self.turn = nn.Linear(width, TURN_WIDTH)
        self.hidden = nn.Linear(2 * width + CONTEXT_PARTS * TURN_WIDTH, CLAUSE_WIDTH)
        self.clause = nn.Linear(CLAUSE_WIDTH, sum(self.clause_sizes))
        self.meaning = nn.Linear(width, MEANING_WIDTH)
        self.pair = nn.Linear(PAIR_FEATURES, LINK_WIDTH)
        self.link = nn.Linear(LINK_WIDTH, 1)
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Tensor, words: Tensor, batch: Batch) -> Output:
        states = self.dropout(states)
        starts, relation, has_ended, salience = self.token(states).split(self.token_sizes, 1)

        windows = mean(batch.window_tokens, states)
        # The row of zeros stands for a turn that isn't there.
        turns = F.pad(F.relu(self.turn(windows)), (0, 0, 0, 1))
        context = turns[batch.context].amax(2).flatten(1)
        clauses = mean(batch.clause_tokens, states)
        surroundings = torch.cat([windows, context], 1)[batch.clause_window]
        hidden = F.gelu(self.hidden(torch.cat([clauses, surroundings], 1)))
        stance, topic, act, about = self.clause(self.dropout(hidden)).split(self.clause_sizes, 1)

        kept = batch.statements
        meaning = F.normalize(self.meaning(clauses[kept]))
        wording = F.normalize(batch.clause_tokens[kept] @ (salience.sigmoid() * words))
        labels = [self.choose(logits[kept]) for logits in (topic, act, about)]
        features = pair_features(meaning, wording, *labels, batch=batch)
        link = self.link(F.gelu(self.pair(features))).squeeze(2)
        return Output(starts[:, 0], relation, has_ended[:, 0], stance, topic, act, about, link)

    def choose(self, logits: Tensor) -> Tensor:
        """On its own training data the model is seldom wrong, so there links learn with noise."""
        if not self.training:
            return logits.argmax(1)
        return torch.distributions.Categorical(logits=logits.detach() / 1.5).sample()


def mean(members: Tensor, states: Tensor) -> Tensor:
    return members @ states / members.sum(1, keepdim=True).clamp(min=1)


def pair_features(
    meaning: Tensor, wording: Tensor, topic: Tensor, act: Tensor, about: Tensor, *, batch: Batch
) -> Tensor:
    def same(labels: Tensor) -> Tensor:
        return (labels[:, None] == labels).float()

    # How many statements of the column's topic come after it, and before the row's.
    later_of_topic = (same(topic) * batch.precedes).cumsum(0) - same(topic) * batch.precedes
    pairs = [
        4 * meaning @ meaning.T,
        4 * wording @ wording.T,
        same(topic),
        same(about),
        same(batch.statement_turn),
        same(batch.statement_session),
        1 / (1 + later_of_topic),
    ]
    labels = torch.cat([F.one_hot(topic, len(TOPICS)), F.one_hot(act, len(ACTS))], 1).float()
    later = labels[:, None].expand(-1, len(labels), -1)
    return torch.cat([torch.stack(pairs, 2), later, later.transpose(0, 1)], 2)
