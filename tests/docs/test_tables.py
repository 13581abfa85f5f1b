"""The manual's GPU tables are those of the committed results."""

import runpy
from pathlib import Path

import pytest


def test_tables_are_current() -> None:
    pytest.importorskip("matplotlib")
    publish = runpy.run_path(str(Path(__file__).parents[2] / "bench/publish.py"))
    _, standard, field = publish["read_results"]()
    for page, text in publish["renewed_pages"](standard, field).items():
        assert "bench/publish.py:" in text
        assert text == page.read_text(encoding="utf-8")
