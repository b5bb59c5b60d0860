"""Which variable each name stands for, at the place that reading has reached."""

from __future__ import annotations

from .nodes import Gap, Op, Region, Variable, replace_operand


class Scopes:
    """A name is visible from its definition to the end of its region.

    It may also be used earlier in that region, as blocks can come in any order. Such a use is first given to whatever
    the name meant before, and moves over when the definition comes.
    """

    def __init__(self, file: Region) -> None:
        self.visible: dict[bytes, Variable] = {}
        self._undefined: dict[bytes, Variable] = {}
        self._region = file
        self._hidden: dict[bytes, Variable | None] = {}  # the names of this region, and what each meant outside it
        self._outer: list[tuple[Region, dict[bytes, Variable | None]]] = []

    def enter(self, region: Region) -> None:
        self._outer.append((self._region, self._hidden))
        self._region, self._hidden = region, {}

    def leave(self) -> None:
        for name, outer in self._hidden.items():
            if outer:
                self.visible[name] = outer
            else:
                del self.visible[name]
        self._region, self._hidden = self._outer.pop()

    def undefined(self, name: bytes) -> Variable:
        """What stands for a name that is not visible."""
        if name not in self._undefined:
            self._undefined[name] = Variable(name)
        return self._undefined[name]

    def define(self, variable: Variable) -> None:
        name = variable.name
        if name not in self._hidden:
            outer = self._hidden[name] = self.visible.get(name)
            if earlier := outer or self._undefined.get(name):
                self._move_early_uses(earlier, variable)
        self.visible[name] = variable

    def _move_early_uses(self, earlier: Variable, variable: Variable) -> None:
        for each in earlier.pack:
            for user in _users_within(each, self._region):
                replace_operand(user, each, variable.result(each.number))

    def obscure(self, name: bytes) -> Variable:
        """Within this region, the name may be one of its arguments, or what it was. `%name#1` is no argument."""
        variable = Variable(name)
        variable.other_head = (self.visible.get(name) or self.undefined(name)).head
        self._hidden.setdefault(name, self.visible.get(name))
        self.visible[name] = variable
        return variable


def _users_within(variable: Variable, region: Region) -> list[Op | Gap]:
    """Uses are in the order of the text, so those in the region that is being read come last."""
    users = []
    for user in reversed(variable.uses):
        if (user.site.start if isinstance(user, Op) else user.start) < region.start:
            break
        users.append(user)
    return users[::-1]
