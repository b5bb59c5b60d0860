"""Makes the rules lie, and watches what the gate does about it."""

from linalg_specialize.gate import proved, rewriter
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.ops.linalg import LinalgCall


def calls_of(monkeypatch, module, name):
    """The arguments of each call from now on."""
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


def objections_of(monkeypatch):
    """What the gate's prover says of each replacement that it refuses from now on."""
    objections, prove = [], proved.prove

    def watched(*arguments):
        try:
            return prove(*arguments)
        except Refusal as refusal:
            objections.append(refusal.reason.message)
            raise

    monkeypatch.setattr(proved, "prove", watched)
    return objections


def change_rules(monkeypatch, change):
    """`change(rule)` gives the rule that is then asked in place of each."""
    monkeypatch.setattr(rewriter, "attempt", lambda rule, view, options: proved.attempt(change(rule), view, options))


def change_steps(monkeypatch, change):
    """`change(step, view)` gives what every rule then proposes in place of the step, or None to keep it."""

    def lying(rule):
        def lying_rule(view, options):
            for replacement in rule(view, options):
                steps = tuple(change(step, view) or step for step in replacement.steps)
                if steps != replacement.steps:
                    yield replacement._replace(steps=steps)

        return lying_rule

    change_rules(monkeypatch, lying)


def with_call(step, call, release):
    """Another call that gives the step's results."""
    changed = LinalgCall(call, release)
    changed.results = step.results
    return changed
