"""Which variable each name stands for, at the place that reading has reached."""

from __future__ import annotations

from typing import NamedTuple

from .nodes import Gap, Op, Region, Variable, replace_operand


class _Binding(NamedTuple):
    variable: Variable
    region: Region


class Scopes:
    """A name is visible from its definition to the end of its region.

    It may also be used earlier in that region, as blocks can come in any order. Such a use is first given to whatever
    the name meant before, and moves over when the definition comes.
    """

    def __init__(self, file: Region) -> None:
        self._bindings: dict[bytes, _Binding] = {}
        self._undefined: dict[bytes, Variable] = {}
        self._regions = [file]
        self._hidden: list[list[tuple[bytes, _Binding | None]]] = [[]]  # for each open region, what its names hide

    def enter(self, region: Region) -> None:
        self._regions.append(region)
        self._hidden.append([])

    def leave(self) -> None:
        self._regions.pop()
        for name, outer in reversed(self._hidden.pop()):
            if outer:
                self._bindings[name] = outer
            else:
                del self._bindings[name]

    def is_bound(self, name: bytes) -> bool:
        return name in self._bindings

    def lookup(self, name: bytes) -> Variable:
        if binding := self._bindings.get(name):
            return binding.variable
        if name not in self._undefined:
            self._undefined[name] = Variable(name)
        return self._undefined[name]

    def define(self, variable: Variable) -> None:
        region, outer = self._regions[-1], self._bindings.get(variable.name)
        earlier = outer.variable if outer else self._undefined.get(variable.name)
        if earlier and not (outer and outer.region is region):
            for each in earlier.pack:
                for user in _users_within(each, region):
                    replace_operand(user, each, variable.result(each.number))
        self._bind(variable)

    def obscure(self, name: bytes) -> Variable:
        """Within this region, the name may be one of its arguments, or what it was. `%name#1` is no argument."""
        variable = Variable(name)
        variable.head = self.lookup(name).head
        self._bind(variable)
        return variable

    def _bind(self, variable: Variable) -> None:
        self._hidden[-1].append((variable.name, self._bindings.get(variable.name)))
        self._bindings[variable.name] = _Binding(variable, self._regions[-1])


def _users_within(variable: Variable, region: Region) -> list[Op | Gap]:
    """Uses are in the order of the text, so those in the region that is being read come last."""
    users = []
    for user in reversed(variable.uses):
        if (user.site.start if isinstance(user, Op) else user.start) < region.start:
            break
        users.append(user)
    return users[::-1]
