"""The measurements on the text sets that `sugar run texts` cannot make."""

from pathlib import Path

RESULTS = Path(__file__).with_name("results.csv")
