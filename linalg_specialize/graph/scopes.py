"""Which variable each name stands for, at the place that reading has reached."""

from __future__ import annotations

from .nodes import Gap, Op, Region, Variable, replace_operand


class Scopes:
    """A name is visible from its definition to the end of its region.

    It may also be used earlier in that region, as blocks can come in any order. Such a use is first given to whatever
    the name meant before, and moves over when the definition comes. A split marker hides no name, as the file may not
    be split, but a name that is defined again after one keeps the uses before it.
    """

    def __init__(self, file: Region) -> None:
        self.visible: dict[bytes, Variable] = {}
        self._undefined: dict[bytes, Variable] = {}
        self._obscured: dict[Variable, list[Variable]] = {}  # by the undefined variable that each may be
        self._region = file
        self.part_start = 0  # where the last split marker is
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
        outer = self.visible.get(name)
        if earlier := outer or self._undefined.get(name):
            self._move_early_uses(earlier, variable)
        self._hidden.setdefault(name, outer)
        self.visible[name] = variable

    def hide(self, variable: Variable) -> None:
        """Gives its name to the variable from here on."""
        self._hidden.setdefault(variable.name, self.visible.get(variable.name))
        self.visible[variable.name] = variable

    def _move_early_uses(self, earlier: Variable, variable: Variable) -> None:
        is_forward_reference = earlier is self._undefined.get(earlier.name)
        start = self._region.start if is_forward_reference else max(self._region.start, self.part_start)
        for obscured in self._obscured.pop(earlier, ()):
            obscured.other_head = variable
        for each in earlier.pack:
            for user in _users_from(each, start):
                replace_operand(user, each, variable.result(each.number))

    def obscure(self, name: bytes, *, is_bound: bool) -> Variable:
        """Within this region, the name may be one of its arguments, or what it was. `%name#1` is no argument."""
        variable = Variable(name, owner=self._region.blocks[0])
        variable.other_head = (self.visible.get(name) or self.undefined(name)).head
        if name not in self.visible and not is_bound:
            self._obscured.setdefault(variable.other_head, []).append(variable)
        self.hide(variable)
        return variable


def _users_from(variable: Variable, start: int) -> list[Op | Gap]:
    """Uses are in the order of the text, so those in the region that is being read come last."""
    users = []
    for user in reversed(variable.uses):
        if (user.site.start if isinstance(user, Op) else user.start) < start:
            break
        users.append(user)
    return users[::-1]
