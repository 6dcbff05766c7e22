"""Small tables, and the real command run in this process, which saves loading it each time."""

import io

import numpy as np
import pandas as pd
from click.testing import CliRunner

from sugar_cli.cli.main import main

QUICK = ("--set", "pretrain_epochs=3", "--set", "finetune_epochs=40")
FEATURES = ["length", "width", "mass", "age"]


def blobs(rows=90, seed=0):
    """Three classes that are easy to tell apart, in columns of very different scales."""
    y = np.arange(rows) % 3
    x = np.random.default_rng(seed).normal(size=(rows, 4)) + 6 * np.eye(3, 4)[y]
    return (x * [1, 0.01, 1000, 5] + [0, 0, 1e5, 40]).round(4), y


def table(rows=90, labelled=30, classes=("ash", "beech", "cedar"), seed=0):
    x, y = blobs(rows, seed)
    frame = pd.DataFrame(x, columns=FEATURES)
    frame.insert(0, "name", [f"t{row}" for row in range(rows)])
    frame["kind"] = [classes[c] if row < labelled else "" for row, c in enumerate(y)]
    return frame


def hidden_classes(rows=300, seed=0):
    """Two columns tell the class, and ten others have causes that have nothing to do with it."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=rows)
    signal = y[:, None] + 0.3 * random.normal(size=(rows, 2))
    causes = np.tile(random.normal(size=(rows, 5)), 2)
    return np.column_stack((signal, causes + 0.3 * random.normal(size=(rows, 10)))), y


def some_pairs(y, count, seed=0):
    """Rows of (i, j, similar), numbered from 0, with no pair twice."""
    ends = np.column_stack(np.triu_indices(len(y), 1))
    ends = np.random.default_rng(seed).choice(ends, count, replace=False)
    return np.column_stack((ends, y[ends[:, 0]] == y[ends[:, 1]]))


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def succeed(*arguments):
    result = invoke(*arguments)
    assert result.exit_code == 0, result.output
    return result


def refusal(*arguments):
    result = invoke(*arguments)
    assert result.exit_code != 0
    assert not result.stdout
    return result.stderr


def changed(command, *options):
    """The command with these options. One that takes a single value replaces the command's own."""
    words = list(command)
    for name in {"-o", "--id", "--label", "--method"} & set(options) & set(words):
        del words[words.index(name) : words.index(name) + 2]
    return *words, *options


def cells(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
