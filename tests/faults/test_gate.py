"""The gate, in front of a simulated service. `python -m benchmarks overload` floods the real one."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from shared.errors import Invalid, OutOfTime, Overloaded
from shared.rpc import admission
from shared.rpc.admission import Gate

TICK, DEADLINE = 0.01, 3.0


class Machine:
    """A simulated service that shares its time among the calls in progress, on a clock of its own."""

    def __init__(self, capacity):
        self.capacity, self.now, self.calls = capacity, 0.0, []
        self.gate, self.chance = Gate(lambda: self.now), random.Random(0)

    def load(self, rate, seconds):
        outcomes = Counter()
        for _ in range(round(seconds / TICK)):
            if self.chance.random() < rate * TICK:
                outcomes["refused"] += not self.admit()
            outcomes.update(self.tick())
        return +outcomes

    def admit(self, deadline=DEADLINE):
        entry = self.gate.entered(deadline)
        with suppress(Overloaded):
            entry.__enter__()
            self.calls.append(
                {"entry": entry, "work": self.chance.uniform(0.5, 1.5), "end": self.now + deadline}
            )
            return True
        return False

    def tick(self):
        self.now += TICK
        for call in self.calls:
            call["work"] -= self.capacity * TICK / len(self.calls)
        for call in [call for call in self.calls if call["work"] <= 0 or call["end"] <= self.now]:
            self.calls.remove(call)
            done = call["work"] <= 0
            call["entry"].__exit__(*((None,) * 3 if done else (OutOfTime, OutOfTime(), None)))
            yield "done" if done else "late"


@pytest.mark.parametrize("capacity", [5, 30])
def test_three_times_capacity_wastes_little_and_is_forgotten(capacity):
    machine = Machine(capacity)
    assert set(machine.load(capacity / 4, 30)) == {"done"}
    flood = machine.load(3 * capacity, 60)
    assert flood["done"] > 0.95 * capacity * 60
    assert flood["late"] < 0.02 * flood["done"]
    machine.load(0, DEADLINE)
    assert set(machine.load(capacity / 4, 30)) == {"done"}


def test_without_the_gate_the_same_flood_gets_almost_nothing_done(monkeypatch):
    monkeypatch.setattr(admission, "ALWAYS_ADMITTED", 256)
    assert Machine(5).load(15, 60)["done"] < 0.05 * 5 * 60


def test_a_class_that_answers_at_once_is_let_in_even_after_a_slow_start():
    machine = Machine(1 / 60)
    machine.admit(300)
    machine.load(0, 100)
    machine.capacity = 30
    assert all(machine.admit(300) for _ in range(200))
    assert machine.load(0, 10) == {"done": 200}
    assert all(machine.admit(300) for _ in range(200))


def test_a_service_that_was_frozen_is_trusted_again():
    machine = Machine(0)
    assert set(machine.load(10, 60)) == {"late", "refused"}
    machine.capacity = 30
    machine.load(10, 5)
    assert all(machine.admit() for _ in range(15))


def test_quick_failures_do_not_open_the_gate():
    machine = Machine(5)
    machine.load(15, 30)
    machine.load(0, DEADLINE)
    for _ in range(100):
        with pytest.raises(Invalid), machine.gate.entered(DEADLINE):
            raise Invalid
    assert sum(machine.admit() for _ in range(100)) < 15
