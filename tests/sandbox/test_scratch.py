"""How often a program's files are counted."""

from types import SimpleNamespace

from sandbox import Launch, Policy, Site, scratch


def test_a_slow_count_leaves_the_hosts_own_work_time_to_run(tmp_path, monkeypatch):
    """Such as compiling a game's libraries on a busy machine, where one count can take a second."""
    clock = SimpleNamespace(now=100.0, counts=0)

    def count_slowly(self, thread):
        clock.now += 1
        clock.counts += 1
        return iter([])

    monkeypatch.setattr(scratch, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(scratch.Scratch, "_sizes", count_slowly)
    policy = Policy(site=Site(tmp_path), memory_mb=64, is_hosts_own=True)
    folder = scratch.Scratch(policy, Launch(command=("true",)))
    folder.is_touched = True
    for waited_s, counts in [(0, 1), (5, 1), (6, 2)]:
        clock.now += waited_s
        assert not folder.overfull(tmp_path)
        assert clock.counts == counts
