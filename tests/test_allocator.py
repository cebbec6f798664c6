import multiprocessing

import pytest

from scorecard.blocks import allocator


@pytest.mark.parametrize(("parent", "expected"), [(None, []), ("nanny", [(), (65536, 128 << 10)])])
def test_only_a_worker_gets_the_settings_of_its_environment_back(monkeypatch, parent, expected):
    settings = []
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    monkeypatch.delenv("MALLOC_MMAP_THRESHOLD_", raising=False)
    monkeypatch.setattr(multiprocessing, "parent_process", lambda: parent)
    monkeypatch.setattr(allocator, "reuse_memory", lambda *sizes: settings.append(sizes))
    with allocator.reusing_memory():
        pass
    assert settings == expected
