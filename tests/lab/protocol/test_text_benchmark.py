import numpy as np
import pytest

from sugar_cli import SugarClassifier
from sugar_cli.lab.data.uci_files import load_table, table_path
from sugar_cli.lab.plan.as_fit import as_fit
from sugar_cli.lab.protocol.settings import ProtocolSettings
from sugar_cli.lab.protocol.text_benchmark import TextBenchmark
from sugar_cli.methods.registry import build
from sugar_cli.model.trainer import run_stages
from tests.study.topics import TOPICS, first, messages


@pytest.fixture
def texts(tmp_path):
    frame, y = messages()
    (path := table_path("banking77", tmp_path)).parent.mkdir()
    frame.assign(category=y).to_csv(path, index=False)
    return TextBenchmark.of(load_table("banking77", tmp_path))


def drawn(texts, **settings):
    rows = texts.rows(ProtocolSettings(**settings).counts(texts.summary()), seed=1)
    return rows.problem, rows.test()


@pytest.mark.parametrize("labels", [0, 12])
def test_a_trial_trains_the_model_of_fit(texts, labels):
    problem, test = drawn(texts, labels=labels, class_names=True)
    found = run_stages(as_fit("sugar-views", {}, None).stages, problem, 1).probabilities(test.x)
    (train, tested), raw = texts.parts(1), texts.data.x.raw[:, 0]
    y = first(np.array(texts.data.classes, object)[texts.data.y[train]], labels)
    model = SugarClassifier(classes=list(TOPICS), random_state=1).fit(list(raw[train]), y)
    np.testing.assert_allclose(found, model.predict_proba(list(raw[tested])), atol=1e-5)


def test_the_peer_takes_the_nearest_name_if_it_has_no_labels(texts):
    problem, test = drawn(texts, labels=0, class_names=True)
    found = run_stages(build("views-logistic", {"terms": 0}).stages(), problem, 0).predict(test.x)
    vectors = np.equal(problem.kinds, "embedding")
    nearest = (test.x[:, vectors] @ problem.supervision.names[:, vectors].T).argmax(axis=1)
    np.testing.assert_array_equal(found, nearest)
    assert drawn(texts, labels=5)[0].supervision.names is None


def test_names_are_refused_for_a_set_that_has_none():
    assert ProtocolSettings(class_names=True).conflict("mnist")[0] == "class_names"
