"""Lamina's fields for one view of a function.

Lamina starts a new time level as a copy of the last. Devito's starts as whatever its slot or
frame held, and that shows wherever no equation overwrites it. So a field here keeps as many
levels as Devito has slots, and those cells are restored from the oldest at each step.
"""

from dataclasses import dataclass
from enum import Enum, auto

from lamina.devito import _boxes
from lamina.devito._boxes import Box
from lamina.devito._errors import unsupported
from lamina.devito._expression import Read
from lamina.devito._names import Names
from lamina.devito._phases import Phase, reads_of
from lamina.devito._statement import Assignment, Injection
from lamina.devito._views import Time, View

_MOST_LEVELS = 8


class Kind(Enum):
    FIELD = auto()  # It is the same along any axis that the view lacks.
    FRAMES = auto()
    PROFILE = auto()  # It has only the view's axes.
    SERIES = auto()
    PARAMETER = auto()


@dataclass(frozen=True)
class Port:
    """An input or an output of the program, and its place in a view."""

    variable: str
    view: str
    level: int | None  # From the first step for an input, and from the next for an output.
    kind: Kind = Kind.FIELD
    is_input: bool = True
    is_output: bool = False


def widened(box: Box, view: View, extent: Box) -> Box:
    """A view that lacks an axis is written all along it."""
    return tuple(ends if axis in view.axes else extent[axis] for axis, ends in enumerate(box))


class Fields:
    """A view that does not vary in time, and the base of those that do."""

    def __init__(self, key: str, view: View, phase: Phase, extent: Box, names: Names) -> None:
        self.key = key
        self.declared: dict[str, list[str]] = {}  # Each field's options.
        self.periods: dict[str, int] = {}  # Of those that have frames.
        self.ports: list[Port] = []
        self.before: list[tuple[str, Box]] = []  # Statements, and where they run.
        self.after: list[str] = []
        self._view = view
        self._phase = phase
        self._extent = extent
        self._names = names
        self._name = names.take(key.replace("]", "").replace("'", ""))
        self._is_written = key in phase.written
        self._declare()

    def _declare(self) -> None:
        axes = self._view.axes
        kind = Kind.FIELD
        if not self._is_written and len(axes) < len(self._extent):
            kind = Kind.PROFILE if axes else Kind.PARAMETER
        if kind is not Kind.PARAMETER:
            listed = ", ".join("xyz"[axis] for axis in axes)
            self.declared[self._name] = [f"axes=({listed})"] * (kind is Kind.PROFILE)
        if not self._view.is_scratch:
            self.ports.append(Port(self._name, self.key, None, kind, is_output=self._is_written))

    def _declare_frames(self, name: str, level: int, *, is_input: bool, is_output: bool) -> None:
        self.declared[name] = [f"save={self._view.period}"]
        self.periods[name] = self._view.period
        self.ports.append(Port(name, self.key, level, Kind.FRAMES, is_input, is_output))

    def read(self, access: Read) -> str:
        return self._name

    def write(self, access: Read) -> str:
        """Called in the order of the statements, each after its own reads."""
        return self._name


class _Moving(Fields):
    @property
    def _newest(self) -> int:
        levels = self._phase.written.get(self.key) or self._phase.read[self.key]
        return max(levels, key=lambda level: level * self._phase.direction)

    def _age(self, level: int | None) -> int:
        return (self._newest - (level or 0)) * self._phase.direction

    def _level(self, age: int) -> str:
        words = (".forward", ".backward")[:: self._phase.direction]
        return self._name + (words[1] * (age - 1) if age else words[0])

    def _declare_levels(self, count: int, outputs: int) -> None:
        """`outputs` counts the newest of them that go back to Devito's memory after the run."""
        if count > _MOST_LEVELS:
            raise unsupported(f"'{self.key}', which keeps more than {_MOST_LEVELS} time levels")
        self.declared[self._name] = [f"time_order={count}"]
        for age in range(1, count + 1):
            level = self._newest - age * self._phase.direction
            self.ports.append(Port(self._level(age), self.key, level, is_output=age <= outputs))
        self._is_new = False

    def _is_newest(self, access: Read) -> bool:
        return access.name == self.key and self._age(access.level) == 0

    def _stale(self) -> list[Box]:
        """Where the newest level's old contents can be seen."""
        stale, is_new = [self._view.confined(self._extent)], False
        for statement in self._phase.statements:
            is_read = any(self._is_newest(read) for read, _ in reads_of(statement))
            if is_read and (is_new or isinstance(statement, Injection)):
                break
            if isinstance(statement, Assignment) and self._is_newest(statement.target):
                is_new = True
                if statement.timing.period == self._view.period:
                    hole = widened(statement.box, self._view, self._extent)
                    stale = [part for box in stale for part in _boxes.difference(box, hole)]
        return stale


class _Ring(_Moving):
    def _age(self, level: int | None) -> int:
        return super()._age(level) % self._view.slots

    def _declare(self) -> None:
        slots = self._view.slots
        self._declare_levels(slots, outputs=slots * self._is_written)
        if slots > 1:
            self.before = [(f"{self._level(0)} = {self._level(slots)}", b) for b in self._stale()]

    def read(self, access: Read) -> str:
        return self._level(self._age(access.level) or (0 if self._is_new else self._view.slots))

    def write(self, access: Read) -> str:
        age = self._age(access.level)
        if age > 1:
            raise unsupported(f"writes to levels of '{self.key}' that are {age} steps apart")
        self._is_new |= age == 0
        return self._level(age)


class _WrittenFrames(_Moving):
    """Frames cannot be read back, so a field carries the recent levels."""

    def _declare(self) -> None:
        ages = set(map(self._age, self._phase.written[self.key]))
        amends = ages != {0}
        if amends and (
            ages != {0, 1} or self._phase.period > 1 or self.key not in self._phase.read
        ):
            raise unsupported(f"these writes to several time levels of the saved '{self.key}'")
        self._depth = max(*ages, *map(self._age, self._phase.read.get(self.key, ())), 0)
        if self._depth > 1 and self._view.period > 1:
            raise unsupported(f"a step of the subsampled '{self.key}' from several frames")
        self._frames, self._is_new = self._name, False
        stale = self._stale()
        if self._depth:
            self._declare_levels(self._depth, outputs=int(amends))
            self._frames = self._names.take(f"{self._name}_saved")
            self.before = [(f"{self._level(0)} = {self._frames}", box) for box in stale]
            self.after = [f"{self._frames} = {self._level(0)}"]
        is_input = bool(stale) or self._is_read_first()
        self._declare_frames(self._frames, self._newest, is_input=is_input, is_output=not amends)
        if amends:
            # A level is final only after the next step. The last one is an output of its own.
            final = self._names.take(f"{self._name}_final")
            self.after = [f"{final} = {self._level(1)}"]
            level = self._newest - self._phase.direction
            self._declare_frames(final, level, is_input=False, is_output=True)

    def _is_read_first(self) -> bool:
        for statement in self._phase.statements:
            if any(self._is_newest(read) for read, _ in reads_of(statement)):
                return True
            if isinstance(statement, Assignment) and self._is_newest(statement.target):
                break
        return False

    def read(self, access: Read) -> str:
        age = self._age(access.level)
        return self._level(age) if self._depth and (age or self._is_new) else self._frames

    def write(self, access: Read) -> str:
        self._is_new |= self._is_newest(access)
        return self.read(access)


class _ReadFrames(Fields):
    """Each level that is read is a field or a series of its own, over the same data."""

    def _declare(self) -> None:
        self._fields = {}
        for level in sorted(self._phase.read[self.key]):
            wish = f"{self._name}_{'next' if level > 0 else 'last'}{abs(level)}"
            name = self._fields[level] = self._names.take(wish) if level else self._name
            if self._view.axes:
                self._declare_frames(name, level, is_input=True, is_output=False)
            else:
                self.ports.append(Port(name, self.key, level, Kind.SERIES))

    def read(self, access: Read) -> str:
        return self._fields[access.level or 0]


def fields_for(key: str, view: View, phase: Phase, extent: Box, names: Names) -> Fields:
    saved = _WrittenFrames if key in phase.written else _ReadFrames
    kind = {Time.NONE: Fields, Time.RING: _Ring, Time.FRAMES: saved}[view.time]
    return kind(key, view, phase, extent, names)
