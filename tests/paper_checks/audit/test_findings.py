"""An audit's findings as Python objects."""

import copy
import json

import pytest

from cascadelab.paper_checks import check


@pytest.fixture
def audit(tmp_path):
    file = tmp_path / "claims.toml"
    file.write_text('[[claim]]\nid = "a"\nstatement = "1 < 2"\n[[claim]]\nstatement = "2 < 1"\n')
    return check(file)


def test_every_json_key_of_a_finding_is_an_attribute(audit):
    written = json.loads(audit.to_json())
    assert audit.counts == written["counts"] == {"claims.toml": {"proved": 1, "refuted": 1}}
    for finding, keys in zip(audit.claims, written["claims"], strict=True):
        assert json.loads(json.dumps({key: getattr(finding, key) for key in keys})) == keys
        assert not hasattr(finding, "no_such_key")
        assert copy.copy(finding).id == finding.id


def test_the_frame_has_a_row_for_each_claim(audit):
    frame = audit.to_frame()
    assert list(frame.id) == ["a", "2"]
    assert list(frame.verdict) == ["proved", "refuted"]
    assert list(frame.as_recorded) == [True, False]
