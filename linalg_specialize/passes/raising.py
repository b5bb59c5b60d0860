"""`--raise`: picks the ops of a block to try a rule on, and commits what leaves fewer linalg ops."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence

from ..gate.proved import Attempt
from ..gate.rewriter import Proposal, Rewriter
from ..graph.nodes import Graph, Op, Site, Variable
from ..kernels.kernel import Kernel
from ..ops.linalg import Linalg
from ..ops.reshapes import Reshape
from ..rules.fold import fold_producers
from ..rules.softmax import raise_softmax, raise_softmax_and_copy, raise_softmax_with_new_init
from .destinations import still_bufferizes
from .savings import linalg_ops_saved
from .softmax_chains import softmax_chain, takes_sizes_from_its_chain
from .traits import Traits, traits_of

_MOST_PRODUCERS = 8
_CHEAP = ("move", "widening")  # a consumer may redo these as often as it reads them
_CONSUMERS = (*_CHEAP, "elementwise", "reduction")

Path = tuple[Op, ...]  # a producer, then the unit reshapes between it and its consumer


class Raiser:
    """Works through a queue of ops, and tries each as the end of a softmax and as a consumer of producers."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._traits: dict[Kernel, Traits] = {}
        self.near_softmaxes: dict[Site, Attempt] = {}  # by the last op of each chain
        self._queue: deque[Op] = deque()
        self._blocked: dict[Op, None] = {}  # ops that might be raised once some value has fewer uses
        self._tried_for_all_users: set[Op] = set()  # in this round

    def raise_all(self, graph: Graph) -> None:
        self.near_softmaxes.clear()
        ops = [op for site in graph.sites if site.form or site.is_changed for op in site.ops]
        # Folding first could leave a softmax that reads its input through maps, which linalg.softmax cannot.
        for op in ops:
            if not op.is_erased:
                self._softmax(op)
        self._queue += ops
        self._work_off_queue()

    def revisit(self, rewired: Sequence[Op]) -> None:
        """Raises again, after another rule has changed the operands of these ops, or taken uses away from any value."""
        for op in rewired:
            self._queue += [op, *self._consumers(op)]
        self._unblock()
        self._work_off_queue()

    def _work_off_queue(self) -> None:
        while self._queue:
            self._tried_for_all_users.clear()
            has_changed = False
            while self._queue:
                op = self._queue.popleft()
                if not op.is_erased and (self._softmax(op) or self._fold(op)):
                    has_changed = True
            if has_changed:
                self._unblock()

    def _unblock(self) -> None:
        self._queue += self._blocked
        self._blocked.clear()

    def traits(self, op: Op) -> Traits:
        if not (op.step_if(Linalg) or op.step_if(Reshape)):
            return Traits("other")
        kernel = op.kernel
        if kernel not in self._traits:
            self._traits[kernel] = traits_of(kernel, self._rewriter.options)
        return self._traits[kernel]

    def _softmax(self, op: Op) -> bool:
        """Raises the softmax that ends in this op, if there is one."""
        chain = softmax_chain(op, self.traits)
        if not chain:
            return False
        rule = raise_softmax_with_new_init if takes_sizes_from_its_chain(chain, self.traits) else raise_softmax
        proposal = self._rewriter.propose(rule, chain)
        if proposal.attempt.is_kept_by_a_fold:
            proposal = self._rewriter.propose(raise_softmax_with_new_init, chain)
        self.near_softmaxes[op.site] = proposal.attempt
        if proposal.attempt.proved and not still_bufferizes(proposal, self._rewriter.memory):
            proposal = self._rewriter.propose(raise_softmax_and_copy, chain)
        if not self._commit_if_fewer([proposal]):
            return False
        del self.near_softmaxes[op.site]
        return True

    def _fold(self, consumer: Op) -> bool:
        """Folds producers into an op: those that serve it alone, or else one that it shares with other ops."""
        if self.traits(consumer).kind not in _CONSUMERS or len(consumer.results) > 1:
            return False
        paths = list(self._paths(consumer))
        own = [path for path in paths if _serves_only(path, consumer)]
        for producers in dict.fromkeys(self._choices(own)):
            if self._commit_if_fewer([self._rewriter.propose(fold_producers, [*producers, consumer])]):
                return True
        for path in paths:
            if path not in own:
                self._blocked[consumer] = None
                if self._fold_into_all(path[0]):
                    return True
        return False

    def _paths(self, consumer: Op) -> Iterator[Path]:
        """The paths from the producers that are worth folding into an op."""
        traits = self.traits(consumer)
        for position in traits.reads:
            path = self._path_to(consumer.operands[position], consumer) if position != traits.init else None
            if path is None or len(path[0].results) > 1:
                continue
            if _is_worth_folding(self.traits(path[0]), traits, is_read_once=position not in traits.repeats):
                yield path

    def _path_to(self, variable: Variable, user: Op) -> Path | None:
        """The path that gives a value to its user, if all of it lies before the user in one block."""
        path: Path = ()
        while (definer := variable.definer) and definer.precedes(user) and len(path) < _MOST_PRODUCERS:
            path = (definer, *path)
            if self.traits(definer).kind != "unit reshape":
                return path
            variable, user = definer.operands[0], definer
        return None

    def _choices(self, paths: Sequence[Path]) -> Iterator[tuple[Op, ...]]:
        """The sets of producers to fold, largest first: all with their own cheap producers, all, and each alone."""
        if not paths:
            return
        deep = list(paths)
        for producer, *_ in deep:  # it grows as the loop runs
            earlier = [path for path in self._paths(producer) if self.traits(path[0]).kind in _CHEAP]
            if len(deep) < _MOST_PRODUCERS and self.traits(producer).kind != "reduction":
                deep += [path for path in earlier if _serves_only(path, producer)]
        for choice in (deep, paths, *([path] for path in paths)):
            ops = {op for path in choice for op in (*path, *self._seed_of(path[0]))}
            yield tuple(sorted(ops, key=lambda op: op.position))

    def _seed_of(self, producer: Op) -> list[Op]:
        """The move, such as a fill, that makes the init of a reduction."""
        traits = self.traits(producer)
        if traits.kind != "reduction" or traits.init is None:
            return []
        seed = producer.operands[traits.init].definer
        return [seed] if seed and seed.precedes(producer) and self.traits(seed).kind == "move" else []

    def _fold_into_all(self, producer: Op) -> bool:
        """Folds a cheap producer into all of its consumers, or into none."""
        if self.traits(producer).kind not in _CHEAP or producer in self._tried_for_all_users:
            return False
        self._tried_for_all_users.add(producer)
        ops_to_fold = self._ops_up_to_each_consumer(producer)
        if ops_to_fold is None:
            return False
        windows = [[*sorted(ops, key=lambda op: op.position), user] for user, ops in ops_to_fold.items()]
        return self._commit_if_fewer([self._rewriter.propose(fold_producers, ops) for ops in windows])

    def _ops_up_to_each_consumer(self, producer: Op) -> dict[Op, set[Op]] | None:
        """For each consumer, the producer and the unit reshapes between them. None if some user cannot take it."""
        found: dict[Op, set[Op]] = {}
        pending: list[Path] = [(producer,)]
        for path in pending:
            for user in path[-1].results[0].uses:
                if not isinstance(user, Op) or not path[-1].precedes(user):
                    return None
                if self.traits(user).kind == "unit reshape":
                    pending.append((*path, user))
                elif self.traits(user).kind in _CONSUMERS and len(user.results) == 1 and path in self._paths(user):
                    found.setdefault(user, set()).update(path)
                else:
                    return None
        return found

    def _commit_if_fewer(self, proposals: Sequence[Proposal]) -> bool:
        """Commits all of the proposals, if all are proved and together they leave fewer linalg ops."""
        if not all(
            proposal.attempt.proved and still_bufferizes(proposal, self._rewriter.memory) for proposal in proposals
        ):
            return False
        if linalg_ops_saved(proposals) < 1:
            self._blocked[proposals[0].window.last] = None
            return False
        for proposal in proposals:
            if not proposal.window.last.is_erased:
                new_ops = self._rewriter.commit(proposal)
                self._queue += new_ops
                self._queue += self._consumers(new_ops[-1])
        return True

    def _consumers(self, op: Op) -> list[Op]:
        """The ops that use its results, also through unit reshapes."""
        users = _later_users(op)
        for user in users:
            if self.traits(user).kind == "unit reshape":
                users += _later_users(user)
        return users


def _is_worth_folding(producer: Traits, consumer: Traits, *, is_read_once: bool) -> bool:
    """Whether the two may become one op, in which the producer's work is not done more often than before."""
    match producer.kind:
        case "move":
            return True
        case "widening":
            return is_read_once or consumer.kind == "reduction"
        case "elementwise":
            # It can become part of a cast, of a sum of products, or of a compare-and-select idiom.
            return is_read_once and (consumer.kind in ("move", "reduction") or consumer.last_op == "arith.select")
        case "reduction":
            return is_read_once and consumer.kind == "move"
    return False


def _later_users(op: Op) -> list[Op]:
    return [user for result in op.results for user in result.uses if isinstance(user, Op) and op.precedes(user)]


def _serves_only(path: Path, consumer: Op) -> bool:
    """Whether each op of a path is used by the next alone, and the last by the consumer alone."""
    return all(op.results[0].uses.keys() == {user} for op, user in zip(path, [*path[1:], consumer]))
