import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from sugar_cli.core.terms import terms_of
from sugar_cli.features import encoding
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.terms import Terms
from sugar_cli.study.frames import open_frame, read_frame
from sugar_cli.tables.reader import Options
from tests.study.topics import messages


def values(frame):
    return read_frame(open_frame(frame, "data"), Options(), None, None).x


def test_terms_are_the_tf_idf_of_words_pairs_and_runs_of_characters():
    frame = messages()[0]
    found = terms_of(Terms.learn(x := values(frame), "auto")(x)).toarray()
    kinds = {"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (4, 4)}
    parts = [TfidfVectorizer(min_df=5, sublinear_tf=True, **kind) for kind in kinds]
    expected = np.hstack([part.fit_transform(frame.text).toarray() for part in parts])
    np.testing.assert_allclose(found @ found.T, expected @ expected.T / 2, atol=1e-5)


def test_no_word_or_run_of_under_five_rows_is_kept():
    frame = messages()[0]
    frame.loc[:3, "text"] += " zzyzx zzyzx"
    frame.loc[:4, "text"] += " qoph"
    reader = Terms.learn(values(frame), "auto")
    assert "qoph" in reader.words and "qoph" in reader.runs
    assert not any("z" in term for term in (*reader.words, *reader.runs))


def test_a_row_has_the_same_terms_alone_and_in_any_block(monkeypatch):
    frame = pd.DataFrame({"title": messages(seed=1)[0].text, "text": messages()[0].text})
    frame.loc[3, "title"] = None
    learned = Encoding.learn(x := values(frame), "auto", terms=True)
    whole = terms_of(learned(x)).toarray()
    np.testing.assert_allclose(np.linalg.norm(whole[4:], axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(terms_of(learned(x[[7]])).toarray(), whole[[7]])
    monkeypatch.setattr(encoding, "_BLOCK_CELLS", 10_000)
    np.testing.assert_array_equal(terms_of(learned(x)).toarray(), whole)
    assert terms_of(learned(x[:0])).shape == (0, whole.shape[1])
